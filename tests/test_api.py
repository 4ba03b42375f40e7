import dataclasses
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import coenocount
from coenocount import Refusal, UsageError


def test_a_simulated_load_is_counted_near_its_truth(saved_pair, saved_count):
    assert len(saved_count.squares) == 25
    assert saved_count.cells == pytest.approx(saved_pair.truth.cells, rel=0.08)
    assert [field.photo for field in saved_count.fields] == ["upper.jpg", "lower.jpg"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        saved_count.flags = ()


def test_arrays_count_as_their_files_do(saved_pair, saved_count):
    count = coenocount.count(cv2.imread(str(path)) for path in saved_pair.photos)
    assert count.objects == saved_count.objects


def test_deep_and_turned_copies_count_as_the_plain_files_do(tmp_path, saved_pair, saved_count):
    upper, lower = tmp_path / "öben.tif", tmp_path / "下.png"
    cv2.imwrite(str(upper), cv2.imread(str(saved_pair.photos[0])).astype(np.uint16) * 257)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    turned = Image.open(saved_pair.photos[1]).transpose(Image.Transpose.ROTATE_90)
    turned.convert("RGBA").save(lower, exif=exif, compress_level=0)
    assert coenocount.count([upper, lower]).objects == saved_count.objects


def test_one_photo_needs_no_list(saved_pair):
    assert 5 <= len(coenocount.count(str(saved_pair.photos[0])).squares) < 25


def test_a_missing_file_is_told_before_any_photo_is_analysed(tmp_path):
    with pytest.raises(Refusal, match=r"absent\.jpg"):
        coenocount.count([np.zeros((64, 64), np.uint8), tmp_path / "absent.jpg"])


def test_too_many_photos_are_refused_before_any_is_read():
    with pytest.raises(Refusal) as caught:
        coenocount.count(["absent.jpg"] * 26)
    assert caught.value.reason == "too-many-photos"


@pytest.mark.parametrize("photos", [[], None, [3]])
def test_what_is_no_list_of_photos_is_a_usage_error(photos):
    with pytest.raises(UsageError):
        coenocount.count(photos)


def test_importing_the_package_turns_telemetry_off():
    code = "import os, coenocount; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.check_output([sys.executable, "-c", code], env={}, text=True) == "1\n"
