"""Recognise a slide that was photographed again, by where its coenobia lie.

The slide may have been turned and other squares may be in view, so every quarter turn and every
shift by whole squares is tried.
"""

import math

import numpy as np

from coenocount.arrays import Points
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.placement.pose import Pose

# The tight radius tells dense or nearly empty slides apart; the loose one allows for creep.
RADII_UM = (3.0, 8.0, 16.0)
MIN_SHARE = 0.25  # a few cells stuck to the chamber do not make two loadings one
FALSE_ALARM = 1e-5


def is_same_slide(first_um: Points, second_um: Points) -> bool:
    """Points are centres of counted objects, each set in its own chamber frame."""
    from scipy.spatial import KDTree  # late, or each client of the service would wait for it
    from scipy.special import pdtrc

    fewer = min(len(first_um), len(second_um))
    if fewer < 2:
        return False
    # One partner-finding pass over positions within a square serves all shifts at once.
    tree = KDTree(_folded(first_um), boxsize=SQUARE_UM)
    per_um2 = max(_density(first_um), _density(second_um))
    for turns in range(4):
        turned_um = Pose(turns)(second_um)
        other = KDTree(_folded(turned_um), boxsize=SQUARE_UM)
        pairs = tree.sparse_distance_matrix(other, RADII_UM[-1], output_type="ndarray")
        shifts = np.rint((first_um[pairs["i"]] - turned_um[pairs["j"]]) / SQUARE_UM)
        _, shift_index = np.unique(shifts[:, 0] + 1j * shifts[:, 1], return_inverse=True)
        for radius_um in RADII_UM:
            matches = int(np.bincount(shift_index[pairs["v"] <= radius_um], minlength=1).max())
            by_chance = fewer * per_um2 * math.pi * radius_um**2
            if matches - by_chance < MIN_SHARE * fewer:
                continue
            trials = 4 * len(RADII_UM) * _squares(first_um)
            if pdtrc(matches - 1, by_chance) * trials < FALSE_ALARM:
                return True
    return False


def _folded(points_um: Points) -> Points:
    return points_um % SQUARE_UM % SQUARE_UM  # -1e-20 % 200 is 200


def _squares(points_um: Points) -> int:
    """The squares that the points span."""
    return int(np.prod(np.ptp(points_um // SQUARE_UM, axis=0) + 1))


def _density(points_um: Points) -> float:
    """Points per µm² as a typical point sees it, which is more where the filling is uneven."""
    squares = points_um // SQUARE_UM
    _, counts = np.unique(squares[:, 0] + 1j * squares[:, 1], return_counts=True)
    crowding = float((counts * (counts - 1)).sum() / counts.sum())
    return max(crowding, len(points_um) / _squares(points_um)) / SQUARE_UM**2
