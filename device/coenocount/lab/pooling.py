"""From the loadings of a sample to one concentration."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

from coenocount.counting.intervals import Estimate, chi_square_quantile, fay_feuer
from coenocount.counting.limits import FEW_COENOBIA, MAX_ADVISED_LOADINGS
from coenocount.counting.notes import Note
from coenocount.counting.tally import Tally, pool
from coenocount.lab.growth import Z_95
from coenocount.lab.policy import LabPolicy

MAX_MORE_LOADINGS = 100
_THICKER = "Dilute less, or concentrate the sample."


@dataclass(frozen=True)
class Result:
    """cells_per_ml.value = cells × dilution / volume_ml."""

    cells_per_ml: Estimate  # sampling and method error
    coenobia_per_ml: Estimate  # sampling error alone
    cells: int
    coenobia: int
    by_class: dict[str, int]
    volume_ml: float
    dilution: float
    cells_variance: float
    largest: int  # cells of the largest class, which the upper limit allows for
    method_error: float
    loadings: int
    loadings_agree: bool
    more_loadings: int | None  # to reach the target precision; None if no number of them will

    @property
    def relative_error(self) -> float:
        """The standard deviation of ln(cells/mL)."""
        if not self.cells:
            return math.inf
        return math.hypot(math.sqrt(self.cells_variance) / self.cells, self.method_error)


def pool_loadings(tallies: Sequence[Tally], dilution: float, policy: LabPolicy) -> Result:
    tally = replace(pool(tallies), dilution=dilution)
    scatter = excess_scatter(tallies)
    tally = replace(tally, dispersion=tally.dispersion * scatter)
    largest = max([tally.largest, *(cells for cells, number in tally.by_cells.items() if number)])
    return Result(
        cells_per_ml=tally.cells_per_ml_with(policy.method_error),
        coenobia_per_ml=tally.coenobia_per_ml,
        cells=tally.cells,
        coenobia=tally.coenobia,
        by_class=tally.by_class,
        volume_ml=tally.volume_ml,
        dilution=dilution,
        cells_variance=tally.cells_variance,
        largest=largest,
        method_error=policy.method_error,
        loadings=len(tallies),
        loadings_agree=scatter == 1,
        more_loadings=_more_loadings(tally, largest, len(tallies), policy),
    )


def excess_scatter(tallies: Sequence[Tally]) -> float:
    """1 where chance explains how the loadings' coenobia differ (95%), else χ² per degree.

    For two equal volumes this is |N1 − N2| ≤ 1.96 √(N1 + N2). On cells the same test would
    reject over a quarter of good pairs.
    """
    total = pool(tallies)
    if len(tallies) < 2 or not total.coenobia:
        return 1.0
    clumping = sum(tally.coenobia_variance for tally in tallies) / total.coenobia
    expected = [total.coenobia * tally.volume_ml / total.volume_ml for tally in tallies]
    pairs = zip(tallies, expected, strict=True)
    chi_square = sum((tally.coenobia - mean) ** 2 / mean for tally, mean in pairs) / clumping
    freedom = len(tallies) - 1
    return chi_square / freedom if chi_square > chi_square_quantile(freedom, 0.95) else 1.0


def _more_loadings(tally: Tally, largest: int, loadings: int, policy: LabPolicy) -> int | None:
    def is_enough(more: int) -> bool:
        scale = 1 + more / loadings
        cells = scale * tally.cells
        variance = scale * tally.cells_variance + (policy.method_error * cells) ** 2
        return fay_feuer(cells, variance, largest).precision <= policy.target_precision

    more = bisect_left(range(MAX_MORE_LOADINGS + 1), True, key=is_enough)
    return more if more <= MAX_MORE_LOADINGS else None


def precision_advice(result: Result, policy: LabPolicy) -> Note | None:
    target, more = f"±{policy.target_precision * 100:g}%", result.more_loadings
    if more == 0:
        return None
    if more is not None:
        message = f"The interval is ±{result.cells_per_ml.precision:.1%}."
        times = "once" if more == 1 else f"{more} times"
        remedy = f"Load the chamber {times} more for {target}."
        if more > MAX_ADVISED_LOADINGS and result.coenobia < FEW_COENOBIA * result.loadings:
            remedy = f"{_THICKER} This mixture needs {more} more loadings for {target}."
        return Note("load-again", message, remedy)
    if not result.cells:
        message = f"Nothing was found: the sample is below {result.cells_per_ml.high:.2g} cells/mL."
        return Note("none-found", message, _THICKER)
    floor = Z_95 * policy.method_error
    if floor >= policy.target_precision:
        message = f"No number of loadings reaches {target}: method error alone gives ±{floor:.1%}."
        return Note("target-out-of-reach", message, "Raise target_precision in the settings.")
    message = f"Even {MAX_MORE_LOADINGS} more loadings would not reach {target}."
    return Note("target-out-of-reach", message, _THICKER)
