import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from joblib import parallel_config

from coenocount.errors import UsageError
from coenocount.models import load_model
from coenocount_training.own import fitting
from coenocount_training.own.crops import sample_of
from coenocount_training.own.labels import parse_class
from coenocount_training.own.sources import read_sources
from coenocount_training.own.table import descriptors_csv
from tests.training.odd_strain import mean_error, view, write_reviewed


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "reviewed.zip"
    assert 170 <= write_reviewed(path, range(4)).objects <= 230
    return path


@pytest.fixture(scope="module")
def specimens(reviewed):
    with parallel_config("sequential"):
        return read_sources([reviewed], load_model("scenedesmus"), None)


def test_two_hundred_reviewed_objects_halve_the_error(train, reviewed, tmp_path):
    model = tmp_path / "ours.onnx"
    result = train("own", reviewed, "--out", model, "--scenes", 12)
    assert result.exit_code == 0
    assert "Use it with --model" in result.output
    unseen = [view(seed) for seed in range(10, 14)]
    before, after = mean_error(unseen), mean_error(unseen, model)
    assert before > 0.1
    assert after < before / 2
    assert load_model("scenedesmus", model).version in model.with_suffix(".md").read_text("utf-8")
    assert "data:image/jpeg" in model.with_suffix(".html").read_text("utf-8")


def test_no_sample_is_tested_by_a_model_that_saw_it(specimens, monkeypatch):
    """With labels that only the sample gives away, a leak would score well."""
    examples = specimens.examples
    names, numbers = np.unique(examples.samples, return_inverse=True)
    marked = examples.features.copy()
    marked[:, 3] = numbers
    labels = np.where(specimens.numbers % 2, np.array(["1", "2", "4", "8"])[numbers], "debris")
    monkeypatch.setitem(vars(examples), "features", marked)
    monkeypatch.setitem(vars(examples), "labels", labels)
    outcome = fitting.fit_and_test(specimens, None)
    assert len(names) == 4
    assert set(outcome.labels[outcome.labels == labels[specimens.first_rows]]) <= {"debris"}


def test_a_table_gives_the_same_objects_however_a_spreadsheet_saves_it(specimens, tmp_path):
    rows = list(csv.reader(descriptors_csv(specimens).splitlines()))
    (path := tmp_path / "objects.csv").write_text(
        "\r\n".join(";".join(cell.replace(".", ",") for cell in row[::-1]) for row in rows),
        encoding="utf-8-sig",
    )
    read = read_sources([path], load_model("scenedesmus"), None).examples
    saved = specimens.examples[specimens.first_rows]
    assert (read.labels == saved.labels).all()
    assert (read.cells == saved.cells).all()
    assert read.features == pytest.approx(saved.features, abs=1e-5)


def test_class_folders_train_a_model_and_their_names_stay_text(train, tmp_path):
    for seed in range(3):
        seen = view(seed, 80)
        for k, thing in enumerate(t for t in seen.load.things if t.cells and not t.touching):
            centre = seen.shot.ruling.to_px(np.array([thing.centre_um]))[0].tolist()
            # One picture in ten is mislabelled, so that the report has mistakes to show.
            folder = tmp_path / "crops" / f"{len(thing.cells) if k % 10 else 16} cells"
            folder.mkdir(parents=True, exist_ok=True)
            crop = cv2.getRectSubPix(seen.shot.grey, (80, 80), centre)
            cv2.imwrite(str(folder / f"<b>flask {seed}_{k}.png"), crop)
    arguments = ("own", tmp_path / "crops", "--out", tmp_path / "m.onnx", "--scenes", 0)
    assert "--um-per-px" in train(*arguments).output
    assert train(*arguments, "--um-per-px", 0.62).exit_code == 0
    report = (tmp_path / "m.html").read_text("utf-8")
    assert "&lt;b&gt;flask" in report
    assert "from 3 samples" in report
    assert "never seen these classes" in report


def test_too_few_samples_are_refused_and_nothing_is_written(train, specimens, tmp_path):
    text = descriptors_csv(specimens)
    for sample in set(specimens.examples.samples):
        text = text.replace(sample, "one flask")
    (table := tmp_path / "objects.csv").write_text(text)
    result = train("own", table, "--out", tmp_path / "m.onnx", "--scenes", 0)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [table])
    assert "1 named sample" in result.output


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
    names = ("4/monday/a_1.png", "4/flask_3_017.png", "4/017.png")
    assert [sample_of(Path(name)) for name in names] == ["monday", "flask_3", ""]
