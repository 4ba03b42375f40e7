"""Restore a backup where no service runs, as when the records are too damaged to open."""

import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO

from coenocount.errors import Refusal
from coenocount.store.backup import Restored, restore_backup
from coenocount.store.database import FILE_NAME, SNAPSHOTS, Database
from coenocount.store.faults import disk_faults
from coenocount.store.lock import owning


def rescue(folder: Path, file: IO[bytes]) -> Restored:
    """Records that cannot be read are set aside, and put back if the backup fails too."""
    with owning(folder), disk_faults():
        if _is_readable(folder):
            return _restore(folder, file)
        (folder / SNAPSHOTS).mkdir(exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix="unreadable-", dir=folder / SNAPSHOTS))
        _move_records(folder, aside)
        try:
            return replace(_restore(folder, file), snapshot=aside)
        except BaseException:
            for path in folder.glob(f"{FILE_NAME}*"):
                path.unlink()
            _move_records(aside, folder)
            aside.rmdir()
            raise


def _is_readable(folder: Path) -> bool:
    try:
        with closing(Database(folder)) as database:
            return not database.problems()
    except Refusal as refusal:
        if refusal.reason in ("store-damaged", "store-newer"):
            return False
        raise


def _restore(folder: Path, file: IO[bytes]) -> Restored:
    with closing(Database(folder)) as database:
        return restore_backup(database, file)


def _move_records(source: Path, target: Path) -> None:
    for path in list(source.glob(f"{FILE_NAME}*")):
        path.rename(target / path.name)
