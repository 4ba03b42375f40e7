"""One SQLite connection, shared between threads, whose commits survive a power cut."""

import itertools
import os
import sqlite3
import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coenocount.errors import Refusal
from coenocount.files import DRAFT
from coenocount.store.faults import disk_faults
from coenocount.store.schema import MIGRATIONS

FILE_NAME = "records.sqlite"
SNAPSHOTS = "snapshots"
BUSY_S = 10.0


class Database:
    def __init__(self, folder: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._replacements = 0
        self._after_commit: list[Callable[[], None]] = []
        with disk_faults():
            folder.mkdir(mode=0o750, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                folder / FILE_NAME, BUSY_S, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare(migrations)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock, disk_faults():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. One opened inside another is part of it."""
        with self._lock, disk_faults():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.commit()
            except BaseException:
                self._connection.rollback()
                raise
            finally:
                calls, self._after_commit = self._after_commit, []
        for call in calls:
            call()

    def exclusive(self) -> AbstractContextManager[object]:
        """Keep other threads out, without a transaction."""
        return self._lock

    def after_commit(self, call: Callable[[], None]) -> None:
        self._after_commit.append(call)

    def snapshot(self, name: str) -> Path:
        """A backup of the records alone, in `snapshots/`, that replaces no earlier one."""
        folder = self.folder / SNAPSHOTS
        with self._lock, disk_faults(), TemporaryDirectory(DRAFT, dir=self.folder) as scratch:
            copy_database(self._connection, copy := Path(scratch, FILE_NAME))
            with (part := Path(scratch, name)).open("wb") as file:
                with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
                    archive.write(copy, FILE_NAME)
                os.fsync(file.fileno())
            folder.mkdir(exist_ok=True)
            paths = (folder / f"{name}-{number}.zip" for number in itertools.count(1))
            path = part.rename(next(path for path in paths if not path.exists()))
            sync_folder(folder)
            return path

    def replace_with(self, other: "Database") -> None:
        """Take over the other's content in one commit."""
        with self._lock, disk_faults():
            other._connection.backup(self._connection)
            self._replacements += 1

    def changes(self) -> int:
        with self._lock:
            return self._connection.total_changes + self._replacements

    def problems(self) -> list[str]:
        damage = [text for (text,) in self.rows("PRAGMA integrity_check") if text != "ok"]
        orphans = self.rows("PRAGMA foreign_key_check")
        return damage + [f"Row {row} of {table} has lost its parent." for table, row, *_ in orphans]

    def _prepare(self, migrations: Sequence[str]) -> None:
        version = self.value("PRAGMA user_version")
        if version > len(migrations):
            raise Refusal(
                "store-newer",
                f"The store has version {version}, and this coenocount knows only up to "
                f"{len(migrations)}. Upgrade coenocount. The store was left as it is.",
            )
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
            self.rows(f"PRAGMA {pragma}")
        if version == len(migrations):
            return
        if version:
            self.snapshot(f"version-{version}")
        steps = "\n".join(migrations[version:])
        with disk_faults():
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {steps}; PRAGMA user_version = {len(migrations)}; COMMIT;"
            )


def copy_database(source: sqlite3.Connection, path: Path) -> None:
    """A consistent copy in a single file, even while another process writes."""
    with closing(sqlite3.connect(path)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def sync_folder(folder: Path) -> None:
    """A new name is on the disk only once its folder is."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
