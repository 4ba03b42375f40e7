import json
import subprocess
import sys

import numpy as np
import pytest

from coenocount.errors import UsageError
from coenocount.result import Count
from tests.counting.loads import make_count, make_object, spread


@pytest.fixture(scope="module")
def count():
    others = [
        make_object(500, 500, 10, kind="clump", coenobia=3),
        make_object(300, 300, 0),
        make_object(-20, 300, 8),
    ]
    return make_count(spread([4, 2] * 100) + others, bubbles=[7], dilution=2)


def test_json_totals_are_the_sums_of_its_parts(count):
    data = count.with_square(3, excluded=True).to_json()
    counted = [item for item in data["objects"] if item["counted"]]
    for key, total in (("cells", 610 - 24), ("coenobia", 203 - 8)):
        assert data[key] == total
        assert sum(item[key] for item in counted) == total
        assert sum(square[key] for square in data["squares"]) == total
    assert sum(data["by_class"].values()) == data["coenobia"]
    assert data["volume_ml"] == pytest.approx(24 * 4e-6)
    assert data["cells_per_ml"]["value"] == pytest.approx(586 * 2 / 96e-6)
    assert (data["schema"], data["status"], data["dilution"]) == (1, "flagged", 2)


def test_json_gives_back_an_equal_count(count):
    corrected = count.with_square(3, excluded=True).with_object(0, 0).with_added((10, 10), 8)
    for original in (count, corrected, make_count([], rule="top-left", depth_um=200)):
        restored = Count.from_json(json.loads(json.dumps(original.to_json(), allow_nan=False)))
        assert restored == original
        assert restored.to_json() == original.to_json()


@pytest.mark.parametrize("change", [{"schema": 2}, {"squares": None}, {"objects": [{}]}])
def test_other_json_is_refused(count, change):
    with pytest.raises(UsageError, match="not a count"):
        Count.from_json(count.to_json() | change)


def test_excluding_the_bubble_clears_its_flag_and_can_be_undone(count):
    cleared = count.with_square(7, excluded=True)
    assert (count.status, cleared.status) == ("flagged", "ok")
    assert cleared.with_square(7, excluded=False) == count


def test_objects_can_be_reclassed_rejected_and_restored(count):
    assert count.with_object(0, 8).cells == count.cells + 4
    assert count.with_object(0, 0).coenobia == count.coenobia - 1
    assert count.with_object(201, 2).by_class["2"] == 101
    assert count.with_object(200, 8).by_class["unresolved"] == 0
    assert count.with_object(0, 8, coenobia=2).by_class["unresolved"] == 5
    assert count.with_object(202, 16).cells == count.cells


def test_an_added_coenobium_gets_its_square_and_pixel(count):
    more = count.with_added(np.array([450.0, 250.0]), 8)
    assert more.cells == count.cells + 8
    assert more.objects[:-1] == count.objects
    assert (more.objects[-1].square, more.objects[-1].centre_px) == (7, (1000, 600))


def test_dilution_and_depth_scale_the_concentration(count):
    assert count.with_dilution(10).cells_per_ml.high == pytest.approx(5 * count.cells_per_ml.high)
    assert make_count(count.objects, depth_um=200).cells_per_ml.value == pytest.approx(610 / 2e-4)


def test_biovolume_gives_added_cells_the_mean_volume(count):
    per_cell_um3 = np.pi / 6 * 4**2 * 12
    for each in (count, count.with_added((10, 10), 16)):
        assert each.biovolume_um3_per_ml == pytest.approx(per_cell_um3 * each.cells_per_ml.value)


@pytest.mark.parametrize(
    "correct",
    [
        lambda count: count.with_object(-1, 4),
        lambda count: count.with_object(203, 4),
        lambda count: count.with_object(0, -4),
        lambda count: count.with_object(0, 2.5),
        lambda count: count.with_object(0, 2, coenobia=3),
        lambda count: count.with_added((1200, 10), 4),
        lambda count: count.with_added((np.nan, 10), 4),
        lambda count: count.with_square(25, excluded=True),
        lambda count: count.with_dilution(0),
    ],
)
def test_impossible_corrections_are_refused(count, correct):
    with pytest.raises(UsageError):
        correct(count)


def test_the_last_square_cannot_be_excluded(count):
    for index in range(24):
        count = count.with_square(index, excluded=True)
    with pytest.raises(UsageError, match="last square"):
        count.with_square(24, excluded=True)


def test_reading_a_count_loads_neither_scipy_nor_onnxruntime():
    code = "import sys, coenocount.result; print({'scipy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
