"""A simulated service in a process of its own, so that it can be killed."""

import subprocess
import sys
import threading
from pathlib import Path

from coenocount.service.client import connect
from coenocount.service.simulated import simulated_service
from coenocount.settings import Settings


class Instrument:
    def __init__(self, folder, broker):
        self._arguments = [str(folder), Settings(mqtt=broker.settings()).model_dump_json()]
        self.operations = connect(folder / "socket")

    def start(self):
        command = [sys.executable, __file__, *self._arguments]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self._process.stdout.readline() == b"ready\n"

    def kill(self):
        self._process.kill()
        self._process.communicate()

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


if __name__ == "__main__":
    folder, settings = Path(sys.argv[1]), Settings.model_validate_json(sys.argv[2])
    with simulated_service(settings, folder=folder, socket=folder / "socket"):
        print("ready", flush=True)
        threading.Event().wait()
