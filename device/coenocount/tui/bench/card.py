"""The pane that tells all about the chosen flask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rich.text import Text

from coenocount.counting.records import CountedSquare
from coenocount.lab.culture import CultureEvent
from coenocount.lab.revision import Revision
from coenocount.service.operations import Operations
from coenocount.tui import look, result
from coenocount.tui.bench.rack import Flask, Step
from coenocount.tui.history.plots import growth_curve, growth_words
from coenocount.tui.look import ACCENT, FAINT, GOOD, WARN, heading, wrapped
from coenocount.tui.widgets import charts

CURVE_SAMPLES = 20
MIN_CURVE_ROWS, MAX_CURVE_ROWS = 9, 18
_TO_DO = {
    Step.DRAW: "Enter starts a new sample.",
    Step.FILL: "Mix, fill the chamber, then press Enter.",
    Step.WAIT: "The cells are settling.",
    Step.PHOTOGRAPH: "Put the chamber on the stage; press Enter.",
    Step.FILL_AGAIN: "Fill it again and press Enter; f finishes.",
    Step.REVIEW: "Enter reviews the count.",
    Step.FINISH: "No more loadings wanted. Enter finishes.",
}


@dataclass(frozen=True)
class Details:
    """What takes the service a moment longer than the worklist."""

    squares: Sequence[tuple[CountedSquare, int]] = ()  # of the latest photographed loading
    loading: int = 0  # its number, from 1
    history: Sequence[Revision] = ()
    events: Sequence[CultureEvent] = ()


def read_details(operations: Operations, revision: Revision) -> Details:
    sample, details = revision.sample, Details()
    if photographed := result.photographed(sample):
        squares = operations.reviews.published_squares(sample.id, photographed[-1].id)
        details = Details(squares, sample.loadings.index(photographed[-1]) + 1)
    if sample.culture is None:
        return details
    history = operations.samples.history(sample.culture, limit=CURVE_SAMPLES)
    return replace(details, history=history, events=operations.cultures.events(sample.culture))


def card(flask: Flask, details: Details, width: int, height: int) -> list[Text]:
    """What matters most comes first, since a small screen may have to scroll."""
    words = "Fill it again and press Enter; p retakes." if flask.may_retake else _TO_DO[flask.step]
    if flask.step is Step.REVIEW and flask.in_review:
        words = "Enter resumes the saved review."
    lines = wrapped(Text(words, ACCENT), width)
    if flask.in_review:
        lines += wrapped(Text("! This number is without your corrections.", WARN), width)
    if flask.revision is None:
        return [*lines, Text(), Text("No sample yet.", FAINT)]
    sample, roomy = flask.revision.sample, height > 24
    lines += [Text()] * roomy
    lines += [*result.sampling(sample, "Drawn" if flask.in_hand else "Last:", width), Text()]
    if flask.step is Step.WAIT:
        lines += [*charts.large(look.countdown(flask.left_s or 0), "cyan"), Text()]
    lines += findings(flask.revision, details, width, roomy)
    rows = min(height - len(lines) - 3, MAX_CURVE_ROWS)
    if rows >= MIN_CURVE_ROWS and len(details.history) > 1:
        growth = growth_words(flask.revision, details.history)
        lines += [Text(), heading("Growth, cells/mL", width), growth]
        lines += growth_curve(details.history, details.events, sample.id, width, rows)
    return lines


def findings(revision: Revision, details: Details, width: int, roomy: bool) -> list[Text]:
    sample, verdict, gap = revision.sample, revision.verdict, [Text()] * roomy
    lines = [Text("The count was withdrawn.")] * (verdict.status == "retracted")
    if verdict.result:
        lines += [*result.headline(verdict, width), result.basis(verdict)]
        lines += [Text("√ Reviewed and accepted.", GOOD)] * sample.accepted
    if notes := result.notes(verdict, width, advise=sample.state == "open"):
        lines += [*gap, *notes]
    if sample.state == "finished" and verdict.result:
        lines += [*gap, *result.fitness(verdict, width)]
    if verdict.result:
        title = Text(f"Cells in loading {details.loading}", FAINT)
        tally = [title, *charts.tally(details.squares)] if details.squares else []
        lines += [Text(), *result.charts(verdict, tally, width)]
    if roomy and sample.loadings:
        lines += [Text(), heading("Loadings", width), *result.loading_lines(sample)]
    return lines
