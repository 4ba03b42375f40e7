"""A damaged file gives a clear error, a flag, or a count that holds."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest

import coenocount
from coenocount import Refusal, UsageError
from coenocount.photos import read_photo
from coenocount.settings import load_settings
from coenocount.simulator import Culture, Optics, make_load, photograph
from tests.damage import damaged

EXAMPLES = sorted((Path(__file__).parents[1] / "firmware_config" / "settings").glob("*.toml"))


@pytest.fixture(scope="module")
def photo():
    """Of nine whole squares."""
    rng = np.random.default_rng(0)
    load = make_load(rng, Culture(), 400, (150, 150, 850, 850))
    return photograph(load, Optics(um_per_px=0.7), (500, 500), (1000, 1000), rng).colour


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp"])
def test_a_damaged_photo_is_read_or_refused_by_name(tmp_path, suffix, depth):
    rng, path = np.random.default_rng(0), tmp_path / f"upper{suffix}"
    depth = depth if suffix in (".png", ".tif") else np.uint8
    whole = cv2.imencode(suffix, rng.integers(0, np.iinfo(depth).max, (24, 32, 3), depth))[1]
    for trial in range(200):
        path.write_bytes(damaged(whole.tobytes(), rng, 200 if trial % 2 else None))
        try:
            assert read_photo(path).grey.ndim == 2
        except Refusal as refusal:
            assert path.name in refusal.message and "\n" not in refusal.message


@pytest.mark.parametrize("suffix", [".jpg", ".bmp"])
def test_damage_that_no_checksum_shows_gives_no_confident_wrong_count(tmp_path, photo, suffix):
    rng, path = np.random.default_rng(0), tmp_path / f"upper{suffix}"
    whole, plain = cv2.imencode(suffix, photo)[1].tobytes(), coenocount.count(photo)
    for _ in range(25):
        path.write_bytes(damaged(whole, rng))
        with suppress(Refusal):
            count = coenocount.count(path)
            if count.flags:
                continue
            if len(count.squares) == len(plain.squares):
                assert count.cells == pytest.approx(plain.cells, rel=0.05)
            else:  # what is left is a smaller sample of the same load
                assert count.cells_per_ml.low < plain.cells_per_ml.value < count.cells_per_ml.high


@pytest.mark.parametrize("harm", ["blank", "displaced", "glare"])
def test_a_spoilt_part_is_flagged_until_its_squares_are_excluded(photo, harm):
    spoilt = photo.copy()
    if harm == "blank":
        spoilt[740:840] = 128
    elif harm == "displaced":
        spoilt[780:] = np.roll(photo[780:], 32, axis=1)
    else:
        cv2.circle(spoilt, (500, 790), 130, (255, 255, 255), cv2.FILLED)
    count = coenocount.count(spoilt)
    assert len(count.squares) == 9 and "hidden" in [flag.code for flag in count.flags]
    for index in range(6, 9):
        count = count.with_square(index, excluded=True)
    assert "hidden" not in [flag.code for flag in count.flags]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_a_damaged_settings_file_is_read_or_its_fault_is_named(tmp_path, example):
    rng, path, whole = np.random.default_rng(0), tmp_path / "settings.toml", example.read_bytes()
    for _ in range(300):
        path.write_bytes(damaged(whole, rng, len(whole)))
        try:
            load_settings(path)
        except UsageError as error:
            assert path.name in str(error)
