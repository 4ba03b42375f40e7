"""Cultures, and what is done to them between samples."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from coenocount.errors import UsageError
from coenocount.lab.entries import check_range

EventKind = Literal["dilution", "harvest"]
MAX_VOLUME_ML = 1e9


@dataclass(frozen=True)
class Culture:
    name: str
    strain: str  # a model is proven for each strain apart


@dataclass(frozen=True)
class CultureEvent:
    id: int
    culture: str
    kind: EventKind
    at: datetime
    factor: float | None  # cells/mL before over cells/mL after; None where that is unknown
    note: str


def exchange_factor(volume_ml: float, removed_ml: float, added_ml: float) -> float:
    """The factor when `removed_ml` of a mixed culture is drawn off and medium is then added."""
    check_range(volume_ml, 1e-3, MAX_VOLUME_ML, "culture's volume in mL")
    check_range(added_ml, 0, MAX_VOLUME_ML, "added volume in mL")
    if not 0 <= removed_ml < volume_ml:
        raise UsageError("The removed volume must be at least 0 and less than the culture's.")
    return 1 + added_ml / (volume_ml - removed_ml)
