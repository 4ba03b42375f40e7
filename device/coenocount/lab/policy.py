"""The limits that a lab chooses for itself."""

from dataclasses import dataclass

from coenocount.errors import UsageError

_RANGES = {
    "method_error": (0.0, 0.5),
    "target_precision": (0.01, 1.0),
    "settling_s": (0.0, 3600.0),
    "max_growth_per_day": (0.1, 50.0),
    "scale_drift": (0.001, 1.0),
    "light_drift": (0.01, 1.0),
    "blank_share": (0.001, 1.0),
}


@dataclass(frozen=True)
class LabPolicy:
    """Shares are fractions: 0.1 is 10%."""

    method_error: float = 0.03  # relative standard deviation that more loadings do not reduce
    target_precision: float = 0.10  # relative half-width of the 95% interval
    settling_s: float = 240.0
    max_growth_per_day: float = 2.0  # the fastest credible specific growth rate
    scale_drift: float = 0.02
    light_drift: float = 0.20
    blank_share: float = 0.05  # the most that a blank may show, as a share of a sample
    trust_simulated: bool = False  # lets simulated counts be fit to act on, to test a controller

    def __post_init__(self) -> None:
        for key, (low, high) in _RANGES.items():
            if not low <= getattr(self, key) <= high:
                raise UsageError(f"{key} must be between {low:g} and {high:g}.")


@dataclass(frozen=True)
class StoragePolicy:
    warn_free_mb: int = 2000
    min_free_mb: int = 200  # captures stop here, which leaves room for reviews and messages
    keep_photos_days: int | None = None  # None keeps every photo

    def __post_init__(self) -> None:
        if not 0 <= self.min_free_mb <= self.warn_free_mb:
            raise UsageError("min_free_mb must be between 0 and warn_free_mb.")
        if self.keep_photos_days is not None and self.keep_photos_days < 1:
            raise UsageError("keep_photos_days must be 1 or more. Leave it out to keep all photos.")
