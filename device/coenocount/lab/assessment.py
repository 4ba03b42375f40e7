"""What a sample amounts to, and whether a controller may act on it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from coenocount.counting.notes import Note
from coenocount.lab import plausibility
from coenocount.lab.culture import CultureEvent
from coenocount.lab.growth import Point, fit_growth, undiluted
from coenocount.lab.policy import LabPolicy
from coenocount.lab.pooling import Result, pool_loadings, precision_advice
from coenocount.lab.revision import Status, Verdict
from coenocount.lab.sample import Loading, Sample, Source

PROOFS_NEEDED = 3
MAX_PROOF_CORRECTION = 0.10
MIN_PROOF_COENOBIA = 20  # a nearly empty chamber proves nothing

_LEAST_LIVE_FIRST: tuple[Source, ...] = ("simulator", "import", "hand", "camera")
_DISAGREE = Note(
    "loadings-disagree",
    "The loadings differ by more than chance, so the interval was widened.",
    "Mix the sample well and load again; void a loading that was badly filled.",
)
_JUMPED = Note(
    "clock-jump",
    "The clock jumped, so the sampling time may be wrong.",
    "Enter the sampling time again.",
)
_REPEAT = Note(
    "same-slide",
    "The latest photos show a filling that was already counted, so they were not pooled.",
    "Fill the chamber again, or void the earlier loading to use these photos instead.",
)
_UNFIT = {
    code: Note(code, message, remedy)
    for code, message, remedy in (
        ("retracted", "The count was withdrawn.", "Do not use its earlier revisions."),
        ("failed", "The count failed.", "Photograph it again, or refill and restart the timer."),
        ("waiting", "Nothing has been counted yet.", "Load the chamber."),
        ("blank", "This is a blank.", "Count a sample of a culture."),
        ("simulator", "The count is simulated.", "Set trust_simulated to test a controller."),
        ("import", "It holds imported photos.", "Count a fresh sample with the camera."),
        ("hand", "It holds a hand count.", "Count a fresh sample with the camera."),
        ("clock", "The clock was not synchronised.", "Connect the rig to a time server."),
        ("open", "The sample is still open.", "Finish it."),
        ("in-review", "It has corrections that are not published.", "Finish the review."),
        ("flagged", "The count is flagged.", "Review and accept it."),
        ("unproven", "The model is not proven for this strain.", "Review and accept the count."),
        ("outdated", "The culture has been diluted since this was drawn.", "Draw a new sample."),
    )
}


@dataclass(frozen=True)
class Context:
    """What the lab's other records say about a sample."""

    earlier: Sequence[Point] = ()  # the culture's believable counts, in time order
    events: Sequence[CultureEvent] = ()
    blank_cells_per_ml: float = 0.0  # of the latest blank, in the chamber
    proven_models: Collection[str] = ()  # for the culture's strain
    in_review: bool = False  # it has saved edits that are not in its tallies


def assess(sample: Sample, context: Context, policy: LabPolicy) -> Verdict:
    standing = [] if sample.state == "void" else [each for each in sample.loadings if not each.void]
    pooled = sample.pooled if standing else ()
    tallies = [loading.tally for loading in pooled if loading.tally is not None]
    result = pool_loadings(tallies, sample.dilution.factor, policy) if tallies else None
    flags = _flags(sample, result, context, policy) if result else ()
    failure = standing[-1].refusal if standing else None
    status: Status
    if result:
        status = "flagged" if flags else "ok"
    elif failure:
        status = "failed"
    else:
        status = "retracted" if sample.loadings or sample.state == "void" else "waiting"
    used = pooled or standing or sample.loadings
    sources = {loading.source for loading in used}
    verdict = Verdict(
        status=status,
        result=result,
        growth=None,
        flags=flags,
        advice=_advice(sample, standing[-1], result, policy) if result else (),
        failure=failure,
        fit=False,
        unfit=None,
        source=next((source for source in _LEAST_LIVE_FIRST if source in sources), None),
        clock_synchronised=sample.clock == "synchronised"
        and all(loading.clock_synchronised for loading in used),
        analysed_at=max((loading.analysed_at for loading in used), default=None),
        model_versions=tuple(sorted({each.model_version for each in pooled} - {""})),
    )
    if (point := growth_point(sample, verdict)) is not None:
        growth = fit_growth(undiluted([*context.earlier, point], context.events))
        verdict = replace(verdict, growth=growth)
    reason = _unfit_reason(sample, verdict, context, policy)
    return replace(verdict, fit=reason is None, unfit=_UNFIT[reason] if reason else None)


def growth_point(sample: Sample, verdict: Verdict) -> Point | None:
    """The sample as a point of its culture's curve, unless it may not belong there."""
    result = verdict.result
    if result is None or not result.cells or sample.culture is None or sample.clock == "jumped":
        return None
    if verdict.flags and not sample.accepted:  # or one bad count would condemn the good ones after
        return None
    return Point(sample.sampled_at, result.cells_per_ml.value, result.relative_error)


def is_proof(loading: Loading) -> bool:
    """Whether this loading speaks for the model that counted it."""
    return (
        loading.reviewed
        and loading.analysis is not None
        and loading.tally is not None
        and loading.tally.coenobia >= MIN_PROOF_COENOBIA
        and loading.corrected_share < MAX_PROOF_CORRECTION
    )


def _flags(sample: Sample, result: Result, context: Context, policy: LabPolicy) -> tuple[Note, ...]:
    notes: list[Note | None] = [
        flag for loading in sample.pooled for flag in (*loading.flags, *loading.bench_flags)
    ]
    notes.append(None if result.loadings_agree else _DISAGREE)
    notes.append(_JUMPED if sample.clock == "jumped" else None)
    if sample.culture is not None:
        notes.append(plausibility.blank_flag(result, context.blank_cells_per_ml, policy))
        notes.append(
            plausibility.history_flag(
                result, sample.sampled_at, context.earlier, context.events, policy
            )
        )
    return _each_once(notes)


def _advice(sample: Sample, last: Loading, result: Result, policy: LabPolicy) -> tuple[Note, ...]:
    notes: list[Note | None] = [_REPEAT if sample.role(last) == "repeat" else None]
    if sample.culture is not None:
        notes.append(precision_advice(result, policy))
    return _each_once(notes)


def _each_once(notes: Iterable[Note | None]) -> tuple[Note, ...]:
    return tuple({note.code: note for note in notes if note}.values())


def _unfit_reason(
    sample: Sample, verdict: Verdict, context: Context, policy: LabPolicy
) -> str | None:
    if verdict.result is None:
        return verdict.status
    if sample.culture is None:
        return "blank"
    live = ("camera", "simulator") if policy.trust_simulated else ("camera",)
    for loading in sample.pooled:
        if loading.source not in live:
            return loading.source
    if not verdict.clock_synchronised and any(each.source == "camera" for each in sample.pooled):
        return "clock"
    if sample.state != "finished":
        return "open"
    if context.in_review:
        return "in-review"
    if not sample.accepted:
        if verdict.flags:
            return "flagged"
        if any(loading.model_version not in context.proven_models for loading in sample.pooled):
            return "unproven"
    # Last, so that it means a sound count of the culture as it was.
    if any(event.at >= sample.sampled_at and event.factor != 1 for event in context.events):
        return "outdated"
    return None
