"""What the rig asks of any camera."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from coenocount.arrays import Colour, Grey
from coenocount.photos import read_photo
from coenocount.rig.records import Exposure


@dataclass(frozen=True, eq=False)
class Frame:
    colour: Colour
    exposure: Exposure

    @cached_property
    def grey(self) -> Grey:
        """The very grey that a lossless copy of this frame gives when it is read back."""
        return read_photo(self.colour).grey


class Camera(Protocol):
    """A fault is a Refusal, after which `close` and `open` start afresh."""

    def open(self) -> str:
        """Start the camera and give the name of its sensor."""

    def lock(self, exposure: Exposure) -> Exposure:
        """Hold the nearest exposure that the sensor allows, and give that."""

    def frame(self) -> Frame:
        """A frame at the locked exposure that began after this call."""

    def close(self) -> None:
        """Safe in any state."""
