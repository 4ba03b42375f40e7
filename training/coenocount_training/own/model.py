"""The lab's model, its card and its report, as three files of one name."""

from pathlib import Path

import numpy as np

from coenocount.files import write_whole
from coenocount.vision.objects import Model
from coenocount_training.card import Card, write_model
from coenocount_training.examples import simulated_examples
from coenocount_training.own.fitting import Outcome, fit_and_test
from coenocount_training.own.report import Comparison, report_html
from coenocount_training.own.specimens import Specimens
from coenocount_training.scores import Scores, in_class_order
from coenocount_training.shipped import OWN_SCENES


def train_own_model(
    path: Path, own: Specimens, current: Model, scenes: int, seed: int
) -> Comparison:
    """The new model keeps the finder of the current one, so both see the same objects."""
    finder_onnx, truth = current.finder.onnx, own.examples[own.first_rows]
    seeds = [(seed, OWN_SCENES, k) for k in range(scenes)]
    simulated = simulated_examples(current.profile, finder_onnx, seeds) if scenes else None
    outcome = fit_and_test(own, simulated)
    card = _card(own, outcome, current, Scores.of(truth, outcome.labels, outcome.probabilities))
    fitted = outcome.fitted
    model = write_model(path, fitted.classifier, finder_onnx, fitted.fitted_to, card)
    before = Scores.of(truth, *current.classify(truth.features)[:2])
    comparison = Comparison(model.version, current.version, card.scores, before)
    write_whole(path.with_suffix(".html"), report_html(own, outcome, card, comparison).encode())
    return comparison


def _card(own: Specimens, outcome: Outcome, current: Model, scores: Scores) -> Card:
    fitted_to, samples = outcome.fitted.fitted_to, np.unique(own.examples.samples)
    simulated = (~np.isin(fitted_to.samples, samples)).sum()
    limits = ["It is tested only on the strain, the preparation and the rig of these samples."]
    if own.not_found:
        limits.append(
            f"The finder outlines nothing at {own.not_found} of the labelled places. "
            "They are not in the figures, and this model misses them too."
        )
    if absent := in_class_order(np.setdiff1d(current.classes, fitted_to.labels)):
        limits.append(f"It has never seen these classes, and miscounts them: {', '.join(absent)}.")
    return Card(
        current.profile,
        data=(
            f"{len(own.names)} labelled objects from {len(samples)} samples.",
            f"{simulated} simulated objects.",
            f"The finder is that of {current.version}.",
        ),
        test="Each of the lab's objects was classed by a model that was scaled, tuned and fitted "
        "without its sample.",
        scores=scores,
        limits=tuple(limits),
    )
