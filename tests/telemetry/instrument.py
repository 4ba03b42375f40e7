"""`coenocount serve --simulate` in a process of its own, so that it can be killed."""

import os
import subprocess
import sys

from coenocount.service.client import connect
from tests.telemetry.mosquitto import HOST, until


class Instrument:
    def __init__(self, folder, broker):
        self._folder = folder
        (folder / "settings.toml").write_text(f'[mqtt]\nhost = "{HOST}"\nport = {broker.port}\n')
        self.operations = connect(folder / "socket")

    def start(self):
        folder, log = self._folder, self._folder / "service.log"
        places = {"STATE_DIRECTORY": str(folder), "COENOCOUNT_SOCKET": str(folder / "socket")}
        command = [sys.executable, "-m", "coenocount", "serve", "--simulate", "--settings"]
        with log.open("wb") as file:
            self._process = subprocess.Popen(
                [*command, folder / "settings.toml"], stderr=file, env=os.environ | places
            )
        until(lambda: "answers at" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def register(self, culture="A"):
        self.operations.cultures.add(culture)
        return self.operations.samples.open(culture).sample.id

    def count(self, sample_id):
        """Gives the id and revision that must arrive."""
        return sample_id, self.operations.loadings.hand_count(sample_id, {4: 300}).number

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
