"""Registering, correcting, closing and looking up samples."""

import uuid
from dataclasses import dataclass, replace
from datetime import datetime

from coenocount.clock import JUMP_S, Moment
from coenocount.errors import UsageError
from coenocount.lab.entries import clean_note, clean_past_time, clean_text, clean_time
from coenocount.lab.revision import Revision
from coenocount.lab.sample import UNDILUTED, ClockState, Dilution, Sample
from coenocount.store.codec import MOMENT, REVISION, in_bulk
from coenocount.store.cultures import Cultures
from coenocount.store.ledger import HEADS, Ledger

MIN_ID_START = 4


@dataclass(frozen=True)
class WorkItem:
    revision: Revision
    settling_left_s: float | None  # 0 once settled; None while no filled chamber is waiting
    in_review: bool  # it has saved edits that are not yet published
    photographed: bool = False  # since the timer started: a retake may follow, or a new filling


class Samples:
    def __init__(self, ledger: Ledger, cultures: Cultures) -> None:
        self._ledger = ledger
        self._database = ledger.database
        self._cultures = cultures

    def open(
        self,
        culture: str | None,
        dilution: Dilution = UNDILUTED,
        sampled_at: datetime | None = None,
        fixative: str = "",
        note: str = "",
    ) -> Revision:
        """Register a sample, drawn now unless a time is given. No culture makes it a blank."""
        with self._database.transaction():
            now = self._ledger.clock.now()
            sample = Sample(
                id=uuid.uuid4().hex,
                culture=None if culture is None else self._cultures.get(culture).name,
                sampled_at=clean_past_time(sampled_at, now, "sampling time"),
                dilution=dilution,
                fixative=clean_text(fixative, "fixative"),
                note=clean_note(note),
                clock=self._clock_state(now),
            )
            sql = "INSERT INTO samples (id, registered) VALUES (?, ?)"
            self._database.rows(sql, sample.id, MOMENT.dump_json(now).decode())
            return self._ledger.revise(sample, "registered")

    def start_settling(self, sample_id: str) -> None:
        """The chamber was filled just now. Photos taken too soon afterwards are flagged."""
        with self._database.transaction():
            self._ledger.live(sample_id)
            now = MOMENT.dump_json(self._ledger.clock.now()).decode()
            self._database.rows("UPDATE samples SET loaded = ? WHERE id = ?", now, sample_id)

    def correct(
        self,
        sample_id: str,
        *,
        culture: str | None = None,
        dilution: Dilution | None = None,
        sampled_at: datetime | None = None,
        fixative: str | None = None,
        note: str | None = None,
        reason: str = "",
    ) -> Revision:
        """Change what is given. A new culture first retracts the count from the old one."""
        with self._database.transaction():
            old = self._ledger.live(sample_id)
            new = replace(
                old,
                culture=old.culture if culture is None else self._cultures.get(culture).name,
                dilution=dilution or old.dilution,
                fixative=old.fixative if fixative is None else clean_text(fixative, "fixative"),
                note=old.note if note is None else clean_note(note),
            )
            if sampled_at is not None:
                new = self._retimed(new, sampled_at)
            if new == old:
                return self._ledger.head(sample_id)
            if new.culture != old.culture and old.loadings:
                self._ledger.revise(replace(old, state="void"), "moved", reason)
            return self._ledger.revise(new, "corrected", reason)

    def finish(self, sample_id: str) -> Revision:
        with self._database.transaction():
            sample = self._ledger.live(sample_id)
            if sample.state == "finished":
                return self._ledger.head(sample_id)
            return self._ledger.revise(self._ledger.finished(sample), "finished")

    def reopen(self, sample_id: str) -> Revision:
        """For a further loading."""
        with self._database.transaction():
            sample = self._ledger.live(sample_id)
            if sample.state == "open":
                return self._ledger.head(sample_id)
            return self._ledger.revise(replace(sample, state="open"), "reopened")

    def void(self, sample_id: str, reason: str = "") -> Revision:
        """Retract it for good. Its photos and earlier revisions stay."""
        with self._database.transaction():
            sample = self._ledger.live(sample_id)
            self._database.rows("DELETE FROM unanalysed WHERE sample = ?", sample_id)
            self._database.rows("DELETE FROM drafts WHERE sample = ?", sample_id)
            return self._ledger.revise(replace(sample, state="void"), "voided", reason)

    def get(self, sample_id: str) -> Revision:
        return self._ledger.head(sample_id)

    def find(self, start: str) -> str:
        """The id that begins with these characters."""
        start = start.strip().lower()
        if len(start) < MIN_ID_START:
            raise UsageError(f"Give at least {MIN_ID_START} characters of the sample's id.")
        sql = "SELECT id FROM samples WHERE id >= ? AND id < ? || 'g' LIMIT 2"  # ids are hex
        match self._database.rows(sql, start, start):
            case [(sample_id,)]:
                return str(sample_id)
            case []:
                raise UsageError(f"There is no sample {start!r}.")
        raise UsageError(f"Several samples begin with {start!r}. Give more of the id.")

    def revisions(self, sample_id: str) -> list[Revision]:
        """Every revision, oldest first."""
        self.get(sample_id)
        sql = "SELECT record FROM revisions WHERE sample = ? ORDER BY number"
        return [REVISION.validate_json(record) for (record,) in self._database.rows(sql, sample_id)]

    def worklist(self) -> list[WorkItem]:
        """Open samples and unfinished reviews, in the order of registration."""
        rows = self._database.rows(
            "SELECT record, loaded, samples.id IN (SELECT sample FROM drafts) "
            "FROM samples JOIN revisions ON revisions.id = head WHERE seq IN ("
            "  SELECT seq FROM samples WHERE state = 'open'"
            "  UNION SELECT seq FROM drafts JOIN samples ON samples.id = sample"
            ") ORDER BY seq"
        )
        return [self._work_item(*row) for row in rows]

    def history(
        self,
        culture: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Revision]:
        """The latest revision of each sample, newest first. `until` is not included."""
        filters = {
            "culture = ?": None if culture is None else self._cultures.get(culture).name,
            "sampled_at >= ?": since and clean_time(since, "start").timestamp(),
            "sampled_at < ?": until and clean_time(until, "end").timestamp(),
        }
        given = {sql: value for sql, value in filters.items() if value is not None}
        rows = self._database.rows(
            f"{HEADS} WHERE {' AND '.join(given) or 'true'} "
            "ORDER BY sampled_at DESC, seq DESC LIMIT ? OFFSET ?",
            *(*given.values(), -1 if limit is None else limit, offset),
        )
        with in_bulk():
            return [REVISION.validate_json(record) for (record,) in rows]

    def _work_item(self, record: str, loaded: str | None, in_review: int) -> WorkItem:
        revision = REVISION.validate_json(record)
        if loaded is None:
            return WorkItem(revision, None, bool(in_review))
        filled = MOMENT.validate_json(loaded)
        settled_s = max(0.0, self._ledger.clock.now().seconds_since(filled))
        photographed = any(
            each.source != "hand" and each.captured_at > filled.utc
            for each in revision.sample.loadings
        )
        left_s = max(0.0, self._ledger.policy.settling_s - settled_s)
        return WorkItem(revision, left_s, bool(in_review), photographed)

    def _clock_state(self, now: Moment) -> ClockState:
        """Only the first sample after a jump is doubted, so the rig recovers by itself."""
        record = self._database.value("SELECT registered FROM samples ORDER BY seq DESC LIMIT 1")
        if record is not None:
            last = MOMENT.validate_json(record)
            if last.synchronised and now.jumped_since(last):
                return "jumped"
        return "synchronised" if now.synchronised else "unsynchronised"

    def _retimed(self, sample: Sample, sampled_at: datetime) -> Sample:
        now = self._ledger.clock.now()
        sampled_at = clean_past_time(sampled_at, now, "sampling time")
        if sample.clock == "synchronised" and any(
            loading.clock_synchronised
            and (sampled_at - loading.captured_at).total_seconds() > JUMP_S
            for loading in sample.pooled
        ):
            raise UsageError("The sampling time is later than the sample's first count. Check it.")
        sql = "UPDATE samples SET registered = ? WHERE id = ?"
        self._database.rows(sql, MOMENT.dump_json(now).decode(), sample.id)
        clock: ClockState = "synchronised" if now.synchronised else "unsynchronised"
        return replace(sample, sampled_at=sampled_at, clock=clock)
