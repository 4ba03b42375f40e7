"""What 200 reviewed objects gain on a strain that the shipped model miscounts."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from coenocount.cli.display import plain_table
from coenocount.models import load_model
from coenocount_training.own.model import train_own_model
from coenocount_training.own.sources import read_sources
from tests.training.odd_strain import mean_error, view, write_reviewed


def retraining(_folder):
    table = plain_table("Reviewed objects", "shipped model", "own model", "training, s")
    unseen, shipped = [view(seed) for seed in range(100, 120)], load_model("scenedesmus")
    with TemporaryDirectory() as scratch:
        reviewed, model = Path(scratch, "reviewed.zip"), Path(scratch, "own.onnx")
        objects, start = write_reviewed(reviewed, range(4)).objects, time.monotonic()
        train_own_model(model, read_sources([reviewed], shipped, None), shipped, 150, 0)
        seconds = time.monotonic() - start
        errors = (f"{mean_error(unseen, path):.1%}" for path in (None, model))
        table.add_row(str(objects), *errors, f"{seconds:.0f}")
    return table
