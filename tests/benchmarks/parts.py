"""One table each."""

import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pkgutil import resolve_name
from unittest import mock

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import coenocount
from coenocount.cli.display import plain_table
from tests.benchmarks import stock
from tests.benchmarks.scenes import UM_PER_PX

RUNS = 5
STAGES = {
    "decoding": "coenocount.api.read_photo",
    "ruling": "coenocount.analysis.find_ruling",
    "flat field": "coenocount.analysis.flatten",
    "photo quality": "coenocount.analysis.measure_quality",
    "placement": "coenocount.analysis.place",
    "objects": "coenocount.analysis.find_objects",
    "cover and bubbles": "coenocount.analysis.measure_cover",
}
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, 1000 * (time.process_time() - start)


def warm_count(photos):
    return min((timed(coenocount.count, photos) for _ in range(RUNS)), key=lambda run: run[1])


def stage_times_ms(photos):
    spent_ms = Counter()

    def timing(stage, function):
        def call(*arguments):
            result, ms = timed(function, *arguments)
            spent_ms[stage] += ms
            return result

        return call

    with ExitStack() as patches:
        for stage, target in STAGES.items():
            patches.enter_context(mock.patch(target, timing(stage, resolve_name(target))))
        _, total_ms = timed(coenocount.count, photos)
    return {**spent_ms, "counting and the rest": total_ms - spent_ms.total(), "total": total_ms}


def stages(scenes):
    table = plain_table("Warm count of a pair, ms", *(f"{mp} MP" for mp in UM_PER_PX))
    best = [
        min((stage_times_ms(scenes.pair(mp)) for _ in range(RUNS)), key=lambda run: run["total"])
        for mp in UM_PER_PX
    ]
    for stage in best[0]:
        table.add_row(stage, *(f"{run[stage]:.0f}" for run in best))
    return table


def cold(scenes):
    table = plain_table("New process", "s", "peak MB")
    commands = {
        "--help": ["--help"],
        **{f"count, {mp} MP pair": ["count", *scenes.pair(mp)] for mp in UM_PER_PX},
        "count --overlay, 3 MP": ["count", *scenes.pair(), "--overlay", scenes.folder / "o.jpg"],
    }
    # Installed code is compiled once, so the first of the runs is allowed to do that.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    for label, arguments in commands.items():
        command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "coenocount", *arguments]
        outputs = (subprocess.check_output(command, env=environment) for _ in range(3))
        seconds, peak_kib = min(tuple(map(float, output.split())) for output in outputs)
        table.add_row(label, f"{seconds:.2f}", f"{peak_kib * 1024 / 1e6:.0f}")
    return table


def objects(scenes):
    table = plain_table("Coenobia a mm², 3 MP pair", "counted", "ms")
    for coenobia in (0, 100, 300, 1000, 2000):
        count, ms = warm_count(scenes.pair(coenobia=coenobia))
        table.add_row(str(coenobia), str(count.coenobia), f"{ms:.0f}")
    return table


def photos(scenes):
    table = plain_table("Tiles of one load", "squares", "cells", "ms")
    for per_side in range(1, 6):
        count, ms = warm_count(scenes.tiles(per_side))
        table.add_row(str(per_side**2), str(len(count.squares)), str(count.cells), f"{ms:.0f}")
    return table


def against_stock(scenes):
    table = plain_table("Pair", "objects", "ms", "stock objects", "stock ms", "ratio")
    for megapixels, um_per_px in UM_PER_PX.items():
        pair = scenes.pair(megapixels)
        count, ours_ms = warm_count(pair)
        patches, finding_ms = timed(stock.find_patches, pair, um_per_px)
        rows, describing_ms = timed(list, map(stock.describe, patches))
        # Only its speed matters, so the SVM learns four grades of size. Fitting is not timed.
        sizes = [patch.sum() for patch in patches]
        grades = np.digitize(sizes, np.quantile(sizes, [0.25, 0.5, 0.75]))
        _, classing_ms = timed(
            make_pipeline(StandardScaler(), SVC()).fit(rows, grades).predict, rows
        )
        stock_ms = finding_ms + describing_ms + classing_ms
        figures = (len(count.objects), ours_ms, len(rows), stock_ms)
        ratio = f"{stock_ms / ours_ms:.1f}"
        table.add_row(f"{megapixels} MP", *(f"{figure:.0f}" for figure in figures), ratio)
    return table


PARTS = {part.__name__: part for part in (stages, cold, objects, photos, against_stock)}
