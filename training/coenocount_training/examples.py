"""The objects that the device finds in a simulated scene, each with its true class."""

from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.vision.flatten import UM_PER_PX
from coenocount.vision.objects.finder import Finder
from coenocount.vision.objects.model import CLUMP, DEBRIS, FOREIGN, OTHER
from coenocount.vision.objects.survey import survey
from coenocount_training.scenes import Scene

_NAMED_CLASSES = (1, 2, 3, 4, 8, 16)


@dataclass(frozen=True, eq=False)
class Examples:
    features: Floats
    labels: Ints  # class names
    cells: Ints  # the true number in each


def scene_examples(scene: Scene, finder: Finder) -> Examples | None:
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
    return Examples(seen.features[whole], labels[whole], np.array([*map(len, members)])[whole])


def cell_centres(scene: Scene) -> Ints:
    """At each cell's centre, the label of its thing."""
    image = np.zeros(scene.flat.seen.shape, np.uint16)
    for label, thing in enumerate(scene.load.things, 1):
        for cell in thing.cells:
            x, y = np.round(np.subtract(cell.centre_um, scene.flat.origin_um) / UM_PER_PX)
            if 0 <= y < image.shape[0] and 0 <= x < image.shape[1]:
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
    return str(cells) if cells in _NAMED_CLASSES else OTHER
