"""What the stages on a serial line have in common."""

import re
import termios
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from coenocount.errors import Refusal
from coenocount.settings import StageSettings

POLL_S = 0.02
MAX_LINE_BYTES = 256


class SerialStage(ABC):
    STOP: bytes  # halts a move that is under way

    def __init__(self, settings: StageSettings) -> None:
        self._settings = settings
        self._port = serial.Serial(
            baudrate=settings.baud, timeout=POLL_S, write_timeout=settings.timeout_s, exclusive=True
        )
        self._port.port = settings.port

    @abstractmethod
    def _position(self, timeout_s: float) -> tuple[float, ...]:
        """Ask the controller where it is, in its own units."""

    @abstractmethod
    def _move(self, offset_um: tuple[float, float, float], deadline_s: float) -> None:
        """Move, and wait until the controller reports that it is there."""

    def connect(self) -> None:
        if self._port.is_open:
            with suppress(Refusal), self._guarded():
                self._position(self._settings.timeout_s)
                return
        with self._guarded():
            self._port.open()
            # Opening the port resets many boards, and they ignore questions while they start.
            for _ in range(5):
                with suppress(TimeoutError):
                    self._position(self._settings.timeout_s / 5)
                    return
            raise TimeoutError

    def move_by(self, x_um: float, y_um: float, z_um: float) -> None:
        travel_s = (abs(x_um) + abs(y_um) + abs(z_um)) / self._settings.pace_um_per_s
        deadline_s = time.monotonic() + 2 * travel_s + self._settings.timeout_s
        with self._guarded():
            try:
                self._move((x_um, y_um, z_um), deadline_s)
            except (TimeoutError, Refusal):
                self._port.write(self.STOP)
                raise

    def close(self) -> None:
        self._port.close()

    def _ask(self, question: str, answer: re.Pattern[str], timeout_s: float) -> re.Match[str]:
        """The first line that matches; banners and remarks are passed over."""
        deadline_s = time.monotonic() + timeout_s
        self._port.reset_input_buffer()  # a late answer to an earlier question would mislead
        self._port.write(question.encode("ascii"))
        line = b""
        while time.monotonic() < deadline_s:
            line = line[-MAX_LINE_BYTES:] + self._port.read_until(b"\n", MAX_LINE_BYTES)
            if line.endswith(b"\n"):
                if match := answer.fullmatch(line.decode("ascii", "replace").strip()):
                    return match
                line = b""
        raise TimeoutError

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Any fault closes the port, so that a cable plugged in again gets its old name back."""
        port = self._settings.port
        try:
            yield
        except Refusal:
            self.close()
            raise
        except TimeoutError:
            self.close()
            raise Refusal(
                "stage-silent",
                f"The stage on {port} does not answer. Check its power and cable, "
                "and the settings stage.kind and stage.baud.",
            ) from None
        except (OSError, termios.error) as error:
            self.close()
            raise Refusal(
                "stage-disconnected",
                f"The stage's port {port} cannot be used ({error.args[-1]}). Plug the stage in, "
                "check stage.port, stop any other program that uses it, "
                "and check that this user is in the group `dialout`.",
            ) from None


def stopped_short() -> Refusal:
    return Refusal(
        "stage-stopped",
        "The stage did not arrive where it was sent. Check its power supply and end stops, "
        "and that stage.speed_um_per_s is not above its real speed.",
    )
