"""Whether a new model has earned the place of the current one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import binomtest

from coenocount.arrays import Floats, Ints
from coenocount.files import printable
from coenocount_training.examples import Examples
from coenocount_training.scores import Scores, cells_in

_CHANCE = 0.05
_FEWEST_OF_OTHER_CLASSES = 10  # among one class alone, a model that always names it wins
_MOST_CELL_ERROR = 0.2  # on faulty data any retraining wins, and gains nothing in the chamber
_TOTAL_SLACK = 0.02  # shares of the true cells, by which the new model may be further out
_SAMPLE_SLACK = 0.05
_SAMPLE_SLACK_CELLS = 8  # one large coenobium decides nothing in a small sample
_SIMULATED_SLACK = 0.15  # learning an odd strain costs up to 0.05, and having no scenes 0.4


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's, for each labelled object."""

    cells: Ints
    scores: Scores

    @classmethod
    def of(cls, truth: Examples, labels: Ints, probabilities: Floats) -> Self:
        return cls(cells_in(truth, labels), Scores.of(truth, labels, probabilities))


@dataclass(frozen=True)
class SampleTotal:
    name: str
    labelled: int  # cells
    new: int
    current: int


@dataclass(frozen=True, eq=False)
class Comparison:
    truth: Examples  # the lab's objects that neither model was fitted to
    new: Answers
    current: Answers
    new_simulated: Scores  # on other strains, and on what the lab's samples lack
    current_simulated: Scores
    dropped_samples: int  # that the current model was fitted to, and the new one was not

    @property
    def totals(self) -> list[SampleTotal]:
        names, members = np.unique(self.truth.samples, return_inverse=True)
        columns = (self.truth.cells, self.new.cells, self.current.cells)
        sums = (np.bincount(members, cells).astype(int).tolist() for cells in columns)
        return [*map(SampleTotal, names.tolist(), *sums)]

    @property
    def objections(self) -> tuple[str, ...]:
        """None, if the new model is better."""
        return (*self._on_own_objects(), *self._on_others())

    def _on_own_objects(self) -> Iterator[str]:
        new, current = self.new.scores, self.current.scores
        gains = abs(self.current.cells - self.truth.cells) - abs(self.new.cells - self.truth.cells)
        mended, spoilt = int((gains > 0).sum()), int((gains < 0).sum())
        if gains.sum() <= 0:
            yield "It miscounts no fewer of your cells than the current model."
        elif binomtest(mended, mended + spoilt, alternative="greater").pvalue > _CHANCE:
            yield f"It mends {mended} of your objects and spoils {spoilt}, which may be chance."
        commonest, objects = Counter(self.truth.labels.tolist()).most_common(1)[0]
        if len(self.truth) - objects < _FEWEST_OF_OTHER_CLASSES:
            yield f"Nearly all your objects are of the class {commonest}. Add some of the others."
        if new.cell_error > _MOST_CELL_ERROR:
            yield f"It miscounts {new.cell_error:.0%} of your cells. Check the labels and scale."
        if abs(new.cell_bias) > abs(current.cell_bias) + _TOTAL_SLACK:
            yield f"Its total is {new.cell_bias:+.1%} out, against {current.cell_bias:+.1%}."
        worse = [
            total
            for total in self.totals
            if abs(total.new - total.labelled) - abs(total.current - total.labelled)
            > max(_SAMPLE_SLACK * total.labelled, _SAMPLE_SLACK_CELLS)
        ]
        for total in worse[:3]:
            yield (
                f"It counts {total.new} cells in the sample '{printable(total.name)}', which has "
                f"{total.labelled}. The current model counts {total.current}."
            )

    def _on_others(self) -> Iterator[str]:
        new, current = self.new_simulated.cell_error, self.current_simulated.cell_error
        if new > current + _SIMULATED_SLACK:
            yield (
                f"It miscounts {new:.0%} of the cells of simulated cultures, against "
                f"{current:.0%}. Check the labels, or mix in more --scenes."
            )
        if self.dropped_samples:
            yield (
                f"The current model knows {self.dropped_samples} of your samples that this one "
                "was neither fitted to nor tested on. Give those too."
            )
