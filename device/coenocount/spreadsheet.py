"""CSV that a spreadsheet opens safely: text stays text, and µ and × survive."""

import csv
import io
from collections.abc import Iterable, Sequence

Cell = str | int | float | None

ENCODING = "utf-8-sig"  # without the byte order mark, Excel assumes the local code page
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def safe_cell(value: Cell) -> Cell:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str) and (
        value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r", "\n"))
    ):
        return f"'{value}"
    return value


def to_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """The table, with None as an empty cell. Write it as bytes in `ENCODING`.

    All text is quoted, so that a semicolon in it starts no new cell in locales that split on one.
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([safe_cell(value) for value in row] for row in (header, *rows))
    return text.getvalue()
