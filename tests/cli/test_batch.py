import csv
import shutil

import pytest


@pytest.fixture
def folder(tmp_path, saved_pair):
    for photo in saved_pair.photos:
        shutil.copy(photo, tmp_path / f"day10_{photo.name}")
    return tmp_path


def test_bad_loads_get_rows_and_the_rest_are_counted(run, folder, saved_count):
    for name in ("day2_upper.jpg", "day2_lower.jpg", "=1+1_upper.jpg"):
        (folder / name).write_text("no photo")
    done = run("batch", folder, "--output", folder / "counts.csv", "--jobs", 2, "--dilution", 2)
    with (folder / "counts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    assert done.exit_code == 3
    assert [(row["load"], row["status"], row["reasons"]) for row in rows[:2]] == [
        ("'=1+1", "refused", "unpaired"),
        ("day2", "refused", "not-an-image"),
    ]
    assert [row["cells"] for row in rows] == ["", "", str(saved_count.cells)]
    assert int(rows[2]["cells_per_ml"]) == round(2 * saved_count.cells_per_ml.value)
    assert "day2_upper.jpg is not" in done.stderr


def test_standard_output_holds_only_the_table(run, folder, saved_count):
    done = run("batch", folder)
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert (done.exit_code, row["load"], row["cells"]) == (0, "day10", str(saved_count.cells))


@pytest.mark.parametrize("output", ["day10_upper.jpg", "other.png", "absent/counts.csv"])
def test_a_wrong_output_is_told_first_and_changes_nothing(run, folder, output):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert run("batch", folder, "--output", folder / output).exit_code == 2
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_wrong_option_stops_the_whole_batch(run, folder):
    done = run("batch", folder, "--rule", "middle")
    assert (done.exit_code, done.stdout) == (2, "")
