"""Each of the lab's sources to its reader."""

from collections.abc import Sequence
from pathlib import Path

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.vision.objects import Model
from coenocount_training.own.crops import read_crops
from coenocount_training.own.reviewed import read_reviewed
from coenocount_training.own.specimens import Specimens
from coenocount_training.own.table import read_descriptors


def read_sources(
    paths: Sequence[Path], current: Model, um_per_px: float | None, assumed: bool = False
) -> Specimens:
    """`assumed`: nobody has said that `current` is the model in service."""
    parts = []
    for path in paths:
        if path.is_dir():
            if um_per_px is None:
                raise UsageError(
                    f"Give the scale of the pictures in {printable(path)}: --um-per-px."
                )
            parts += read_crops(path, um_per_px, current.finder.onnx)
        elif path.suffix.lower() == ".zip":
            parts += read_reviewed(path, current, assumed)
        else:
            parts.append(read_descriptors(path))
    return Specimens.joined(parts).without_copies()
