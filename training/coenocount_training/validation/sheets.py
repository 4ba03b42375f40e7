"""The lab's tables of counts, which it types itself or takes from `batch` and `export`."""

import re
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount_training.tables import Table, read_table

FEWEST_PAIRS = 3

_NAMES = ("load", "sample", "name", "id")
_PER_ML = "cells_per_ml"
_LEFT_OUT = {
    **{word: word for word in ("refused", "failed", "void")},
    "hand": "its result includes a hand count",
}
_SAMPLE_ID = re.compile("[0-9a-f]{32}")
_SHORTEST_ID = 4
_UNCORRECTED_SLOPES = (0.7, 1.3)


@dataclass(frozen=True, eq=False)
class Pairs:
    names: tuple[str, ...]
    instrument: Floats
    hand: Floats
    left_out: tuple[str, ...]  # each with its cause


@dataclass(frozen=True, eq=False)
class Readings:
    fractions: Floats
    per_ml: Floats  # in the tube
    tubes: Ints
    left_out: tuple[str, ...]


def read_pairs(path: Path, hand_path: Path | None) -> Pairs:
    """One table with `instrument` and `hand`, or two with `cells_per_ml`, joined by name."""
    table, left_out = _counted(read_table(path))
    names = _names(table)
    if hand_path is None:
        ours, hand = (_amounts(table, _column(table, word)) for word in ("instrument", "hand"))
    else:
        theirs = _with_full_ids(read_table(hand_path), names)
        ours_by_name, hand_by_name = _by_name(table, "instrument"), _by_name(theirs, "hand")
        left_out += [f"{n}: no hand count" for n in names if n.casefold() not in hand_by_name]
        left_out += [
            f"{n}: only a hand count" for n in _names(theirs) if n.casefold() not in ours_by_name
        ]
        names = [name for name in names if name.casefold() in hand_by_name]
        ours, hand = (
            np.array([counts[name.casefold()] for name in names])
            for counts in (ours_by_name, hand_by_name)
        )
    for name in compress(names, (ours == 0) != (hand == 0)):
        raise UsageError(
            f"{printable(name)}: one count is 0 and the other is not, so they have no ratio. "
            "Look into that load, then delete its row."
        )
    left_out += [f"{name}: both counts are 0" for name in compress(names, hand == 0)]
    kept = hand > 0
    if kept.sum() < FEWEST_PAIRS:
        causes = "".join(f" {printable(cause)}." for cause in left_out[:2] + left_out[2:][-2:])
        raise UsageError(
            f"At least {FEWEST_PAIRS} pairs are needed, and there are {kept.sum()}.{causes}"
        )
    return Pairs(tuple(compress(names, kept)), ours[kept], hand[kept], tuple(left_out))


def read_series(path: Path) -> Readings:
    """`cells_per_ml` is as the instrument reports it: multiplied by any `dilution`."""
    table, left_out = _counted(read_table(path))
    if not table.first_of("dilution", "fraction"):
        raise UsageError(
            f"{table.name} needs a column named dilution (4 for 1 mL made up to 4) "
            "or fraction (0.25)."
        )
    reported = _amounts(table, _PER_ML)
    dilutions = _factors(table, "dilution") if "dilution" in table.columns else 1 + 0 * reported
    fractions = _factors(table, "fraction") if "fraction" in table.columns else 1 / dilutions
    found = reported > 0
    if "fraction" not in table.columns and len(set(fractions[found])) > 1:
        slope = np.polyfit(np.log(fractions[found]), np.log(reported[found]), 1)[0]
        if _UNCORRECTED_SLOPES[0] < slope < _UNCORRECTED_SLOPES[1]:
            raise UsageError(
                f"{table.name}: {_PER_ML} falls with the dilution, so it seems not to be "
                "multiplied by it. Replace the column dilution by fraction: 0.25 for fourfold."
            )
    tubes = table.groups("tube") if "tube" in table.columns else table.lines
    return Readings(fractions, reported / dilutions, np.array(tubes), tuple(left_out))


def _counted(table: Table) -> tuple[Table, list[str]]:
    """Without the rows that hold no number of the instrument's own."""
    causes = [""] * len(table.rows)
    for column in filter(table.first_of, ("unfit_reason", "status", "state")):
        cells = [cell.casefold() for cell in table.cells(column)]
        causes = [_LEFT_OUT.get(new, old) for old, new in zip(causes, cells, strict=True)]
    left_out = [f"{n}: {cause}" for n, cause in zip(_names(table), causes, strict=True) if cause]
    kept = [not cause for cause in causes]
    rows, lines = [*compress(table.rows, kept)], [*compress(table.lines, kept)]
    return replace(table, rows=rows, lines=lines), left_out


def _names(table: Table) -> list[str]:
    column = table.first_of(*_NAMES)
    return table.texts(column) if column else [f"line {line}" for line in table.lines]


def _name_column(table: Table) -> str:
    if (column := table.first_of(*_NAMES)) is None:
        raise UsageError(f"{table.name} needs a column named load or sample, to pair its rows by.")
    return column


def _with_full_ids(table: Table, names: list[str]) -> Table:
    """`export` gives a sample's id in full, and a person copies its start from the screen."""
    ids, index = [*filter(_SAMPLE_ID.fullmatch, names)], table.columns.index(_name_column(table))
    rows = [[*row] for row in table.rows]
    for row in rows:
        found = [full for full in ids if full.startswith(row[index].casefold())]
        if len(found) == 1 and len(row[index]) >= _SHORTEST_ID:
            row[index] = found[0]
    return replace(table, rows=rows)


def _column(table: Table, word: str) -> str:
    """The one column whose name has the word, as `Hand count (cells/mL)` has."""
    found = [column for column in table.columns if word in column.split("_")]
    if word not in found and len(found) > 1:
        raise UsageError(f"{table.name} has both {found[0]} and {found[1]}. Name one just {word}.")
    return found[0] if len(found) == 1 else word


def _by_name(table: Table, word: str) -> dict[str, float]:
    column = _column(table, word)
    amounts, counts = _amounts(table, column if column in table.columns else _PER_ML), {}
    for row, name in enumerate(table.texts(_name_column(table))):
        if name.casefold() in counts:
            raise table.fault(row, f"{name!r} is there twice. Give each load one row.")
        counts[name.casefold()] = float(amounts[row])
    return counts


def _amounts(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    for row in np.flatnonzero((values < 0) | (values > 1e15))[:1]:
        raise table.fault(row, f"{column} is {values[row]:g}, which no count can be.")
    return values


def _factors(table: Table, column: str) -> Floats:
    for row, text in enumerate(table.texts(column)):
        if re.search(r"\d\s*[:/]\s*\d", text):
            raise table.fault(
                row,
                f"{column} is {text!r}, which labs read in different ways. Write a dilution as "
                "final volume over sample volume, such as 2, and a fraction as a decimal.",
            )
    values = _amounts(table, column)
    if column == "fraction" and values.max(initial=0) > 1:
        raise table.fault(int(values.argmax()), "a fraction is at most 1. Write 0.25 or 25%.")
    for row in np.flatnonzero(values < 1e-12)[:1]:
        raise table.fault(row, f"{column} must be above 0. Leave blanks out of the series.")
    return values
