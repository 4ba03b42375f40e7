import json

import pytest
from typer.testing import CliRunner

import coenocount
from coenocount.cli import app
from coenocount.errors import UsageError
from coenocount.models import shipped_path

PAPER_MODEL = shipped_path("scenedesmus").with_name("scenedesmus-paper.onnx")


def test_the_paper_recipe_counts_a_simulated_load(saved_pair):
    arguments = ["count", *map(str, saved_pair.photos), "--recipe", "paper", "--json"]
    count = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert count["model_version"].startswith("paper-")
    assert count["cells"] == pytest.approx(saved_pair.truth.cells, rel=0.12)
    assert count["coenobia"] == pytest.approx(saved_pair.truth.coenobia, rel=0.15)


def test_the_shipped_model_is_small():
    assert PAPER_MODEL.stat().st_size < 5_000_000


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "slow"}, "Choose fast or paper"),
        ({"recipe": "paper", "profile": "single-cells"}, "only the scenedesmus profile"),
        ({"recipe": "paper", "model": shipped_path("scenedesmus")}, "another recipe"),
        ({"model": PAPER_MODEL}, "another recipe"),
    ],
)
def test_a_recipe_needs_its_own_kind_of_model(saved_pair, options, cause):
    with pytest.raises(UsageError, match=cause):
        coenocount.count(saved_pair.photos, **options)
