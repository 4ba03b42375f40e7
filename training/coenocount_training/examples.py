"""Objects as the device describes them, each with its true class."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, partial
from typing import Self

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.vision.flatten import UM_PER_PX
from coenocount.vision.objects.finder import Finder
from coenocount.vision.objects.model import CLUMP, DEBRIS, FOREIGN, OTHER, open_finder
from coenocount.vision.objects.survey import survey
from coenocount_training.progress import run_all
from coenocount_training.scenes import Scene, random_scene

_NAMED_CLASSES = (1, 2, 3, 4, 8, 16)


@dataclass(frozen=True, eq=False)
class Examples:
    features: Floats
    labels: Ints  # class names
    cells: Ints  # the true number in each
    samples: Ints  # names; what one sample holds is alike, so it is never split between folds

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints | Mask) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        columns = zip(*([getattr(p, f.name) for f in fields(cls)] for p in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    @property
    def organisms(self) -> Self:
        return self[~np.isin(self.labels, (DEBRIS, FOREIGN))]


def simulated_examples(
    profile: str, finder_onnx: bytes, seeds: Iterable[tuple[int, ...]]
) -> Examples:
    work = partial(_random_examples, profile, finder_onnx)
    found = run_all(work, list(seeds), "Describing simulated scenes")
    return Examples.joined(part for part in found if part is not None)


finder_of = cache(open_finder)  # once in each worker


def _random_examples(profile: str, finder_onnx: bytes, seed: tuple[int, ...]) -> Examples | None:
    return scene_examples(random_scene(profile, seed), finder_of(finder_onnx), f"scene {seed}")


def scene_examples(scene: Scene, finder: Finder, sample: str) -> Examples | None:
    """An object's class follows from the cells inside its outline, so that totals are unbiased."""
    seen = survey(scene.flat, finder)
    if seen is None:
        return None
    objects, things = seen.objects, scene.load.things
    centres = seen.packing.pack(cell_centres(scene))
    at_centres = (centres > 0) & (objects.labels > 0)
    owners, thing_of = objects.labels[at_centres] - 1, centres[at_centres] - 1
    members = [thing_of[owners == number] for number in range(objects.count)]
    foreign = np.array([thing.foreign for thing in things], bool)
    labels = np.array([class_of(cells, foreign) for cells in members])

    # The device never counts what the edge of its view cuts.
    inner = cv2.erode(scene.flat.seen.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,))
    whole = objects.mean(objects.at(seen.packing.pack(inner))) == 1
    cells = np.array([*map(len, members)])
    return Examples(seen.features, labels, cells, np.full(objects.count, sample))[whole]


def cell_centres(scene: Scene) -> Ints:
    """At each cell's centre, the label of its thing."""
    height, width = scene.flat.seen.shape
    image = np.zeros((height, width), np.uint16)
    for label, thing in enumerate(scene.load.things, 1):
        for cell in thing.cells:
            x, y = np.round(np.subtract(cell.centre_um, scene.flat.origin_um) / UM_PER_PX)
            if 0 <= y < height and 0 <= x < width:
                image[int(y), int(x)] = label
    return image


def class_of(thing_of_cells: Ints, foreign: Ints) -> str:
    cells = len(thing_of_cells)
    if not cells:
        return DEBRIS
    if foreign[thing_of_cells].all():
        return FOREIGN
    if len(set(thing_of_cells.tolist())) > 1:
        return CLUMP
    return coenobium_class(cells)


def coenobium_class(cells: int) -> str:
    return str(cells) if cells in _NAMED_CLASSES else OTHER
