import pytest

from coenocount.service.simulated import simulated_service
from tests.tui.driving import clock_from_now, settings


@pytest.fixture(autouse=True)
def _terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("textual.constants.COLOR_SYSTEM", "truecolor")
    monkeypatch.setattr("coenocount.tui.app.POLL_S", 0.2)


@pytest.fixture
def service():
    with simulated_service(settings(), clock=clock_from_now()) as running:
        yield running
