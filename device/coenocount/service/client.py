"""The service's operations from another process."""

import json
import socket
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from coenocount.errors import Refusal, UsageError
from coenocount.files import printable
from coenocount.service.operations import GROUPS, Operations
from coenocount.service.places import SYSTEM_SOCKET, client_socket
from coenocount.service.wire import FILE, MAX_REQUEST_BYTES, contract, too_large
from coenocount.store.codec import in_bulk

SERVICE_LOST = "service-lost"
PATIENCE_S = {"monitor.status": 10.0}  # the others may take minutes
_INSTALLED = "Run `sudo systemctl start coenocount`, and see `journalctl -u coenocount`."
_BY_HAND = "Run `coenocount serve` in another terminal, with `--simulate` if there is no camera."


class NoService(Refusal):
    """The request never reached a service."""


def connect(path: Path | None = None) -> Operations:
    """Each call makes its own connection, so this is safe in threads and outlives a restart.

    While no service answers, a call raises a Refusal whose reason is SERVICE_LOST.
    """
    path = path or client_socket()
    groups: dict[str, Any] = {group: _Group(path, group) for group in GROUPS}
    return Operations(**groups)


class _Group:
    def __init__(self, path: Path, group: str) -> None:
        self._path, self._group = path, group

    def __getattr__(self, method: str) -> Any:
        if method.startswith("_"):
            raise AttributeError(method)
        return partial(_call, self._path, f"{self._group}.{method}")


def _call(path: Path, name: str, /, *args: Any, **kwargs: Any) -> Any:
    terms = contract(name)
    arguments = terms.signature.bind(*args, **kwargs).arguments
    descriptors = [arguments.pop(FILE).fileno()] if FILE in arguments else []
    try:
        body = terms.arguments.model_construct(**arguments).model_dump_json(warnings=False).encode()
    except PydanticSerializationError:
        raise UsageError("Some text is not valid Unicode. Type it again.") from None
    if len(body) > MAX_REQUEST_BYTES:
        raise too_large()
    line, _, reply = _exchange(path, name, body, descriptors).partition(b"\n")
    try:
        if line == b"ok":
            with in_bulk():
                return dict(terms.reply.model_validate_json(reply))["result"]
        fault = json.loads(reply)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise _cut_off() from None
        message = "The service runs another version of coenocount. Restart it."
        raise Refusal("service-version", message) from error
    except ValueError:
        raise _cut_off() from None
    raise UsageError(fault["message"]) if line == b"usage" else Refusal(**fault)


def _exchange(path: Path, name: str, body: bytes, descriptors: list[int]) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(path))
        except PermissionError:
            raise Refusal(
                "no-access",
                f"You may not open {printable(path)}. Run `sudo adduser $USER coenocount` and "
                "log in again.",
            ) from None
        except OSError:
            remedy = _INSTALLED if path == SYSTEM_SOCKET else _BY_HAND
            message = f"No service answers at {printable(path)}. {remedy}"
            raise NoService(SERVICE_LOST, message) from None
        try:
            connection.settimeout(PATIENCE_S.get(name))
            socket.send_fds(connection, [f"{name}\n".encode()], descriptors)
            connection.sendall(body)
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as stream:
                return stream.read()
        except OSError:
            raise _cut_off() from None


def _cut_off() -> Refusal:
    message = "The service stopped before it answered. Once it is back, check what was saved."
    return Refusal(SERVICE_LOST, message)
