import pytest
from joblib import parallel_config
from typer.testing import CliRunner

from coenocount_training.cli import app


@pytest.fixture(autouse=True)
def one_process():
    with parallel_config("sequential"):
        yield


@pytest.fixture
def train():
    """Runs `coenocount-train` with the given arguments."""

    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run
