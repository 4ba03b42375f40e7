"""The running totals of a review. Pure."""

from rich.text import Text

from coenocount.figures import concentration
from coenocount.store.reviews import Review
from coenocount.tui import look, result
from coenocount.tui.look import FAINT, GOOD, STRONG, WARN
from coenocount.tui.widgets import charts


def line(review: Review, width: int) -> list[Text]:
    if (found := review.preview.result) is None:
        return []
    flags = len(review.preview.flags)
    total = Text.assemble(
        (concentration(found.cells_per_ml, "cells"), WARN if flags else GOOD),
        (f" {look.plus_minus(found.cells_per_ml)}", STRONG),
        f"  {found.cells:,} cells",
        (f"  ! {look.plural(flags, 'flag')}" if flags else "", WARN),
    )
    saved = f"{look.plural(review.undo_steps, 'edit')} saved" + " in this one" * (
        found.loadings > 1
    )
    return [look.spread(total, Text(saved, FAINT), width)]


def pane(review: Review, chosen_square: int | None, width: int) -> list[Text]:
    count, verdict = review.count, review.preview
    if verdict.result is None:
        return []
    cells = (cells for cells, _ in count.square_totals)
    return [
        *result.headline(verdict, width),
        result.basis(verdict),
        Text(),
        *charts.class_bars(verdict.result.by_class, width),
        Text(),
        Text("Cells in each square of this loading", FAINT),
        *charts.tally(zip(count.squares, cells, strict=True), chosen_square),
        Text(),
        *result.notes(verdict, width),
    ]
