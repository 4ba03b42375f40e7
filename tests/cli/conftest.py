import pytest
from typer.testing import CliRunner

from coenocount.cli import app


@pytest.fixture
def run():
    """The command line in this process. A traceback fails the test."""

    def invoke(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return invoke
