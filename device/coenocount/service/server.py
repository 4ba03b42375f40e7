"""The Unix socket. Only the service's user and group can open it."""

import fcntl
import json
import logging
import os
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from coenocount.errors import Refusal, UsageError
from coenocount.files import printable
from coenocount.service.operations import Operations
from coenocount.service.wire import FILE, MAX_REQUEST_BYTES, contract, too_large

SILENCE_S = 30.0  # a client that neither sends nor reads for so long is dropped
MAX_LINE = 100
_MODES = {os.O_RDONLY: "rb", os.O_WRONLY: "wb", os.O_RDWR: "r+b"}

log = logging.getLogger(__name__)


class Server(socketserver.ThreadingUnixStreamServer):
    request_queue_size = 128

    def __init__(self, path: Path, operations: Operations) -> None:
        self.operations = operations
        self._path = path
        try:
            path.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
            _clear(path)
            super().__init__(str(path), _Handler)
        except OSError as error:
            cause = error.strerror or error
            raise UsageError(f"The socket {printable(path)} cannot be made: {cause}.") from None
        threading.Thread(target=self.serve_forever, args=(0.1,), name="socket", daemon=True).start()

    def server_bind(self) -> None:
        super().server_bind()
        self._path.chmod(0o660)  # nobody can connect before `listen`

    def close(self) -> None:
        """Requests in hand are answered first."""
        self.shutdown()
        self._path.unlink(missing_ok=True)
        self.server_close()


def _clear(path: Path) -> None:
    """Remove the socket of a service that was killed, and nothing else."""
    if path.is_socket():
        with socket.socket(socket.AF_UNIX) as probe:
            try:
                probe.connect(str(path))
            except ConnectionRefusedError:
                path.unlink()
            else:
                raise Refusal("already-running", f"A service already runs at {printable(path)}.")


class _Handler(socketserver.BaseRequestHandler):
    server: Server

    def handle(self) -> None:
        self.request.settimeout(SILENCE_S)
        with suppress(OSError):  # the client has gone
            with ExitStack() as files:
                line, body = self._answer(files)
            self.request.sendall(f"{line}\n".encode())
            self.request.sendall(body.encode())

    def _answer(self, files: ExitStack) -> tuple[str, str]:
        start, descriptors, _, _ = socket.recv_fds(self.request, MAX_LINE, 1)
        opened = [files.enter_context(_opened(each)) for each in descriptors]
        with self.request.makefile("rb") as stream:
            name, _, body = (start + stream.read(MAX_REQUEST_BYTES)).partition(b"\n")
            is_whole = not stream.read(1)
        try:
            if not is_whole:
                raise too_large()
            return "ok", self._call(name[:MAX_LINE].decode(errors="replace"), body, opened)
        except UsageError as error:
            return "usage", json.dumps({"message": str(error)})
        except Refusal as refusal:
            return "refused", json.dumps({"reason": refusal.reason, "message": refusal.message})
        except Exception as error:
            log.exception("%r failed.", name[:MAX_LINE])
            message = f"The service failed ({type(error).__name__}). Its log has the details."
            return "refused", json.dumps({"reason": "internal", "message": message})

    def _call(self, name: str, body: bytes, files: list[IO[bytes]]) -> str:
        terms = contract(name)
        try:
            arguments = dict(terms.arguments.model_validate_json(body))
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "The request"
            raise UsageError(f"{where}: {fault['msg'].removeprefix('Value error, ')}") from None
        if FILE in terms.signature.parameters:
            if not files:
                raise UsageError(f"{name} needs an open file.")
            arguments[FILE] = files[0]
        try:
            result = attrgetter(name)(self.server.operations)(**arguments)
        except OverflowError:  # SQLite and datetime have limits that JSON has not
            raise UsageError("A number in the request is too large.") from None
        return terms.reply.model_construct(result=result).model_dump_json()


@contextmanager
def _opened(descriptor: int) -> Iterator[IO[bytes]]:
    mode = _MODES[fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE]
    file = os.fdopen(descriptor, mode)
    try:
        yield file
    finally:
        with suppress(OSError):  # the operation has flushed, and met any such fault itself
            file.close()
