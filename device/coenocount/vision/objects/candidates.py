"""Where something stands out from the background.

The threshold is low on purpose: a false candidate costs only time, a missed one costs a cell.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.flatten import FlatField

BLOCK_PX = 4  # candidates are found on blocks of this side

Wanted = Callable[[Points], Mask]

_NOISE_SPREADS = 4.0
_FAINTEST_ABSORBANCE = 0.012
_OBJECT_SHARE = 0.35  # of the typical contrast: this is always marked, even below the noise
_NOISY_ABSORBANCE = 0.04  # up to here the noise is believed; above, it may be a crowd of cells
_PLAIN_ABSORBANCE = 0.12  # a blob this strong is an object, and a stronger one is no more so
_HALO_SHARE, _HALO_ABSORBANCE = 0.2, 0.06  # what is fainter than both is never marked
_FEWEST_FAINT_BLOCKS = 16  # two by two, once grown
_LONGEST_SKIPPED_BLOCKS = 24  # a longer blob may reach well into what this photo owns
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Candidates:
    labels: Ints  # for each block, the candidate that owns it; 0 for none
    ids: Ints
    boxes: Ints  # left, top, width and height in blocks, for each id
    contrast: float  # the absorbance of a typical object


def find_candidates(
    flat: FlatField, wanted: Wanted | None = None, contrast: float | None = None
) -> Candidates:
    energy = _energy(flat.absorbance)
    noise = _noise_ceiling(energy[::2, ::2][flat.seen[:: 2 * BLOCK_PX, :: 2 * BLOCK_PX]])
    contrast = contrast or max(_typical_contrast(energy, noise), noise)
    least, most = min(_HALO_SHARE * contrast, _HALO_ABSORBANCE), _OBJECT_SHARE * contrast
    marked = (energy > max(least, min(noise, max(most, _NOISY_ABSORBANCE)))).view(np.uint8)

    # A clear cell shows only its rim, and perhaps not all of that.
    grown = cv2.dilate(marked, _SQUARE)
    for contour in cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if len(contour) > 4:
            small = max(cv2.boundingRect(contour)[2:]) <= _LONGEST_SKIPPED_BLOCKS
            cv2.fillPoly(grown, [cv2.convexHull(contour) if small else contour], (1,))
    count, labels, stats, centres = cv2.connectedComponentsWithStats(grown, connectivity=4)

    keep = np.bincount(labels[energy > most], minlength=count) > 0
    keep |= stats[:, cv2.CC_STAT_AREA] >= _FEWEST_FAINT_BLOCKS
    keep[0] = False
    if wanted is not None:
        long = stats[:, 2:4].max(axis=1) > _LONGEST_SKIPPED_BLOCKS
        keep &= long | wanted(flat.to_um(np.nan_to_num(centres) * BLOCK_PX + (BLOCK_PX - 1) / 2))
    return Candidates(labels, np.flatnonzero(keep), stats[keep, :4], contrast)


def _energy(image: Floats) -> Floats:
    """Mean size of the absorbance in each block, whatever its sign."""
    halved = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    np.abs(halved, out=halved)
    return cv2.resize(halved, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _noise_ceiling(energies: Floats) -> float:
    """From low quantiles, so that a crowded load does not pass for noise."""
    low, level, top = np.quantile(energies, (0.1, 0.4, 1)) if energies.size else (0, 0, 0)
    ceiling = min(level + _NOISE_SPREADS * (level - low), top / 2)
    return max(float(ceiling), _FAINTEST_ABSORBANCE)


def _typical_contrast(energy: Floats, noise: float) -> float:
    """A median over blobs, weighted against specks, one bubble, and traces of the ruling."""
    above = energy > noise
    if not above.any():
        return 0.0
    owners, energies = cv2.connectedComponents(above.view(np.uint8))[1][above], energy[above]
    areas = np.bincount(owners)
    contrasts = np.bincount(owners, energies**2) / np.maximum(np.bincount(owners, energies), 1e-9)
    order = np.argsort(contrasts)
    weights = np.cumsum(
        (np.minimum(areas, 12) * np.minimum(contrasts, _PLAIN_ABSORBANCE) ** 2)[order]
    )
    return float(contrasts[order[np.searchsorted(weights, weights[-1] / 2)]])
