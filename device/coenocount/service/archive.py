"""Operations that take records out or bring them back. The caller opens any file, never we."""

from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from coenocount.reports.export import Format, export
from coenocount.reports.training_set import TrainingSetSize, write_training_set
from coenocount.store.backup import Contents, Restored, restore_photos
from coenocount.store.store import Store


class ArchiveOperations:
    def __init__(self, store: Store, settings_file: Path | None, model_file: Path) -> None:
        self._store = store
        self._settings_file = settings_file
        self._model_file = model_file

    def export(
        self,
        form: Format = "csv",
        culture: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> bytes:
        return export(self._store, form, culture, since, until)

    def report(self, sample_id: str) -> str:
        """One HTML page that needs no other file."""
        from coenocount.reports.page import sample_report  # a client has no use for Jinja

        return sample_report(self._store, sample_id)

    def training_set(
        self,
        file: BinaryIO,
        culture: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> TrainingSetSize:
        """A zip file of the loadings that a person has accepted."""
        return write_training_set(self._store, file, culture, since, until)

    def backup(self, file: BinaryIO) -> Contents:
        return self._store.backup(file, self._settings_file, [self._model_file])

    def restore(self, file: BinaryIO) -> Restored:
        return self._store.restore(file)

    def restore_photos(self, file: BinaryIO) -> int:
        """Only those that are missing or damaged. No record changes."""
        return restore_photos(self._store.folder, file)
