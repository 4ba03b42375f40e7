"""The time, and whether to believe it. A Pi has no battery clock, so it may start in the past."""

import ctypes
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Protocol

JUMP_S = 60.0
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_TIMEX_BYTES = 256  # at least sizeof(struct timex); all zeros asks without setting anything
_TIME_ERROR = 5


@dataclass(frozen=True)
class Moment:
    utc: datetime
    uptime_s: float  # never jumps, but means something only within one boot
    boot_id: str
    synchronised: bool

    def seconds_since(self, earlier: "Moment") -> float:
        if self.boot_id == earlier.boot_id:
            return self.uptime_s - earlier.uptime_s
        return (self.utc - earlier.utc).total_seconds()

    def jumped_since(self, earlier: "Moment") -> bool:
        elapsed_s = self.seconds_since(earlier)
        shown_s = (self.utc - earlier.utc).total_seconds()
        return elapsed_s < -JUMP_S or abs(shown_s - elapsed_s) > JUMP_S


class Clock(Protocol):
    def now(self) -> Moment: ...


class SystemClock:
    """Linux's clock. The kernel knows if it is synchronised, whichever daemon steers it."""

    def __init__(self) -> None:
        self._boot_id = _BOOT_ID.read_text(encoding="ascii").strip()
        self._adjtimex = ctypes.CDLL(None).adjtimex

    def now(self) -> Moment:
        state = self._adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES))
        uptime_s = time.clock_gettime(time.CLOCK_BOOTTIME)
        return Moment(datetime.now(UTC), uptime_s, self._boot_id, 0 <= state < _TIME_ERROR)


@dataclass
class SimulatedClock:
    """A clock that moves only when told to."""

    utc: datetime = datetime(2026, 3, 2, 9, tzinfo=UTC)
    uptime_s: float = 0.0
    boot_id: str = "simulated"
    synchronised: bool = True

    def now(self) -> Moment:
        return Moment(self.utc, self.uptime_s, self.boot_id, self.synchronised)

    def advance(self, seconds: float) -> None:
        self.uptime_s += seconds
        self.jump(seconds)

    def jump(self, seconds: float) -> None:
        """Set the time of day while no time passes."""
        self.utc += timedelta(seconds=seconds)
