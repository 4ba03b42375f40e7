import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from coenocount.errors import UsageError

RETRY_S = 2.0


def watch(
    host: Annotated[
        str | None, Option(metavar="NAME", help="A broker, instead of the one in the settings.")
    ] = None,
    port: Annotated[int | None, Option(metavar="N", help="With --host.")] = None,
    username: Annotated[str | None, Option(metavar="NAME", help="Log in as this user.")] = None,
    password_file: Annotated[
        Path | None, Option(metavar="FILE", help="Holds that user's password.")
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="Settings with an [mqtt] table, as for TLS.")
    ] = None,
    rig: Annotated[str | None, Option(metavar="ID", help="Only this rig.")] = None,
    json_lines: Annotated[
        bool, Option("--json", help="Print each message whole, as a line of JSON.")
    ] = False,
) -> None:
    """Print what a broker carries from the rigs, until Ctrl+C."""
    from pydantic import ValidationError

    from coenocount.settings import RigSettings, load_settings
    from coenocount.settings.mqtt import MqttSettings
    from coenocount.telemetry.access import Access
    from coenocount.telemetry.connection import NoBroker
    from coenocount.telemetry.watch import as_json_line, as_text, listen

    if (host and settings) or (port is not None and not host):
        raise UsageError("Name the broker with --host and --port, or else in the settings.")
    # The rig's own password goes to no other host, and with no other user's name.
    table = {"host": host, "port": port} if host else load_settings(settings).mqtt.model_dump()
    if table["host"] is None:
        raise UsageError("No broker is named. Give --host, or set host under [mqtt].")
    if username or password_file:
        table |= {"username": username or table.get("username"), "password_file": password_file}
    try:
        access = Access.read(MqttSettings.model_validate(table))
        rig = "+" if rig is None else RigSettings(id=rig).id
    except ValidationError as error:
        fault = error.errors()[0]
        words = [*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")]
        raise UsageError(f"{': '.join(words)}.") from None

    describe, reached, told = as_json_line if json_lines else as_text, False, ""
    while True:
        try:
            for message in listen(access, rig):
                if message is None:
                    reached, told = True, ""
                    print(f"Watching {access}. Ctrl+C stops.", file=sys.stderr)
                else:
                    print(describe(message.topic, bytes(message.payload)), flush=True)
        except NoBroker as error:
            if not reached:
                raise
            if not told:
                told = f"{error} Trying again; messages sent meanwhile are missed."
                print(told, file=sys.stderr)
            time.sleep(RETRY_S)
