"""Stored counts and the log of edits to each."""

import json
import zlib
from dataclasses import replace
from functools import lru_cache

import numpy as np
from pydantic import TypeAdapter

from coenocount.arrays import Points
from coenocount.clock import Clock
from coenocount.lab.edits import Action, Step, corrected, corrected_share, replay
from coenocount.lab.sample import Loading
from coenocount.result import Count
from coenocount.store.database import Database

STEP: TypeAdapter[Step] = TypeAdapter(Step)


class Analyses:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._unpack = lru_cache(maxsize=4)(_unpack_count)  # a review asks at every key press
        self._correct = lru_cache(maxsize=4)(self._corrected)

    def add(self, loading_id: str, count: Count) -> int:
        sql = "INSERT INTO analyses VALUES (NULL, ?, ?, ?) RETURNING id"
        centres = centres_um(count).astype("<f4").tobytes()
        return int(self._database.value(sql, loading_id, centres, _pack_count(count)))

    def centres_um(self, analysis: int) -> Points:
        packed = self._database.value("SELECT centres FROM analyses WHERE id = ?", analysis)
        return np.frombuffer(packed, "<f4").reshape(-1, 2).astype(float)

    def steps(self, analysis: int, up_to: int | None = None) -> tuple[list[Step], list[Step]]:
        """Those in force and those undone, now or when `up_to` was the last entry of the log."""
        rows = self._database.rows(
            "SELECT action, step FROM edits WHERE analysis = ? AND id <= coalesce(?, id) "
            "ORDER BY id",
            *(analysis, up_to),
        )
        return replay((action, STEP.validate_json(step)) for action, step in rows)

    def count(self, analysis: int, up_to: int | None = None) -> Count:
        return self._correct(self._packed(analysis), tuple(self.steps(analysis, up_to)[0]))

    def log(self, analysis: int, action: Action, step: Step = ()) -> None:
        self._database.rows(
            "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?)",
            *(analysis, self._clock.now().utc.timestamp(), action, STEP.dump_json(step).decode()),
        )

    def tallied(self, loading: Loading, analysis: int, original: Count | None = None) -> Loading:
        """The loading with this analysis and every edit saved so far."""
        if original is None:
            original, count = self._unpack(self._packed(analysis)), self.count(analysis)
        else:
            count = corrected(original, self.steps(analysis)[0])
        last_edit = self._database.value("SELECT max(id) FROM edits WHERE analysis = ?", analysis)
        return replace(
            loading,
            tally=replace(count.tally, dilution=1.0),
            refusal=None,
            flags=count.flags,
            squares=len(count.counted_squares),
            depth_um=count.options.depth_um,
            rule=count.options.rule,
            model_version=count.model_version,
            analysis=analysis,
            last_edit=last_edit or 0,
            corrected_share=corrected_share(original, count),
        )

    def _packed(self, analysis: int) -> bytes:
        return bytes(self._database.value("SELECT count FROM analyses WHERE id = ?", analysis))

    def _corrected(self, packed: bytes, steps: tuple[Step, ...]) -> Count:
        return corrected(self._unpack(packed), steps)


def _pack_count(count: Count) -> bytes:
    return zlib.compress(json.dumps(count.to_json(), separators=(",", ":")).encode(), 1)


def _unpack_count(packed: bytes) -> Count:
    return Count.from_json(json.loads(zlib.decompress(packed)))


def centres_um(count: Count) -> Points:
    """Rejects are left out, because dirt on the chamber is the same in every loading."""
    return np.array([item.centre_um for item in count.counted if item.cells]).reshape(-1, 2)
