import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from joblib import parallel_config

from coenocount.errors import UsageError
from coenocount.models import load_model
from coenocount.spreadsheet import to_csv
from coenocount.vision.objects.features import feature_names
from coenocount_training.examples import Examples
from coenocount_training.own import fitting
from coenocount_training.own import model as own_model
from coenocount_training.own.comparison import Answers, Comparison
from coenocount_training.own.crops import sample_of
from coenocount_training.own.labels import parse_class
from coenocount_training.own.sources import read_sources
from coenocount_training.own.specimens import Specimens
from coenocount_training.own.table import descriptors_csv, read_descriptors
from tests.training.odd_strain import STRAIN, mean_error, view, write_crops, write_reviewed


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "reviewed.zip"
    assert 170 <= write_reviewed(path, range(4)).objects <= 230
    return path


@pytest.fixture(scope="module")
def specimens(reviewed):
    with parallel_config("sequential"):
        return read_sources([reviewed], load_model("scenedesmus"), None)


@pytest.fixture(scope="module")
def ours(reviewed, specimens):
    path = reviewed.with_name("ours.onnx")
    with parallel_config("sequential"):
        comparison = own_model.train_own_model(path, specimens, load_model("scenedesmus"), 40, 0)
    assert comparison.objections == ()
    return path


@pytest.fixture
def saved(specimens, tmp_path, monkeypatch):
    """The reviewed objects as a table, which is quick to read, with each row changed."""
    monkeypatch.setattr(own_model, "TEST_SCENES", 4)

    def save(change=lambda row: row):
        header, *rows = csv.reader(descriptors_csv(specimens).splitlines())
        (tmp_path / "objects.csv").write_text(to_csv(header, filter(None, map(change, rows))))
        return tmp_path / "objects.csv"

    return save


def test_two_hundred_reviewed_objects_halve_the_error(ours):
    unseen = [view(seed) for seed in range(10, 14)]
    before, after = mean_error(unseen), mean_error(unseen, ours)
    assert before > 0.1
    assert after < before / 2
    assert load_model("scenedesmus", ours).version in ours.with_suffix(".md").read_text("utf-8")
    assert "data:image/jpeg" in ours.with_suffix(".html").read_text("utf-8")


def test_a_retrained_model_still_tells_what_is_unfamiliar(ours, specimens):
    features, model = specimens.objects.organisms.features, load_model("scenedesmus", ours)
    strange = features + 1.5 * features.std(axis=0) * np.resize(np.float32([1, -1]), features.shape)
    assert model.classify(features)[2].mean() < 0.02
    assert model.classify(strange)[2].mean() > 0.9


def test_a_model_that_forgets_other_cultures_is_written_only_on_demand(train, saved, tmp_path):
    model = tmp_path / "m.onnx"
    arguments = ("own", saved(lambda row: row[1] != "debris" and row), "-o", model, "--scenes", 0)
    refused = train(*arguments)
    assert (refused.exit_code, model.exists()) == (3, False)
    assert "of simulated cultures" in refused.stdout
    assert "Keep the current one" in model.with_suffix(".html").read_text("utf-8")
    assert train(*arguments, "--anyway").exit_code == 0
    assert "did not beat" in model.with_suffix(".md").read_text("utf-8")
    assert "m.onnx exists" in train(*arguments, "--anyway").stderr


def test_one_class_alone_proves_nothing(train, saved, tmp_path):
    table = saved(lambda row: row[1] == "4" and row)
    result = train("own", table, "-o", tmp_path / "m.onnx", "--scenes", 3)
    assert result.exit_code == 3 and "Nearly all your objects are of the class 4" in result.stdout


def test_a_successor_is_compared_on_samples_new_to_both(train, saved, specimens, ours, tmp_path):
    arguments = ("-o", tmp_path / "next.onnx", "--current", ours, "--scenes", 0)
    table = saved()
    assert "all but 0 of these objects" in train("own", table, *arguments).stderr
    first = specimens.objects.samples[0]
    table = saved(lambda row: ["new", *row[1:]] if row[0] == first else row)
    shown = train("own", table, *arguments).stdout
    assert shown.startswith(f"{(specimens.objects.samples == first).sum()} objects")
    assert "knows 1 of your samples" in shown


def test_the_shipped_model_is_not_taken_for_the_one_in_service(reviewed, ours):
    """The guard is the same whichever of the two counted the loadings."""
    with pytest.raises(UsageError, match="--current FILE"):
        read_sources([reviewed], load_model("scenedesmus", ours), None, assumed=True)


@pytest.mark.parametrize(
    ("current", "new", "objection"),
    [
        ([-1, 1] * 20, [], None),
        ([-1, 1] * 20, [1, -1] * 20, "no fewer"),
        ([-1, 1, -1], [], "mends 3 of your objects and spoils 0"),
        ([-1, 1] * 30, [-1, 0, 0, 0, 0] * 40, "total is -5.0% out"),
        ([-1, 1] * 30, [0] * 150 + [-1] * 15, "185 cells in the sample '3'"),
        ([-2, 2] * 100, [-1, 1] * 100, "miscounts 25%"),
    ],
)
def test_a_model_is_better_only_beyond_chance_and_in_every_total(current, new, objection):
    """Each list holds the cells by which a model is out, on 200 objects of four."""
    features = np.zeros((200, len(feature_names())))
    samples = np.repeat(list("0123"), 50)
    truth = Examples(features, np.resize(["4", "clump"], 200), np.full(200, 4), samples)
    new, current = (
        Answers.of(truth, (4 + np.array(out + [0] * 200)[:200]).astype(str), np.ones(200))
        for out in (new, current)
    )
    found = Comparison(truth, new, current, new.scores, new.scores, 0).objections
    assert len(found) == bool(objection) and (objection or "") in "".join(found)


def test_an_object_given_twice_counts_once_with_its_later_label(specimens, saved):
    table = saved(lambda row: [f"copy of {row[0]}", "8", *row[2:]])
    both = Specimens.joined([specimens, read_descriptors(table)]).without_copies()
    assert both.objects.labels.tolist() == ["8"] * len(specimens.names)
    assert len(both.examples) == len(both.names) == len(both.pictures)


def test_no_sample_is_tested_by_a_model_that_saw_it(specimens):
    """With labels that only the sample gives away, a leak would score well."""
    examples = specimens.examples
    names, numbers = np.unique(examples.samples, return_inverse=True)
    marked = examples.features.copy()
    marked[:, 3] = numbers
    labels = np.where(specimens.numbers % 2, np.array(["1", "2", "4", "8"])[numbers], "debris")
    changed = replace(specimens, examples=replace(examples, features=marked, labels=labels))
    outcome = fitting.fit_and_test(changed, None)
    assert len(names) == 4
    assert set(outcome.labels[outcome.labels == labels[specimens.first_rows]]) <= {"debris"}


def test_a_table_gives_the_same_objects_however_a_spreadsheet_saves_it(specimens, tmp_path):
    rows = list(csv.reader(descriptors_csv(specimens).splitlines()))
    (path := tmp_path / "objects.csv").write_text(
        "\r\n".join(";".join(cell.replace(".", ",") for cell in row[::-1]) for row in rows),
        encoding="utf-8-sig",
    )
    read = read_sources([path], load_model("scenedesmus"), None).examples
    saved = specimens.objects
    assert (read.labels == saved.labels).all()
    assert (read.cells == saved.cells).all()
    assert read.features == pytest.approx(saved.features, abs=1e-5)


def test_class_folders_train_a_model_and_their_names_stay_text(train, tmp_path, monkeypatch):
    monkeypatch.setattr(own_model, "TEST_SCENES", 4)
    write_crops(tmp_path / "crops", (view(seed, 80) for seed in range(3)))
    # A mislabelled picture gives the report a mistake to show.
    (wrong := tmp_path / "crops" / "16 cells").mkdir()
    min((tmp_path / "crops" / "2").iterdir()).rename(wrong / "flask 0_<b>.png")
    arguments = ("own", tmp_path / "crops", "-o", tmp_path / "m.onnx", "--scenes", 0)
    assert "--um-per-px" in train(*arguments).output
    shown = train(*arguments, "--um-per-px", 0.62).stdout
    length_um = float(re.search(r"about (\S+) µm long", shown)[1])
    assert length_um == pytest.approx(STRAIN.length_um, rel=0.25)
    report = (tmp_path / "m.html").read_text("utf-8")
    assert "flask 0_&lt;b&gt;" in report
    assert "from 3 samples" in report
    assert "never seen these classes" in report


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda row: ["one flask", *row[1:]], "these are from 1"),
        (lambda row: row[1] == "debris" and row, "different labelled objects"),
        (lambda row: [*row[:5], "1234567", *row[6:]], "Check the decimal marks"),
        (lambda row: [row[0], "debris", *row[2:]], "Add coenobia"),
    ],
)
def test_unfit_data_is_refused_and_nothing_written(train, saved, tmp_path, change, cause):
    result = train("own", table := saved(change), "-o", tmp_path / "m.onnx")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [table])
    assert cause in result.output


@pytest.mark.parametrize(
    ("name", "meaning"),
    [("4", ("4", 4)), ("06 Cells", ("other", 6)), ("Clump-9", ("clump", 9)), ("0", ("debris", 0))],
)
def test_class_names(name, meaning):
    assert parse_class(name, "") == meaning


@pytest.mark.parametrize("name", ["clump", "four", "4.5", "-1", ""])
def test_an_unclear_class_name_is_refused(name):
    with pytest.raises(UsageError, match="is not a class"):
        parse_class(name, "crops")


def test_a_picture_belongs_to_its_subfolder_or_its_prefix():
    names = ("4/Monday/a_1.png", "4/flask_3_017.png", "4/017.png")
    assert [sample_of(Path(name)) for name in names] == ["monday", "flask_3", ""]
