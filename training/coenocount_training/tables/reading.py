"""A CSV file to named columns."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from coenocount.arrays import Floats, Ints
from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount_training.tables.numbers import COMMA, POINT, parse_number, shown_mark

MAX_TABLE_MB = 200

_DELIMITERS = "\t;|,"  # in order of preference: a comma also stands inside numbers
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEAD_ROWS = 40
_SUMMARIES = frozenset({"total", "totals", "grand_total", "sum", "mean", "average"})

_Row = tuple[int, list[str]]  # its line in the file, and its cells


def column_key(heading: str) -> str:
    """`Cells per mL`, `cells/ml` and `cells_per_ml` all name one column."""
    return re.sub(r"\W+", "_", heading.casefold().replace("/", " per ")).strip("_")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    delimiter: str
    columns: tuple[str, ...]  # keys, as `column_key` gives them
    rows: Sequence[Sequence[str]]
    lines: Sequence[int]

    def fault(self, row: int, message: str) -> UsageError:
        return UsageError(f"{self.name}, line {self.lines[row]}: {message}")

    def first_of(self, *columns: str) -> str | None:
        return next((column for column in columns if column in self.columns), None)

    def cells(self, column: str) -> list[str]:
        """As they stand, empty ones too."""
        if column not in self.columns:
            found = printable(", ".join(self.columns[:12]))
            raise UsageError(f"{self.name} has no column {column!r}. Its columns begin: {found}.")
        index = self.columns.index(column)
        return [row[index] for row in self.rows]

    def texts(self, column: str) -> list[str]:
        cells = self.cells(column)
        if "" in cells:
            raise self.fault(cells.index(""), f"{column} is empty. Fill it in or delete the row.")
        return cells

    def groups(self, column: str) -> Ints:
        """Names that join rows, in whatever case each was typed."""
        return np.array([text.casefold() for text in self.texts(column)])

    def numbers(self, column: str) -> Floats:
        texts = self.texts(column)
        mark = shown_mark(texts) or self._mark
        values = [parse_number(text, mark or POINT) for text in texts]
        for row, (text, value) in enumerate(zip(texts, values, strict=True)):
            if value is None:
                raise self.fault(row, f"{column} is {text[:40]!r}, which is not a number here.")
            # Between commas, a point is a decimal point unless the table shows otherwise.
            unsure = mark is None and (COMMA in text or self.delimiter != COMMA)
            if unsure and (other := parse_number(text, COMMA)) != value:
                raise self.fault(
                    row,
                    f"{column} is {text!r}, which could mean {value:g} or {other:g}. Save the "
                    "column without thousands separators, or with other than three decimals.",
                )
        return np.array(values)

    @cached_property
    def _mark(self) -> str | None:
        return shown_mark(chain.from_iterable(self.rows))


def read_table(path: Path) -> Table:
    """Titles above the header, empty rows and columns, and a last row of totals are left out."""
    name = printable(path.name)
    text = _text_of(path, name)
    try:
        delimiter = max(_DELIMITERS, key=lambda mark: _regularity(_rows(text, mark, _HEAD_ROWS)))
        rows = _rows(text, delimiter)
    except csv.Error as error:
        raise UsageError(f"{name} is not a CSV table: {error}. Check its quotes.") from None
    start = _header_index(rows[:_HEAD_ROWS])
    body = [row for row in rows[start + 1 :] if row[1] != rows[start][1]]
    while body and _is_footer(body[-1][1]):
        body.pop()
    if not body:
        raise UsageError(f"{name} needs a row of column names, and rows of values below it.")
    return _named_columns(name, delimiter, rows[start], body)


def _text_of(path: Path, name: str) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_MB * 1_000_000:
            raise UsageError(f"{name} is larger than {MAX_TABLE_MB} MB. Leave out some rows.")
        if not path.is_file():
            raise UsageError(f"{name} is not an ordinary file. Name a CSV table.")
        content = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{name} cannot be read: {error.strerror}.") from None
    if content.startswith(_WORKBOOKS):
        raise UsageError(f"{name} is a workbook or an archive. Save the sheet as CSV.")
    text = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None:
        raise UsageError(f"{name} is not a table of text. If it is a sheet, save it as CSV UTF-8.")
    # Names that look the same must be the same, or a class or a pair would fall apart.
    return unicodedata.normalize("NFC", str(text)).replace("\u00a0", " ").strip("\ufeff\x1a")


def _rows(text: str, delimiter: str, most: int | None = None) -> list[_Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    # A leading apostrophe is how a spreadsheet keeps text from being taken for a formula.
    rows = ((reader.line_num, [cell.strip().removeprefix("'") for cell in row]) for row in reader)
    return list(islice((row for row in rows if any(row[1])), most))


def _regularity(rows: Sequence[_Row]) -> int:
    """How many rows are split into the same number of cells."""
    return max(Counter(len(cells) for _, cells in rows if len(cells) > 1).values(), default=0)


def _header_index(rows: Sequence[_Row]) -> int:
    """The last row of words alone before the numbers begin in earnest."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = max(Counter(filled).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]
    header = None
    for index, (_, cells) in enumerate(rows):
        if 2 * filled[index] <= usual:
            continue
        if not any(map(_is_number, cells)):
            header = index if header is None or filled[index] >= filled[header] else header
        elif header is not None:
            break
    return len(rows) if header is None else header


def _is_number(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in (POINT, COMMA))


def _is_footer(cells: Sequence[str]) -> bool:
    return column_key(next(filter(None, cells))) in _SUMMARIES


def _named_columns(name: str, delimiter: str, header: _Row, body: Sequence[_Row]) -> Table:
    keys = [column_key(heading) for heading in header[1]]
    if twice := [key for key, count in Counter(keys).items() if key and count > 1]:
        raise UsageError(f"{name}, line {header[0]}: two columns are named {twice[0]!r}.")
    kept = [index for index, key in enumerate(keys) if key]
    for line, cells in body:
        if any(cells[kept[-1] + 1 if kept else 0 :]):
            raise UsageError(
                f"{name}, line {line}: a value lies beyond the last named column. Name its "
                f"column, or put quotes round values that hold {delimiter!r}."
            )
        cells += [""] * (len(keys) - len(cells))
    rows = [[cells[index] for index in kept] for _, cells in body]
    return Table(name, delimiter, tuple(filter(None, keys)), rows, [line for line, _ in body])
