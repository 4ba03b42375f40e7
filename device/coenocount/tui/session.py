"""The line to the service, and what every screen knows."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from typing import Any, ParamSpec, TypeVar, cast

from textual.dom import DOMNode

from coenocount.errors import Refusal, UsageError
from coenocount.service.operations import Operations
from coenocount.service.records import Status
from coenocount.tui.widgets.graphics import Graphics

P = ParamSpec("P")
T = TypeVar("T")
SILENT_S = 5.0
FAULTS = (Refusal, UsageError)


async def ask(operation: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Every call to the service goes this way, so that the screen never waits for one.

    Python would wait for a thread of `asyncio.to_thread` at exit, and so for a service that hangs.
    """
    answer: Future[T] = Future()
    answer.set_running_or_notify_cancel()

    def call() -> None:
        try:
            answer.set_result(operation(*args, **kwargs))
        except Exception as fault:
            answer.set_exception(fault)

    Thread(target=call, daemon=True).start()
    return await asyncio.wrap_future(answer)


def background(node: DOMNode, work: Callable[[], Awaitable[object]], instead_of: str = "") -> None:
    """It ends with the node, or when other work is started instead of the same name."""
    node.run_worker(cast(Any, work), group=instead_of or "default", exclusive=bool(instead_of))


@dataclass
class Session:
    operations: Operations
    graphics: Graphics | None = None
    status: Status | None = None  # None while the service does not answer
    trouble: str = ""  # why it does not; empty before the first try

    async def poll(self, on_silence: Callable[[], object]) -> None:
        """A service that hangs is as lost as one that is gone."""
        asking = asyncio.ensure_future(ask(self.operations.monitor.status))
        if not (await asyncio.wait([asking], timeout=SILENT_S))[0]:
            self.status, self.trouble = None, "The service does not answer."
            on_silence()
        try:
            self.status, self.trouble = await asking, ""
        except FAULTS as fault:
            self.status, self.trouble = None, str(fault)
