"""Samples as CSV or JSON, with every input of cells/mL = cells × dilution / volume_ml."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from coenocount.counting.notes import Note
from coenocount.counting.tally import CLASSES
from coenocount.errors import UsageError
from coenocount.lab.culture import Culture, CultureEvent
from coenocount.lab.revision import Revision
from coenocount.spreadsheet import ENCODING, Cell, to_csv
from coenocount.store.codec import in_bulk
from coenocount.store.store import Store

Format = Literal["csv", "loadings-csv", "json"]
SCHEMA = 1

_CLASSES = tuple(f"coenobia_{name}" for name in CLASSES)
_SAMPLE = (
    *("sample", "culture", "sampled_at_utc", "status", "cells_per_ml", "low", "high", "fit"),
    *("unfit_reason", "revision", "state", "accepted", "source", "clock_synchronised", "flags"),
    *("failure", "model", "fixative", "note"),
    *("sample_ml", "diluent_ml", "fixative_ml", "concentrated_by", "dilution"),
)
_RESULT = (
    *("cells", "coenobia", "volume_ml", "loadings"),
    *("cells_variance", "largest_class", "method_error", *_CLASSES),
)
_GROWTH = (
    *("growth_per_day", "growth_low", "growth_high"),
    *("doubling_h", "doubling_low_h", "doubling_high_h"),
)
_LOADING = (
    *("sample", "revision", "culture", "dilution", "loading", "role", "source"),
    *("captured_at_utc", "model", "rule", "reviewed", "flags", "failure"),
)
_TALLY = (
    *("squares", "depth_um", "volume_ml", "cells", "coenobia", "cells_variance"),
    *("corrected_share", *_CLASSES),
)


@dataclass(frozen=True)
class Export:
    schema: int
    cultures: Sequence[Culture]
    events: Sequence[CultureEvent]
    samples: Sequence[Revision]


_EXPORT = TypeAdapter(Export)


@in_bulk()
def export(
    store: Store,
    form: Format,
    culture: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> bytes:
    """The latest revision of each sample, oldest first. Void and failed ones have no number."""
    revisions = store.samples.history(culture, since, until)[::-1]
    if form == "csv":
        return to_csv(_SAMPLE + _RESULT + _GROWTH, map(_sample_row, revisions)).encode(ENCODING)
    if form == "loadings-csv":
        rows = (row for revision in revisions for row in _loading_rows(revision))
        return to_csv(_LOADING + _TALLY, rows).encode(ENCODING)
    if form == "json":
        cultures = store.cultures.all() if culture is None else [store.cultures.get(culture)]
        events = [event for each in cultures for event in store.cultures.events(each.name)]
        return _EXPORT.dump_json(Export(SCHEMA, cultures, events, revisions)) + b"\n"
    raise UsageError(f"The format must be csv, loadings-csv or json, not {form!r}.")


def _sample_row(revision: Revision) -> list[Cell]:
    sample, verdict = revision.sample, revision.verdict
    dilution, result, growth = sample.dilution, verdict.result, verdict.growth
    row: list[Cell] = [sample.id, sample.culture, _time(sample.sampled_at), verdict.status]
    # Whole numbers, because a decimal point is read as a thousands mark in some locales.
    row += map(round, vars(result.cells_per_ml).values()) if result else [None] * 3
    row += _yes(verdict.fit), _codes([verdict.unfit]), revision.number, sample.state
    row += _yes(sample.accepted), verdict.source, _yes(verdict.clock_synchronised)
    row += _codes(verdict.flags), _codes([verdict.failure]), " ".join(verdict.model_versions)
    row += sample.fixative, sample.note, dilution.sample_ml, dilution.diluent_ml
    row += dilution.fixative_ml, dilution.concentrated_by, dilution.factor
    if result is None:
        return row + [None] * len(_RESULT + _GROWTH)
    row += result.cells, result.coenobia, result.volume_ml, result.loadings
    row += result.cells_variance, result.largest, result.method_error
    row += map(result.by_class.get, CLASSES)
    if growth is None:
        return row + [None] * len(_GROWTH)
    row += growth.per_day, growth.low_per_day, growth.high_per_day
    row += growth.doubling_h, growth.doubling_low_h, growth.doubling_high_h
    return row


def _loading_rows(revision: Revision) -> Iterator[list[Cell]]:
    sample = revision.sample
    for loading in sample.loadings:
        row: list[Cell] = [sample.id, revision.number, sample.culture, sample.dilution.factor]
        row += loading.id, sample.role(loading), loading.source, _time(loading.captured_at)
        row += loading.model_version, loading.rule, _yes(loading.reviewed)
        row += _codes((*loading.flags, *loading.bench_flags)), _codes([loading.refusal])
        if (tally := loading.tally) is None:
            row += [None] * len(_TALLY)
        else:
            row += loading.squares, loading.depth_um, tally.volume_ml, tally.cells, tally.coenobia
            row += tally.cells_variance, loading.corrected_share
            row += map(tally.by_class.get, CLASSES)
        yield row


def _time(at: datetime) -> str:
    """Without its zone, or a spreadsheet would take it for text and could not plot it."""
    return at.isoformat(" ", "seconds").removesuffix("+00:00")


def _yes(value: bool) -> str:
    return "yes" if value else "no"


def _codes(notes: Iterable[Note | None]) -> str:
    return " ".join([note.code for note in notes if note])
