"""Fixtures for the whole suite."""

import os
from pathlib import Path

import pytest

# Tests may import onnxruntime before coenocount, which would otherwise set this.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data() -> Path:
    """Reference photos that cannot be distributed with the project."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the reference photos are not beside this checkout")
    return REFERENCE_DATA
