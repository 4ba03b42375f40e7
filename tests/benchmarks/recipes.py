"""The two image paths on loads with known truth: `python -m tests.benchmarks.recipes [FOLDER]`.

FOLDER has a subfolder for each load, with upper.jpg, lower.jpg and a truth.json that gives `cells`
and `coenobia`. Without it, loads of random cultures are simulated. Times are CPU time, once warm.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

import coenocount
from coenocount import simulator
from coenocount.cli.display import console, plain_table
from coenocount.errors import Refusal

RECIPES = ("fast", "paper")
SIMULATED_LOADS = 12


def saved_loads(folder):
    for path in sorted(folder.glob("*/truth.json")):
        photos = [path.with_name(name) for name in ("upper.jpg", "lower.jpg")]
        yield path.parent.name, photos, json.loads(path.read_text())["cells"]


def simulated_loads():
    for seed in range(SIMULATED_LOADS):
        rng = np.random.default_rng((99, seed))
        culture = simulator.random_culture(rng)
        pair = simulator.simulate_pair(seed, coenobia=200, culture=culture)
        yield f"culture {seed}", [shot.grey for shot in pair.shots], pair.truth.cells


def measured(photos, true_cells, recipe):
    try:
        coenocount.count(photos, recipe=recipe)
    except Refusal:
        return "", "refused", ""
    start = time.process_time()
    count = coenocount.count(photos, recipe=recipe)
    seconds = time.process_time() - start
    error = f"{count.cells / true_cells - 1:+.1%}" if true_cells else f"{count.cells:+d}"
    return error, " ".join(flag.code for flag in count.flags) or "ok", f"{seconds:.2f}"


def main():
    headers = (header for recipe in RECIPES for header in (f"{recipe}: error", "flags", "s"))
    table = plain_table("Load", "Cells", *headers)
    for name, photos, cells in (
        saved_loads(Path(sys.argv[1])) if sys.argv[1:] else simulated_loads()
    ):
        table.add_row(name, str(cells), *(c for r in RECIPES for c in measured(photos, cells, r)))
    console().print(table)


if __name__ == "__main__":
    main()
