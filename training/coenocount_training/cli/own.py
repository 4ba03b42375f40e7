"""`own`: a model for the lab's own strain."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from coenocount.cli.options import Profile
from coenocount.errors import Refusal, UsageError
from coenocount.files import check_output, printable, write_whole
from coenocount_training.cli.outputs import Output, check_model_path

if TYPE_CHECKING:
    from coenocount_training.own.comparison import Comparison

SHIPPED = "shipped"


def own(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="An exported training set (.zip), a folder of class folders, or a CSV table.",
        ),
    ],
    output: Output,
    profile: Profile = "scenedesmus",
    current: Annotated[
        str | None,
        Option(metavar="FILE", help=f"The model in service, or the word {SHIPPED}."),
    ] = None,
    um_per_px: Annotated[
        float | None, Option(metavar="X", help="The scale of the pictures in class folders.")
    ] = None,
    scenes: Annotated[
        int, Option(metavar="N", min=0, max=1000, help="Simulated scenes to mix in.")
    ] = 150,
    save_table: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Also write the objects' descriptors.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="Of the simulated scenes.")] = 0,
    anyway: Annotated[
        bool, Option("--anyway", help="Write the model even if it is not shown to be better.")
    ] = False,
) -> None:
    """Fit a model to your own strain.

    It is written only if it beats the current one. Its report (.html) and card (.md) go beside it.
    """
    check_model_path(output)
    if output.exists():
        raise UsageError(
            f"{printable(output)} exists. Choose another name, and if that model is in service, "
            "give it as --current."
        )
    report = output.with_suffix(".html")
    for path in filter(None, (output.with_suffix(".md"), report, save_table)):
        check_output(path, sources)
    if save_table and save_table.suffix.lower() != ".csv":
        raise UsageError(f"{printable(save_table)} is not a table's name. End it in .csv.")

    from coenocount.models import load_model
    from coenocount.spreadsheet import ENCODING
    from coenocount_training.own.model import train_own_model
    from coenocount_training.own.sources import read_sources
    from coenocount_training.own.table import descriptors_csv

    model = load_model(profile, None if current == SHIPPED else current)
    specimens = read_sources(sources, model, um_per_px, assumed=current is None)
    if save_table:
        write_whole(save_table, descriptors_csv(specimens).encode(ENCODING))
    comparison = train_own_model(output, specimens, model, scenes, seed, anyway)

    _show(comparison, model.version)
    if um_per_px:
        print(f"At this scale a cell is about {specimens.cell_length_um:.0f} µm long. Check that.")
    if specimens.not_found:
        print(f"Labelled organisms that no outline fits, and are left out: {specimens.not_found}.")
    print(*comparison.objections, f"The report is {printable(report)}.", sep="\n")
    if comparison.objections and not anyway:
        raise Refusal("not-better", "No model was written. Keep the current one.")
    print(f"Wrote {printable(output)}. Use it with --model, or set counting.model.")


def _show(comparison: "Comparison", current_version: str) -> None:
    from coenocount.cli.display import console, plain_table

    title = f"{len(comparison.truth)} objects"
    table = plain_table(title, "Classed right", "Cells miscounted", "Error of the total")
    for name, scores in (
        (current_version, comparison.current.scores),
        ("new model", comparison.new.scores),
    ):
        figures = f"{scores.right:.1%}", f"{scores.cell_error:.1%}", f"{scores.cell_bias:+.1%}"
        table.add_row(name, *figures)
    console().print(table)
