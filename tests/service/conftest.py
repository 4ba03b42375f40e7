from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from coenocount.service import counter, loop
from coenocount.service import instrument as assembly
from tests.counting.loads import make_field
from tests.service.instrument import Instrument
from tests.store.bench import scattered


@pytest.fixture
def stopped(tmp_path, monkeypatch):
    """An instrument whose chores come round at once, and that the commands find."""
    monkeypatch.setattr(loop, "TICK_S", 0.02)
    monkeypatch.setattr(assembly, "PROBE_S", 0.02)
    monkeypatch.setattr(assembly, "RETRY_S", 0.02)
    with TemporaryDirectory() as short:  # a socket's path may have only 107 bytes
        made = Instrument(tmp_path / "coenocount", Path(short, "socket"))
        monkeypatch.setenv("COENOCOUNT_SOCKET", str(made.socket))
        monkeypatch.setenv("STATE_DIRECTORY", str(made.folder))
        yield made
        made.stop()


@pytest.fixture
def instant_analysis(monkeypatch):
    """Photos are read, and then give 100 coenobia of four cells at new places."""
    rng = np.random.default_rng(0)

    def analyse(photos, model, options):
        return scattered(rng, fields=[make_field() for _ in photos], **vars(options))

    monkeypatch.setattr(counter, "analyse", analyse)


@pytest.fixture
def instrument(stopped, instant_analysis):
    stopped.start()
    return stopped
