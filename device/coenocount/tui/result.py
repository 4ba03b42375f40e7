"""A sample's result in words and charts. Pure."""

from collections.abc import Sequence

from rich.text import Text

from coenocount.counting.notes import Note
from coenocount.figures import concentration, limits, rounded
from coenocount.lab.revision import Revision, Verdict
from coenocount.lab.sample import Dilution, Loading, Sample
from coenocount.tui import look
from coenocount.tui.look import ACCENT, BAD, FAINT, GOOD, STRONG, WARN
from coenocount.tui.widgets.charts import TALLY_WIDTH, class_bars, large

NL_PER_ML = 1e6
BLANK = "(blank)"


def name_of(sample: Sample) -> str:
    return sample.culture or BLANK


def photographed(sample: Sample) -> list[Loading]:
    """Of the loadings that make up its count, those with objects to look at."""
    return [loading for loading in sample.pooled if loading.analysis is not None]


def reviewable(revision: Revision) -> bool:
    return bool(revision.verdict.result and photographed(revision.sample))


def dilution_words(dilution: Dilution) -> str:
    if dilution.factor == 1 and not dilution.diluent_ml:
        return "undiluted"
    volumes_ml = (dilution.sample_ml, dilution.diluent_ml, dilution.fixative_ml)
    return f"{' + '.join(f'{ml:g}' for ml in volumes_ml if ml)} mL, ×{dilution.factor:.4g}"


def sampling(sample: Sample, lead: str, width: int) -> list[Text]:
    facts = [look.day_and_time(sample.sampled_at), dilution_words(sample.dilution)]
    said = ", ".join(filter(None, [*facts, sample.fixative, sample.note]))
    return look.wrapped(said, width, Text(f"{lead} ", FAINT))


def standing(revision: Revision) -> Text:
    """One or two words for a column."""
    sample, verdict = revision.sample, revision.verdict
    if verdict.result is None:
        return Text(
            *{"waiting": ("waiting", FAINT), "failed": ("x failed", BAD)}.get(
                verdict.status, ("x void", FAINT)
            )
        )
    if sample.accepted:
        return Text("√ accepted", GOOD)
    if verdict.flags:
        return Text("! flagged", WARN)
    return Text("open") if sample.state == "open" else Text("finished")


def headline(verdict: Verdict, width: int) -> list[Text]:
    """The number, large where it fits, with its interval."""
    if (result := verdict.result) is None:
        return []
    per_ml, style = result.cells_per_ml, WARN if verdict.flags else GOOD
    figure = rounded(per_ml.value or per_ml.high)
    below = "" if per_ml.value else "below "
    digits = large(figure, style.removeprefix("bold "))
    interval = Text.assemble(
        ("95%: ", FAINT), limits(per_ml), " ", (look.plus_minus(per_ml), STRONG)
    )
    status = Text(" ! flagged" if verdict.flags else " √ ok", style)
    if below or digits[0].cell_len > width:
        return [Text.assemble((f"{below}{figure} cells/mL ", style), status), interval]
    if digits[0].cell_len + 10 > width:
        return [*digits, Text.assemble(("cells/mL ", STRONG), status), interval]
    side = [status, Text(" cells/mL", STRONG)]
    return [*look.beside(digits, side, digits[0].cell_len), interval]


def basis(verdict: Verdict) -> Text:
    if (result := verdict.result) is None:
        return Text()
    loadings = look.plural(result.loadings, "loading")
    return Text(f"{result.cells:,} cells, {result.coenobia:,} coenobia, {loadings}")


def notes(verdict: Verdict, width: int, advise: bool = True) -> list[Text]:
    """The gravest first, each with what to do about it."""
    failures = [verdict.failure] if verdict.failure else []
    kinds = (
        ("x Failed ", BAD, failures),
        ("! ", WARN, verdict.flags),
        ("» ", ACCENT, verdict.advice if advise else ()),
    )
    return [
        line
        for sign, style, some in kinds
        for note in some
        for line in _note(note, Text(sign, style), width)
    ]


def fitness(verdict: Verdict, width: int) -> list[Text]:
    """Whether a controller may act on the number."""
    if verdict.result is None:
        return []
    if verdict.unfit is None:
        return [Text("√ Fit for a controller to act on.", GOOD)]
    return look.wrapped(Text(f"Not for a controller: {verdict.unfit}", FAINT), width)


def charts(verdict: Verdict, tally: Sequence[Text], width: int) -> list[Text]:
    if verdict.result is None:
        return []
    bars_width = min(width - TALLY_WIDTH - 2, 56) if tally else min(width, 56)
    bars = class_bars(verdict.result.by_class, bars_width - 1)
    return look.beside(bars, list(tally), bars_width + 2)


def loading_lines(sample: Sample) -> list[Text]:
    roles = {"pooled": "", "repeat": "same slide again", "refused": "no count", "void": "void"}
    lines = []
    for number, loading in enumerate(sample.loadings, 1):
        words: list[str] = [loading.source]
        if tally := loading.tally:
            words.append(f"{tally.cells:,} cells in {tally.volume_ml * NL_PER_ML:g} nL")
        words += [roles[sample.role(loading)], "reviewed" * loading.reviewed]
        said = f"{number}  {look.when(loading.captured_at)}  {', '.join(filter(None, words))}"
        lines.append(Text(said, "" if sample.role(loading) == "pooled" else FAINT))
    return lines


def _note(note: Note, sign: Text, width: int) -> list[Text]:
    return look.wrapped(Text.assemble(note.message, " ", (note.remedy, STRONG)), width, sign)


def outcome(revision: Revision) -> str:
    """What has just been recorded, in a sentence or two."""
    verdict, result = revision.verdict, revision.verdict.result
    number = concentration(result.cells_per_ml, "cells") if result else "no count"
    said = f"{name_of(revision.sample)}: {number}, {revision.cause.replace('-', ' ')}"
    said += f" as revision {revision.number}."
    if verdict.flags and not revision.sample.accepted:
        said += " It is flagged, so no controller acts on it."
    elif verdict.unfit and verdict.unfit.code == "unproven":
        said += f" Not yet for a controller: {verdict.unfit}"
    return said
