"""From numbers of coenobia to concentrations. A hand count goes through here too.

The coenobium is the random unit: its cells arrive together, so a Poisson interval on cells would
be far too narrow.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from coenocount.counting.intervals import Estimate, chi_square_quantile, fay_feuer
from coenocount.counting.limits import UNEVEN_LEVEL, UNEVEN_MIN_PER_SQUARE
from coenocount.errors import UsageError
from coenocount.vision.chamber import SQUARE_UM

CLASSES = ("1", "2", "4", "8", "16", "other", "unresolved")
UM3_PER_ML = 1e12
CLUMP_ERROR = 0.3  # assumed relative standard deviation of the estimate for one clump


def squares_volume_ml(squares: int, depth_um: float) -> float:
    return squares * SQUARE_UM**2 * depth_um / UM3_PER_ML


def largest_coenobium(profile: str) -> int:
    """The most cells that one unseen organism would usually add."""
    return 1 if profile == "single-cells" else 16


def excess_dispersion(per_square: Sequence[float]) -> float:
    """Variance over mean of the squares' counts, or 1 where chance explains their scatter."""
    freedom = len(per_square) - 1
    if freedom < 1 or (mean := fmean(per_square)) < UNEVEN_MIN_PER_SQUARE:
        return 1.0
    index = sum((found - mean) ** 2 for found in per_square) / mean
    return index / freedom if index > chi_square_quantile(freedom, 1 - UNEVEN_LEVEL) else 1.0


@dataclass(frozen=True)
class Tally:
    """What was found in a known volume. Concentrations are those of the undiluted sample."""

    by_cells: Mapping[int, int]  # cells in a coenobium -> how many such coenobia
    volume_ml: float
    dilution: float = 1.0
    clumps: tuple[tuple[int, int], ...] = ()  # estimated cells and coenobia of each
    largest: int = 16  # see `largest_coenobium`
    dispersion: float = 1.0  # multiplies every variance

    def __post_init__(self) -> None:
        if not (self.volume_ml > 0 and self.dilution > 0):
            raise UsageError("A tally needs a volume and a dilution above 0.")
        if any(cells < 1 or number < 0 for cells, number in self.by_cells.items()):
            raise UsageError("A tally needs coenobia of 1 cell or more, and no negative number.")

    @property
    def cells(self) -> int:
        return sum(k * n for k, n in self.by_cells.items()) + sum(c for c, _ in self.clumps)

    @property
    def coenobia(self) -> int:
        return sum(self.by_class.values())

    @property
    def by_class(self) -> dict[str, int]:
        classes = dict.fromkeys(CLASSES, 0)
        for cells, number in self.by_cells.items():
            classes[str(cells) if str(cells) in classes else "other"] += number
        return classes | {"unresolved": sum(coenobia for _, coenobia in self.clumps)}

    @property
    def cells_per_coenobium(self) -> float | None:
        return self.cells / self.coenobia if self.coenobia else None

    @property
    def sample_ml(self) -> float:
        """The volume of undiluted sample that was counted."""
        return self.volume_ml / self.dilution

    @property
    def cells_variance(self) -> float:
        resolved = sum(cells**2 * number for cells, number in self.by_cells.items())
        return self._variance(resolved, [cells for cells, _ in self.clumps])

    @property
    def coenobia_variance(self) -> float:
        return self._variance(sum(self.by_cells.values()), [n for _, n in self.clumps])

    @property
    def cells_per_ml(self) -> Estimate:
        """With limits for sampling alone."""
        return self.cells_per_ml_with(0.0)

    def cells_per_ml_with(self, method_error: float) -> Estimate:
        """With limits that also carry a relative standard deviation that pooling cannot reduce."""
        largest = max([self.largest, *(k for k, number in self.by_cells.items() if number)])
        variance = self.cells_variance + (method_error * self.cells) ** 2
        return self._per_ml(self.cells, variance, largest)

    @property
    def coenobia_per_ml(self) -> Estimate:
        return self._per_ml(self.coenobia, self.coenobia_variance)

    @property
    def classes_per_ml(self) -> dict[str, Estimate]:
        """Coenobia of each class."""
        variances = {name: self._variance(number, []) for name, number in self.by_class.items()}
        variances["unresolved"] = self._variance(0, [n for _, n in self.clumps])
        return {name: self._per_ml(n, variances[name]) for name, n in self.by_class.items()}

    def _variance(self, resolved: int, clumps: list[int]) -> float:
        """A clump arrives as one unit, and its size is only estimated."""
        return self.dispersion * (resolved + (1 + CLUMP_ERROR**2) * sum(n * n for n in clumps))

    def _per_ml(self, total: int, variance: float, largest: int = 1) -> Estimate:
        return fay_feuer(total, variance, largest).times(1 / self.sample_ml)


def pool(tallies: Sequence[Tally]) -> Tally:
    """Several loadings of one sample as one tally. Their dilutions and volumes may differ."""
    if not tallies:
        raise UsageError("There is no loading to pool.")
    volume_ml = sum(tally.volume_ml for tally in tallies)
    pooled = Tally(
        by_cells=dict(sum((Counter(tally.by_cells) for tally in tallies), Counter[int]())),
        volume_ml=volume_ml,
        dilution=volume_ml / sum(tally.sample_ml for tally in tallies),
        clumps=tuple(clump for tally in tallies for clump in tally.clumps),
        largest=max(tally.largest for tally in tallies),
    )
    if not pooled.cells:
        return pooled
    variance = sum(tally.cells_variance for tally in tallies)
    return replace(pooled, dispersion=variance / pooled.cells_variance)
