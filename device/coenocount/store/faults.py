"""What the disk and SQLite raise, as refusals that say what to do."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from coenocount.errors import Refusal

_KEPT = "What was stored before is safe."


@contextmanager
def disk_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise _full() from error
        raise _unusable(str(error)) from error
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                raise _full() from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                remedy = "Stop the service and run `sudo coenocount restore` on a backup."
                message = f"The store is damaged ({error}). {remedy}"
                raise Refusal("store-damaged", message) from error
            case sqlite3.SQLITE_BUSY:
                message = "Another program holds the store. Close it and try again."
                raise Refusal("store-busy", message) from error
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                raise _unusable(str(error)) from error
        raise


def _full() -> Refusal:
    return Refusal("disk-full", f"The disk is full. Free some space and try again. {_KEPT}")


def _unusable(cause: str) -> Refusal:
    message = f"The disk cannot be used ({cause}). Check its free space and permissions. {_KEPT}"
    return Refusal("disk-error", message)
