"""How every command ends: its JSON, its one-line error and its exit status."""

import json
import sys
from collections.abc import Callable, Mapping
from functools import wraps

import typer

from coenocount.errors import Refusal, UsageError

WRONG_USAGE = 2
REFUSED = 3


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, allow_nan=False))


def reporting(command: Callable[..., None]) -> Callable[..., None]:
    """A command that takes `as_json` also prints its refusal as JSON."""

    @wraps(command)
    def run(*args: object, **kwargs: object) -> None:
        try:
            command(*args, **kwargs)
        except UsageError as error:
            print(f"Error: {error}", file=sys.stderr)
            raise typer.Exit(WRONG_USAGE) from None
        except Refusal as refusal:
            print(f"Refused: {refusal}", file=sys.stderr)
            if kwargs.get("as_json"):
                from coenocount.result import SCHEMA

                cause = {"reason": refusal.reason, "message": refusal.message}
                print_json({"schema": SCHEMA, "status": "refused", **cause})
            raise typer.Exit(REFUSED) from None

    return run
