"""Many loads on all cores, one row of a table each."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path

from coenocount.counting.tally import CLASSES
from coenocount.errors import Refusal
from coenocount.files import printable
from coenocount.loads import Load
from coenocount.result import Count
from coenocount.spreadsheet import Cell, to_csv

Row = dict[str, Cell]
Counter = Callable[[Sequence[Path]], Count]  # must survive pickling, as a `partial` of `count` does

COLUMNS = (
    "load",
    "status",
    "cells_per_ml",
    "cells_per_ml_low",
    "cells_per_ml_high",
    "coenobia_per_ml",
    "cells",
    "coenobia",
    *(f"class_{name}" for name in CLASSES),
    "squares",
    "volume_ml",
    "dilution",
    "depth_um",
    "rule",
    "profile",
    "model_version",
    "reasons",
    "message",
    "advice",
    "photos",
)


def count_loads(loads: Sequence[Load], count: Counter, jobs: int) -> Iterator[tuple[Load, Row]]:
    """Each load with its row, as they finish."""
    if min(jobs, len(loads)) <= 1:
        yield from ((load, _row(load, count)) for load in loads)
        return
    interrupted = []
    with _workers(min(jobs, len(loads))) as pool:
        futures = {pool.submit(_row, load, count): load for load in loads}
        for future in as_completed(futures):
            try:
                yield futures[future], future.result()
            except BrokenProcessPool:
                interrupted.append(futures[future])
    # A worker that dies, usually for want of memory, takes the whole pool with it.
    while interrupted:
        with _workers(1) as pool:
            try:
                while interrupted:
                    load = interrupted.pop()
                    yield load, pool.submit(_row, load, count).result()
            except BrokenProcessPool:
                message = "Counting it ended the process, perhaps for want of memory."
                yield load, _uncounted(load, "failed", "crashed", message)


def table(rows: Sequence[Row]) -> str:
    return to_csv(COLUMNS, ([row.get(column) for column in COLUMNS] for row in rows))


@contextmanager
def _workers(jobs: int) -> Iterator[ProcessPoolExecutor]:
    # Spawned, since onnxruntime is not safe across a fork. Ctrl+C is left to the parent.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _row(load: Load, count: Counter) -> Row:
    if load.fault:
        return _uncounted(load, "refused", "unpaired", load.fault)
    try:
        return _counted(load, count(load.photos))
    except Refusal as refusal:
        return _uncounted(load, "refused", refusal.reason, refusal.message)
    except Exception as error:  # a fault of ours in one load must not cost the others
        return _uncounted(load, "failed", type(error).__name__, printable(str(error)))


def _named(load: Load) -> Row:
    return {"load": load.name, "photos": " | ".join(printable(p.name) for p in load.photos)}


def _uncounted(load: Load, status: str, reason: str, message: str) -> Row:
    return _named(load) | {"status": status, "reasons": reason, "message": message}


def _counted(load: Load, count: Count) -> Row:
    # Whole numbers, because a decimal point is read as a thousands mark in some locales.
    return _named(load) | {
        "status": count.status,
        "cells_per_ml": round(count.cells_per_ml.value),
        "cells_per_ml_low": round(count.cells_per_ml.low),
        "cells_per_ml_high": round(count.cells_per_ml.high),
        "coenobia_per_ml": round(count.tally.coenobia_per_ml.value),
        "cells": count.cells,
        "coenobia": count.coenobia,
        **{f"class_{name}": number for name, number in count.by_class.items()},
        "squares": len(count.counted_squares),
        "volume_ml": count.volume_ml,
        "dilution": count.dilution,
        "depth_um": count.options.depth_um,
        "rule": count.options.rule,
        "profile": count.profile,
        "model_version": count.model_version,
        "reasons": " ".join(flag.code for flag in count.flags),
        "message": " ".join(map(str, count.flags)),
        "advice": " ".join(map(str, count.advice)),
    }
