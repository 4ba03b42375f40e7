from itertools import product
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from coenocount.errors import Refusal, UsageError
from coenocount.rig.assembly import open_rig
from coenocount.settings import CameraSettings, Settings
from coenocount.vision.flatten import flatten
from coenocount.vision.placement import place
from coenocount.vision.ruling import find_ruling
from tests.rig.helpers import quick_rig, refused


def photograph(rig):
    photos = []
    for view in rig.plan():
        rig.go_to(view)
        photos.append(rig.capture().grey)
    rig.rest()
    return photos


def whole_squares(photos):
    rulings = [find_ruling(photo) for photo in photos]
    return len(place(rulings, list(map(flatten, photos, rulings))).squares)


def test_an_operator_is_guided_to_the_upper_view_and_then_the_lower():
    rig = quick_rig()
    upper, lower = rig.plan()
    rig.go_to(upper)
    preview = rig.preview(upper)
    assert preview.on_target
    assert preview.sight.squares == tuple(product(range(3), range(5)))
    assert preview.sight.centre_um == pytest.approx(rig.bench.centre_um, abs=3)
    assert "down" in rig.preview(lower).hint
    rig.go_to(lower)
    assert rig.preview(lower).sight.squares == tuple(product(range(2, 5), range(5)))
    assert rig.preview(upper).on_target is False


@pytest.mark.parametrize(
    ("field_um", "start_um", "photos"), [((1257, 942), (720, 880), 2), ((680, 520), (500, 500), 6)]
)
def test_a_motor_stage_covers_the_area_from_wherever_it_starts(field_um, start_um, photos):
    rig = quick_rig(150, motorised=True, field_um=field_um)
    rig.bench.centre_um = np.array(start_um, float)
    taken = photograph(rig)
    assert (len(taken), whole_squares(taken)) == (photos, 25)
    assert rig.bench.centre_um == pytest.approx(start_um)
    assert not rig.bench.lamp_on


def test_a_load_out_of_reach_is_refused_before_the_first_photo():
    rig = quick_rig(0, motorised=True)
    rig.jog(down_um=1900)
    rig.load_slide(0)
    with refused("stage-limit"):
        rig.plan()


def test_a_stage_that_only_claims_to_move_is_found_out(monkeypatch):
    rig = quick_rig(0, motorised=True, field_um=(680, 520))
    rig.bench.centre_um = np.array([500.0, 500])
    monkeypatch.setattr(rig.carriage.stage, "move_by", lambda *step_um: None)
    with refused("no-edge", "doctor"):
        rig.plan()


def test_an_interrupted_move_voids_the_plan(monkeypatch):
    rig = quick_rig(0, motorised=True)
    upper, _ = rig.plan()
    with monkeypatch.context() as patch:
        patch.setattr(rig.carriage.stage, "move_by", Mock(side_effect=Refusal("stage-silent", "")))
        with refused("stage-silent"):
            rig.go_to(upper)
    with refused("no-plan"):
        rig.go_to(upper)
    assert whole_squares(photograph(rig)) == 25


def test_focus_set_during_a_load_is_kept():
    rig = quick_rig(0, motorised=True)
    upper, _ = rig.plan()
    rig.jog(focus_um=4)
    rig.go_to(upper)
    rig.rest()
    assert rig.bench.focus_um == 4


def test_the_focus_score_follows_the_cells_while_the_lines_stay_sharp():
    rig, scores = quick_rig(150, field_um=(680, 520)), []
    for rig.bench.focus_um in (-12, -6, 0, 6, 12):
        preview = rig.preview()
        assert preview.focus_on == "algae"
        scores.append(preview.focus)
    assert scores[0] < scores[1] < scores[2] > scores[3] > scores[4]


def test_a_preview_off_the_ruling_still_gives_a_frame_and_says_why():
    rig = quick_rig(0, field_um=(680, 520))
    rig.bench.centre_um = np.array([-3000.0, -3000])
    preview = rig.preview()
    assert preview.sight is None and preview.focus_on == "image"
    assert preview.hint and preview.frame.grey.shape == (520, 680)


def test_a_dead_lamp_is_named():
    rig = quick_rig(0, field_um=(200, 150))
    rig.bench.lamp_power = 0
    assert "lamp" in rig.preview().hint
    with refused("too-dark"):
        rig.capture()


def test_a_seed_gives_the_same_slides_whatever_was_previewed():
    one, other = (quick_rig(field_um=(200, 150)) for _ in range(2))
    first = one.truth.by_cells
    one.preview()
    assert one.load_slide(40).by_cells == other.load_slide(40).by_cells != first


@pytest.mark.parametrize(("motorised", "step_um"), [(False, 10), (True, float("nan"))])
def test_a_jog_needs_motors_and_a_number(motorised, step_um):
    with pytest.raises(UsageError):
        quick_rig(0, motorised=motorised).jog(step_um)


def test_a_replay_gives_each_file_in_turn_and_is_not_live(tmp_path):
    paths = (tmp_path / "b.png", tmp_path / "a.png")
    for path, level in zip(paths, (90, 160), strict=True):
        cv2.imwrite(str(path), np.full((48, 64), level, np.uint8))
    rig = open_rig(Settings(camera=CameraSettings(kind="replay", photos=paths)), tmp_path)
    assert [photo.mean() for photo in photograph(rig) + photograph(rig)] == [90, 160] * 2
    assert rig.source == "replay"
