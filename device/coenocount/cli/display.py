"""Results in the terminal. Markup is off, so that file names stay text."""

from collections.abc import Sequence

from rich import box
from rich.columns import Columns
from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from coenocount.cli.rows import MAX_WIDTH, STYLES, show_rows
from coenocount.counting.notes import Note
from coenocount.counting.tally import Tally
from coenocount.figures import class_name, concentration, found, limits, rounded
from coenocount.result import Count, Identification
from coenocount.vision.chamber import SQUARES_PER_SIDE

NL_PER_ML = 1e6
UM3_PER_UL = 1e9


def console() -> Console:
    screen = Console(markup=False, emoji=False, highlight=False)
    screen.width = min(screen.width, MAX_WIDTH)
    return screen


def plain_table(*headers: str) -> Table:
    """A column of names, then columns of numbers."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for index, header in enumerate(headers):
        table.add_column(header, justify="right" if index else "left", overflow="fold")
    return table


def show_count(count: Count) -> None:
    screen = console()
    screen.print(_headline(count))
    screen.print(Columns([_classes(count), _tally(count)], padding=(1, 3)))
    _show_notes(screen, "Flag", "bold yellow", count.flags)
    _show_notes(screen, "Advice", "bold cyan", count.advice)


def show_truth(count: Count, truth: Tally) -> None:
    table = plain_table("Simulated load", "counted", "true", "difference")
    totals = {"cells": (count.cells, truth.cells), "coenobia": (count.coenobia, truth.coenobia)}
    for name, (counted, true) in totals.items():
        difference = f"{counted / true - 1:+.1%}" if true else ""
        table.add_row(name, str(counted), str(true), difference, style="bold")
    for name, true in truth.by_class.items():
        if (counted := count.by_class[name]) or true:
            table.add_row(f"  {class_name(name)}", str(counted), str(true), f"{counted - true:+}")
    console().print("", table)


def show_identification(seen: Identification) -> None:
    rows = (
        (
            item.kind if item.cells else f"reject: {item.label}",
            *(f"{value:.0f}" for value in (*item.centre_px, item.cells, item.area_um2)),
            f"{item.probability:.2f}",
        )
        for item in seen.objects
    )
    headers = ("Object", "x, px", "y, px", "Cells", "Area, µm²", "Probability")
    show_rows(headers, rows, "No object was found.")
    screen = console()
    screen.print()
    screen.print(f"{seen.photo}: {found(seen.cells, seen.coenobia)}", style="bold")
    _show_notes(screen, "Flag", "bold yellow", seen.flags)


def _headline(count: Count) -> Panel:
    tally, style = count.tally, STYLES[count.status]
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    facts.add_row("95% interval", f"{limits(count.cells_per_ml)} (sampling alone)")
    facts.add_row("Counted", found(count.cells, count.coenobia))
    if count.cells > count.coenobia:
        per_ml = concentration(tally.coenobia_per_ml, "coenobia")
        facts.add_row("Coenobia", f"{per_ml}, {tally.cells_per_coenobium:.2f} cells each")
    if count.biovolume_um3_per_ml:
        facts.add_row("Biovolume", f"about {count.biovolume_um3_per_ml / UM3_PER_UL:.2g} µL/mL")
    facts.add_row(
        "Volume",
        f"{count.volume_ml * NL_PER_ML:g} nL, {count.options.depth_um:g} µm deep, "
        f"dilution {count.dilution:g}, {count.options.rule} rule",
    )
    facts.add_row("Photos", ", ".join(field.photo for field in count.fields))
    result = Text(concentration(count.cells_per_ml, "cells"), f"bold {style}")
    title = Text(f"{count.profile}: {count.status}")
    return Panel(Group(result, facts), title=title, title_align="left", border_style=style)


def _classes(count: Count) -> Table:
    table = plain_table("Coenobia", "n", "per mL", "95% interval")
    for name, per_ml in count.tally.classes_per_ml.items():
        if number := count.by_class[name]:
            table.add_row(class_name(name), str(number), rounded(per_ml.value), limits(per_ml))
    if not count.coenobia:
        table.add_row("none found", "0", "0", limits(count.tally.coenobia_per_ml))
    return table


def _tally(count: Count) -> Table:
    """The squares as they lie in the chamber, so that a gradient or a bubble shows."""
    cells = {
        (square.row, square.column): str(total)
        for square, (total, _) in zip(count.squares, count.square_totals, strict=True)
        if not square.excluded
    }
    width = max(3, *map(len, cells.values()))
    table = plain_table("Cells in each square")
    for row in range(SQUARES_PER_SIDE):
        entries = (cells.get((row, column), "·") for column in range(SQUARES_PER_SIDE))
        table.add_row(" ".join(entry.rjust(width) for entry in entries))
    return table


def _show_notes(screen: Console, label: str, style: str, notes: Sequence[Note]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style=style, no_wrap=True)
    table.add_column(overflow="fold")
    for note in notes:
        table.add_row(label, Text.assemble(note.message, " ", (note.remedy, "bold")))
    if notes:
        screen.print("", table)
