"""The store, its photos, the settings and the models in one zip file, and back."""

import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from coenocount.clock import Clock
from coenocount.errors import Refusal, UsageError
from coenocount.files import DRAFT, printable
from coenocount.lab.policy import LabPolicy
from coenocount.store import photos
from coenocount.store.database import FILE_NAME, Database, copy_database
from coenocount.store.faults import disk_faults
from coenocount.store.ledger import Ledger
from coenocount.store.outbox import Outbox
from coenocount.store.supersede import Present, Superseded, supersede

MODELS = "models"
SETTINGS = "settings.toml"
RESTORED_SETTINGS = "restored-settings.toml"


@dataclass(frozen=True)
class Contents:
    samples: int
    photos: int
    missing_photos: int  # on record, but not on the disk when the backup was made
    models: tuple[str, ...]
    has_settings: bool


@dataclass(frozen=True)
class Restored:
    contents: Contents
    superseded: Superseded
    snapshot: Path  # the records as they were just before
    settings: Path | None  # for the user to put in place: the service may not write its own
    models: tuple[Path, ...]


def write_backup(
    folder: Path, file: IO[bytes], settings: Path | None = None, models: Sequence[Path] = ()
) -> Contents:
    """Safe while a service uses the store. Models in the store's `models/` are always taken."""
    if not (folder / FILE_NAME).is_file():
        raise UsageError(f"{printable(folder)} holds no store.")
    with (
        disk_faults(),
        tempfile.TemporaryDirectory(prefix="backup-") as scratch,
        zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
    ):
        with closing(sqlite3.connect(folder / FILE_NAME)) as live:
            copy_database(live, Path(scratch, FILE_NAME))
        archive.write(Path(scratch, FILE_NAME), FILE_NAME, zipfile.ZIP_DEFLATED, 1)
        with closing(Database(Path(scratch))) as copy:
            for name in photos.kept_files(copy):
                if (path := folder / photos.FOLDER / name).is_file():
                    archive.write(path, f"{photos.FOLDER}/{name}")
            own = sorted(path for path in (folder / MODELS).glob("*") if path.is_file())
            for name, path in {path.name: path for path in (*own, *models)}.items():
                archive.write(path, f"{MODELS}/{name}")
            if settings is not None:
                archive.write(settings, SETTINGS)
            return _contents(copy, archive)


def restore_backup(
    database: Database,
    file: IO[bytes],
    clock: Clock,
    policy: LabPolicy,
    present: Present | None = None,
) -> Restored:
    """The records change last and in one commit, after all was checked. No photo is deleted.

    `present` is what could be read of records that had to be set aside.
    """
    folder = database.folder
    with _opened(file, folder) as (archive, staged):
        contents = _contents(staged, archive)
        _restore_photos(archive, folder)
        models = tuple(_restore_model(archive, folder, name) for name in contents.models)
        settings = folder / RESTORED_SETTINGS if contents.has_settings else None
        if settings is not None:
            photos.write_durably(settings, archive.read(SETTINGS))
        ledger = Ledger(staged, Outbox(staged, has_broker=False), clock, policy)
        with database.exclusive():
            superseded = supersede(ledger, present or Present.of(database))
            snapshot = database.snapshot("before-restore")
            database.replace_with(staged)
    return Restored(contents, superseded, snapshot, settings, models)


def restore_photos(folder: Path, file: IO[bytes]) -> int:
    """Only photos that are missing or damaged here. Gives their number."""
    with _opened(file, folder) as (archive, _):
        return _restore_photos(archive, folder)


@contextmanager
def _opened(file: IO[bytes], folder: Path) -> Iterator[tuple[zipfile.ZipFile, Database]]:
    """A backup that is whole, and a copy of its records."""
    with disk_faults(), ExitStack() as opened:
        with _refusing_damage():
            archive = opened.enter_context(zipfile.ZipFile(file))
            if archive.testzip() is not None or not archive.getinfo(FILE_NAME).file_size:
                raise zipfile.BadZipFile
            scratch = Path(opened.enter_context(tempfile.TemporaryDirectory(DRAFT, dir=folder)))
            archive.extract(FILE_NAME, scratch)
            staged = opened.enter_context(closing(Database(scratch)))
            if staged.problems():
                raise zipfile.BadZipFile
        yield archive, staged


def _restore_photos(archive: zipfile.ZipFile, folder: Path) -> int:
    lost = [n for n in _photos_in(archive) if not photos.is_intact(folder / photos.FOLDER / n)]
    for name in lost:
        photos.write_durably(folder / photos.FOLDER / name, archive.read(f"{photos.FOLDER}/{name}"))
    return len(lost)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    message = "This is not a whole coenocount backup. No record was changed. Try another copy."
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
        raise Refusal("bad-backup", message) from error
    except Refusal as refusal:
        if refusal.reason == "store-damaged":
            raise Refusal("bad-backup", message) from refusal
        raise


def _names_in(archive: zipfile.ZipFile, folder: str) -> list[str]:
    parts = (name.partition("/") for name in archive.namelist())
    return [rest for first, _, rest in parts if first == folder]


def _photos_in(archive: zipfile.ZipFile) -> list[str]:
    return list(filter(photos.FILE_PATTERN.fullmatch, _names_in(archive, photos.FOLDER)))


def _contents(database: Database, archive: zipfile.ZipFile) -> Contents:
    present = _photos_in(archive)
    models = _names_in(archive, MODELS)
    return Contents(
        samples=database.value("SELECT count(*) FROM samples"),
        photos=len(present),
        missing_photos=len(set(photos.kept_files(database)).difference(present)),
        models=tuple(name for name in models if "/" not in name and name not in ("", ".", "..")),
        has_settings=SETTINGS in archive.namelist(),
    )


def _restore_model(archive: zipfile.ZipFile, folder: Path, name: str) -> Path:
    """Another model of the same name is kept beside it."""
    path, content = folder / MODELS / name, archive.read(f"{MODELS}/{name}")
    if path.is_file() and (current := path.read_bytes()) != content:
        photos.write_durably(path.with_stem(f"{path.stem}-{zlib.crc32(current):08x}"), current)
    photos.write_durably(path, content)
    return path
