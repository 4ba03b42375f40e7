import shutil

import numpy as np
import pytest

from coenocount.errors import UsageError
from coenocount.models import PROFILES, load_model, shipped_path


@pytest.mark.parametrize("profile", PROFILES)
def test_a_shipped_model_is_small_and_its_card_is_its_own(profile):
    path = shipped_path(profile)
    assert path.stat().st_size < 5e6
    assert load_model(profile).version in path.with_suffix(".md").read_text(encoding="utf-8")


def test_another_descriptor_version_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("coenocount.vision.objects.model.DESCRIPTOR_VERSION", 0)
    path = shutil.copy(shipped_path("scenedesmus"), tmp_path / "new.onnx")
    with pytest.raises(UsageError, match=r"new\.onnx was fitted .* computes version 0"):
        load_model("scenedesmus", path)


def test_a_model_of_another_profile_is_refused():
    with pytest.raises(UsageError, match="single-cells profile"):
        load_model("scenedesmus", shipped_path("single-cells"))


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_model_is_refused(tmp_path, seed):
    """A changed weight would still load, and count wrongly."""
    rng, content = np.random.default_rng(seed), bytearray(shipped_path("scenedesmus").read_bytes())
    place = int(rng.integers(len(content)))
    content[place] ^= 1 << int(rng.integers(8))
    (path := tmp_path / "copy.onnx").write_bytes(content if seed % 3 else content[:place])
    with pytest.raises(UsageError, match=r"copy\.onnx"):
        load_model("scenedesmus", path)
