"""A damaged file gives a clear error, or else a result whose interval holds."""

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
def test_damage_that_no_checksum_shows_stays_within_the_interval(tmp_path, suffix):
    """No tighter bound holds: a displaced band of a JPEG has added 10% without a flag."""
    rng, path = np.random.default_rng(0), tmp_path / f"upper{suffix}"
    load = make_load(rng, Culture(), 400, (150, 150, 850, 850))
    photo = photograph(load, Optics(um_per_px=0.7), (500, 500), (1000, 1000), rng).colour
    whole, plain = cv2.imencode(suffix, photo)[1].tobytes(), coenocount.count(photo)
    for _ in range(25):
        path.write_bytes(damaged(whole, rng))
        with suppress(Refusal):
            count = coenocount.count(path)
            per_ml = count.cells_per_ml
            assert count.flags or per_ml.low < plain.cells_per_ml.value < per_ml.high


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_a_damaged_settings_file_is_read_or_its_fault_is_named(tmp_path, example):
    rng, path, whole = np.random.default_rng(0), tmp_path / "settings.toml", example.read_bytes()
    for _ in range(300):
        path.write_bytes(damaged(whole, rng, len(whole)))
        try:
            load_settings(path)
        except UsageError as error:
            assert path.name in str(error)
