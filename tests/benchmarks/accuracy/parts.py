"""One table each."""

from collections import Counter
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from coenocount.cli.display import plain_table
from coenocount.simulator import Culture, Optics, typical_culture
from coenocount_training.progress import run_all
from tests.benchmarks.accuracy.degrading import DEGRADATIONS
from tests.benchmarks.accuracy.outlines import outlines
from tests.benchmarks.accuracy.retraining import retraining
from tests.benchmarks.accuracy.trials import Trial, outcome_of, photos_of, random_trial, run_trials

LOADS = range(500, 1000)  # the limits of the flags were set on those before
WRONG = 0.1
COLUMNS = ("loads", "ok", "flagged", "refused", "mean error", "bias", "ok, 10% out", "worst ok")


def summary(outcomes):
    """Errors are of the `ok` counts, against the cells present."""
    statuses = Counter(outcome.status for outcome in outcomes)
    errors = np.array([outcome.error for outcome in outcomes if outcome.status == "ok"])
    counts = (len(outcomes), statuses["ok"], statuses["flagged"], statuses["refused"])
    if not errors.size:
        return (*map(str, counts), "", "", "0", "")
    sizes = np.abs(errors)
    figures = f"{sizes.mean():.1%}", f"{errors.mean():+.1%}", str((sizes > WRONG).sum())
    return (*map(str, counts), *figures, f"{sizes.max():.1%}")


def is_clear(culture):
    return culture.width_um >= 4 and culture.look.pigment >= 0.4 and not culture.second_share


def loads(folder):
    trials = list(map(random_trial, LOADS))
    outcomes = run_trials(folder, trials)
    table = plain_table("100 to 300 coenobia", *COLUMNS)
    table.add_row("Any strain, any rig", *summary(outcomes))
    clear = [outcome for outcome in outcomes if is_clear(outcome.trial.culture)]
    table.add_row("Of those, wide and dark cells", *summary(clear))
    good = [
        replace(t, name=f"good-{t.seed}", culture=Culture(), optics=Optics()) for t in trials[:50]
    ]
    table.add_row("Typical culture, good rig", *summary(run_trials(folder, good)))
    counted = [outcome for outcome in outcomes if outcome.status != "refused"]
    flags = Counter(code for outcome in outcomes for code in outcome.flags)
    table.caption = (
        f"The interval covers the true concentration in {np.mean([o.covers for o in counted]):.1%} "
        f"of all counts, and {np.mean([o.covers for o in counted if o.status == 'ok']):.1%} of "
        f"those that are ok. {', '.join(f'{code} {n}' for code, n in flags.most_common())}"
    )
    return table


def dilutions(folder):
    levels = (25, 50, 100, 200, 400, 600)
    table = plain_table("Dilution series", "slope", *map(str, levels), "flagged")
    for number in range(6):
        strain = random_trial(number) if number else Trial("", 0, 0)
        trials = [
            replace(strain, name=f"series-{number}-{level}-{k}", seed=level + k, coenobia=level)
            for level in levels
            for k in range(2)
        ]
        outcomes = [o for o in run_trials(folder, trials) if o.status != "refused"]
        present, counted = np.log([(o.cells_present, o.cells) for o in outcomes]).T
        errors = ([o.error for o in outcomes if o.trial.coenobia == level] for level in levels)
        flagged = f"{sum(o.status == 'flagged' for o in outcomes)} of {len(outcomes)}"
        slope = f"{np.polyfit(present, counted, 1)[0]:.3f}"
        table.add_row(
            strain.name or "typical",
            slope,
            *(f"{np.mean(e):+.1%}" if e else "" for e in errors),
            flagged,
        )
    return table


def strangers(folder):
    table = plain_table("Not to be trusted", *COLUMNS)
    good = [random_trial(number, 200) for number in range(12)]
    yeast = typical_culture("single-cells")
    kinds = {
        "yeast": lambda t: replace(t, culture=replace(yeast, look=t.culture.look)),
        "10% foreign cells": lambda t: replace(t, culture=replace(t.culture, foreign=1 / 9)),
        "1,000 coenobia": lambda t: replace(t, coenobia=1000),
        "2,500 coenobia": lambda t: replace(t, coenobia=2500, culture=Culture()),
    }
    for k, (kind, spoil) in enumerate(kinds.items()):
        trials = [replace(spoil(trial), name=f"stranger-{k}-{trial.seed}") for trial in good]
        table.add_row(kind, *summary(run_trials(folder, trials)))
    return table


def _degraded(folder, trial):
    paths, cells = photos_of(folder, trial)
    greys = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    return {
        name: [outcome_of(trial, [spoil(grey, step) for grey in greys], cells) for step in steps]
        for name, (spoil, steps) in DEGRADATIONS.items()
    }


def degraded(folder):
    table = plain_table("Spoilt step by step", *COLUMNS)
    trials = [Trial("typical", 0, 250), *map(random_trial, LOADS[:11])]
    results = run_all(partial(_degraded, folder), trials, "Counting")
    for name in DEGRADATIONS:
        table.add_row(name, *summary([outcome for each in results for outcome in each[name]]))
    return table


PARTS = {
    part.__name__: part for part in (loads, dilutions, strangers, degraded, outlines, retraining)
}
