"""The lab's model, its card and its report, as three files of one name."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coenocount.arrays import Mask
from coenocount.errors import UsageError
from coenocount.files import write_whole
from coenocount.vision.objects import Model
from coenocount.vision.objects.model import CARD_KEY
from coenocount_training.card import Card, write_model
from coenocount_training.examples import Examples, simulated_examples
from coenocount_training.own.comparison import Answers, Comparison
from coenocount_training.own.fitting import MIN_OBJECTS, Outcome, check_enough, fit_and_test
from coenocount_training.own.report import report_html
from coenocount_training.own.specimens import Specimens
from coenocount_training.scores import Scores, in_class_order
from coenocount_training.shipped import OWN_SCENES
from coenocount_training.svm import verdicts

TEST_SCENES = 30
_TEST_SERIES = (0, OWN_SCENES, 0, 1)  # longer than any series that is fitted to


@dataclass(frozen=True)
class OwnCard(Card):
    samples: tuple[str, ...]  # its successor is not compared with it on these


def train_own_model(
    path: Path, own: Specimens, current: Model, scenes: int, seed: int, anyway: bool = False
) -> Comparison:
    """Writes the report, and the model and its card only if it is better, or `anyway`.

    The new model keeps the finder of the current one, so both see the same objects.
    """
    check_enough(own)
    known = _samples_known_to(current)
    fresh = ~np.isin(own.objects.samples, known)
    if fresh.sum() < MIN_OBJECTS:
        raise UsageError(
            f"{current.version} was fitted to all but {fresh.sum()} of these objects, and a fair "
            f"comparison needs {MIN_OBJECTS} others. Review more samples."
        )
    outcome = fit_and_test(own, _simulated(current, (seed, OWN_SCENES), scenes) if scenes else None)
    comparison = _compare(own, fresh, outcome, current, len({*known} - {*own.objects.samples}))
    card, version = _card(own, outcome, current, comparison), None
    if anyway or not comparison.objections:
        finder_onnx = current.finder.onnx
        version = write_model(
            path, outcome.classifier, finder_onnx, outcome.fitted_to, card
        ).version
    page = report_html(own, outcome, card, comparison, version, current.version)
    write_whole(path.with_suffix(".html"), page.encode())
    return comparison


def _samples_known_to(model: Model) -> list[str]:
    card = json.loads(model.session.get_modelmeta().custom_metadata_map[CARD_KEY])
    return [*card.get("samples", ())]  # a shipped model knows none


def _simulated(current: Model, series: tuple[int, ...], scenes: int) -> Examples:
    seeds = [(*series, k) for k in range(scenes)]
    return simulated_examples(current.profile, current.finder.onnx, seeds)


def _compare(
    own: Specimens, fresh: Mask, outcome: Outcome, current: Model, dropped_samples: int
) -> Comparison:
    truth, others = own.objects[fresh], _simulated(current, _TEST_SERIES, TEST_SCENES)
    return Comparison(
        truth,
        new=Answers.of(truth, outcome.labels[fresh], outcome.probabilities[fresh]),
        current=Answers.of(truth, *current.classify(truth.features)[:2]),
        new_simulated=Scores.of(others, *verdicts(outcome.classifier, others.features)),
        current_simulated=Scores.of(others, *current.classify(others.features)[:2]),
        dropped_samples=dropped_samples,
    )


def _card(own: Specimens, outcome: Outcome, current: Model, comparison: Comparison) -> OwnCard:
    fitted_to, samples = outcome.fitted_to, np.unique(own.examples.samples)
    simulated = (~np.isin(fitted_to.samples, samples)).sum()
    limits = ["It is tested only on the strain, the preparation and the rig of these samples."]
    if comparison.objections:
        limits.append(f"It did not beat {current.version}. {' '.join(comparison.objections)}")
    if own.not_found:
        limits.append(
            f"No outline fits {own.not_found} of the labelled organisms. They are not in the "
            "figures, and training does not help with them."
        )
    if absent := in_class_order(np.setdiff1d(current.classes, fitted_to.labels)):
        limits.append(f"It has never seen these classes, and miscounts them: {', '.join(absent)}.")
    return OwnCard(
        current.profile,
        data=(
            f"{len(own.names)} labelled objects from {len(samples)} samples.",
            f"{simulated} simulated objects.",
            f"The finder is that of {current.version}.",
        ),
        test="Each of the lab's objects was classed by a model that was fitted without its sample.",
        scores=Scores.of(own.objects, outcome.labels, outcome.probabilities),
        limits=tuple(limits),
        samples=tuple(samples.tolist()),
    )
