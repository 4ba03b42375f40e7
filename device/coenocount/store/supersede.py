"""Make a backup's records answer for what was published after the backup was taken."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample, SampleState
from coenocount.store.codec import MOMENT, REVISION
from coenocount.store.database import Database
from coenocount.store.ledger import Ledger

REVISION_GAP = 1000  # even if the clock is wrong


class Head(NamedTuple):
    latest: Revision
    registered: str
    next_number: int
    published: int


@dataclass(frozen=True)
class Present:
    """What the records that are about to be replaced know."""

    samples: list[Head] = field(default_factory=list)
    cultures: list[Any] = field(default_factory=list)
    events: list[Any] = field(default_factory=list)
    moves: list[Any] = field(default_factory=list)  # a sample, and a culture that it left
    unsent: frozenset[str] = frozenset()

    @classmethod
    def of(cls, database: Database) -> Self:
        rows = database.rows(
            "SELECT record, registered, next_number, published "
            "FROM samples JOIN revisions ON revisions.id = head ORDER BY seq"
        )
        return cls(
            samples=[Head(REVISION.validate_json(record), *rest) for record, *rest in rows],
            cultures=database.rows("SELECT * FROM cultures"),
            events=database.rows("SELECT *, id IN voided_events FROM events ORDER BY id"),
            moves=database.rows(
                "SELECT DISTINCT sample, record ->> '$.sample.culture' FROM revisions "
                "WHERE record ->> '$.cause' = 'moved'"
            ),
            unsent=frozenset(entry for (entry,) in database.rows("SELECT id FROM outbox")),
        )


@dataclass(frozen=True)
class Superseded:
    retracted: int  # samples counted only after the backup
    reopened: int  # samples changed after it


def supersede(ledger: Ledger, present: Present) -> Superseded:
    """`ledger` holds the backup. No count that has changed since comes back fit to act on."""
    database, changed = ledger.database, []
    with database.transaction():
        _skip_unknown_numbers(ledger, {head.latest.sample.id for head in present.samples})
        _keep_cultures_and_events(database, present)
        for latest, registered, next_number, published in present.samples:
            sample_id = latest.sample.id
            sql = "SELECT record FROM revisions WHERE sample = ? AND number = ?"
            record = database.value(sql, sample_id, latest.number)
            if record is not None and REVISION.validate_json(record) == latest:
                for entry in _messages(database, sample_id, latest.number) - present.unsent:
                    ledger.outbox.acknowledge(entry)
            elif latest.sample.loadings:
                free = database.value("SELECT next_number FROM samples WHERE id = ?", sample_id)
                # The backup holds the very revision that an earlier restore withdrew.
                is_undo = latest.cause == "restored" and free == latest.number
                changed.append((latest.sample, is_undo))
                sql = "INSERT OR IGNORE INTO samples (id, registered) VALUES (?, ?)"
                database.rows(sql, sample_id, registered)
            database.rows(
                "UPDATE samples SET next_number = max(next_number, ?), "
                "published = published OR ? WHERE id = ?",
                *(next_number, published, sample_id),
            )
        database.rows("UPDATE samples SET loaded = NULL")
        # Only now, since one sample's revision can cause another's.
        states = [(s.state, _withdraw(ledger, s, present, is_undo)) for s, is_undo in changed]
    return Superseded(
        retracted=sum(now == "void" != before for before, now in states),
        reopened=sum(now == "open" for _, now in states),
    )


def _withdraw(ledger: Ledger, latest: Sample, present: Present, is_undo: bool) -> SampleState:
    """Go back to the backup's count, for a person to finish again, or else retract it."""
    database = ledger.database
    for entry in _messages(database, latest.id):
        ledger.outbox.acknowledge(entry)
    is_known = database.value("SELECT head FROM samples WHERE id = ?", latest.id) is not None
    old = ledger.head(latest.id).sample if is_known else None
    if old is None or not old.loadings:
        database.rows("DELETE FROM unanalysed WHERE sample = ?", latest.id)
        # Its analyses are not in the backup, and others will take their numbers.
        loadings = tuple(replace(each, analysis=None, last_edit=0) for each in latest.loadings)
        culture = _culture(database, latest.culture)
        new = replace(latest, culture=culture, state="void", accepted=False, loadings=loadings)
    elif is_undo or old.state == "void":
        new = old
    else:
        new = replace(old, accepted=False, state="open")
    sql = "SELECT record ->> '$.sample.culture' FROM revisions WHERE sample = ?"
    was_in = {latest.culture, *(culture for (culture,) in database.rows(sql, latest.id))}
    was_in |= {culture for each, culture in present.moves if each == latest.id}
    for culture in {_culture(database, each) for each in was_in} - {new.culture}:
        ledger.revise(replace(new, culture=culture, state="void"), "moved")
    return ledger.revise(new, "restored").sample.state


def _culture(database: Database, name: str | None) -> Any:
    """Another card may have spelt it with other capitals."""
    return name and database.value("SELECT name FROM cultures WHERE folded = ?", name.casefold())


def _messages(database: Database, sample_id: str, up_to: float = math.inf) -> set[str]:
    """Those that waited when the backup was taken."""
    sql = (
        "SELECT outbox.id FROM revisions JOIN outbox ON outbox.id = sample || '.' || number "
        "WHERE sample = ? AND number <= ?"
    )
    return {entry for (entry,) in database.rows(sql, sample_id, up_to)}


def _skip_unknown_numbers(ledger: Ledger, known: set[str]) -> None:
    """A lost card may have used any. A sample's age in seconds is higher at every restore."""
    now = ledger.clock.now().utc
    sql = "UPDATE samples SET next_number = max(next_number + ?, ?) WHERE id = ?"
    for sample_id, registered in ledger.database.rows("SELECT id, registered FROM samples"):
        if sample_id not in known:
            age = now - MOMENT.validate_json(registered).utc
            ledger.database.rows(sql, REVISION_GAP, int(age.total_seconds()), sample_id)


def _keep_cultures_and_events(database: Database, present: Present) -> None:
    """No restore undoes a dilution, and the next count is judged by it."""
    for row in present.cultures:
        database.rows("INSERT OR IGNORE INTO cultures VALUES (?, ?, ?)", *row)
    matched: set[int] = set()
    for event_id, culture, *facts, is_void in present.events:
        event = (_culture(database, culture), *facts)
        sql = "SELECT id FROM events WHERE (culture, kind, at, factor, note) IS (?, ?, ?, ?, ?)"
        twins = {each for (each,) in database.rows(sql, *event)} - matched
        if (kept := min(twins, default=None)) is None:
            is_taken = database.value("SELECT 1 FROM events WHERE id = ?", event_id)
            sql = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?) RETURNING id"
            kept = database.value(sql, None if is_taken else event_id, *event)
        matched.add(kept)
        if is_void:
            database.rows("INSERT OR IGNORE INTO voided_events VALUES (?)", kept)
