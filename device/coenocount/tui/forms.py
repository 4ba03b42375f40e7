"""The forms by which the lab's records are entered."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from rich.text import Text

from coenocount.errors import UsageError
from coenocount.lab.culture import Culture, CultureEvent, EventKind, exchange_factor
from coenocount.lab.revision import Revision
from coenocount.lab.sample import UNDILUTED, Dilution, Sample
from coenocount.service.operations import Operations
from coenocount.tui.entries import TIME_HINT, local_time, number, time_text, whole_number
from coenocount.tui.look import FAINT, STRONG, WARN
from coenocount.tui.result import name_of
from coenocount.tui.session import ask
from coenocount.tui.widgets.form import Entry, Form, Values

HAND_CLASSES = (1, 2, 3, 4, 5, 6, 7, 8, 16)


def culture_form(operations: Operations, known: Sequence[Culture]) -> Form[Culture]:
    async def add(values: Values) -> Culture:
        return await ask(operations.cultures.add, values["name"], values["strain"])

    strains = sorted({culture.strain for culture in known})
    entries = [
        Entry("name", "Name", hint="as on the flask"),
        Entry(
            "strain",
            "Strain",
            hint="optional; the model is proven strain by strain",
            choices=strains,
        ),
    ]
    return Form("New culture", entries, {"enter": ("Add", add)})


def sample_form(
    operations: Operations, culture: str, last: Sample | None
) -> Form[tuple[Revision, bool]]:
    """Gives the new sample, and whether its chamber is filled."""

    async def register(filled: bool, values: Values) -> tuple[Revision, bool]:
        details = _dilution(values), _time(values, "Drawn at"), values["fixative"], values["note"]
        return await ask(operations.samples.open, culture, *details), filled

    def summary(values: Values) -> Text:
        words = _factor_words(values)
        if last and _dilution(values).factor == last.dilution.factor:
            words.append("  as last time", FAINT)
        elif last:
            words.append(f"  ! last time ×{last.dilution.factor:.4g}", WARN)
        return words

    entries = [
        *_dilution_entries(last.dilution if last else UNDILUTED, last.fixative if last else ""),
        Entry("at", "Drawn at", hint=TIME_HINT),
        Entry("note", "Note"),
    ]
    submits = {
        "enter": ("Chamber is filled", partial(register, True)),
        "ctrl+n": ("Drawn, fill it later", partial(register, False)),
    }
    return Form(f"New sample of {culture}", entries, submits, summary)


def correction_form(operations: Operations, sample: Sample, names: Sequence[str]) -> Form[Revision]:
    async def correct(values: Values) -> Revision:
        changes: dict[str, Any] = {key: values[key] for key in ("fixative", "note", "reason")}
        if values["at"] != drawn or sample.clock == "jumped":  # the form drops the seconds
            changes["sampled_at"] = _time(values, "Drawn at") or datetime.now().astimezone()
        if any(values[entry.key] != entry.value for entry in volumes[:-1]):
            changes["dilution"] = _dilution(values)
        culture = values["culture"].strip() or None
        return await ask(operations.samples.correct, sample.id, culture=culture, **changes)

    drawn, volumes = (
        time_text(sample.sampled_at),
        _dilution_entries(sample.dilution, sample.fixative),
    )
    entries = [
        *volumes,
        Entry("at", "Drawn at", drawn, TIME_HINT),
        Entry("culture", "Culture", sample.culture or "", choices=names),
        Entry("note", "Note", sample.note),
        Entry("reason", "Reason for the change"),
    ]
    submits = {"enter": ("Save as a new revision", correct)}
    return Form(f"Correct the sample of {name_of(sample)}", entries, submits, _factor_words)


def hand_count_form(operations: Operations, sample: Sample) -> Form[Revision]:
    def by_cells(values: Values) -> dict[int, int]:
        return {k: whole_number(values[str(k)], labels[k], 0) for k in HAND_CLASSES}

    def summary(values: Values) -> str:
        found = by_cells(values)
        return f"{sum(k * n for k, n in found.items())} cells in {sum(found.values())} coenobia"

    async def save(values: Values) -> Revision:
        if not any(values[str(k)].strip() for k in HAND_CLASSES):
            raise UsageError("Type the numbers of coenobia, or 0 if there were none.")
        squares = whole_number(values["squares"], "Squares counted")
        return await ask(operations.loadings.hand_count, sample.id, by_cells(values), squares)

    labels = {k: f"Coenobia of {k}" if k > 1 else "Single cells" for k in HAND_CLASSES}
    usual_first = sorted(HAND_CLASSES, key=lambda k: (k.bit_count() > 1, k))
    entries = [Entry(str(k), labels[k], hint="0") for k in usual_first]
    entries.append(Entry("squares", "Squares counted", "25"))
    return Form(f"Hand count of {name_of(sample)}", entries, {"enter": ("Save", save)}, summary)


def void_form(operations: Operations, sample: Sample, loading: int | None) -> Form[Revision]:
    """Of one loading, by its index, or of the whole sample."""

    async def void(values: Values) -> Revision:
        if not (reason := values["reason"].strip()):  # so a stray Enter voids nothing
            raise UsageError("Give a reason.")
        if loading is None:
            return await ask(operations.samples.void, sample.id, reason)
        return await ask(operations.loadings.void, sample.id, sample.loadings[loading].id, reason)

    what = "the sample" if loading is None else f"loading {loading + 1}"
    intro = "Its count is withdrawn for good. Photos and earlier revisions stay on record."
    entries, submits = [Entry("reason", "Reason")], {"enter": ("Void it", void)}
    return Form(f"Void {what} of {name_of(sample)}", entries, submits, intro=intro)


def event_form(operations: Operations, culture: str, kind: EventKind) -> Form[CultureEvent]:
    labels = {"volume": "Volume before, mL", "removed": "Removed, mL", "added": "Medium added, mL"}

    def factor(values: Values) -> float | None:
        if not any(values[key].strip() for key in labels):
            return None
        removed, added = (number(values[key], labels[key], 0) for key in ("removed", "added"))
        return exchange_factor(number(values["volume"], labels["volume"]), removed, added)

    def summary(values: Values) -> Text:
        if (by := factor(values)) is None:
            return Text("Without volumes, growth is fitted afresh from this time.")
        return Text(f"Dilutes the culture ×{by:.4g}", STRONG)

    async def log(values: Values) -> CultureEvent:
        details = factor(values), _time(values, "Done at"), values["note"]
        return await ask(operations.cultures.log_event, culture, kind, *details)

    entries = [Entry(key, label) for key, label in labels.items()]
    entries += [Entry("at", "Done at", hint=TIME_HINT), Entry("note", "Note")]
    return Form(f"{kind.title()} of {culture}", entries, {"enter": ("Log it", log)}, summary)


def _dilution_entries(dilution: Dilution, fixative: str) -> list[Entry]:
    return [
        Entry("sample", "Sample, mL", f"{dilution.sample_ml:.10g}"),
        Entry("diluent", "Diluent, mL", f"{dilution.diluent_ml:.10g}"),
        Entry("fixed", "Fixative, mL", f"{dilution.fixative_ml:.10g}"),
        Entry("concentrated", "Concentrated by", f"{dilution.concentrated_by:.10g}"),
        Entry("fixative", "Fixative's name", fixative, "none: a live sample", ["Lugol"]),
    ]


def _dilution(values: Values) -> Dilution:
    return Dilution(
        number(values["sample"], "Sample"),
        number(values["diluent"], "Diluent", 0),
        number(values["fixed"], "Fixative", 0),
        number(values["concentrated"], "Concentrated by", 1),
    )


def _factor_words(values: Values) -> Text:
    factor = _dilution(values).factor
    return Text.assemble((f"Dilution ×{factor:.4g}" + ", undiluted" * (factor == 1), STRONG))


def _time(values: Values, what: str) -> datetime | None:
    return local_time(values["at"], what, datetime.now())
