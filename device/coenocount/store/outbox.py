"""Revisions that the broker has yet to acknowledge."""

import threading
from dataclasses import dataclass

from coenocount.lab.revision import Revision
from coenocount.store.codec import REVISION
from coenocount.store.database import Database

_ENTRIES = """
SELECT outbox.id, culture, record, parked FROM outbox JOIN revisions ON revisions.id = revision
"""
_NOT_HELD = """NOT EXISTS (
    SELECT 1 FROM outbox AS earlier
    WHERE earlier.parked IS NOT NULL AND earlier.culture = outbox.culture
    AND earlier.seq <= outbox.seq
)"""


@dataclass(frozen=True)
class OutboxEntry:
    id: str  # names the sample and the revision, so it stays true across a restore
    culture: str
    revision: Revision
    parked: str | None  # why the broker refused it


@dataclass(frozen=True)
class OutboxState:
    waiting: int  # those behind a parked row too
    parked: int


class Outbox:
    def __init__(self, database: Database, has_broker: bool) -> None:
        self._database = database
        self._has_broker = has_broker
        self.changed = threading.Event()  # set when there may be more to send; the sender clears it

    def add(self, revision: Revision, row: int) -> None:
        """Within the transaction that stores it. With no broker, only what amends a sent count."""
        sample = revision.sample
        # A blank is no news of a culture, and a sample without a loading has told nobody anything.
        if sample.culture is None or not sample.loadings:
            return
        sql = "UPDATE samples SET published = 1 WHERE id = ? AND (published OR ?) RETURNING 1"
        if self._database.value(sql, sample.id, self._has_broker):
            self._database.rows(
                "INSERT INTO outbox (id, culture, revision) VALUES (?, ?, ?)",
                *(f"{sample.id}.{revision.number}", sample.culture, row),
            )
            self._database.after_commit(self.changed.set)

    def pending(self, limit: int = 100) -> list[OutboxEntry]:
        """Oldest first. A parked row holds back its own culture, which so stays in order."""
        return self._entries(_NOT_HELD, limit)

    def parked(self, limit: int = 100) -> list[OutboxEntry]:
        return self._entries("parked IS NOT NULL", limit)

    def state(self) -> OutboxState:
        [(rows, parked)] = self._database.rows("SELECT count(*), count(parked) FROM outbox")
        return OutboxState(rows - parked, parked)

    def acknowledge(self, entry_id: str) -> None:
        """Acknowledging twice does no harm."""
        self._database.rows("DELETE FROM outbox WHERE id = ?", entry_id)

    def park(self, entry_id: str, reason: str) -> None:
        self._database.rows("UPDATE outbox SET parked = ? WHERE id = ?", reason, entry_id)

    def send_again(self) -> int:
        """Return the parked rows to their old places in the queue. Gives their number."""
        sql = "UPDATE outbox SET parked = NULL WHERE parked IS NOT NULL RETURNING id"
        released = self._database.rows(sql)
        self.changed.set()
        return len(released)

    def _entries(self, condition: str, limit: int) -> list[OutboxEntry]:
        rows = self._database.rows(f"{_ENTRIES} WHERE {condition} ORDER BY seq LIMIT ?", limit)
        return [
            OutboxEntry(entry_id, culture, REVISION.validate_json(record), parked)
            for entry_id, culture, record, parked in rows
        ]
