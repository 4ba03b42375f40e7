"""Fixtures for the whole suite."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

# Tests may import onnxruntime before coenocount, which would otherwise set this.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The suite runs one process a core, so threads within them would only compete.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """Reference photos that cannot be distributed with the project."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference photos are not beside this checkout")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def saved_pair(tmp_path_factory):
    """A simulated load as files: `photos`, upper then lower, and its `truth`. Do not alter them."""
    import cv2  # only now, as it reads the thread settings above when it loads

    from coenocount.simulator import simulate_pair

    folder, pair = tmp_path_factory.mktemp("load"), simulate_pair(7, coenobia=150)
    photos = [folder / "upper.jpg", folder / "lower.jpg"]
    for path, shot in zip(photos, pair.shots, strict=True):
        cv2.imwrite(str(path), shot.colour)
    return SimpleNamespace(photos=photos, truth=pair.truth)


@pytest.fixture(scope="session")
def saved_count(saved_pair):
    """What `coenocount.count` makes of `saved_pair`."""
    import coenocount

    return coenocount.count(saved_pair.photos)


@pytest.fixture
def broker(tmp_path):
    """A running Mosquitto of this test's own."""
    from tests.telemetry.mosquitto import Broker

    with Broker(tmp_path / "broker") as broker:
        yield broker
