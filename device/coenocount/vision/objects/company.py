"""Each object against the clear organisms of its photo.

A grain that would pass for a cell of a small strain is dirt among large cells, and an outline that
would pass for a pale cell is an empty wall among dark ones.
"""

from typing import NamedTuple

import numpy as np

from coenocount.arrays import Floats, Mask
from coenocount.vision.objects.measures import Columns

_CLEAR_BODY, _CLEAR_BACKBONE = 0.85, 0.99
_USUAL_WEIGHT = 2  # the usual values count as this many organisms, for a photo that has few
_USUAL_LOG_CELL_AREA = 3.5
_USUAL_LOG_SLENDERNESS = 0.7
_USUAL_DARKNESS = 0.7


class Company(NamedTuple):
    log_cells_by_area: Floats
    relative_cell_area: Floats
    relative_slenderness: Floats
    relative_contrast: Floats
    relative_darkness: Floats


def clear_organisms(own: Columns) -> Mask:
    clear: Mask = (own.body > _CLEAR_BODY) & (own.best_backbone > _CLEAR_BACKBONE)
    return clear


def company(own: Columns) -> Company:
    clear = clear_organisms(own)
    trust = clear.sum() / (clear.sum() + _USUAL_WEIGHT)

    def typical(values: Floats, usual: float) -> float:
        return float(usual + trust * (np.median(values[clear]) - usual)) if trust else usual

    log_cell_area = own.log_area - np.log(np.maximum(np.expm1(own.log_cells), 1))
    typical_area = typical(log_cell_area, _USUAL_LOG_CELL_AREA)
    return Company(
        own.log_area - typical_area,
        log_cell_area - typical_area,
        own.log_cell_slenderness - typical(own.log_cell_slenderness, _USUAL_LOG_SLENDERNESS),
        own.log_contrast - typical(own.log_contrast, 0.0),
        own.darkness - typical(own.darkness, _USUAL_DARKNESS),
    )
