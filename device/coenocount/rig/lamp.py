"""The lamp. It is only ever on or off, since dimming by pulses puts bands in the photos."""

import time
from typing import Any, Protocol

from coenocount.errors import Refusal
from coenocount.settings import LampSettings


class Lamp(Protocol):
    @property
    def switched(self) -> bool:
        """Whether the rig can turn it off."""

    def switch(self, on: bool) -> None:
        """Return once the light is steady."""

    def close(self) -> None:
        """Safe in any state."""


class ManualLamp:
    """The microscope's own lamp."""

    switched = False

    def switch(self, on: bool) -> None:
        pass

    def close(self) -> None:
        pass


class GpioLamp:
    switched = True

    def __init__(self, settings: LampSettings) -> None:
        self._settings = settings
        self._output: Any = None

    def switch(self, on: bool) -> None:
        if on == (self._output is not None and self._output.is_active):
            return
        if self._output is None:
            self._output = self._claim()
        self._output.value = on
        time.sleep(self._settings.settle_s)

    def close(self) -> None:
        output, self._output = self._output, None
        if output is not None:
            output.off()
            output.close()

    def _claim(self) -> Any:
        from gpiozero import DigitalOutputDevice

        pin = self._settings.pin
        try:
            return DigitalOutputDevice(pin, active_high=self._settings.active_high)
        except Exception as error:  # each of gpiozero's back ends raises types of its own
            raise Refusal(
                "lamp-fault",
                f"GPIO {pin} cannot be used for the lamp ({error}). Check lamp.pin, stop any "
                "other program that uses it, and check that this user is in the group `gpio`.",
            ) from None
