"""A table with one row of descriptors for each object."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.errors import UsageError
from coenocount_training.tables.numbers import COMMA, POINT, parse_number
from coenocount_training.tables.reading import Table, column_key, read_table

LABEL_COLUMNS = ("label", "class", "species", "cells")
SAMPLE_COLUMN = "sample"
_NOT_FEATURES = (
    *LABEL_COLUMNS,
    SAMPLE_COLUMN,
    "id",
    "name",
    "file",
    "photo",
    "date",
    "note",
    "notes",
)
_NOT_WORDS = re.compile(r"[\d#]")  # a column of words alone holds remarks; #N/A is a fault
_WHOLE = re.compile(r"\d{1,15}")
_FEWEST_NUMBERED = 10  # rows; fewer could rise by chance
_LARGEST = float(np.finfo(np.float32).max)  # models compute in single precision


@dataclass(frozen=True, eq=False)
class FeatureTable:
    names: tuple[str, ...]
    features: Floats
    labels: Ints  # class names
    samples: Ints | None = None  # names; the rows of one sample belong in one fold

    def family(self, prefix: str) -> Floats:
        return self.features[:, [name.startswith(prefix) for name in self.names]]


def read_features(path: Path, label: str | None = None) -> FeatureTable:
    """The class is in the column `label`, or else in the first of LABEL_COLUMNS that is there."""
    table = read_table(path)
    column = column_key(label) if label else table.first_of(*LABEL_COLUMNS)
    if column is None:
        raise UsageError(f"{table.name} needs a column named one of: {', '.join(LABEL_COLUMNS)}.")
    labels = _class_names(table.texts(column))
    names = tuple(
        name
        for name in table.columns
        if name not in (column, *_NOT_FEATURES) and _is_descriptor(table.cells(name))
    )
    samples = table.groups(SAMPLE_COLUMN) if SAMPLE_COLUMN in table.columns else None
    return FeatureTable(names, feature_columns(table, names), labels, samples)


def feature_columns(table: Table, names: tuple[str, ...]) -> Floats:
    if not names:
        raise UsageError(f"{table.name} has no column of descriptors.")
    features = np.column_stack([table.numbers(name) for name in names])
    for row, column in np.argwhere(np.abs(features) > _LARGEST)[:1]:
        raise table.fault(row, f"{names[column]} is beyond ±{_LARGEST:.1e}. Rescale the column.")
    return features


def _is_descriptor(cells: list[str]) -> bool:
    """In a table that is sorted by class, the rows' numbers would give the class away."""
    if len(cells) >= _FEWEST_NUMBERED and all(map(_WHOLE.fullmatch, cells)):
        numbers = [*map(int, cells)]
        if numbers == sorted(set(numbers)):
            return False
    return any(map(_NOT_WORDS.search, cells))


def _class_names(texts: list[str]) -> Ints:
    """4, 4.0 and 4,00 are one class, and so are Debris and debris."""
    spellings: dict[str, str] = {}
    for text in texts:
        number = parse_number(text.replace(COMMA, POINT), POINT)
        spellings.setdefault(text.casefold(), text if number is None else f"{number:.15g}")
    return np.array([spellings[text.casefold()] for text in texts])
