"""Accuracy on simulated loads that no model has seen: `python -m tests.benchmarks.accuracy`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from coenocount.cli.display import console
from tests.benchmarks.accuracy.parts import PARTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
parser.add_argument("--keep", type=Path, help="a folder that keeps the photos for the next run")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

with TemporaryDirectory() as scratch:
    for name in options.parts or PARTS:
        console().print(PARTS[name](options.keep or Path(scratch)), "")
