"""The lab's records in the terminal."""

from coenocount.cli.rows import show_facts
from coenocount.cli.times import shown
from coenocount.figures import class_name, concentration, found, limits, role_name
from coenocount.lab.growth import Growth
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Loading, Sample

SHORT_ID = 8


def identity(revision: Revision) -> tuple[str, str, str]:
    sample = revision.sample
    return sample.id[:SHORT_ID], sample.culture or "(blank)", shown(sample.sampled_at)


def outcome(revision: Revision) -> str:
    result = revision.verdict.result
    return concentration(result.cells_per_ml, "cells") if result else revision.verdict.status


def growth_rate(revision: Revision) -> str:
    growth = revision.verdict.growth
    return f"{growth.per_day:.2f} a day" if growth else ""


def fitness(revision: Revision) -> str:
    unfit = revision.verdict.unfit
    return f"no: {unfit.code}" if unfit else "yes"


def show_sample(revision: Revision) -> None:
    sample, verdict = revision.sample, revision.verdict
    short_id, culture, sampled = identity(revision)
    state = f"{sample.state}, accepted" if sample.is_vouched_for else sample.state
    facts = [
        ("Sample", f"{short_id}, revision {revision.number}, {state}"),
        ("Culture", culture),
        ("Drawn", f"{sampled}, dilution {sample.dilution.factor:g}"),
    ]
    typed = {"Fixative": sample.fixative, "Note": sample.note, "Changed for": revision.reason}
    facts += [(label, text) for label, text in typed.items() if text]
    facts += [(f"Loading {n}", _loading(sample, each)) for n, each in enumerate(sample.loadings, 1)]
    if result := verdict.result:
        interval = f" (95%: {limits(result.cells_per_ml)})"
        facts.append(("Result", outcome(revision) + interval))
        if classes := [f"{class_name(key)}: {n}" for key, n in result.by_class.items() if n]:
            facts.append(("Coenobia", ", ".join(classes)))
    if verdict.growth:
        facts.append(("Growth", _growth(verdict.growth)))
    facts += [("Flagged", str(flag)) for flag in verdict.flags]
    facts += [("Advice", str(advice)) for advice in verdict.advice]
    facts.append(("Fit to act on", f"No. {verdict.unfit}" if verdict.unfit else "Yes."))
    show_facts(facts)


def _loading(sample: Sample, loading: Loading) -> str:
    about = f"{loading.source}, {role_name(sample.role(loading))}"
    if (tally := loading.tally) is None:
        return f"{about}: {loading.refusal}".rstrip()
    return f"{about}: {found(tally.cells, tally.coenobia)}, {loading.squares} squares"


def _growth(growth: Growth) -> str:
    rate = f"{growth.per_day:.2f} a day ({growth.low_per_day:.2f} to {growth.high_per_day:.2f})"
    if growth.doubling_high_h is None:
        return rate
    span = f"{growth.doubling_low_h:.1f} to {growth.doubling_high_h:.1f}"
    return f"{rate}, doubling in {growth.doubling_h:.1f} h ({span})"
