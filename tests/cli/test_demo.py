import json
import re

import pytest

from coenocount.models import PROFILES


@pytest.mark.parametrize("profile", PROFILES)
def test_the_demo_is_near_its_truth_and_its_photos_count_the_same(run, tmp_path, profile):
    shown = run("demo", "--profile", profile, "--save", tmp_path).stdout
    counted, true = map(int, re.search(r"^cells +(\d+) +(\d+)", shown, re.MULTILINE).groups())
    assert counted == pytest.approx(true, rel=0.08)
    again = run("count", *tmp_path.iterdir(), "--profile", profile, "--json")
    assert json.loads(again.stdout)["cells"] == counted


def test_saving_never_replaces_a_photo(run, tmp_path):
    (tmp_path / "lower.jpg").write_bytes(b"a real photo")
    assert run("demo", "--save", tmp_path).exit_code == 2
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"a real photo"]
