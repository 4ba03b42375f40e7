"""Records as the text and bytes that the database holds."""

import gc
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import TypeAdapter

from coenocount.clock import Moment
from coenocount.lab.edits import Step
from coenocount.lab.revision import Revision
from coenocount.result import Count

REVISION = TypeAdapter(Revision)
MOMENT = TypeAdapter(Moment)
STEP: TypeAdapter[Step] = TypeAdapter(Step)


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


def pack_count(count: Count) -> bytes:
    return zlib.compress(json.dumps(count.to_json(), separators=(",", ":")).encode(), 1)


def unpack_count(packed: bytes) -> Count:
    return Count.from_json(json.loads(zlib.decompress(packed)))


def utc(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC)
