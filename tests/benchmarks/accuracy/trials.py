"""A simulated load, counted beside its truth."""

import json
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

import coenocount
from coenocount.errors import Refusal
from coenocount.simulator import Culture, Optics, random_culture, random_optics, simulate_pair
from coenocount_training.progress import run_all

SEEDS = 1_000_000  # far from those of any test
FINEST_UM_PER_PX = 0.55  # finer photos take longer to draw, and count no worse
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95)


@dataclass(frozen=True)
class Trial:
    name: str
    seed: int
    coenobia: float
    culture: Culture = field(default_factory=Culture)
    optics: Optics = field(default_factory=Optics)

    @property
    def true_cells_per_ml(self):
        """Of the sample, from which this load is one draw."""
        classes = self.culture.classes
        return self.coenobia * np.average(list(classes), weights=list(classes.values())) / 1e-4


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    cells_present: int
    status: str
    flags: tuple = ()
    cells: int = 0
    covers: bool = False  # its interval holds the true concentration

    @property
    def error(self):
        return self.cells / max(self.cells_present, 1) - 1


def random_trial(number, fewest=100, most=300):
    """Any strain on any rig, well mixed and without bubbles."""
    rng = np.random.default_rng([SEEDS, number])
    culture = replace(random_culture(rng), clumping=0.0, bubbles_per_mm2=0.0)
    optics = random_optics(rng, culture)
    optics = replace(optics, um_per_px=max(optics.um_per_px, FINEST_UM_PER_PX))
    return Trial(f"random-{number}", number, rng.uniform(fewest, most), culture, optics)


def photos_of(folder, trial):
    """The two files, and the cells in the central area."""
    truth = folder / f"{trial.name}.json"
    paths = [folder / f"{trial.name}-{half}.jpg" for half in ("upper", "lower")]
    if not truth.exists():
        pair = simulate_pair(
            SEEDS + trial.seed, coenobia=trial.coenobia, culture=trial.culture, optics=trial.optics
        )
        for path, shot in zip(paths, pair.shots, strict=True):
            cv2.imwrite(str(path), shot.colour, JPEG)
        truth.write_text(json.dumps(pair.truth.cells))
    return paths, json.loads(truth.read_text())


def outcome_of(trial, photos, cells_present):
    try:
        count = coenocount.count(photos)
    except Refusal as refusal:
        return Outcome(trial, cells_present, "refused", (refusal.reason,))
    per_ml, flags = count.cells_per_ml, tuple(flag.code for flag in count.flags)
    cells = round(per_ml.value * 1e-4)
    covers = per_ml.low <= trial.true_cells_per_ml <= per_ml.high
    return Outcome(trial, cells_present, count.status, flags, cells, covers)


def _run(folder, trial):
    return outcome_of(trial, *photos_of(folder, trial))


def run_trials(folder, trials):
    return run_all(partial(_run, folder), list(trials), "Counting")
