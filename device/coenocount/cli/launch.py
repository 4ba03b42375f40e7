"""How every program of the project starts."""

import io
import os
import sys

import typer


def launch(app: typer.Typer, name: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its workers would spin from the moment it loads
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console without µ must not cost the result
    app(prog_name=name)
