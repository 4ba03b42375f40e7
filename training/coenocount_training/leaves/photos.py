"""A folder for each class, to a table of descriptors."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.errors import Refusal
from coenocount.files import printable
from coenocount.photos import read_photo
from coenocount.threads import use_one_thread
from coenocount_training.folders import class_pictures
from coenocount_training.progress import run_all
from coenocount_training.stages.recipes import Recipe
from coenocount_training.stages.specimens import describe_photo


def labelled_photos(folder: Path) -> tuple[list[Path], Ints]:
    """The photos in each subfolder, and for each the name of that subfolder."""
    names = class_pictures(folder)
    return [folder / name for name in names], np.array([name.parts[0] for name in names])


def describe_photos(paths: Sequence[Path], recipe: Recipe) -> Floats:
    return np.array(run_all(partial(describe_file, recipe), paths, "Describing photos"))


def describe_file(recipe: Recipe, path: Path) -> Floats:
    use_one_thread()
    grey = read_photo(path).grey
    try:
        return describe_photo(grey, recipe.threshold, recipe.descriptors).astype(np.float32)
    except Refusal as refusal:
        raise Refusal(refusal.reason, f"{printable(path)}: {refusal.message}") from None
