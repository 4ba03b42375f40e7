import json
import re
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from coenocount.counting.rules import RULES
from coenocount.figures import rounded
from coenocount.models import PROFILES


def in_new_process(*arguments, **environment):
    """What it printed, and the top-level modules that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", "coenocount", *arguments]
    done = subprocess.run(command, capture_output=True, check=True, env=environment)
    return done.stdout.decode(), set(re.findall(r"\| +(\w+)$", done.stderr.decode(), re.MULTILINE))


def test_json_is_the_python_result_and_nothing_else(run, saved_pair, saved_count):
    done = run("count", *saved_pair.photos, "--json")
    assert (done.exit_code, done.stderr) == (0, "")
    assert json.loads(done.stdout) == json.loads(json.dumps(saved_count.to_json()))


def test_options_reach_the_count(run, tmp_path, saved_pair):
    options = ("--dilution", 10, "--depth-um", 200, "--rule", "top-left", "--separate", "--json")
    done = run("count", *saved_pair.photos, *options, "--overlay", tmp_path / "overlay.jpg")
    result = json.loads(done.stdout)
    assert result["cells_per_ml"]["value"] == pytest.approx(result["cells"] * 10 / 2e-4)
    assert (result["rule"], result["separate"]) == ("top-left", True)
    assert cv2.imread(str(tmp_path / "overlay.jpg")) is not None


def test_the_terminal_shows_the_result_and_the_tally(run, tmp_path, saved_pair, saved_count):
    upper = shutil.copy(saved_pair.photos[0], tmp_path / "[bold]:smile:.jpg")
    shown = run("count", upper, saved_pair.photos[1]).stdout
    assert f"{rounded(saved_count.cells_per_ml.value)} cells/mL" in shown
    assert "[bold]:smile:.jpg" in shown
    for row in np.reshape([cells for cells, _ in saved_count.square_totals], (5, 5)):
        assert re.search(" +".join(map(str, row)), shown)


def test_a_flag_is_shown_with_its_remedy_and_exits_0(run, saved_pair):
    photos = [saved_pair.photos[0]] * 2
    flag = json.loads(run("count", *photos, "--json").stdout)["flags"][0]
    done = run("count", *photos)
    assert done.exit_code == 0
    assert f"Flag {flag['message']} {flag['remedy']}" in " ".join(done.stdout.split())


@pytest.mark.parametrize("command", [["count"], ["identify", "--um-per-px", "0.5"]])
def test_a_refusal_is_one_line_and_one_object(run, tmp_path, command):
    (tmp_path / "empty.jpg").touch()
    done = run(*command, tmp_path / "empty.jpg", "--json")
    refusal = json.loads(done.stdout)
    assert done.exit_code == 3
    assert done.stderr == f"Refused: {refusal.pop('message')}\n"
    assert refusal == {"schema": 1, "status": "refused", "reason": "empty"}


@pytest.mark.parametrize(
    "options",
    [
        ("--dilution", "0"),
        ("--dilution", "nan"),
        ("--dilution", "1,5"),
        ("--depth-um", "0.1"),
        ("--rule", "middle"),
        ("--profile", "yeast"),
        ("--model", __file__),
        ("--model", "absent.onnx"),
        ("--overlay", "overlay.docx"),
    ],
)
def test_a_wrong_option_exits_2_and_prints_no_result(run, saved_pair, options):
    done = run("count", *saved_pair.photos, *options, "--json")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "Error" in done.stderr


def test_a_forgotten_overlay_name_costs_no_photo(run, tmp_path, saved_pair):
    upper = shutil.copy(saved_pair.photos[0], tmp_path / "upper.jpg")
    assert run("count", "--overlay", upper, saved_pair.photos[1]).exit_code == 2
    assert upper.read_bytes() == saved_pair.photos[0].read_bytes()


def test_help_loads_nothing_slow_and_names_every_choice():
    shown, modules = in_new_process("count", "--help")
    assert "typer" in modules
    assert not modules & {"numpy", "cv2", "onnxruntime", "rich", "textual"}
    assert all(choice in "".join(shown.split()) for choice in (*RULES, *PROFILES))


def test_a_count_loads_nothing_slow_and_prints_on_an_ascii_console(saved_pair, saved_count):
    shown, modules = in_new_process("count", *saved_pair.photos, PYTHONIOENCODING="ascii")
    assert "onnxruntime" in modules
    assert not modules & {"scipy", "skimage", "sklearn", "textual"}
    assert f"{saved_count.cells} cells" in shown
