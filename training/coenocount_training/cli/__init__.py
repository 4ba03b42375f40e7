"""The command line: one module a command, each importing nothing slow until it runs."""

import typer

from coenocount.cli.exits import reporting
from coenocount.cli.launch import launch
from coenocount_training.cli import (
    agreement,
    compare,
    dilutions,
    fit,
    own,
    paper_model,
    predict,
    rebuild,
    reproduce,
)

app = typer.Typer(
    help="Build models offline, validate the instrument, and rerun the published experiments.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    own.own,
    rebuild.rebuild,
    agreement.agreement,
    dilutions.dilutions,
    fit.fit,
    predict.predict,
    compare.compare,
    paper_model.paper_model,
):
    app.command()(reporting(command))
app.add_typer(reproduce.app, name="reproduce")


def main() -> None:
    launch(app, "coenocount-train")
