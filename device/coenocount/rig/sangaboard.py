"""A stage driven by a Sangaboard, as on the OpenFlexure microscope."""

import re
import time

from coenocount.rig.serial_stage import POLL_S, SerialStage, stopped_short

_POSITION = re.compile(r"(-?\d+) (-?\d+) (-?\d+)")
_DONE = re.compile(r"done\.?")


class Sangaboard(SerialStage):
    STOP = b"stop\n"

    def _position(self, timeout_s: float) -> tuple[float, ...]:
        return tuple(int(steps) for steps in self._ask("p?\n", _POSITION, timeout_s).groups())

    def _move(self, offset_um: tuple[float, float, float], deadline_s: float) -> None:
        settings = self._settings
        step_um = (settings.um_per_step, settings.um_per_step, settings.focus_um_per_step)
        x, y, z = (round(um / size) for um, size in zip(offset_um, step_um, strict=True))
        start = self._position(settings.timeout_s)
        target = (start[0] + x, start[1] + y, start[2] + z)
        self._ask(f"mr {x} {y} {z}\n", _DONE, deadline_s - time.monotonic())
        # Newer firmware can say "done" as the move begins.
        while self._position(settings.timeout_s) != target:
            if time.monotonic() > deadline_s:
                raise stopped_short()
            time.sleep(POLL_S)
        self._port.write(b"release\n")  # powered coils warm the stage, and the focus drifts
