import os
from pathlib import Path

from coenocount import Refusal
from coenocount.batch import count_loads
from coenocount.loads import Load


def troubled_count(photos):
    if photos[0].name == "dies":
        os._exit(1)
    if photos[0].name == "raises":
        raise ZeroDivisionError("a fault")
    raise Refusal("reached", "This load had its turn.")


def test_neither_a_fault_nor_a_dead_worker_stops_the_other_loads():
    loads = [Load(name, (Path(name),)) for name in ("dies", "raises", "a", "b")]
    rows = [row for _, row in count_loads(loads, troubled_count, jobs=2)]
    assert sorted((row["load"], row["status"], row["reasons"]) for row in rows) == [
        ("a", "refused", "reached"),
        ("b", "refused", "reached"),
        ("dies", "failed", "crashed"),
        ("raises", "failed", "ZeroDivisionError"),
    ]
