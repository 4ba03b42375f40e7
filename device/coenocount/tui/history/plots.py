"""The growth curve and the class mix, in text and on one time axis. Pure."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from rich.text import Text

from coenocount.lab.culture import CultureEvent
from coenocount.lab.revision import Revision
from coenocount.reports import curve as page
from coenocount.tui.look import (
    ACCENT,
    CLASS_COLOURS,
    FAINT,
    day_and_time,
    scientific,
    spread,
)

AXIS = 9  # columns for the labels and the axis
MIX = {"1": "1", "2": "2", "4": "4", "8": "8", "16": "S", "other": "o", "unresolved": "c"}
TOO_FEW = Text("A curve needs two samples with cells.", FAINT)

Sheet = list[list[tuple[str, str]]]  # rows of glyph and style


def growth_words(chosen: Revision, revisions: Sequence[Revision]) -> Text:
    """A sample without a rate of its own shows the last one before it. Newest come first."""
    earlier = (each for each in revisions if each.sample.sampled_at < chosen.sample.sampled_at)
    growth = chosen.verdict.growth or next((g for e in earlier if (g := e.verdict.growth)), None)
    if growth is None:
        return Text("No growth rate yet", FAINT)
    words = Text.assemble(
        ("Growth " if chosen.verdict.growth else "Earlier growth ", FAINT),
        (f"{growth.per_day:.2f}/day", "bold"),
        f" ({growth.low_per_day:.2f} to {growth.high_per_day:.2f})",
    )
    if growth.doubling_h and growth.doubling_low_h and growth.doubling_high_h:
        words.append("  doubling ", FAINT).append(f"{growth.doubling_h:.0f} h", "bold")
        words.append(f" ({growth.doubling_low_h:.0f} to {growth.doubling_high_h:.0f})")
    return words


def curve_legend() -> Text:
    marks = [("█", "green", "cells/mL, 95% interval"), ("!", "black on yellow", "flagged")]
    return _legend([*marks, ("D", ACCENT, "dilution"), ("H", ACCENT, "harvest")])


def mix_legend() -> Text:
    words = {"1": "", "2": "", "4": "", "8": "cells", "16": "16", "other": "other"}
    signs = ((sign, _mix_style(key), words.get(key, "in clumps")) for key, sign in MIX.items())
    return _legend([("", "", "Coenobia of"), *signs])


def growth_curve(
    revisions: Sequence[Revision],
    events: Sequence[CultureEvent],
    chosen_id: str,
    width: int,
    height: int,
) -> list[Text]:
    curve = page.lay_out(revisions, events, chosen_id)
    if curve is None or height < 4 or width < 3 * AXIS:
        return [TOO_FEW]
    columns, rows = width - AXIS, height - 2
    sheet: Sheet = [[(" ", "")] * columns for _ in range(rows)]

    top_y, bottom_y = min(m.high_y for m in curve.marks), max(m.low_y for m in curve.marks)

    def half(y: float) -> int:
        """Half blocks give two steps a row."""
        return round((y - top_y) / (bottom_y - top_y) * (2 * rows - 1))

    def row(y: float) -> int:
        return half(y) // 2

    marks = sorted(curve.marks, key=lambda mark: mark.x)
    for first, second in pairwise(marks):
        start, end = _column(first.x, columns), _column(second.x, columns)
        if not any(first.x <= event.at < second.x for event in curve.events):
            for x in range(start + 1, end):
                sheet[row(float(np.interp(x, (start, end), (first.y, second.y))))][x] = "·", FAINT
    axis = [("─", FAINT)] * columns
    for event in curve.events:
        axis[_column(event.at, columns)] = event.label[0].upper(), ACCENT
        for line in sheet:
            line[_column(event.at, columns)] = ":", "cyan"
    for mark in sorted(marks, key=lambda mark: mark.current):
        x, halves = _column(mark.x, columns), range(half(mark.high_y), half(mark.low_y) + 1)
        colour = "cyan" if mark.current else "yellow" if mark.doubted else "green"
        for y in {step // 2 for step in halves}:
            sheet[y][x] = " ▀▄█"[(2 * y in halves) + 2 * (2 * y + 1 in halves)], colour
        if mark.doubted or len(halves) > 6:
            sheet[row(mark.y)][x] = "!" if mark.doubted else "─", f"black on {colour}"
        if mark.current:
            axis[x] = "▲", ACCENT
    ticks = [tick for tick in curve.y_ticks if top_y <= tick.at <= bottom_y]
    labels = {row(tick.at): scientific(float(tick.label.replace(",", "")), 0) for tick in ticks}
    if len(labels) < 2:  # a steady culture spans less than the round numbers do
        limits = [
            r.verdict.result.cells_per_ml
            for r in revisions
            if r.verdict.result and r.verdict.result.cells
        ]
        labels = {
            0: scientific(max(e.high for e in limits)),
            rows - 1: scientific(min(e.low for e in limits)),
        }
    return _framed(sheet, labels, axis, revisions)


def class_mix(revisions: Sequence[Revision], chosen_id: str, width: int, height: int) -> list[Text]:
    """A column for each sample, filled with the sign of each class by its share of the coenobia."""
    curve = page.lay_out(revisions, (), chosen_id)
    if curve is None or height < 4 or width < 3 * AXIS:
        return [TOO_FEW]
    columns, rows = width - AXIS, height - 2
    sheet: Sheet = [[(" ", "")] * columns for _ in range(rows)]
    axis = [("─", FAINT)] * columns
    mixes = [
        result.by_class for each in revisions if (result := each.verdict.result) and result.cells
    ]
    places = sorted({_column(mark.x, columns) for mark in curve.marks})
    reach = min(max(min((b - a for a, b in pairwise(places)), default=1) - 2, 0) // 2, 2)
    for mark, mix in sorted(zip(curve.marks, mixes, strict=True), key=lambda pair: pair[0].current):
        x, tops = _column(mark.x, columns), list(accumulate(mix[key] for key in MIX))
        for y in range(rows):
            key = list(MIX)[int(np.searchsorted(tops, (y + 0.5) / rows * tops[-1]))]
            for column in range(max(x - reach, 0), min(x + reach + 1, columns)):
                sheet[-1 - y][column] = MIX[key] if column == x else " ", _mix_style(key)
        if mark.current:
            axis[x] = "▲", ACCENT
    return _framed(sheet, {0: "100%", rows - 1: "0%"}, axis, revisions)


def _legend(signs: Iterable[tuple[str, str, str]]) -> Text:
    entries = (
        Text.assemble((sign, style), (f" {words}".rstrip(), FAINT)) for sign, style, words in signs
    )
    return Text.assemble(" " * AXIS, Text("  ").join(entries))


def _mix_style(key: str) -> str:
    backgrounds = {"2": "bright_white on blue", "other": "black on white"}
    return backgrounds.get(key, f"black on {CLASS_COLOURS[key]}")


def _column(x: float, columns: int) -> int:
    return round((x - page.LEFT) / (page.RIGHT - page.LEFT) * (columns - 1))


def _framed(
    sheet: Sheet, labels: dict[int, str], axis: list[tuple[str, str]], revisions: Sequence[Revision]
) -> list[Text]:
    lines = []
    for y, cells in enumerate([*sheet, axis]):
        edge = "└" if y == len(sheet) else "┤" if y in labels else "│"
        drawn = (cell if cell[1] else cell[0] for cell in cells)
        lines.append(Text.assemble((f"{labels.get(y, '')} {edge}".rjust(AXIS), FAINT), *drawn))
    times = [r.sample.sampled_at for r in revisions if r.verdict.result and r.verdict.result.cells]
    first, last = (Text(day_and_time(at), FAINT) for at in (min(times), max(times)))
    return [*lines, Text.assemble(" " * AXIS, spread(first, last, len(axis)))]
