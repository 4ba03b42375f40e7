"""Reasons to doubt a count, each with its remedy."""

from collections.abc import Sequence

from coenocount.counting.load import Load
from coenocount.counting.records import CountedObject, Note


def flags_for(load: Load) -> tuple[Note, ...]:
    return ()


def object_flags(objects: Sequence[CountedObject], um_per_px: float) -> tuple[Note, ...]:
    return ()


def advice_for(load: Load) -> tuple[Note, ...]:
    return ()
