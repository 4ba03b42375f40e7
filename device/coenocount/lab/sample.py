"""Samples and their loadings: what was done, before anything is concluded from it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from coenocount.counting.notes import Note
from coenocount.counting.tally import Tally
from coenocount.lab.entries import check_range

Source = Literal["camera", "import", "hand", "simulator"]
SampleState = Literal["open", "finished", "void"]
ClockState = Literal["synchronised", "unsynchronised", "jumped"]
Role = Literal["pooled", "repeat", "refused", "void"]


@dataclass(frozen=True)
class Dilution:
    """Volumes, because "1:2" means different things in different labs."""

    sample_ml: float = 1.0
    diluent_ml: float = 0.0
    fixative_ml: float = 0.0
    concentrated_by: float = 1.0  # 10 where 10 mL were spun down to 1

    def __post_init__(self) -> None:
        check_range(self.sample_ml, 1e-6, 1e6, "sample volume in mL")
        check_range(self.diluent_ml, 0, 1e6, "diluent volume in mL")
        check_range(self.fixative_ml, 0, 1e6, "fixative volume in mL")
        check_range(self.concentrated_by, 1, 1e4, "concentration factor")
        check_range(self.factor, 1e-4, 1e6, "dilution factor")

    @property
    def factor(self) -> float:
        total_ml = self.sample_ml + self.diluent_ml + self.fixative_ml
        return total_ml / self.sample_ml / self.concentrated_by


UNDILUTED = Dilution()


@dataclass(frozen=True)
class Loading:
    """One filling of the chamber, with either a tally or a refusal."""

    id: str
    source: Source
    captured_at: datetime
    analysed_at: datetime
    clock_synchronised: bool
    slide: str  # the id of the first loading that showed this same filling
    tally: Tally | None = None  # of the liquid in the chamber, so its dilution is 1
    refusal: Note | None = None
    flags: tuple[Note, ...] = ()  # from its photos and objects
    bench_flags: tuple[Note, ...] = ()  # from how it was taken: settling, drift, an old slide
    squares: int = 0
    depth_um: float = 0.0
    rule: str = ""
    model_version: str = ""
    analysis: int | None = None  # the stored objects; None for a hand count or a refusal
    last_edit: int = 0  # the tally holds the edit log up to here
    corrected_share: float = 0.0  # cells that a person added or removed, over the final cells
    reviewed: bool = False
    void: bool = False


@dataclass(frozen=True)
class Sample:
    id: str
    culture: str | None  # None for a blank
    sampled_at: datetime
    dilution: Dilution
    fixative: str  # empty for a live sample
    note: str
    clock: ClockState  # how far the sampling time can be believed
    state: SampleState = "open"
    accepted: bool = False
    loadings: tuple[Loading, ...] = ()

    @property
    def pooled(self) -> tuple[Loading, ...]:
        """The first usable loading of each filling."""
        first: dict[str, Loading] = {}
        for loading in self.loadings:
            if loading.tally is not None and not loading.void:
                first.setdefault(loading.slide, loading)
        return tuple(first.values())

    @property
    def simulated(self) -> bool:
        return any(loading.source == "simulator" for loading in self.loadings)

    @property
    def is_vouched_for(self) -> bool:
        return self.accepted and self.state != "void"

    def role(self, loading: Loading) -> Role:
        if loading.void or self.state == "void":
            return "void"
        if loading.tally is None:
            return "refused"
        return "pooled" if any(other.id == loading.id for other in self.pooled) else "repeat"
