"""What one vial's controller has seen and pumped. Times are seconds since 1970."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

_TABLES = """
CREATE TABLE IF NOT EXISTS samples (
    id TEXT PRIMARY KEY, revision INTEGER NOT NULL, sampled_at REAL NOT NULL, cells_per_ml REAL,
    spent INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS doses (
    sample TEXT PRIMARY KEY, ml REAL NOT NULL, began_at REAL NOT NULL, ended_at REAL
);
CREATE TABLE IF NOT EXISTS dilutions (topic TEXT NOT NULL, at REAL NOT NULL, factor REAL NOT NULL);
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, at REAL NOT NULL);
"""


@dataclass(frozen=True)
class Seen:
    """The highest revision of a sample so far."""

    id: str
    revision: int
    sampled_at: float
    cells_per_ml: float | None  # None where the rig no longer stands by a number
    spent: bool  # a fit revision has come, so no later one may dose


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def seen(self, sample_id: str) -> Seen | None:
        row = self._run("SELECT * FROM samples WHERE id = ?", [sample_id]).fetchone()
        return Seen(*row) if row else None

    def see(self, seen: Seen) -> None:
        self._run("REPLACE INTO samples VALUES (?, ?, ?, ?, ?)", astuple(seen))

    def begin_dose(self, sample_id: str, ml: float, at: float) -> None:
        self._run("INSERT INTO doses VALUES (?, ?, ?, NULL)", [sample_id, ml, at])

    def end_doses(self, at: float) -> None:
        if self._run("UPDATE doses SET ended_at = ? WHERE ended_at IS NULL", [at]).rowcount:
            self.mark("diluted", at)

    def dose_ml(self, sample_id: str) -> float:
        sql = "SELECT total(ml) FROM doses WHERE sample = ?"
        return float(self._run(sql, [sample_id]).fetchone()[0])

    def dosed_ml_since(self, at: float) -> float:
        sql = "SELECT total(ml) FROM doses WHERE began_at > ?"
        return float(self._run(sql, [at]).fetchone()[0])

    def add_dilution(self, topic: str, at: float, factor: float) -> None:
        self._run("INSERT INTO dilutions VALUES (?, ?, ?)", [topic, at, factor])

    def dilutions(self, topic: str, limit: int) -> list[tuple[float, float]]:
        """The times and factors of the latest, oldest first."""
        sql = "SELECT at, factor FROM dilutions WHERE topic = ? ORDER BY rowid DESC LIMIT ?"
        return self._run(sql, [topic, limit]).fetchall()[::-1]

    def mark(self, name: str, at: float) -> None:
        """A mark only moves forward."""
        self._run("REPLACE INTO marks VALUES (?, ?)", [name, max(at, self.marked(name))])

    def marked(self, name: str) -> float:
        return float(self._run("SELECT total(at) FROM marks WHERE name = ?", [name]).fetchone()[0])


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """One transaction, which is on the disk when the block ends."""
    with closing(sqlite3.connect(path, timeout=15)) as database, database:
        database.executescript(f"PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE; {_TABLES}")
        yield Journal(database)
