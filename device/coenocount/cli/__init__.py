"""The command line: one module a command.

Those modules import nothing slow until their command runs, so that `--help` is quick.
"""

from typing import Annotated

import typer

from coenocount.cli import (
    archive,
    batch,
    count,
    culture,
    demo,
    identify,
    loading,
    monitor,
    sample,
    serve,
    tui,
    watch,
)
from coenocount.cli.exits import reporting
from coenocount.cli.launch import launch

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # styled help would triple its time
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    count.count,
    identify.identify,
    batch.batch,
    tui.tui,
    serve.serve,
    monitor.doctor,
    monitor.status,
    monitor.calibrate,
    monitor.outbox,
    archive.export,
    archive.report,
    archive.backup,
    archive.restore,
    watch.watch,
):
    app.command()(reporting(command))
for name, summary, commands in (
    ("culture", "Add cultures, and log their dilutions and harvests.", culture.COMMANDS),
    ("sample", "Register, look up, correct and close samples.", sample.COMMANDS),
    ("loading", "Count, import and correct the loadings of a sample.", loading.COMMANDS),
):
    group = typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)
    for action in commands:
        group.command(action.__name__.rstrip("_").replace("_", "-"))(reporting(action))
    app.add_typer(group, name=name)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"coenocount {version('coenocount')}")
        raise typer.Exit


@app.callback()
def _describe(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Count Scenedesmus in a Neubauer chamber from microscope photos.

    Exit status: 0 counted (flagged too), 2 wrong usage or settings, 3 photos refused.
    """


def main() -> None:
    launch(app, "coenocount")
