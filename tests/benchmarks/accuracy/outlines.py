"""Outlines against the simulator's masks, scored pixel by pixel as in the Scenedesmus paper."""

from dataclasses import replace

import numpy as np

from coenocount.cli.display import plain_table
from coenocount.models import load_model
from coenocount.vision.objects.survey import survey
from coenocount_training.progress import run_all
from coenocount_training.scenedesmus.outlines import overlaps, pixel_scores
from coenocount_training.scenes import chamber_scene
from tests.benchmarks.accuracy.trials import SEEDS, Trial, random_trial

SCENES = 100


def outline_scores(trial):
    """Precision, recall and F of each coenobium in a scene, and whether it touches another."""
    rng = np.random.default_rng(SEEDS + trial.seed)
    scene = chamber_scene(rng, trial.culture, trial.optics, 300)
    seen = survey(scene.flat, load_model("scenedesmus").finder)
    found = np.zeros(scene.things.shape, int)
    rows, columns = np.divmod(seen.objects.pixels, seen.objects.labels.shape[1])
    x, y = np.repeat(seen.shifts_px, seen.objects.areas_px, axis=0).T
    inside = (rows + y < found.shape[0]) & (columns + x < found.shape[1])
    found[(rows + y)[inside], (columns + x)[inside]] = seen.objects.at(seen.objects.labels)[inside]

    cut = np.unique(scene.things[~scene.flat.seen | _rim(found.shape)])
    whole = [
        label
        for label in np.setdiff1d(scene.things, [0, *cut])
        if scene.load.things[label - 1].kind == "coenobium"
    ]
    scores = pixel_scores(overlaps(scene.things * np.isin(scene.things, whole), found))
    return np.column_stack([scores, [scene.load.things[k - 1].touching for k in whole]])


def _rim(shape):
    return np.pad(np.zeros(np.subtract(shape, 2), bool), 1, constant_values=True)


def outlines(_folder):
    table = plain_table("Outlines", "coenobia", "precision", "recall", "F")
    kinds = {
        "Typical culture": [replace(Trial("", 0, 0), seed=k) for k in range(SCENES // 4)],
        "Any strain, any rig": list(map(random_trial, range(SCENES))),
    }
    for kind, trials in kinds.items():
        scores = np.vstack(run_all(outline_scores, trials, "Outlining"))
        for name, rows in (("alone", scores[scores[:, 3] == 0]), ("all", scores)):
            means = (f"{mean:.1%}" for mean in rows[:, :3].mean(axis=0))
            table.add_row(f"{kind}, {name}", str(len(rows)), *means)
    return table
