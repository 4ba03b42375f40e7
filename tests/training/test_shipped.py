from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification

from coenocount.models import load_model
from coenocount_training.examples import Examples, cell_centres
from coenocount_training.export import ParityError, check_parity, export_model
from coenocount_training.finder.lessons import Mark, make_lesson
from coenocount_training.scenes import random_scene
from coenocount_training.shipped import PLANS, Plan, build_finder, finish_model
from coenocount_training.svm import fit_classifier

SMALL = Plan(rounds=1, scenes_a_round=2, steps_a_round=2, svm_scenes=6, test_scenes=2)


def fitted(classes, seed=0):
    features, labels = make_classification(
        300, 30, n_informative=8, n_classes=classes, random_state=seed
    )
    rows = Examples(features.astype(np.float32), labels.astype(str), labels, np.arange(300) % 7)
    return fit_classifier(rows.features, rows.labels, rows.samples), rows


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_an_export_answers_as_scikit_learn_does_and_another_model_is_caught(classes):
    classifier, rows = fitted(classes)
    finder_onnx = load_model("scenedesmus").finder.onnx
    content = export_model(classifier, finder_onnx, rows, {"profile": "scenedesmus"})
    with pytest.raises(ParityError):
        check_parity(fitted(classes, seed=1)[0], content, rows.features)


def test_the_seed_decides_the_model(tmp_path):
    finder_onnx = load_model("single-cells").finder.onnx
    first, again, other = (
        finish_model(tmp_path / "m.onnx", "single-cells", seed, SMALL, finder_onnx).version
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_seed_decides_the_finder():
    pytest.importorskip("torch", reason="pip install 'coenocount[train-finder]'")
    first, again, other = (build_finder("scenedesmus", seed, SMALL) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("seed", range(4))
def test_a_lesson_s_density_sums_to_the_cells_of_its_scene(seed):
    scene = random_scene("scenedesmus", (seed,))
    lesson = make_lesson(scene)
    owned = lesson.marks & Mark.OWNED.value > 0
    cells = np.count_nonzero(cell_centres(scene)[scene.flat.seen])
    assert lesson.density[owned].sum(dtype=float) == pytest.approx(cells, rel=0.05, abs=1.5)


def test_one_command_rebuilds_a_model_and_its_card(train, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="pip install 'coenocount[train-finder]'")
    monkeypatch.setitem(PLANS, "single-cells", replace(SMALL, steps_a_round=60))
    assert train("rebuild", "single-cells", "-o", tmp_path / "m.onnx").exit_code == 0
    version = load_model("single-cells", tmp_path / "m.onnx").version
    assert version in (tmp_path / "m.md").read_text("utf-8")
