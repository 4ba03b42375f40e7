"""Operations as bytes, led by their annotations.

A connection carries one request and one reply, each a line and then JSON up to the end of the
stream. The request's line names the operation, as in `samples.open`, and its JSON holds the
arguments by name. The reply's line is `ok`, `usage` or `refused`. Bytes are in URL-safe base 64.
An argument `file` is an open descriptor, sent with the first line.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

from coenocount.errors import UsageError
from coenocount.service.operations import GROUPS

FILE = "file"
MAX_PHOTOS_MB = 150
MAX_REQUEST_BYTES = (MAX_PHOTOS_MB * 4 // 3 + 1) * 1_000_000  # base 64 adds a third
_CONFIG = ConfigDict(
    extra="forbid",
    ser_json_bytes="base64",
    val_json_bytes="base64",
    ser_json_inf_nan="constants",
)


@dataclass(frozen=True)
class Contract:
    signature: inspect.Signature
    arguments: type[BaseModel]  # all but `file`
    reply: type[BaseModel]  # has the one field `result`


def methods(group: str) -> dict[str, Callable[..., Any]]:
    members = vars(resolve_name(GROUPS[group])) if group in GROUPS else {}
    return {
        f"{group}.{name}": method
        for name, method in members.items()
        if inspect.isfunction(method) and not name.startswith("_")
    }


@cache
def contract(name: str) -> Contract:
    if (method := methods(name.partition(".")[0]).get(name)) is None:
        raise UsageError(f"The service has no operation {name!r}. Restart it after an upgrade.")
    hints = get_type_hints(method)
    _self, *parameters = inspect.signature(method).parameters.values()
    fields: dict[str, Any] = {
        each.name: (hints[each.name], ... if each.default is each.empty else each.default)
        for each in parameters
        if each.name != FILE
    }
    reply: dict[str, Any] = {"result": (hints["return"], ...)}
    return Contract(
        inspect.Signature(parameters),
        create_model("Arguments", __config__=_CONFIG, **fields),
        create_model("Reply", __config__=_CONFIG, **reply),
    )


def too_large() -> UsageError:
    return UsageError(f"A loading's photos may take {MAX_PHOTOS_MB} MB. Save them as JPEG.")
