"""The part of a count's message that a controller needs."""

import json
import math
import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

SCHEMA = 1
MAX_BYTES = 65_536


@dataclass(frozen=True)
class Reading:
    id: str
    revision: int
    rig: str
    culture: str
    sampled_at: datetime
    status: str
    fit: bool
    unfit_reason: str | None
    cells_per_ml: float | None
    low: float | None
    high: float | None

    def is_of(self, rig: str, culture: str) -> bool:
        return self.rig == rig and _folded(self.culture) == _folded(culture)


def counts_topic(rig: str) -> str:
    return f"coenocount/{rig}/cultures/+/count"


def parse(topic: str, payload: bytes) -> Reading:
    """Raises ValueError for anything but a count, of a known schema, from the topic's own rig."""
    if len(payload) > MAX_BYTES:
        raise ValueError(f"A message on {topic!r} is too large to be a count")
    try:
        return _reading(json.loads(payload), topic.split("/")[1])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(f"A message on {topic!r} is not a usable count: {error}") from None


def _reading(record: Any, rig: str) -> Reading:
    if record["schema"] != SCHEMA:
        raise ValueError("its schema is unknown, so upgrade the plug-in")
    if record["rig"] != rig:  # the broker's ACL vouches only for the topic
        raise ValueError("it names another rig")
    sampled_at = datetime.fromisoformat(record["sampled_at"])
    if sampled_at.utcoffset() is None:
        raise ValueError("sampled_at has no time zone")
    interval, reason = record["cells_per_ml"], record["unfit_reason"]
    keys = ("value", "low", "high")
    value, low, high = (None if interval is None else _amount(interval[key]) for key in keys)
    fit = _typed(record, "fit", bool)
    if fit and value is None:
        raise ValueError("it is fit but has no number")
    return Reading(
        id=_typed(record, "id", str),
        revision=_typed(record, "revision", int),
        rig=rig,
        culture=_typed(record, "culture", str),
        sampled_at=sampled_at.astimezone(UTC),
        status=_typed(record, "status", str),
        fit=fit,
        unfit_reason=None if reason is None else _typed(reason, "code", str),
        cells_per_ml=value,
        low=low,
        high=high,
    )


def _typed(record: Any, key: str, kind: type) -> Any:
    if type(record[key]) is not kind:
        raise ValueError(f"{key} is not of type {kind.__name__}")
    return record[key]


def _amount(value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise ValueError("cells_per_ml is not a concentration")
    return float(value)


def _folded(name: str) -> str:
    """As on the rig, capitals and extra spaces make no difference."""
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold()
