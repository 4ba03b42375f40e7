"""What the service tells its fronts, beside the lab's own records."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal, Self

from coenocount.counting.notes import Note
from coenocount.lab.policy import LabPolicy
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Source
from coenocount.rig.records import View
from coenocount.store.outbox import OutboxState
from coenocount.store.space import Space

if TYPE_CHECKING:  # `status` should not wait for them
    from PIL import Image

    from coenocount.arrays import Colour

Activity = Literal["idle", "aiming", "capturing", "analysing", "calibrating", "checking"]


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    rgb: bytes  # rows from the top, three bytes a pixel

    @classmethod
    def of(cls, colour: "Colour") -> Self:
        return cls(colour.shape[1], colour.shape[0], colour[..., ::-1].tobytes())

    def image(self) -> "Image.Image":
        from PIL import Image

        return Image.frombytes("RGB", (self.width, self.height), self.rgb)


@dataclass(frozen=True)
class Patch:
    """Part of a loading, upright in its chamber frame: um = origin_um + pixel × um_per_px."""

    picture: Picture
    origin_um: tuple[float, float]
    um_per_px: float


@dataclass(frozen=True)
class Progress:
    """A loading that is being photographed."""

    sample_id: str
    views: tuple[View, ...]  # empty until the ruling has been seen
    taken: int

    @property
    def view(self) -> View | None:
        """The one to photograph next."""
        return self.views[self.taken] if self.taken < len(self.views) else None


@dataclass(frozen=True)
class Captured:
    progress: Progress
    revision: Revision | None  # set after the last view: the count or its failure, already stored


@dataclass(frozen=True)
class Live:
    """A preview frame. The fields are those of the rig's `Preview` and `Sight`."""

    picture: Picture
    focus: float
    focus_on: Literal["algae", "image"]
    um_per_px: float | None  # of the camera; None where the ruling is not found
    whole_squares: int
    squares: tuple[tuple[int, int], ...]
    on_target: bool | None
    hint: str
    progress: Progress | None


@dataclass(frozen=True)
class RigState:
    activity: Activity = "idle"
    progress: Progress | None = None
    calibrated: bool | None = None  # None until the camera has answered
    fault: Note | None = None  # of the hardware; it clears once the device answers again


@dataclass(frozen=True)
class LinkState:
    state: Literal["off", "connecting", "connected", "failed"]
    detail: str = ""  # the fault and its remedy


@dataclass(frozen=True)
class Status:
    rig_id: str
    source: Source  # of the counts that this rig makes
    motorised: bool
    unattended: bool  # `rig.count` works, since nobody has to move the stage
    rig: RigState
    link: LinkState
    outbox: OutboxState
    space: Space
    now: datetime
    clock_synchronised: bool
    profile: str
    model_version: str
    lab: LabPolicy
    changes: int  # differs from its last value whenever a record has changed
