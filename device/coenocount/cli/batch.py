import os
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from coenocount.cli import options
from coenocount.cli.exits import REFUSED
from coenocount.errors import UsageError


def batch(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Searched with its subfolders.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the CSV here, not to the screen."),
    ] = None,
    dilution: options.Dilution = 1.0,
    profile: options.Profile = "scenedesmus",
    model: options.ModelFile = None,
    recipe: options.Recipe = "fast",
    rule: options.Rule = "centroid",
    separate: options.Separate = False,
    depth_um: options.Depth = 100.0,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Loads counted at once; by default one a core.")
    ] = None,
) -> None:
    """Count every load in a folder into one CSV.

    Photos are one load when their names differ only in upper and lower, top and bottom, the
    number after "tile", or a row and column as in r2c3. Any other photo is counted alone. A refused
    load gets a row with the cause, and makes the exit status 3.
    """
    from rich.console import Console
    from rich.progress import track

    from coenocount import api
    from coenocount.batch import count_loads, table
    from coenocount.counting.options import CountOptions
    from coenocount.files import check_output, printable, write_whole
    from coenocount.loads import find_loads
    from coenocount.models import load_recipe
    from coenocount.photos import SUFFIXES
    from coenocount.spreadsheet import ENCODING

    # A wrong option stops the batch here, instead of failing every load.
    chosen = CountOptions(dilution=dilution, rule=rule, depth_um=depth_um, separate=separate)
    load_recipe(recipe, profile, model)
    loads = find_loads(folder)
    if output:
        check_output(output, [p for load in loads for p in load.photos] + [model or folder])
        if output.suffix.lower() in SUFFIXES:
            raise UsageError(f"{printable(output)} is a photo's name. End the name in .csv.")

    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    count = partial(api.count, profile=profile, model=model, recipe=recipe, **vars(chosen))
    finished = count_loads(loads, count, jobs or os.cpu_count() or 1)
    quiet = not console.is_terminal
    by_load = dict(track(finished, "Counting", len(loads), console=console, disable=quiet))
    rows = [by_load[load] for load in loads]
    if output:
        write_whole(output, table(rows).encode(ENCODING))
    else:
        sys.stdout.buffer.write(table(rows).encode())
        sys.stdout.buffer.flush()

    for row in rows:
        if row["status"] != "ok":
            console.print(f"{row['load']}: {row['status']}. {row['message']}")
    statuses = Counter(row["status"] for row in rows)
    console.print(f"Loads: {', '.join(f'{n} {status}' for status, n in statuses.items())}.")
    if statuses.keys() - {"ok", "flagged"}:
        raise Exit(REFUSED)
