"""Send SIGKILL to a busy service at random moments, and hold its store to what it had answered."""

import multiprocessing
import random
import signal
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from coenocount.clock import SystemClock
from coenocount.errors import Refusal
from coenocount.lab.edits import SetObject
from coenocount.lab.sample import Dilution
from coenocount.rig.replay import ReplayRig
from coenocount.service.client import SERVICE_LOST, NoService, connect
from coenocount.service.instrument import Service
from coenocount.simulator import Optics, make_load, photograph, typical_culture
from coenocount.store.store import Store
from tests.service.instrument import BROKER_AWAY
from tests.telemetry.mosquitto import until

LONGEST_LIFE_S = 0.8


@dataclass
class Outcome:
    acknowledged: int = 0  # revisions and edits that the service had answered
    counts: int = 0  # those of them that came from photos
    mid_request: int = 0  # kills that cut a request short
    mid_analysis: int = (
        0  # loadings whose photos were saved, and whose result never reached the client
    )


def corner_photo(path, seed=0):
    """Four whole squares, so that a real analysis is short."""
    rng = np.random.default_rng(seed)
    load = make_load(rng, typical_culture("scenedesmus"), 300, (-100, -100, 500, 500))
    cv2.imwrite(str(path), photograph(load, Optics(), (190, 190), (840, 840), rng).colour)
    return path


def _start(folder):
    rig = ReplayRig([folder / "photo.jpg"])
    return Service(BROKER_AWAY, folder / "store", folder / "socket", rig, SystemClock())


def serve(folder):
    with _start(folder):
        signal.pause()


class Technician:
    def __init__(self, socket, rng):
        self.ops, self.rng = connect(socket), rng
        self.revisions, self.edited = [], []

    def work(self):
        """Until the service is gone. Gives whether a request was cut short."""
        try:
            self.ops.cultures.add("A")
            while True:
                self._sample()
        except Refusal as refusal:
            assert refusal.reason == SERVICE_LOST, refusal
            return not isinstance(refusal, NoService)

    def _sample(self):
        ops, keep = self.ops, self.revisions.append
        keep(ops.samples.open("A"))
        sample = self.revisions[-1].sample.id
        if self.rng.random() < 0.2:
            keep(ops.rig.count(sample))
            loading = self.revisions[-1].sample.loadings[0].id
            ops.reviews.edit(sample, loading, [SetObject(0, 7)])
            self.edited.append((sample, loading))
        keep(ops.loadings.hand_count(sample, {4: self.rng.randint(80, 120)}))
        keep(ops.samples.correct(sample, dilution=Dilution(1, 1)))
        keep(ops.reviews.accept(sample, finish=True))


def kill_repeatedly(kills, seed=0):
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "scipy.spatial"])
    rng, outcome = random.Random(seed), Outcome()
    with TemporaryDirectory() as name:
        folder = Path(name)
        corner_photo(folder / "photo.jpg")
        technician = Technician(folder / "socket", rng)
        for kill in range(kills):
            service = processes.Process(target=serve, args=(folder,), daemon=True)
            service.start()
            life_s = rng.uniform(0, LONGEST_LIFE_S)
            if kill % 10:
                until(lambda: _answers(technician.ops), 60)
            else:
                life_s /= 10  # during its start, and the first time while it makes the store
            killer = threading.Timer(life_s, service.kill)
            killer.start()
            outcome.mid_request += technician.work()
            killer.join()
            service.join()
            assert service.exitcode == -signal.SIGKILL
            if kill % 2:  # after the other kills, the next service meets the store untouched
                continue
            with Store(folder / "store", SystemClock()) as store:
                assert store.problems() == []
        with _start(folder) as last:
            until(lambda: not last.store.loadings.unanalysed(), 60)
            _audit(last.store, technician, outcome)
    return outcome


def _answers(ops):
    with suppress(NoService):
        return ops.monitor.status()


def _audit(store, technician, outcome):
    assert store.problems() == []
    heads = store.samples.history()
    stored = {head.sample.id: store.samples.revisions(head.sample.id) for head in heads}
    for revision in technician.revisions:
        assert revision in stored[revision.sample.id]
    for sample, loading in technician.edited:
        assert store.reviews.draft_count(sample, loading).objects[0].cells == 7
    results = {
        f"{r.sample.id}.{r.number}" for each in stored.values() for r in each if r.sample.loadings
    }
    assert {entry.id for entry in store.outbox.pending(10**6)} == results
    captures = store._database.value("SELECT count(*) FROM captures")
    assert captures == sum(e.source == "import" for head in heads for e in head.sample.loadings)
    outcome.acknowledged = len(technician.revisions) + len(technician.edited)
    outcome.counts = sum(
        r.cause == "loading" and r.sample.loadings[-1].source == "import"
        for r in technician.revisions
    )
    outcome.mid_analysis = captures - outcome.counts
