"""Records as the text and bytes that the database holds."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import TypeAdapter

from coenocount.clock import Moment
from coenocount.lab.revision import Revision

REVISION = TypeAdapter(Revision)
MOMENT = TypeAdapter(Moment)


@contextmanager
def in_bulk() -> Iterator[None]:
    """Records hold no cycles, yet looking for some takes two thirds of the time to read many."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def utc(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)
