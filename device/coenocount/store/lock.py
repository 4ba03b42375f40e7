"""One process at a time owns a store's folder, and with it the rig."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coenocount.errors import Refusal
from coenocount.files import DRAFT, printable
from coenocount.store.faults import disk_faults
from coenocount.store.photos import FOLDER


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """The kernel lets go when the process ends, however that happens.

    Nobody else writes there, so any draft is what a killed owner left behind.
    """
    with disk_faults():
        folder.mkdir(mode=0o750, parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"A service already uses {printable(folder)}. Use that one, or stop it first."
            raise Refusal("already-running", message) from None
        with disk_faults():
            _remove_drafts(folder)
        yield
    finally:
        os.close(descriptor)


def _remove_drafts(folder: Path) -> None:
    """Not those of another store inside this one, as the simulated one is."""
    for draft in (*folder.glob(f"*{DRAFT}"), *(folder / FOLDER).glob(f"*/*{DRAFT}")):
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
