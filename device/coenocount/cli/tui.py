"""`coenocount tui`."""

import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from coenocount.errors import UsageError


def tui(
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Try it on a simulated rig. Nothing is kept.")
    ] = False,
    blocks: Annotated[
        bool, typer.Option("--blocks", help="Draw pictures in half blocks, as for a slow line.")
    ] = False,
) -> None:
    """Work at the bench: load, count, review and follow the cultures."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("This needs a terminal. Over SSH, use `ssh -t`.")

    from coenocount.service.client import connect
    from coenocount.tui.app import TerminalApp
    from coenocount.tui.session import Session
    from coenocount.tui.widgets.graphics import find_graphics

    graphics = None if blocks else find_graphics()
    with ExitStack() as parts:
        socket = None
        if simulate:
            from coenocount.service.simulated import QUICK_SETTINGS, simulated_service
            from coenocount.tui.example import add_example

            service = parts.enter_context(simulated_service(QUICK_SETTINGS))
            add_example(service.operations)
            socket = service.socket
        app = TerminalApp(Session(connect(socket), graphics), guided=simulate)
        app.run_promptly()
    raise typer.Exit(app.return_code or 0)
