"""One process at a time owns a store's folder, and with it the rig."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coenocount.errors import Refusal
from coenocount.files import printable
from coenocount.store.faults import disk_faults


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """The kernel lets go when the process ends, however that happens."""
    with disk_faults():
        folder.mkdir(mode=0o750, parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"A service already uses {printable(folder)}. Use that one, or stop it first."
            raise Refusal("already-running", message) from None
        yield
    finally:
        os.close(descriptor)
