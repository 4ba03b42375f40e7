"""A sample as it stood after one change, with all that followed from it at that time."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from coenocount.counting.notes import Note
from coenocount.lab.growth import Growth
from coenocount.lab.pooling import Result
from coenocount.lab.sample import Sample, Source

Status = Literal["waiting", "ok", "flagged", "failed", "retracted"]
Cause = Literal[
    "registered",
    "loading",
    "failure",
    "reanalysed",
    "corrected",
    "accepted",
    "finished",
    "reopened",
    "loading-voided",
    "voided",
    "moved",
    "reassessed",
    "restored",
]


@dataclass(frozen=True)
class Verdict:
    status: Status
    result: Result | None  # None unless the status is ok or flagged
    growth: Growth | None
    flags: tuple[Note, ...]
    advice: tuple[Note, ...]
    failure: Note | None  # why the latest loading gave no number
    fit: bool  # a controller may act on it
    unfit: Note | None  # the first reason why not
    source: Source | None  # "camera" only if every pooled loading came from it
    clock_synchronised: bool
    analysed_at: datetime | None
    model_versions: tuple[str, ...]

    @property
    def is_sound(self) -> bool:
        """Fit, or it would be had the culture not been diluted since."""
        return self.unfit is None or self.unfit.code == "outdated"


@dataclass(frozen=True)
class Revision:
    sample: Sample
    number: int  # rises with every change, and may skip
    cause: Cause
    reason: str  # in the words of the person who made the change
    recorded_at: datetime
    verdict: Verdict
