"""Each `coenocount-train` command's CPU time, on a usual input and on ten times that.

`python -m tests.benchmarks.training [CASE...]`. All of it takes about five minutes.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from coenocount.cli.display import console, plain_table
from coenocount.spreadsheet import to_csv
from tests.benchmarks.commands import ENVIRONMENT
from tests.training.odd_strain import view, write_crops, write_reviewed
from tests.training.test_commands import SPECIES, leaf

COMMAND = Path(sys.executable).with_name("coenocount-train")
ONE_PROCESS = ENVIRONMENT | {"LOKY_MAX_CPU_COUNT": "1"}  # a worker's time would not be counted


def cpu_s(folder, arguments):
    before = os.times()
    command = [COMMAND, *arguments.split()]
    subprocess.run(command, cwd=folder, env=ONE_PROCESS, check=True, capture_output=True)
    return f"{sum(os.times()[2:4]) - sum(before[2:4]):.1f}"


def reviewed(folder, times):
    write_reviewed(folder / "reviewed.zip", range(4 * times))
    return {"own, reviewed": "own reviewed.zip -o ours.onnx --anyway"}


def crops(folder, times):
    write_crops(folder / "crops", map(view, range(4 * times)))
    return {"own, class folders": "own crops --um-per-px 0.62 -o ours.onnx --anyway"}


def table(folder, times):
    rng, classes = np.random.default_rng(0), np.arange(300 * times) % 4
    values = rng.normal(0, 0.25, (4, 200))[classes] + rng.normal(size=(len(classes), 200))
    rows = np.column_stack([classes, values.round(5)]).tolist()
    (folder / "table.csv").write_text(to_csv(["class", *(f"x{k}" for k in range(200))], rows))
    return {
        "fit, table": "fit table.csv -o table.onnx",
        "predict, table": "predict table.onnx table.csv",
        "compare, table": "compare table.csv --recipe best",
    }


def photos(folder, times):
    names = [f"{species}/{seed}.png" for species in SPECIES for seed in range(30 * times)]
    for name in map(Path, names):
        (folder / name.parent).mkdir(exist_ok=True)
        cv2.imwrite(str(folder / name), leaf(name.parent.name, int(name.stem)))
    return {
        "fit, photos": "fit . -o leaves.onnx",
        "predict, photos": f"predict leaves.onnx {' '.join(names)}",
        "compare, photos": "compare . --recipe best",
    }


def counts(folder, times):
    tubes = np.arange(36 * times) // 3
    rows = np.column_stack(
        [tubes, 1 + tubes % 4, *np.random.default_rng(0).poisson(900, (3, len(tubes)))]
    )
    header = ("tube", "dilution", "cells_per_ml", "instrument", "hand")
    (folder / "counts.csv").write_text(to_csv(header, rows.tolist()))
    return {name: f"{name} counts.csv" for name in ("agreement", "dilutions")}


CASES = {case.__name__: case for case in (reviewed, crops, table, photos, counts)}


def measured(case, times):
    with TemporaryDirectory() as folder:
        return {name: cpu_s(folder, line) for name, line in case(Path(folder), times).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="|".join(CASES))
    parser.add_argument("--times", type=int, nargs="+", default=(1, 10), help="the usual size")
    asked = parser.parse_args()
    report = plain_table("CPU seconds", *(f"{times} ×" for times in asked.times))
    for name in asked.cases or CASES:
        columns = [measured(CASES[name], times) for times in asked.times]
        for command in columns[0]:
            report.add_row(command, *(column[command] for column in columns))
    console().print(report)


if __name__ == "__main__":
    main()
