"""Fixtures for the whole suite."""

import os
from pathlib import Path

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
