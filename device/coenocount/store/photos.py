"""The original photos. A file is named by its content, so no typed name reaches a path."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from coenocount.clock import Clock
from coenocount.errors import Refusal, UsageError
from coenocount.files import printable, write_whole
from coenocount.lab.growth import DAY_S
from coenocount.lab.policy import StoragePolicy
from coenocount.photos import SUFFIXES
from coenocount.store.database import Database, sync_folder
from coenocount.store.faults import disk_faults
from coenocount.store.space import Space, free_space

FOLDER = "photos"
FILE_PATTERN = re.compile(r"[0-9a-f]{2}/[0-9a-f]{64}(\.[a-z]{3,4})?")
MAX_NAME = 255


@dataclass(frozen=True)
class PhotoFile:
    name: str
    content: bytes  # an encoded image, stored untouched


@dataclass(frozen=True)
class StoredPhoto:
    name: str
    path: Path


class Photos:
    def __init__(self, database: Database, clock: Clock, policy: StoragePolicy) -> None:
        self._database = database
        self._clock = clock
        self._policy = policy
        self._folder = database.folder / FOLDER

    def space(self) -> Space:
        return free_space(self._database.folder, self._policy)

    def require_space(self) -> None:
        if (space := self.space()).level == "full":
            raise Refusal("disk-full", space.message)

    def of(self, loading_id: str) -> list[StoredPhoto]:
        """In the order of the count's fields."""
        sql = "SELECT name, file FROM photos WHERE loading = ? ORDER BY field"
        rows = self._database.rows(sql, loading_id)
        photos = [StoredPhoto(name, self._folder / file) for name, file in rows]
        if not photos or not all(photo.path.is_file() for photo in photos):
            raise Refusal(
                "no-photos",
                "The store has no photos of this loading. If keep_photos_days removed them, "
                "`coenocount restore --photos` takes them from an earlier backup.",
            )
        return photos

    def add(self, loading_id: str, photos: Sequence[PhotoFile]) -> None:
        """Within the transaction that records the capture. The files reach the disk first."""
        self.require_space()
        for field, photo in enumerate(photos):
            digest = hashlib.sha256(photo.content).hexdigest()
            suffix = PurePath(photo.name).suffix.lower()
            file = f"{digest[:2]}/{digest}{suffix if suffix in SUFFIXES else ''}"
            write_durably(self._folder / file, photo.content)
            name = printable(photo.name)[:MAX_NAME]
            sql = "INSERT INTO photos VALUES (?, ?, ?, ?)"
            self._database.rows(sql, loading_id, field, name, file)
            self._database.rows("DELETE FROM removed_photos WHERE file = ?", file)

    def apply_retention(self) -> int:
        """Delete photos older than keep_photos_days, if it is set. Gives their number.

        Photos of open samples and unfinished reviews stay, and a clock that is not synchronised
        deletes nothing, whether now or when the photo was taken.
        """
        days, now = self._policy.keep_photos_days, self._clock.now()
        if days is None or not now.synchronised:
            return 0
        with self._database.transaction():
            files = self._database.rows(
                "SELECT file FROM photos JOIN captures ON captures.id = loading "
                "JOIN samples ON samples.id = sample "
                "WHERE file NOT IN (SELECT file FROM removed_photos) GROUP BY file "
                "HAVING max(at) < ? AND min(record ->> '$.moment.synchronised') "
                "AND NOT max(state = 'open' OR sample IN (SELECT sample FROM drafts))",
                now.utc.timestamp() - days * DAY_S,
            )
            # Deleting first makes the room that a full disk needs to record it.
            for (file,) in files:
                (self._folder / file).unlink(missing_ok=True)
                self._database.rows("INSERT INTO removed_photos VALUES (?)", file)
        return len(files)

    def problems(self) -> list[str]:
        """Reads every photo."""
        return [
            f"The photo {file} is missing or damaged."
            for file in kept_files(self._database)
            if not is_intact(self._folder / file)
        ]


def kept_files(database: Database) -> list[str]:
    rows = database.rows("SELECT file FROM photos EXCEPT SELECT file FROM removed_photos")
    return [file for (file,) in rows]


def is_intact(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == path.stem


def write_durably(path: Path, content: bytes) -> None:
    with disk_faults():
        is_new_folder = not path.parent.exists()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            write_whole(path, content)
        except UsageError as error:  # here the fault is the disk's, not the user's
            raise error.__context__ or error from None
        for folder in path.parents[: 3 if is_new_folder else 1]:
            sync_folder(folder)
