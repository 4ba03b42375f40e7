import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

import coenocount
from coenocount.spreadsheet import to_csv
from coenocount.vision.paper.features import FAMILIES
from coenocount_training.leaves import experiments as leaves
from coenocount_training.scenedesmus import experiments as algae
from coenocount_training.stages.recipes import CHOICES
from coenocount_training.stages.specimens import describe_photo, segment

SPECIES = {"lance": (0.25, 0), "oval": (0.6, 0), "lobed": (0.8, 5)}  # width over length, lobes


def leaf(species, seed, scale=1):
    rng, (width, lobes) = np.random.default_rng(seed), SPECIES[species]
    turn = np.linspace(0, 2 * np.pi, 200)
    outline = (np.cos(turn) + 1j * width * rng.normal(1, 0.04) * np.sin(turn)) * (
        0.8 + 0.2 * np.cos(lobes * turn)
    )
    outline = scale * (outline * rng.uniform(95, 115) * np.exp(6.3j * rng.random()) + 170 + 128j)
    photo = np.full((256 * scale, 340 * scale), 245, np.uint8)
    cv2.fillPoly(
        photo, [outline.view(float).reshape(-1, 2).astype("i4")], int(rng.uniform(70, 110))
    )
    return (photo + rng.normal(0, 2, photo.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def herbarium(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaves")
    for species in SPECIES:
        (folder / species).mkdir()
        (folder / species / "._0.png").write_text("what macOS leaves on a stick")
        for seed in range(9):
            cv2.imwrite(str(folder / species / f"{seed}.png"), leaf(species, seed))
    return folder


@pytest.mark.parametrize("threshold", CHOICES["threshold"])
def test_each_threshold_cuts_out_the_leaf_on_white_and_on_black(threshold):
    photo = leaf("lobed", 0)
    photo[:, :170] = np.where(photo[:, :170] < 200, photo[:, :170] - 50, photo[:, :170])
    photo[100:140] = np.where(photo[100:140] < 200, photo[100:140] + 30, photo[100:140])
    for shown in (photo, 255 - photo):
        assert np.mean(segment(shown, threshold).mask == (photo < 200)) > 0.999


def test_the_descriptors_have_their_published_lengths():
    lengths = [len(describe_photo(leaf("oval", 0), "swarm", kind)) for kind in ("hog", "families")]
    assert lengths == [64, 215]


def test_a_leaf_model_names_new_photos_and_doubts_strangers(train, herbarium, tmp_path):
    model = tmp_path / "leaves.onnx"
    assert train("fit", herbarium, "-o", model).exit_code == 0
    photos = {species: leaf(species, 99) for species in SPECIES}
    photos["upright"] = np.rot90(leaf("lobed", 98, scale=3))
    photos["text"] = cv2.putText(np.full((256, 340), 245, "u1"), "W", (60, 200), 0, 7, 0, 25)
    photos["blank"] = np.full((256, 340), 245, "u1")
    *paths, blank = (tmp_path / f"{name}.png" for name in photos)
    for path, photo in zip([*paths, blank], photos.values(), strict=True):
        cv2.imwrite(str(path), photo)

    answers = json.loads(train("predict", model, *paths, "--json").stdout)["predictions"]
    assert [answer["label"] for answer in answers[:4]] == [*SPECIES, "lobed"]
    assert answers[4]["doubt"] == "unfamiliar"
    refused = train("predict", model, blank)
    assert refused.exit_code == 3 and "blank.png: No specimen" in refused.stderr


def test_reproduce_leaves_prints_ours_beside_the_published(train, herbarium, monkeypatch):
    assert "40 photos" in train("reproduce", "leaves", herbarium).stderr
    monkeypatch.setattr(leaves, "TRAINING_LEAVES", 6)
    monkeypatch.setattr(leaves, "TEST_LEAVES", 3)
    lines = train("reproduce", "leaves", herbarium, "--quick").stdout.splitlines()
    assert "98.72" in lines[-2] and lines[-1].split()[-3] == "100.00"
    assert sum(line.startswith(("tree", "bayes", "svm")) for line in lines) == 9


@pytest.mark.parametrize("seed", [0, None])
def test_a_leaf_split_holds_out_ten_of_each_species(seed):
    labels = np.repeat(["a", "b"], [45, 60])
    train, test = leaves.split_leaves(labels, seed)
    assert labels[train].tolist() == ["a"] * 30 + ["b"] * 30
    assert labels[test].tolist() == ["a"] * 10 + ["b"] * 10 and not {*train} & {*test}


@pytest.fixture
def table(tmp_path):
    """Shaped like the paper's, with the class plain in the LBP columns alone."""
    names = [f"{family}_{number}" for family in FAMILIES for number in (1, 2)]
    rows = np.random.default_rng(0).normal(size=(40, len(names)))
    rows[20:, 6:8] += 8
    path = tmp_path / f"{algae.QUICK.tables[0]}.csv"
    path.write_text(
        to_csv(["cells", *names], ([2 + k // 20 * 2, *r] for k, r in enumerate(rows.tolist())))
    )
    return path


def test_reproduce_scenedesmus_scores_each_family_alone(train, table, monkeypatch):
    monkeypatch.setattr(algae, "_FOLDS", 2)
    lines = train("reproduce", "scenedesmus", table.parent, "--quick").stdout.splitlines()
    scores = {line.split("  ")[0]: line.split()[-2:] for line in lines if "(" in line}
    assert scores["lbp, svm"] == ["100.00", "(93.04)"]
    assert float(scores["hu, network"][0]) < 80 and len(scores) == 13
    assert lines[-1].split() == ["best", "100.00"]


def test_a_table_is_compared_fitted_and_predicted(train, table, tmp_path):
    recipe = "leaf-paper,classifier=tree,keep=2"
    assert "100.00" in train("compare", table, "--recipe", recipe, "--folds", 3).stdout
    train("fit", table, "--recipe", recipe, "-o", tmp_path / "table.onnx")
    lines = train("predict", tmp_path / "table.onnx", table).stdout.splitlines()
    assert lines[0].endswith("line 2: 2 (100%)") and lines[-1].endswith("line 41: 4 (100%)")

    content = (tmp_path / "table.onnx").read_bytes()
    (tmp_path / "table.onnx").write_bytes(content.replace(b'["2", "4"]', b'["3", "4"]'))
    assert "damaged" in train("predict", tmp_path / "table.onnx", table).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["compare", "--recipe", "worst"], "no recipe 'worst'"),
        (["compare", "--recipe", "classifier=j48"], "must be one of svm"),
        (["compare", "--recipe", "best,keep=x"], "Cannot set 'keep'"),
        (["compare", "--recipe", "best,keep=5"], "keep needs selection"),
        (["compare", "--label", "kind"], "no column 'kind'"),
        (["fit", "-o", "model.csv"], "End it in .onnx"),
        (["predict", "photo.png"], "not a model that"),
    ],
)
def test_wrong_usage_is_told(train, table, arguments, cause):
    result = train(arguments[0], table, *arguments[1:])
    assert result.exit_code == 2 and cause in result.stderr


def test_a_paper_model_from_a_seed_is_accepted_by_the_device(train, tmp_path, saved_pair):
    shown = train("paper-model", "-o", tmp_path / "paper.onnx", "--scenes", 24).stdout
    assert "precision" in shown and "under-segmented" in shown
    count = coenocount.count(saved_pair.photos, recipe="paper", model=tmp_path / "paper.onnx")
    assert count.cells == pytest.approx(saved_pair.truth.cells, rel=0.5)


def test_help_imports_nothing_slow():
    code = "import sys, coenocount_training.cli; print({'numpy', 'sklearn'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
