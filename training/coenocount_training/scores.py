"""How a model's verdicts compare with the truth, object by object."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.vision.objects.decision import numbers_of
from coenocount.vision.objects.features import expected_cells
from coenocount_training.examples import Examples

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Scores:
    objects: int
    right: float  # share given their true class
    cell_error: float  # cells missed plus cells invented, over the true cells
    cell_bias: float  # cells invented less cells missed, over the true cells
    calibration_gap: float  # mean distance of the stated probability from the share that is right

    @classmethod
    def of(cls, truth: Examples, labels: Ints, probabilities: Floats) -> Self:
        excess = cells_in(truth, labels) - truth.cells
        right, cells = labels == truth.labels, max(truth.cells.sum(), 1)
        bins = (probabilities * _CALIBRATION_BINS).astype(int)
        gap = np.abs(np.bincount(bins, probabilities - right)).sum() / len(truth)
        shares = right.mean(), np.abs(excess).sum() / cells, excess.sum() / cells, gap
        return cls(len(truth), *(round(float(share), 4) for share in shares))


def cells_in(objects: Examples, labels: Ints) -> Ints:
    """As the instrument would count them, given these classes."""
    return numbers_of(labels, expected_cells(objects.features))[0]


def in_class_order(labels: Ints) -> list[str]:
    """Each class once: cell numbers first, then the names."""
    return sorted(set(labels.tolist()), key=lambda name: (not name.isdigit(), name.zfill(9)))
