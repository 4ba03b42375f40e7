"""A shipped model from a seed: the finder, then the SVM on what that finder outlines."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from coenocount.simulator.culture import SCENEDESMUS, SINGLE_CELLS
from coenocount.vision.objects import Model
from coenocount_training.card import Card, write_model
from coenocount_training.examples import simulated_examples
from coenocount_training.finder.lessons import Lesson, make_lesson
from coenocount_training.progress import run_all
from coenocount_training.scenes import random_scene
from coenocount_training.scores import Scores
from coenocount_training.svm import fit_classifier, verdicts

_FINDER, _SVM, _TEST, OWN_SCENES = range(4)  # no two of them draw the same scene


@dataclass(frozen=True)
class Plan:
    rounds: int  # each with new scenes, so that few are in memory at once
    scenes_a_round: int = 500
    steps_a_round: int = 3000
    svm_scenes: int = 500
    test_scenes: int = 200


PLANS = {SCENEDESMUS: Plan(rounds=14, svm_scenes=1250), SINGLE_CELLS: Plan(rounds=5)}

_SIMULATED = "No real photo went into it. Its accuracy on real cultures is not measured."
_LIMITS = {
    SCENEDESMUS: (
        "It knows cells 2 to 7 µm wide, in coenobia of 1 to 16, at 1 µm/px or finer.",
        "A coenobium without pigment is taken for an empty wall.",
        "A round foreign cell counts as one cell. Only their share raises a flag.",
    ),
    SINGLE_CELLS: (
        "It knows round or oval cells 3 to 30 µm across, and at least 4 pixels wide.",
        "It counts stained and unstained cells alike, and a bud once half its mother's width.",
    ),
}


def build_model(path: Path, profile: str, seed: int, plan: Plan) -> Model:
    return finish_model(path, profile, seed, plan, build_finder(profile, seed, plan))


def build_finder(profile: str, seed: int, plan: Plan) -> bytes:
    from coenocount_training.finder.fit import fit_finder  # the only step that needs PyTorch

    def rounds() -> Iterator[list[Lesson]]:
        for number in range(plan.rounds):
            seeds = [(seed, _FINDER, number, k) for k in range(plan.scenes_a_round)]
            title = f"Drawing round {number + 1} of {plan.rounds}"
            yield run_all(partial(_lesson, profile), seeds, title)

    return fit_finder(rounds(), plan.rounds, plan.steps_a_round, seed)


def finish_model(path: Path, profile: str, seed: int, plan: Plan, finder_onnx: bytes) -> Model:
    fitted_to, test = (
        simulated_examples(profile, finder_onnx, ((seed, part, k) for k in range(scenes)))
        for part, scenes in ((_SVM, plan.svm_scenes), (_TEST, plan.test_scenes))
    )
    classifier = fit_classifier(fitted_to.features, fitted_to.labels, fitted_to.samples)
    card = Card(
        profile,
        data=(
            f"The finder: {plan.rounds * plan.scenes_a_round} simulated scenes.",
            f"The SVM: {len(fitted_to)} objects in {plan.svm_scenes} other simulated scenes.",
            f"`coenocount-train rebuild {profile} --seed {seed}` draws them all.",
        ),
        test=f"On {plan.test_scenes} further simulated scenes, drawn as widely as the training "
        "scenes. They are more crowded, blurred and dirty than a good load.",
        scores=Scores.of(test, *verdicts(classifier, test.features)),
        limits=(_SIMULATED, *_LIMITS[profile]),
    )
    return write_model(path, classifier, finder_onnx, fitted_to, card)


def _lesson(profile: str, seed: tuple[int, ...]) -> Lesson:
    return make_lesson(random_scene(profile, seed))
