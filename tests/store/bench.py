"""A store with a simulated clock, and counts of known content to put in it."""

import io
from dataclasses import replace

import numpy as np

from coenocount.clock import SimulatedClock
from coenocount.lab.policy import LabPolicy, StoragePolicy
from coenocount.store.photos import PhotoFile
from coenocount.store.store import Store
from tests.counting.loads import make_count, make_object

HOUR_S = 3600
ANY_SPACE = StoragePolicy(warn_free_mb=0, min_free_mb=0)
NO_WAIT = LabPolicy(settling_s=0)


def scattered(rng, coenobia=100, cells=4, **options):
    """At random places, but dealt to the squares in turn so that chance raises no flag."""
    squares = np.arange(coenobia) % 25
    centres_um = 200 * np.c_[squares % 5, squares // 5] + rng.uniform(0, 200, (coenobia, 2))
    count = make_count([make_object(x, y, cells) for x, y in centres_um.tolist()], **options)
    return replace(count, flags=())


def codes(notes):
    return [note.code for note in notes]


class Bench:
    def __init__(self, folder, lab=NO_WAIT, storage=ANY_SPACE, seed=0):
        self.folder, self.policies = folder, (lab, storage)
        self.clock = SimulatedClock()
        self.rng = np.random.default_rng(seed)
        self.store = Store(folder, self.clock, *self.policies)
        self.store.cultures.add("A", "obliquus")
        self.store.cultures.add("B", "obliquus")

    def restart(self, lab=None, has_broker=True):
        self.store.close()
        self.policies = (lab or self.policies[0], self.policies[1])
        self.store = Store(self.folder, self.clock, *self.policies, has_broker)

    def open(self, culture="A", **details):
        return self.store.samples.open(culture, **details).sample.id

    def capture(self, sample_id, source="camera"):
        photo = PhotoFile("upper.jpg", self.rng.bytes(64))
        return self.store.loadings.save_photos(sample_id, [photo], source).loading_id

    def load(self, sample_id, count=100, source="camera", finish=False):
        """`count` is a Count, or a number of coenobia of four cells."""
        count = scattered(self.rng, count) if isinstance(count, int) else count
        return self.store.loadings.record_count(self.capture(sample_id, source), count, finish)

    def sample(self, count=100, culture="A", source="camera", after_h=0, **details):
        self.clock.advance(after_h * HOUR_S)
        return self.load(self.open(culture, **details), count, source, finish=True)

    def prove_model(self, source="camera"):
        for _ in range(3):
            self.store.reviews.accept(self.sample(culture="B", source=source).sample.id)

    def backup(self, **extras):
        self.store.backup(file := io.BytesIO(), **extras)
        return file

    def drain(self):
        """The revisions that a broker would get."""
        entries = self.store.outbox.pending(10_000)
        for entry in entries:
            self.store.outbox.acknowledge(entry.id)
        return [entry.revision for entry in entries]
