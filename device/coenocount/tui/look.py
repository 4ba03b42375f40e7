"""Styles, and the forms of times and numbers.

Only the terminal's own 16 colours are used, and only glyphs of the Linux console's font. Whatever
has a colour also has a word or a sign.
"""

import math
import re
from datetime import datetime

from rich.console import Console
from rich.text import Text

from coenocount.counting.intervals import Estimate
from coenocount.counting.records import CountedSquare

ACCENT, GOOD, WARN, BAD = "bold cyan", "bold green", "bold yellow", "bold red"
FAINT, STRONG, CURSOR = "dim", "bold", "black on cyan"
ALARM = "bold bright_white on red"
CLASS_COLOURS = {
    "1": "cyan",
    "2": "bright_blue",
    "4": "green",
    "8": "yellow",
    "16": "magenta",
    "other": "default",
    "unresolved": "red",
}
CONSOLE = Console(markup=False, emoji=False, highlight=False)  # lays text out; prints nothing


def scientific(value: float, decimals: int = 2) -> str:
    """8.66e6: short enough for a column, and spreadsheets read it."""
    mantissa, _, power = f"{value:.{decimals}e}".partition("e")
    return f"{mantissa}e{int(power)}"


def short(per_ml: Estimate) -> str:
    return scientific(per_ml.value) if per_ml.value else f"<{scientific(per_ml.high)}"


def plus_minus(per_ml: Estimate) -> str:
    return f"±{per_ml.precision:.0%}" if per_ml.value else ""


def countdown(left_s: float) -> str:
    return "{}:{:02}".format(*divmod(math.ceil(left_s), 60))


def when(at: datetime) -> str:
    """In local time: the hour of a sample from today, else its day."""
    local = at.astimezone()
    return f"{local:%H:%M}" if local.date() == datetime.now().date() else f"{local:%d %b}"


def day_and_time(at: datetime) -> str:
    local = at.astimezone()
    recent = abs(local - datetime.now().astimezone()).days < 330
    return f"{local:%d %b %H:%M}" if recent else f"{local:%d %b %Y}"


def square_name(square: CountedSquare) -> str:
    """Column and row, as in a spreadsheet."""
    return f"{chr(ord('A') + square.column)}{square.row + 1}"


def plural(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def fitted(text: Text | str, width: int) -> Text:
    """Exactly so wide. A tilde shows that it was cut."""
    line = Text(text) if isinstance(text, str) else text.copy()
    line.rstrip_end(width)
    if line.cell_len > width:
        line.truncate(max(width - 1, 0), overflow="crop", pad=True)
        line.append("~")
    line.truncate(max(width, 0), overflow="crop", pad=True)
    return line


def fitted_name(name: str, width: int) -> Text:
    """Keeps the end, where Reactor 1 and Reactor 2 differ."""
    if Text(name).cell_len <= width:
        return fitted(name, width)
    end = Text(name[-3:])
    return fitted(name, width - end.cell_len) + end


def spread(left: Text, right: Text, width: int) -> Text:
    """One at each end of a line. The left gives way."""
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right)


def wrapped(text: Text | str, width: int, lead: Text | None = None) -> list[Text]:
    """Lines that hang from `lead`."""
    lead = lead or Text()
    lines = Text.assemble(text).wrap(CONSOLE, max(width - lead.cell_len, 1))
    return [
        Text.assemble(" " * lead.cell_len if row else lead, line) for row, line in enumerate(lines)
    ]


def beside(left: list[Text], right: list[Text], width: int) -> list[Text]:
    """Two blocks of lines, the second starting at column `width`."""
    rows = max(len(left), len(right))
    left, right = (block + [Text()] * (rows - len(block)) for block in (left, right))
    return [Text.assemble(fitted(a, width), b) for a, b in zip(left, right, strict=True)]


def heading(title: str, width: int) -> Text:
    line = Text.assemble((title, STRONG), " ", ("─" * width, FAINT))
    line.truncate(width, overflow="crop")
    return line


def natural(name: str) -> list[str | int]:
    """For sorting: Flask 2 comes before Flask 10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
