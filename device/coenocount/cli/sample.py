from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from coenocount.cli import options, remote
from coenocount.errors import UsageError

if TYPE_CHECKING:
    from coenocount.lab.sample import Dilution

SampleMl = Annotated[float | None, Option(metavar="ML", help="Volume of sample in the mixture.")]
DiluentMl = Annotated[float | None, Option(metavar="ML", help="Volume of diluent in it.")]
FixativeMl = Annotated[float | None, Option(metavar="ML", help="Volume of fixative in it.")]
ConcentratedBy = Annotated[
    float | None, Option(metavar="F", help="10 where 10 mL were spun down to 1.")
]
DrawnAt = Annotated[
    str | None, Option(metavar="TIME", help="When it was drawn: 09:30, or 2026-03-02T09:30.")
]
Text = Annotated[str | None, Option(metavar="TEXT")]


def new(
    culture: Annotated[str | None, Argument(metavar="[CULTURE]")] = None,
    blank: Annotated[bool, Option("--blank", help="Medium alone, in place of a culture.")] = False,
    sample_ml: SampleMl = None,
    diluent_ml: DiluentMl = None,
    fixative_ml: FixativeMl = None,
    concentrated_by: ConcentratedBy = None,
    drawn_at: DrawnAt = None,
    fixative: Text = None,
    note: Text = None,
    as_json: options.AsJson = False,
) -> None:
    """Register a sample: by default drawn now, undiluted and alive."""
    from coenocount.cli.times import moment
    from coenocount.lab.sample import UNDILUTED

    if blank == (culture is not None):
        raise UsageError("Name a culture, or give --blank.")
    dilution = _mixed(UNDILUTED, sample_ml, diluent_ml, fixative_ml, concentrated_by)
    samples = remote.service().samples
    revision = samples.open(culture, dilution, moment(drawn_at), fixative or "", note or "")
    remote.show(revision, as_json)


def loaded(sample: remote.SampleId) -> None:
    """Start the settling timer: a chamber was filled with this sample just now."""
    operations, sample_id = remote.find_sample(sample)
    operations.samples.start_settling(sample_id)
    print(f"Let it settle for {operations.monitor.status().lab.settling_s:.0f} s.")


def list_() -> None:
    """List the open samples and unfinished reviews."""
    from coenocount.cli.records import identity, outcome
    from coenocount.cli.rows import show_rows

    def timer(left_s: float | None) -> str:
        return "" if left_s is None else f"{left_s:.0f} s to go" if left_s else "settled"

    rows = (
        (
            *identity(item.revision),
            "in review" if item.in_review else timer(item.settling_left_s),
            outcome(item.revision),
        )
        for item in remote.service().samples.worklist()
    )
    show_rows(("Sample", "Culture", "Drawn", "Step", "Result"), rows, "No sample is open.")


def history(
    culture: remote.OnlyCulture = None,
    limit: Annotated[int, Option(metavar="N", min=1, max=1000, help="The newest so many.")] = 20,
) -> None:
    """List the latest samples. `export` gives them all."""
    from coenocount.cli.records import fitness, growth_rate, identity, outcome
    from coenocount.cli.rows import show_rows

    revisions = remote.service().samples.history(culture, limit=limit)
    rows = (
        (*identity(each), outcome(each), growth_rate(each), fitness(each)) for each in revisions
    )
    headers = ("Sample", "Culture", "Drawn", "Result", "Growth", "Fit")
    show_rows(headers, rows, "There is no sample yet.")


def show(sample: remote.SampleId, as_json: options.AsJson = False) -> None:
    """Show a sample as it stands."""
    operations, sample_id = remote.find_sample(sample)
    remote.show(operations.samples.get(sample_id), as_json)


def correct(
    sample: remote.SampleId,
    culture: Annotated[str | None, Option(metavar="NAME")] = None,
    sample_ml: SampleMl = None,
    diluent_ml: DiluentMl = None,
    fixative_ml: FixativeMl = None,
    concentrated_by: ConcentratedBy = None,
    drawn_at: DrawnAt = None,
    fixative: Text = None,
    note: Text = None,
    reason: remote.Reason = "",
    as_json: options.AsJson = False,
) -> None:
    """Change what is given, as a new revision."""
    from coenocount.cli.times import moment

    operations, sample_id = remote.find_sample(sample)
    old = operations.samples.get(sample_id).sample.dilution
    revision = operations.samples.correct(
        sample_id,
        culture=culture,
        dilution=_mixed(old, sample_ml, diluent_ml, fixative_ml, concentrated_by),
        sampled_at=moment(drawn_at),
        fixative=fixative,
        note=note,
        reason=reason,
    )
    remote.show(revision, as_json)


def finish(sample: remote.SampleId, as_json: options.AsJson = False) -> None:
    """Close a sample: no more loadings will follow."""
    operations, sample_id = remote.find_sample(sample)
    remote.show(operations.samples.finish(sample_id), as_json)


def reopen(sample: remote.SampleId, as_json: options.AsJson = False) -> None:
    """Open a finished sample for a further loading."""
    operations, sample_id = remote.find_sample(sample)
    remote.show(operations.samples.reopen(sample_id), as_json)


def accept(sample: remote.SampleId, as_json: options.AsJson = False) -> None:
    """Vouch for a count that you have reviewed, and finish the sample."""
    operations, sample_id = remote.find_sample(sample)
    remote.show(operations.reviews.accept(sample_id, finish=True), as_json)


def void(
    sample: remote.SampleId, reason: remote.Reason = "", as_json: options.AsJson = False
) -> None:
    """Retract a sample for good. Its photos and revisions stay."""
    operations, sample_id = remote.find_sample(sample)
    remote.show(operations.samples.void(sample_id, reason), as_json)


def _mixed(old: "Dilution", *values: float | None) -> "Dilution":
    given = dict(zip(vars(old), values, strict=True))
    is_known = given["sample_ml"] is not None or old.diluent_ml or old.fixative_ml
    if not is_known and (given["diluent_ml"] or given["fixative_ml"]):
        raise UsageError("Give --sample-ml too: the dilution follows from both volumes.")
    return replace(old, **{name: value for name, value in given.items() if value is not None})


COMMANDS = (new, loaded, list_, history, show, correct, finish, reopen, accept, void)
