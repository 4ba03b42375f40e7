"""A stage driven by GRBL 1.1."""

import re
import time

from coenocount.errors import Refusal
from coenocount.rig.serial_stage import POLL_S, SerialStage, stopped_short

ARRIVED_UM = 15.0  # GRBL rounds to whole steps, and a belt drive's are 12.5 µm
_NUMBER = r"(-?\d+\.\d+)"
_STATUS = re.compile(rf"<(\w+)[^|]*\|[MW]Pos:{_NUMBER},{_NUMBER},{_NUMBER}.*>")
_REPLY = re.compile(r"ok|error:\d+|ALARM:\d+")


class GrblStage(SerialStage):
    STOP = b"\x85"

    def _position(self, timeout_s: float) -> tuple[float, ...]:
        return self._status(timeout_s)[1]

    def _status(self, timeout_s: float) -> tuple[str, tuple[float, ...]]:
        state, *position_mm = self._ask("?", _STATUS, timeout_s).groups()
        if state not in ("Idle", "Jog"):
            raise Refusal(
                "stage-alarm",
                f"GRBL is in the state {state} and will not move. Free the stage from its end "
                "stop and switch it off and on. If it starts in Alarm, turn homing off ($22=0).",
            )
        return state, tuple(1000 * float(value) for value in position_mm)

    def _move(self, offset_um: tuple[float, float, float], deadline_s: float) -> None:
        timeout_s = self._settings.timeout_s
        start_um = self._position(timeout_s)
        x_mm, y_mm, z_mm = (value / 1000 for value in offset_um)
        mm_per_min = self._settings.pace_um_per_s * 60 / 1000
        jog = f"$J=G91 G21 X{x_mm:.4f} Y{y_mm:.4f} Z{z_mm:.4f} F{mm_per_min:.2f}\n"
        if (reply := self._ask(jog, _REPLY, timeout_s)[0]) != "ok":
            raise Refusal(
                "stage-refused",
                f"GRBL refused the move with {reply}. It must be version 1.1, "
                "and its soft limits ($20, $130 to $132) must allow the move.",
            )
        # "ok" says only that the move is queued.
        while time.monotonic() < deadline_s:
            time.sleep(POLL_S)
            state, at_um = self._status(timeout_s)
            legs = zip(start_um, offset_um, at_um, strict=True)
            if state == "Idle" and all(abs(a + step - b) <= ARRIVED_UM for a, step, b in legs):
                return
        raise stopped_short()
