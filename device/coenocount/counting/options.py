"""What the operator says about a load, since no photo can show it."""

from dataclasses import dataclass
from numbers import Real

from coenocount.counting.rules import RULES
from coenocount.errors import UsageError

_RANGES = {"dilution": (1e-4, 1e6), "depth_um": (10.0, 1000.0)}


def check_range(key: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise UsageError(f"{key} must be a number, not {value!r}.")
    if value < low or not value <= high:  # NaN fails the second test
        raise UsageError(f"{key} must be between {low:g} and {high:.0f}, not {value}.")
    return float(value)


@dataclass(frozen=True)
class CountOptions:
    dilution: float = 1.0  # final volume over sample volume; below 1 for a concentrated sample
    rule: str = "centroid"
    depth_um: float = 100.0
    separate: bool = False  # photos need not overlap

    def __post_init__(self) -> None:
        for key, (low, high) in _RANGES.items():
            object.__setattr__(self, key, check_range(key, getattr(self, key), low, high))
        if self.rule not in RULES:
            raise UsageError(f"rule must be one of {', '.join(RULES)}, not {self.rule!r}.")
        if not isinstance(self.separate, bool):
            raise UsageError(f"separate must be true or false, not {self.separate!r}.")
