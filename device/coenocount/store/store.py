"""The groups of operations on one folder of records."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Self

from coenocount.clock import Clock
from coenocount.lab.policy import LabPolicy, StoragePolicy
from coenocount.store.analyses import Analyses
from coenocount.store.backup import Contents, Restored, restore_backup, write_backup
from coenocount.store.cultures import Cultures
from coenocount.store.database import Database
from coenocount.store.ledger import Ledger
from coenocount.store.loadings import Loadings
from coenocount.store.outbox import Outbox
from coenocount.store.photos import Photos
from coenocount.store.reviews import Reviews
from coenocount.store.samples import Samples


class Store:
    def __init__(
        self,
        folder: Path,
        clock: Clock,
        lab: LabPolicy | None = None,
        storage: StoragePolicy | None = None,
        has_broker: bool = True,
    ) -> None:
        self.folder = folder
        self.clock = clock
        self._database = Database(folder)
        self.outbox = Outbox(self._database, has_broker)
        self.photos = Photos(self._database, clock, storage or StoragePolicy())
        self._policy = lab or LabPolicy()
        ledger = Ledger(self._database, self.outbox, clock, self._policy)
        analyses = Analyses(self._database, clock)
        self.cultures = Cultures(ledger)
        self.samples = Samples(ledger, self.cultures)
        self.loadings = Loadings(ledger, self.photos, analyses)
        self.reviews = Reviews(ledger, analyses)

    def backup(
        self, file: IO[bytes], settings: Path | None = None, models: Sequence[Path] = ()
    ) -> Contents:
        """Holds up no other operation. The file need not be seekable."""
        return write_backup(self._database.folder, file, settings, models)

    def restore(self, file: IO[bytes]) -> Restored:
        """Go back to the records of a backup, keeping a snapshot of the present ones."""
        restored = restore_backup(self._database, file, self.clock, self._policy)
        self.outbox.changed.set()
        return restored

    def changes(self) -> int:
        """Differs from its last value whenever a record has changed."""
        return self._database.changes()

    def problems(self) -> list[str]:
        """Check the database and every photo. A sound store has none."""
        return self._database.problems() + self.photos.problems()

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
