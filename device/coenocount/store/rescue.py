"""Restore a backup where no service runs, as when the records are too damaged to open."""

import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import IO

from coenocount.clock import Clock
from coenocount.errors import Refusal
from coenocount.lab.policy import LabPolicy
from coenocount.store.backup import Restored, restore_backup
from coenocount.store.database import FILE_NAME, SNAPSHOTS, Database
from coenocount.store.faults import disk_faults
from coenocount.store.lock import owning
from coenocount.store.supersede import Present


def rescue(folder: Path, file: IO[bytes], clock: Clock, policy: LabPolicy) -> Restored:
    """Records that cannot be read are set aside, and put back if the backup fails too."""
    with owning(folder), disk_faults():
        present, is_sound = _examine(folder)

        def restore() -> Restored:
            with closing(Database(folder)) as database:
                return restore_backup(database, file, clock, policy, present)

        if is_sound:
            return restore()
        (folder / SNAPSHOTS).mkdir(exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix="unreadable-", dir=folder / SNAPSHOTS))
        _move_records(folder, aside)
        try:
            return replace(restore(), snapshot=aside)
        except BaseException:
            for path in folder.glob(f"{FILE_NAME}*"):
                path.unlink()
            _move_records(aside, folder)
            aside.rmdir()
            raise


def _examine(folder: Path) -> tuple[Present, bool]:
    """Damage often spares the tables that tell what was published."""
    present = Present()
    try:
        with closing(Database(folder)) as database:
            present = Present.of(database)
            return present, not database.problems()
    except (ValueError, sqlite3.DatabaseError):  # a record that is no longer text, or JSON
        return present, False
    except Refusal as refusal:
        if refusal.reason in ("store-damaged", "store-newer"):
            return present, False
        raise


def _move_records(source: Path, target: Path) -> None:
    for path in list(source.glob(f"{FILE_NAME}*")):
        path.rename(target / path.name)
