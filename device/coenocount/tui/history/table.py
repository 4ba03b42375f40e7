"""The rows of the history. Pure."""

from rich.text import Text

from coenocount.lab.culture import CultureEvent
from coenocount.lab.revision import Revision
from coenocount.tui import look, result
from coenocount.tui.look import FAINT, STRONG, fitted

_WIDTHS = {
    "Drawn": 12,
    "Culture": 16,
    "cells/mL": 8,
    "95% interval": 16,
    "Dilution": 8,
    "Mean size": 9,
    "State": 10,
    "Growth/day": 21,
    "Note": 0,
}
_WIDE = 100


def header(all_cultures: bool, width: int) -> Text:
    return _columns({name: Text(name) for name in _WIDTHS}, all_cultures, width)


def row(revision: Revision, all_cultures: bool, width: int) -> Text:
    sample, verdict = revision.sample, revision.verdict
    cells = {
        "Drawn": Text(look.day_and_time(sample.sampled_at)),
        "Culture": look.fitted_name(result.name_of(sample), _WIDTHS["Culture"]),
        "Dilution": Text(f"×{sample.dilution.factor:.4g}"),
        "State": result.standing(revision),
        "Note": Text(
            " ".join([sample.note, *(flag.message for flag in verdict.flags)]).strip(), FAINT
        ),
    }
    if found := verdict.result:
        per_ml = found.cells_per_ml
        cells["cells/mL"] = Text(look.short(per_ml), STRONG)
        cells["95% interval"] = Text(
            f"{look.scientific(per_ml.low)} to {look.scientific(per_ml.high)}"
        )
        cells["Mean size"] = Text(f"{found.cells / found.coenobia:.2f}" if found.coenobia else "")
    if growth := verdict.growth:
        limits = f"{growth.low_per_day:.2f} to {growth.high_per_day:.2f}"
        cells["Growth/day"] = Text(f"{growth.per_day:.2f} ({limits})")
    return _columns(cells, all_cultures, width)


def event_words(event: CultureEvent) -> str:
    factor = "" if event.factor is None else f" ×{event.factor:.4g}"
    return f"{look.day_and_time(event.at)}  {event.kind}{factor}  {event.note}".rstrip()


def _columns(cells: dict[str, Text], all_cultures: bool, width: int) -> Text:
    hidden = set() if all_cultures else {"Culture"}
    if width < _WIDE:
        hidden |= {"Growth/day", "Note", *(["Dilution", "Mean size"] if all_cultures else [])}
    columns = ((cells.get(name, Text()), n) for name, n in _WIDTHS.items() if name not in hidden)
    return Text("  ").join(fitted(cell, n) if n else cell for cell, n in columns)
