"""Read the settings file, or say which key is wrong and how."""

import dataclasses
import difflib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.settings.schema import Settings

SYSTEM_FILE = Path("/etc/coenocount/settings.toml")
MAX_BYTES = 100_000
_SECRET = re.compile("password|secret|token", re.IGNORECASE)
_EXPECTED = {
    "bool_type": "must be true or false, without quotes",
    "int_type": "must be a whole number, without quotes",
    "float_type": "must be a number, without quotes",
    "string_type": "must be text in quotes",
    "path_type": "must be a path in quotes",
    "tuple_type": "must be a list in square brackets",
    "model_type": "must be a table, headed by its name in single square brackets",
    "dataclass_type": "must be a table, headed by its name in single square brackets",
}


def settings_path(path: Path | None = None) -> Path | None:
    """The file given, else $COENOCOUNT_SETTINGS, else the system's if there is one."""
    if named := path or os.environ.get("COENOCOUNT_SETTINGS"):
        return Path(named)
    return SYSTEM_FILE if os.path.lexists(SYSTEM_FILE) else None


def load_settings(path: Path | None = None) -> Settings:
    """The settings in `settings_path(path)`, or the defaults where there is no file."""
    path = settings_path(path)
    if path is None:
        return Settings()
    as_json = _read_as_json(path)
    try:
        # Strict JSON mode makes records of tables, but never a number of "5" or of true.
        return Settings.model_validate_json(as_json, strict=True, context=path.absolute().parent)
    except ValidationError as error:
        faults = [f"  {printable(_explain(fault))}" for fault in error.errors()]
        raise UsageError("\n".join([f"{printable(path)} has wrong settings:", *faults])) from None


def _read_as_json(path: Path) -> str:
    name = printable(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"The settings file {name} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{name} is over {MAX_BYTES // 1000} kB. Name the settings file.")
    try:
        return json.dumps(tomllib.loads(content.decode("utf-8-sig")), default=str)
    except UnicodeDecodeError:
        raise UsageError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"{name} is not valid TOML: {error}. Write one `key = value` a line, each key once, "
            'with text in straight "quotes", plain spaces, and decimals with a point.'
        ) from None


def _explain(fault: ErrorDetails) -> str:
    key, kind = ".".join(map(str, fault["loc"])), fault["type"]
    if kind in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{key} is not a setting.{_suggestion(key)}"
    if kind == "missing":
        return f"{key} is missing."
    if kind == "value_error":
        text = fault["msg"].removeprefix("Value error, ").rstrip(".")
        # A table's own checks begin with the name of the key.
        return f"{key}.{text}." if isinstance(fault["input"], dict) else f"{key} {text}."
    text = _EXPECTED.get(kind) or re.sub(r"^\w+ should", "must", fault["msg"])
    if _SECRET.search(key) or isinstance(fault["input"], dict | list):
        return f"{key} {text}."
    return f"{key} {text}, not {json.dumps(fault['input'], ensure_ascii=False)[:60]}."


def _suggestion(key: str) -> str:
    known, key = _keys(Settings), key.lower()
    misplaced = [k for k in known if k.rpartition(".")[2] == key.rpartition(".")[2]]
    near = difflib.get_close_matches(key, misplaced or known, 1, 0 if misplaced else 0.75)
    return f" Did you mean {near[0]}?" if near else ""


def _keys(table: Any) -> list[str]:
    """The dotted names of everything that a table may hold."""
    if dataclasses.is_dataclass(table):
        return [field.name for field in dataclasses.fields(table)]
    if not hasattr(table, "model_fields"):
        return [key for option in get_args(table) for key in _keys(option)]
    model: type[BaseModel] = table
    keys = list(model.model_fields)
    for name, field in model.model_fields.items():
        keys += [f"{name}.{key}" for key in _keys(field.annotation)]
    return keys
