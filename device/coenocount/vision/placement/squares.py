"""Which squares are whole, and where they go in the 5×5 tally."""

from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from coenocount.vision.chamber import SQUARE_UM, SQUARES_PER_SIDE
from coenocount.vision.placement.central import Index
from coenocount.vision.placement.view import View, depths_um

_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_ALONG = np.linspace(0, 1, 201)
_ACROSS = np.linspace(0, 1, 11)
# The middle lines at every micrometre, and lines between them to find a hole among the photos.
_PROBES = np.array([*product(_ALONG, _ACROSS), *product(_ACROSS, _ALONG)])
_HALF = SQUARES_PER_SIDE // 2
_TALLY = list(product(range(SQUARES_PER_SIDE), range(SQUARES_PER_SIDE)))


def whole_squares(views: Sequence[View], squares: Collection[Index]) -> set[Index]:
    """Those that the views show completely, alone or together."""
    listed = list(squares)
    corners_um = SQUARE_UM * (np.reshape(listed, (-1, 1, 2)) + _CORNERS)
    depth_um = depths_um(views, corners_um.reshape(-1, 2)).reshape(len(views), len(listed), 4)
    in_one = (depth_um.min(axis=2) >= 0).any(axis=0)
    whole = {listed[k] for k in np.flatnonzero(in_one)}
    for k in np.flatnonzero(~in_one & (depth_um.max(axis=0) >= 0).all(axis=1)):
        unseen_um = SQUARE_UM * (_PROBES + listed[k])
        for view in np.flatnonzero(depth_um[:, k].max(axis=1) > -SQUARE_UM).tolist():
            unseen_um = unseen_um[views[view].depth_um(unseen_um) < 0]
        if not len(unseen_um):
            whole.add(listed[k])
    return whole


def tally_places(
    squares: Collection[Index], centres: Collection[Index], taken: Collection[Index]
) -> dict[Index, Index]:
    """A free place in the tally for each square: the true one, where the edges in view tell it."""

    def about(centre: Index) -> dict[Index, Index]:
        return {(c, r): (c - centre[0] + _HALF, r - centre[1] + _HALF) for c, r in sorted(squares)}

    def misfit(places: dict[Index, Index]) -> tuple[int, int]:
        off_centre = sum((c - _HALF) ** 2 + (r - _HALF) ** 2 for c, r in places.values())
        return sum(place in taken for place in places.values()), off_centre

    places = min(map(about, sorted(centres)), key=misfit)
    free = (place for place in _TALLY if place not in taken and place not in places.values())
    return {square: next(free) if place in taken else place for square, place in places.items()}
