"""A folder for each class, to a table of descriptors."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.errors import Refusal, UsageError
from coenocount.files import printable
from coenocount.photos import SUFFIXES, read_photo
from coenocount.threads import use_one_thread
from coenocount_training.progress import run_all
from coenocount_training.stages.recipes import Recipe
from coenocount_training.stages.specimens import describe_photo


def labelled_photos(folder: Path) -> tuple[list[Path], Ints]:
    """The photos in each subfolder, and for each the name of that subfolder."""
    paths = [
        path
        for path in sorted(folder.glob("*/*"))
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.parts[-2:])
    ]
    if not paths:
        raise UsageError(f"{printable(folder)} needs a subfolder of photos for each class.")
    return paths, np.array([path.parent.name for path in paths])


def describe_photos(paths: Sequence[Path], recipe: Recipe) -> Floats:
    return np.array(run_all(partial(describe_file, recipe), paths, "Describing photos"))


def describe_file(recipe: Recipe, path: Path) -> Floats:
    use_one_thread()
    grey = read_photo(path).grey
    try:
        return describe_photo(grey, recipe.threshold, recipe.descriptors).astype(np.float32)
    except Refusal as refusal:
        raise Refusal(refusal.reason, f"{printable(path)}: {refusal.message}") from None
