"""Frozen records to JSON values and back, led by their annotations."""

from collections.abc import Callable
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Json = dict[str, Any]
Record = TypeVar("Record")

_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def encode(record: object) -> Json:
    return {name: _plain(getattr(record, name)) for name in _hints(type(record))}


def decode(kind: type[Record], data: Json) -> Record:
    """Keys that the record does not have are ignored; a missing one takes its default."""
    hints = _hints(kind).items()
    return kind(**{name: _typed(hint, data[name]) for name, hint in hints if name in data})


def _plain(value: Any) -> Any:
    if isinstance(value, float | int | str | None):
        return value
    return [_plain(item) for item in value] if isinstance(value, tuple) else encode(value)


def _typed(hint: Any, value: Any) -> Any:
    if isinstance(hint, UnionType) or not isinstance(value, list | dict):
        return value
    if isinstance(value, dict):
        return decode(hint, value)
    if get_origin(hint) is not tuple:
        return hint(*value)  # a named tuple
    item_hint = get_args(hint)[0]
    return tuple(_typed(item_hint, item) for item in value)
