"""The one thread that uses the rig and analyses photos. It feeds the watchdog, so a hang shows."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from coenocount.errors import Refusal

T = TypeVar("T")
TICK_S = 1.0
MAX_WAITING = 16

log = logging.getLogger(__name__)


@dataclass
class _Chore:
    work: Callable[[], object]
    every_s: float
    due_s: float = -math.inf
    complaint: str = ""


class WorkingLoop:
    def __init__(self, heartbeat: Callable[[], object]) -> None:
        self.heartbeat = heartbeat
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._chores: list[_Chore] = []
        self._admission = threading.Lock()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="working-loop", daemon=True)

    def every(self, seconds: float, work: Callable[[], object]) -> None:
        """Do it at the start, and then between jobs."""
        self._chores.append(_Chore(work, seconds))

    def start(self) -> None:
        self._thread.start()

    def run(self, job: Callable[[], T]) -> T:
        """Wait for the job's turn and its outcome."""
        outcome: Future[T] = Future()
        with self._admission:
            if self._closed:
                raise Refusal("service-lost", "The service is stopping. Try again once it is back.")
            if self._jobs.qsize() >= MAX_WAITING:
                raise Refusal("busy", "The rig has too much work waiting. Try again shortly.")
            self._jobs.put((job, outcome))
        return outcome.result()

    def close(self) -> None:
        """Jobs that were admitted are finished first."""
        with self._admission:
            self._closed = True
            self._jobs.put(None)
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        while True:
            self.heartbeat()
            for chore in self._chores:
                if time.monotonic() >= chore.due_s:
                    _do(chore)
            try:
                if (entry := self._jobs.get(timeout=TICK_S)) is None:
                    return
            except queue.Empty:
                continue
            job, outcome = entry
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)


def _do(chore: _Chore) -> None:
    """A chore that fails is tried again, and logged once."""
    try:
        chore.work()
        chore.complaint = ""
    except Exception as error:
        if chore.complaint != str(error):
            log.error("%s", error, exc_info=not isinstance(error, Refusal))
        chore.complaint = str(error)
    chore.due_s = time.monotonic() + chore.every_s
