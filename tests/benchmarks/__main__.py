"""Timings on simulated loads: `make benchmark`, or `python -m tests.benchmarks [PART...]`.

Times are CPU time on one thread, the least of several runs, so a busy machine changes them little.
`commands` and `lab_commands` go by the clock instead, and need a quiet machine.
"""

import argparse
import platform
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from coenocount.cli.display import console
from tests.benchmarks import parts
from tests.benchmarks.commands import commands, lab_commands
from tests.benchmarks.scenes import Scenes

PARTS = parts.PARTS | {part.__name__: part for part in (commands, lab_commands)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="|".join(PARTS))
names = parser.parse_args().parts or PARTS
if unknown := set(names) - set(PARTS):
    parser.error(f"no such part: {', '.join(unknown)}")

screen = console()
screen.print(
    f"{platform.machine()}, Python {platform.python_version()}, numpy {np.__version__}, "
    f"OpenCV {cv2.__version__}, onnxruntime {version('onnxruntime')}"
)
with TemporaryDirectory() as folder:
    scenes = Scenes(Path(folder))
    for name in names:
        screen.print("", PARTS[name](scenes))
