"""What the rig is doing. The working loop changes it, and any thread may read it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from coenocount.service.records import Activity, RigState


class Indicator:
    def __init__(self, listener: Callable[[RigState], object]) -> None:
        self.state = RigState()
        self._listener = listener
        self._task: Activity | None = None

    def update(self, **changes: Any) -> None:
        state = replace(self.state, **changes)
        state = replace(state, activity=self._task or ("aiming" if state.progress else "idle"))
        if state != self.state:
            self.state = state
            self._listener(state)

    @contextmanager
    def showing(self, task: Activity | None) -> Iterator[None]:
        outer, self._task = self._task, task
        self.update()
        try:
            yield
        finally:
            self._task = outer
            self.update()
