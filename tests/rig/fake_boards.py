"""Stage controllers on a pseudo-terminal, for the drivers to talk to through the real pyserial."""

import os
import re
import select
import threading
import tty

import numpy as np


class Board:
    """`position_um` is where the stage truly is. A move advances only as the board is polled."""

    POLLS_A_MOVE = 3

    def __init__(self, port):
        self.port = port
        self.position_um = np.zeros(3)
        self.silent = self.jammed = self.dies_mid_move = False
        self.lines_to_ignore = 0
        self.received = b""
        self._thread = None
        self.plug_in()

    def plug_in(self):
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port.symlink_to(os.ttyname(self._slave))
        self._zero_um, self._steps_um = self.position_um.copy(), []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def unplug(self):
        if self._thread is not None:
            self._stopping.set()
            self._thread.join()
            self._thread = None
            self.port.unlink()
            os.close(self._master)
            os.close(self._slave)

    def _serve(self):
        pending = b""
        while not self._stopping.is_set():
            if not select.select([self._master], [], [], 0.01)[0]:
                continue
            data = os.read(self._master, 1024)
            self.received += data
            pending += data
            while match := re.match(self.COMMAND, pending):
                pending = pending[match.end() :]
                if self.lines_to_ignore:
                    self.lines_to_ignore -= 1
                    os.write(self._master, b"\xff\x00" + self.BANNER)
                elif not self.silent and (
                    reply := self._answer(match[0].decode("latin-1").strip())
                ):
                    os.write(self._master, f"{reply}\r\n".encode())

    def _begin(self, offset_um):
        if not self.jammed:
            self._steps_um = [offset_um / self.POLLS_A_MOVE] * self.POLLS_A_MOVE

    def _advance(self):
        if self._steps_um:
            self.position_um += self._steps_um.pop()
            self.silent = self.dies_mid_move
        return self.position_um - self._zero_um


class Grbl(Board):
    COMMAND = rb"\?|\x85|[^\n?\x85]*\n"
    BANNER = b"\r\nGrbl 1.1h ['$' for help]\r\n"
    alarm = False
    soft_limit_mm = 100

    def _answer(self, command):
        if command == "?":
            x, y, z = self._advance() / 1000
            state = "Alarm" if self.alarm else "Jog" if self._steps_um else "Idle"
            return f"[MSG:Pgm End]\r\n<{state}|MPos:{x:.3f},{y:.3f},{z:.3f}|FS:0,0>"
        if not command:
            self._steps_um = []
            return None
        jog = re.fullmatch(r"\$J=G91 G21 X(\S+) Y(\S+) Z(\S+) F[\d.]+", command)
        if not jog:
            return "error:16"
        offset_mm = np.array(jog.groups(), float)
        if np.abs(offset_mm).max() > self.soft_limit_mm:
            return "error:15"
        self._begin(1000 * offset_mm)
        return "ok"


class EagerSangaboard(Board):
    """Newer firmware, set to say that a move is done as it begins."""

    COMMAND = rb"[^\n]*\n"
    BANNER = b"Sangaboard Firmware v1.0\r\n"
    STEP_UM = np.array([0.07, 0.07, 0.05])

    def _answer(self, command):
        verb, *numbers = command.split()
        if verb == "p?":
            return " ".join(str(round(steps)) for steps in self._advance() / self.STEP_UM)
        if verb == "mr":
            self._begin(np.array([int(number) for number in numbers]) * self.STEP_UM)
        return "done."


class BlockingSangaboard(EagerSangaboard):
    def _answer(self, command):
        reply = super()._answer(command)
        while self._steps_um and not self.silent:
            self._advance()
        return None if self.silent else "motors released" if command == "release" else reply
