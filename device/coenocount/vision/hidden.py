"""Where the ruling does not show in its place, the cells on it cannot be trusted either.

That happens under glare or a smear, and in the blank or displaced part of a damaged file.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from coenocount.arrays import Ints, Mask
from coenocount.vision.chamber import LINE_PITCH_UM, SQUARE_UM
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.geometry import Box

_FAINTEST_SHARE = 0.2  # of the contrast of the photo's typical line
_PITCH_PX, _SQUARE_PX = round(LINE_PITCH_UM / UM_PER_PX), round(SQUARE_UM / UM_PER_PX)


@cache
def _probes_px() -> Ints:
    """x and y of a short profile across each piece of a square's single lines."""
    along, lines, across = np.meshgrid(
        np.arange(_PITCH_PX // 2, _SQUARE_PX, _PITCH_PX),
        np.arange(_PITCH_PX, _SQUARE_PX, _PITCH_PX),
        np.arange(-6, 7, 2),
    )
    upright = np.reshape([lines + across, along], (2, -1, across.shape[-1]))
    return np.hstack([upright, upright[::-1]])


def probe_lines(flat: FlatField, squares_um: Sequence[Box]) -> tuple[Mask, Mask]:
    """For each square (row), which pieces of its lines are in view, and which of those are lost."""
    corners_px = np.round((np.array(squares_um)[:, :2] - flat.origin_um) / UM_PER_PX).astype(int)
    x, y = corners_px.T[:, :, None, None] + _probes_px()[:, None]
    height, width = flat.seen.shape
    places = y.clip(0, height - 1), x.clip(0, width - 1)
    in_view = (flat.seen[places] & (places[0] == y) & (places[1] == x)).all(axis=2)
    contrasts = np.ptp(flat.lines[places], axis=2)
    typical = np.median(contrasts[in_view]) if in_view.any() else 0.0
    return in_view, in_view & (contrasts < _FAINTEST_SHARE * typical)
