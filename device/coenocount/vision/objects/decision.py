"""From the classifier's probabilities to a class, a number of cells and the doubt in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.vision.objects.model import CLUMP, DEBRIS, FOREIGN, OTHER

_USUAL_ORGANISMS_PER_REJECT = 2  # in the training scenes, or more
_USUAL_REJECTS = 2  # added to a photo's own
_FEWEST_FOR_DIRT = 10  # objects; fewer do not tell how dirty a photo is
_TIE_BREAK = 1e-3


class Decision(NamedTuple):
    """One for each object."""

    labels: Ints
    probabilities: Floats
    doubt_cells: Floats  # by how many cells it is expected to be wrong


def decide(classes: Sequence[str], shares: Floats, expected_cells: Floats) -> Decision:
    """For the objects of one photo: the class that is expected to be wrong by the fewest cells."""
    names, rows = np.array(classes), np.arange(len(shares))
    cells = _cells_of(names, expected_cells[:, None])
    errors = np.abs(cells[:, :, None] - cells[:, None])  # by object, class said and true class
    adapted = _among_dirt(names, shares)
    said = (np.einsum("ijk,ik->ij", errors, adapted) - _TIE_BREAK * adapted).argmin(axis=1)
    # A strain that looks like dirt makes its own photo look dirty, so the doubt heeds both views.
    doubts = (errors[rows, said] * (shares + adapted) / 2).sum(axis=1)
    return Decision(names[said], adapted[rows, said], doubts)


def numbers_of(labels: Ints, expected_cells: Floats) -> tuple[Ints, Ints]:
    """Cells and coenobia."""
    cells = _cells_of(labels, expected_cells)
    coenobia = np.minimum(cells, 1)
    clumps, single = labels == CLUMP, (cells > 0) & (labels != CLUMP)
    usual_cells = cells[single].mean() if single.any() else 1
    coenobia[clumps] = np.maximum(np.floor(cells[clumps] / usual_cells), 2)
    return cells, coenobia


def _cells_of(labels: Ints, expected_cells: Floats) -> Ints:
    """Where the class gives no number, the finder's estimate stands."""
    # A lone Scenedesmus cell can be as round as a foreign one, so only their share raises doubt.
    named = [int(label) if label.isdigit() else int(label == FOREIGN) for label in labels.tolist()]
    estimates = np.maximum(np.round(expected_cells), 2).astype(int)
    return np.where(np.isin(labels, (OTHER, CLUMP)), estimates, named)


def _among_dirt(names: Ints, shares: Floats) -> Floats:
    """The more of a photo's objects are dirt, the likelier a doubtful one is dirt too.

    The reverse is not done: among many cells it lets more dirt in than it saves cells.
    """
    is_dirt, adapted = names == DEBRIS, shares
    for _ in range(3 if len(shares) >= _FEWEST_FOR_DIRT else 0):
        dirt = adapted[:, is_dirt].sum()
        usual_dirt = (len(shares) - dirt) / _USUAL_ORGANISMS_PER_REJECT
        odds = (dirt + _USUAL_REJECTS) / (usual_dirt + _USUAL_REJECTS)
        adapted = shares * np.where(is_dirt, max(odds, 1), 1)
        adapted /= adapted.sum(axis=1, keepdims=True)
    return adapted
