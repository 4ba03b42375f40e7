"""Cultures, and the log of their dilutions and harvests."""

from datetime import datetime
from typing import get_args

from coenocount.errors import UsageError
from coenocount.lab.culture import Culture, CultureEvent, EventKind
from coenocount.lab.entries import check_range, clean_note, clean_past_time, clean_text, clean_time
from coenocount.store.context import events_of, proofs
from coenocount.store.ledger import Ledger


class Cultures:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._database = ledger.database

    def add(self, name: str, strain: str = "") -> Culture:
        """Without a strain, the culture is taken for a strain of its own. Adding twice is fine."""
        name, strain = clean_text(name, "culture's name"), clean_text(strain, "strain")
        if not name:
            raise UsageError("A culture needs a name.")
        with self._database.transaction():
            sql = "INSERT OR IGNORE INTO cultures VALUES (?, ?, ?)"
            self._database.rows(sql, name, name.casefold(), strain or name)
            culture = self.get(name)
        if culture.name != name or strain not in ("", culture.strain):
            raise UsageError(
                f"There is already a culture {culture.name!r}, of strain {culture.strain!r}. "
                "Use it, or choose another name."
            )
        return culture

    def get(self, name: str) -> Culture:
        """Capitals do not matter. A typing slip must not start a culture without a history."""
        folded = clean_text(name, "culture's name").casefold()
        rows = self._database.rows("SELECT name, strain FROM cultures WHERE folded = ?", folded)
        if not rows:
            raise UsageError(f"There is no culture {name!r}. Check the name, or add the culture.")
        return Culture(*rows[0])

    def all(self) -> list[Culture]:
        rows = self._database.rows("SELECT name, strain FROM cultures ORDER BY folded")
        return [Culture(*row) for row in rows]

    def proofs(self, culture: str, model_version: str, simulated: bool = False) -> int:
        """Reviewed loadings that speak for this model on the culture's strain. Three prove it."""
        return proofs(self._database, model_version, self.get(culture).strain, simulated)

    def log_event(
        self,
        culture: str,
        kind: EventKind,
        factor: float | None,
        at: datetime | None = None,
        note: str = "",
    ) -> CultureEvent:
        """`exchange_factor` gives the factor from volumes. With None, growth is fitted afresh."""
        if kind not in get_args(EventKind):
            raise UsageError(f"An event is a dilution or a harvest, not {kind!r}.")
        if factor is not None:
            check_range(factor, 1e-3, 1e6, "factor")
        at = clean_past_time(at, self._ledger.clock.now(), f"time of the {kind}")
        note = clean_note(note)
        with self._database.transaction():
            name = self.get(culture).name
            event_id = self._database.value(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                *(name, kind, at.timestamp(), factor, note),
            )
            self._ledger.reassess_next(name, at.timestamp())
            self._ledger.outdate_unsent(name)
        return CultureEvent(event_id, name, kind, at, factor, note)

    def log_dilution_once(self, culture: str, factor: float, at: datetime, note: str) -> None:
        """It is known by its time, so one that a person has voided stays void."""
        with self._database.transaction():
            key = self.get(culture).name, clean_time(at, "time of the dilution").timestamp()
            if not self._database.value("SELECT 1 FROM events WHERE culture = ? AND at = ?", *key):
                self.log_event(culture, "dilution", factor, at, note)

    def void_event(self, event_id: int) -> None:
        with self._database.transaction():
            rows = self._database.rows("SELECT culture, at FROM events WHERE id = ?", event_id)
            if not rows:
                raise UsageError(f"There is no dilution or harvest {event_id}.")
            self._database.rows("INSERT OR IGNORE INTO voided_events VALUES (?)", event_id)
            self._ledger.reassess_next(*rows[0])

    def events(self, culture: str) -> list[CultureEvent]:
        return events_of(self._database, self.get(culture).name)
