"""What the rig tells the service's clients, who should not wait for the image libraries."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    message: str  # what was found and, unless all is well, how to mend it


@dataclass(frozen=True)
class Exposure:
    """As requested. The sensor rounds it, and feeding the rounded values back would drift."""

    time_us: int = 5000
    gain: float = 1.0
    red_gain: float = 2.0
    blue_gain: float = 2.0


@dataclass(frozen=True)
class View:
    index: int
    name: str  # such as "upper"; safe in a file name
    instruction: str  # for an operator who moves the stage by hand
    box_um: tuple[float, float, float, float]  # what it should show: left, top, right, bottom

    @property
    def centre_um(self) -> tuple[float, float]:
        left, top, right, bottom = self.box_um
        return (left + right) / 2, (top + bottom) / 2
