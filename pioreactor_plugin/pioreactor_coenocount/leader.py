"""Turn a count into a row of the leader's database."""

import sqlite3
from contextlib import closing

from pioreactor.config import config
from pioreactor.utils.timing import to_iso_format

from pioreactor_coenocount.reading import Reading, parse

UNITS = "coenocount.units"


def row(topic: str, payload: bytes) -> dict[str, object]:
    """A culture that no unit holds is stored too, but appears in no experiment."""
    reading = parse(topic, payload)
    unit, timestamp = _unit(reading), to_iso_format(reading.sampled_at)
    return {
        "id": reading.id,
        "revision": reading.revision,
        "experiment": _experiment(unit, timestamp) if unit else None,
        "pioreactor_unit": unit,
        "timestamp": timestamp,
        "rig": reading.rig,
        "culture": reading.culture,
        "status": reading.status,
        "fit": reading.fit,
        "unfit_reason": reading.unfit_reason,
        "cells_per_ml": reading.cells_per_ml,
        "low_cells_per_ml": reading.low,
        "high_cells_per_ml": reading.high,
        "record": payload.decode(),
    }


def _unit(reading: Reading) -> str | None:
    for unit, source in config.items(UNITS, raw=True) if config.has_section(UNITS) else ():
        rig, _, culture = (source or "").partition("/")
        if reading.is_of(rig.strip(), culture):
            return str(unit)
    return None


def _experiment(unit: str, timestamp: str) -> str | None:
    """The one that the unit was in at sampling time, however late the count arrives."""
    with closing(sqlite3.connect(config.get("storage", "database"))) as database:
        found = database.execute(
            "SELECT experiment FROM experiment_worker_assignments_history "
            "WHERE pioreactor_unit = ? AND assigned_at <= ? "
            "AND (unassigned_at IS NULL OR unassigned_at > ?) ORDER BY assigned_at DESC",
            (unit, timestamp, timestamp),
        ).fetchone()
    return found[0] if found else None
