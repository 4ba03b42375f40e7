"""A service on a quick rig, used through its socket."""

import socket
from contextlib import ExitStack

import numpy as np

from coenocount.clock import SimulatedClock
from coenocount.rig.camera import Frame
from coenocount.rig.imager import Imager
from coenocount.rig.lamp import ManualLamp
from coenocount.rig.microscope import Preview, Rig
from coenocount.rig.records import Exposure
from coenocount.rig.views import grid_views
from coenocount.service.client import connect
from coenocount.service.instrument import Service
from coenocount.settings import Settings
from tests.store.bench import ANY_SPACE, NO_WAIT

SETTINGS = Settings(storage=ANY_SPACE, lab=NO_WAIT)
_DEAF = socket.socket()
_DEAF.bind(("127.0.0.1", 0))  # the port stays ours, and refuses connections
BROKER_AWAY = Settings(
    storage=ANY_SPACE, lab=NO_WAIT, mqtt={"host": "127.0.0.1", "port": _DEAF.getsockname()[1]}
)


class NoiseCamera:
    def __init__(self):
        self.fault = None
        self._rng = np.random.default_rng(0)

    def open(self):
        return "noise"

    def lock(self, exposure):
        return exposure

    def frame(self):
        if self.fault:
            raise self.fault
        return Frame(self._rng.integers(170, 190, (48, 64, 3), np.uint8), Exposure())

    def close(self):
        pass


class HandRig(Rig):
    """A manual rig of two views that needs no ruling. Its frames suit only `instant_analysis`."""

    def __init__(self):
        self.camera = NoiseCamera()
        super().__init__(Imager(self.camera, exposure=Exposure()), ManualLamp())

    def plan(self):
        return grid_views(1, 2)

    def preview(self, view=None):
        return Preview(self.capture(), 10.0, "algae", None, True, "In position.")


class Instrument:
    def __init__(self, folder, socket):
        self.folder, self.socket = folder, socket
        self.clock = SimulatedClock()
        self.ops = connect(socket)
        self._running = ExitStack()

    def start(self, rig=None, settings=SETTINGS, **options):
        self.stop()
        self.rig = rig or HandRig()
        service = Service(settings, self.folder, self.socket, self.rig, self.clock, **options)
        self.store = self._running.enter_context(service).store
        self.ops.cultures.add("A")

    def stop(self):
        self._running.close()

    def open(self, culture="A", **details):
        return self.ops.samples.open(culture, **details).sample.id

    def photograph(self, sample_id, finish=False):
        self.ops.rig.begin(sample_id)
        while (revision := self.ops.rig.capture(sample_id, finish).revision) is None:
            pass
        return revision
