"""`own`: a model for the lab's own strain."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coenocount.cli.options import Profile
from coenocount.errors import UsageError
from coenocount.files import check_output, printable, write_whole


def own(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="An exported training set (.zip), a folder of class folders, or a CSV table.",
        ),
    ],
    out: Annotated[
        Path, Option(metavar="FILE.onnx", help="The card (.md) and report (.html) go beside it.")
    ],
    profile: Profile = "scenedesmus",
    current: Annotated[
        Path | None,
        Option(metavar="FILE", help="The model to compare with, if not the shipped one."),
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
) -> None:
    """Fit a model to your own strain, and test it against the current one."""
    from coenocount.cli.display import console, plain_table
    from coenocount.models import load_model
    from coenocount.spreadsheet import ENCODING
    from coenocount_training.own.model import train_own_model
    from coenocount_training.own.sources import read_sources
    from coenocount_training.own.table import descriptors_csv

    if out.suffix != ".onnx":
        raise UsageError(f"--out must end in .onnx, and {printable(out)} does not.")
    report = out.with_suffix(".html")
    for path in filter(None, (out, out.with_suffix(".md"), report, save_table)):
        check_output(path, [*sources, *filter(None, [current])])
    model = load_model(profile, current)
    specimens = read_sources(sources, model, um_per_px)
    if save_table:
        write_whole(save_table, descriptors_csv(specimens).encode(ENCODING))
    result = train_own_model(out, specimens, model, scenes, seed)

    table = plain_table(f"{result.scores.objects} objects", "right", "cells wrong", "total")
    for name, scores in (("current model", result.current), ("new model", result.scores)):
        figures = f"{scores.right:.1%}", f"{scores.cell_error:.1%}", f"{scores.cell_bias:+.1%}"
        table.add_row(name, *figures)
    console().print(table)
    if specimens.not_found:
        print(f"No object was outlined at {specimens.not_found} labelled places.")
    use = f"Use it with --model {printable(out)}" if result.better else "Keep the current model"
    print(f"{use}. The report is {printable(report)}.")
