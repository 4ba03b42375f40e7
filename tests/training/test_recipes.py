from itertools import product

import numpy as np
import pytest
from sklearn.svm import SVC

from coenocount.errors import UsageError
from coenocount.vision.model_file import open_session
from coenocount_training.stages import classifiers, graphs
from coenocount_training.stages.fitting import check_classes, cross_validate, fit_recipe
from coenocount_training.stages.graphs import export_recipe
from coenocount_training.stages.kernel import Svm
from coenocount_training.stages.recipes import CHOICES, Recipe


def blobs(seed, classes=3, rows=20):
    """Four telling columns, then a huge one, a tiny one, a constant and a zero."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(classes), rows)
    telling = 5 * np.eye(4)[codes] + rng.normal(size=(len(codes), 4))
    idle = rng.random((len(codes), 4)) * (1e30, 1e-12, 0, 0) + (0, 0, 0.1, 0)
    return np.hstack([telling, idle]), np.array(list("abcd"))[codes]


@pytest.fixture(autouse=True)
def one_width(monkeypatch):
    def narrow(*data):
        return classifiers.network(*data, widths=(8,))

    monkeypatch.setitem(classifiers.TUNERS, "network", narrow)


STAGES = ("selection", "discretisation", "classifier")


@pytest.mark.parametrize("choices", list(product(*map(CHOICES.get, STAGES))), ids="-".join)
@pytest.mark.parametrize("scaling", CHOICES["scaling"])
def test_every_recipe_learns_and_exports_with_parity(scaling, choices):
    features, labels = blobs(0, classes=3 if scaling == "weighted" else 2)
    recipe = Recipe(scaling=scaling, keep=3, **dict(zip(STAGES, choices, strict=True)))
    fitted = fit_recipe(recipe, features, labels)
    session = open_session(export_recipe(fitted, features, "card", {}))

    unseen, truth = blobs(1, classes=len(set(labels)))
    exported = session.run(["probabilities"], {"features": unseen.astype(np.float32)})[0]
    assert exported == pytest.approx(fitted.predict_proba(unseen), abs=1e-3)
    assert np.mean(fitted.classes_[exported.argmax(axis=1)] == truth) > 0.85


def test_rows_far_from_the_training_rows_are_novel():
    (features, labels), unseen = blobs(0, rows=100), blobs(1)[0].astype(np.float32)
    session = open_session(export_recipe(fit_recipe(Recipe(), features, labels), features, "c", {}))
    usual, far = (
        session.run(["novelty"], {"features": rows})[0] for rows in (unseen, 1e3 * unseen)
    )
    assert np.mean(usual > 1) < 0.1 and np.all(far > 1)


def test_an_export_that_answers_otherwise_is_refused(monkeypatch):
    features, labels = blobs(0)
    fitted = fit_recipe(Recipe(), features, labels)
    true_rivals = graphs.rivals
    monkeypatch.setattr(graphs, "rivals", lambda count: true_rivals(count)[::-1])
    with pytest.raises(UsageError, match="differ from scikit-learn"):
        export_recipe(fitted, features, "card", {})


@pytest.mark.parametrize("classes", [2, 4])
def test_the_narrowest_margin_names_the_class_that_libsvm_votes_for(classes):
    (features, labels), unseen = blobs(0, classes), blobs(1, classes)[0][:, :4]
    ours = Svm(10, 0.1, 1).fit(features[:, :4], labels)
    theirs = SVC(C=10, gamma=0.1).fit(features[:, :4], labels)
    assert ours.predict(unseen).tolist() == theirs.predict(unseen).tolist()


def test_selection_inside_the_folds_finds_nothing_in_noise():
    features = np.random.default_rng(0).normal(size=(60, 400))
    labels = np.repeat(["a", "b"], 30)
    recipe = Recipe(selection="forward", keep=10, classifier="bayes")
    assert np.mean(fit_recipe(recipe, features, labels).predict(features) == labels) > 0.85
    assert np.mean(cross_validate(recipe, features, labels, None, 5) == labels) < 0.7


@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_copies_and_samples_cannot_leak_across_folds(jitter):
    rng = np.random.default_rng(0)
    samples = np.repeat(np.arange(40), 4)
    features = rng.normal(size=(40, 6))[samples] + jitter * rng.normal(size=(160, 6))
    labels = np.array(["a", "b"])[samples % 2]
    predicted = cross_validate(Recipe(), features, labels, samples if jitter else None, 4)
    assert np.mean(predicted == labels) < 0.75


def test_one_sample_for_each_class_is_refused():
    features, labels = blobs(0)
    with pytest.raises(UsageError, match="too few samples"):
        cross_validate(Recipe(), features, labels, labels)


def test_a_mistyped_class_is_named():
    features, labels = blobs(0)
    labels[0] = "x"
    with pytest.raises(UsageError, match="'x' has 1 different"):
        check_classes(features, labels)
