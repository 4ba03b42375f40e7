"""The device's model for `--recipe paper`, fitted to simulated scenes."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.simulator.culture import SCENEDESMUS
from coenocount.vision.paper.features import DESCRIPTOR_VERSION, FAMILIES
from coenocount.vision.paper.model import CARD_KEY, PaperModel
from coenocount.vision.paper.survey import survey
from coenocount_training.examples import cell_centres, class_of
from coenocount_training.progress import run_all
from coenocount_training.scenedesmus.outlines import Overlaps, overlaps
from coenocount_training.scenes import Scene, random_scene
from coenocount_training.stages.fitting import fit_recipe
from coenocount_training.stages.graphs import export_recipe
from coenocount_training.stages.recipes import Recipe

_MOST_PER_CLASS = 2600  # holds the file below 5 MB
_HELD_OUT_EVERY = 6  # scenes
_SUBPIXEL_BITS = 4
_NEAR = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Surveyed:
    features: Floats
    labels: Ints
    regions: Overlaps  # coenobia that touch nothing, against the outlines that hold their cells


@dataclass(frozen=True, eq=False)
class Fitted:
    content: bytes
    truth: Ints  # of the objects in the held-out scenes
    predicted: Ints
    regions: list[Overlaps]  # in each of those scenes


def fit_paper_model(recipe: Recipe, scene_count: int, seed: int) -> Fitted:
    scenes = run_all(partial(_surveyed, seed), range(scene_count), "Simulating scenes")
    features, labels = (
        np.vstack([s.features for s in scenes]),
        np.hstack([s.labels for s in scenes]),
    )
    groups = np.repeat(np.arange(scene_count), [len(scene.labels) for scene in scenes])
    held_out = groups % _HELD_OUT_EVERY == 0
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(~held_out))
    rows = np.hstack([shuffled[labels[shuffled] == c][:_MOST_PER_CLASS] for c in np.unique(labels)])
    fitted = fit_recipe(recipe, features[rows], labels[rows], groups[rows])
    card: dict[str, Any] = {
        "profile": SCENEDESMUS,
        "descriptors": DESCRIPTOR_VERSION,
        "recipe": asdict(recipe),
        "fitted_to": {"simulated_scenes": scene_count, "seed": seed, "objects": len(rows)},
    }
    content = export_recipe(fitted, features[~held_out], CARD_KEY, card)
    predicted = PaperModel.from_onnx(content, "the exported model").classify(features[held_out])[0]
    regions = [scene.regions for scene in scenes[::_HELD_OUT_EVERY]]
    return Fitted(content, labels[held_out], predicted, regions)


def survey_scene(scene: Scene) -> Surveyed:
    objects, things = survey(scene.flat), scene.load.things
    found = np.zeros(scene.flat.seen.shape, np.uint16)
    for label, item in enumerate(objects, 1):
        corners = np.round(item.outline_px * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(found, [corners], (label,), shift=_SUBPIXEL_BITS)
    centres = cell_centres(scene)
    owners, thing_of = found[centres > 0], centres[centres > 0] - 1
    foreign = np.array([thing.foreign for thing in things], bool)
    labels = np.array([class_of(thing_of[owners == n + 1], foreign) for n in range(len(objects))])

    # The device never counts what the edge of its view cuts.
    inner = cv2.erode(scene.flat.seen.view(np.uint8), _NEAR, iterations=2, borderValue=(0,))
    whole = ~np.isin(np.arange(len(objects) + 1), found[inner == 0])
    coenobia = np.array([False, *(thing.kind == "coenobium" for thing in things)])
    coenobia[scene.things[inner == 0]] = False
    coenobia[_touching(scene.things)] = False
    scored = np.isin(np.arange(len(objects) + 1), owners[coenobia[thing_of + 1]])
    features = np.reshape([item.features for item in objects], (-1, sum(FAMILIES.values())))
    return Surveyed(
        features[whole[1:]].astype(np.float32),
        labels.astype(str)[whole[1:]],
        overlaps(scene.things * coenobia[scene.things], found * scored[found]),
    )


def _touching(things: Ints) -> Ints:
    """The labels that come near another. The paper left overlaps out of its scores too."""
    highest = cv2.dilate(things.astype(np.float32), _NEAR, iterations=2).astype(int)
    meeting = (things > 0) & (highest != things)
    return np.union1d(things[meeting], highest[meeting])


def _surveyed(seed: int, number: int) -> Surveyed:
    return survey_scene(random_scene(SCENEDESMUS, (seed, number)))
