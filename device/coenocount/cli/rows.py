"""Lists and facts as plain text. A rich table is slow to load, and takes a millisecond a row."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from typer import echo, style

MAX_WIDTH = 100
MIN_TEXT_WIDTH = 30
STYLES = {"ok": "green", "flagged": "yellow", "warning": "yellow", "failed": "red"}


def show_rows(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    texts = [[str(value) for value in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(headers, *texts, strict=True)]
    rule = ["─" * width for width in widths]
    lines = ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in (headers, rule, *texts))
    print("\n".join(lines) if texts else empty)


def show_facts(facts: Sequence[tuple[str, str]]) -> None:
    """A label that begins with a status, such as "warning", is shown in its colour."""
    indent = max(len(label) for label, _ in facts) + 2
    width = max(MIN_TEXT_WIDTH, min(shutil.get_terminal_size().columns, MAX_WIDTH) - indent)
    for label, text in facts:
        lines = (
            line
            for part in text.splitlines()
            for line in textwrap.wrap(part, width, break_long_words=False, break_on_hyphens=False)
        )
        heading = style(label.ljust(indent), fg=STYLES.get(label.split()[0].lower()), bold=True)
        echo(heading + f"\n{' ' * indent}".join(lines))
