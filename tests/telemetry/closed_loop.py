"""A growing culture, held by the plug-in's dosing logic through a real broker."""

import math

import numpy as np

from pioreactor_coenocount.dosing import Controller, Policy
from pioreactor_coenocount.reading import parse
from tests.telemetry.mosquitto import until

GROWTH_PER_H = 0.047
TARGET_CELLS_PER_ML = 1e7
VOLUME_ML = 14.0
PUMP_ERROR = 0.05
STEP_MINUTES = 10


def run_loop(broker, store, clock, folder, count, hours, seed=0):
    """The true density over the target, every ten minutes, and the share of unfit samples.

    `count(sample_id, cells_per_ml, spoil)` has rig-1 count a sample of culture A, ten minutes after
    it was drawn. It spoils a tenth of the samples, at random.
    """
    rng, inbox = np.random.default_rng(seed), broker.listen("coenocount/rig-1/cultures/A/count")
    policy = Policy("rig-1", "A", TARGET_CELLS_PER_ML)
    controller = Controller(policy, folder / "doses", lambda: clock.utc.timestamp(), lambda _: None)
    spoilt = set(rng.choice(hours, hours // 10, replace=False))
    density, trace, unfit, heard = TARGET_CELLS_PER_ML, [], 0, 0

    def grow(minutes):
        nonlocal density
        for _ in range(minutes // STEP_MINUTES):
            clock.advance(60 * STEP_MINUTES)
            density *= math.exp(GROWTH_PER_H * STEP_MINUTES / 60)
            trace.append(density / TARGET_CELLS_PER_ML)

    def pump(ml):
        nonlocal density
        steps = 2 ** max(0, math.ceil(math.log2(ml)))  # a Pioreactor moves 1 mL at most at a time
        density /= (1 + ml * rng.normal(1, PUMP_ERROR) / steps / VOLUME_ML) ** steps

    def latest():
        return parse(inbox.messages[-1].topic, inbox.messages[-1].payload)

    for hour in range(hours):
        sample_id, drawn = store.samples.open("A").sample.id, density
        grow(10)
        count(sample_id, drawn, hour in spoilt)
        last = (sample_id, store.samples.get(sample_id).number)
        until(lambda last=last: inbox.messages and (latest().id, latest().revision) == last)
        news, heard = inbox.messages[heard:], len(inbox.messages)
        controller.handle([parse(each.topic, each.payload) for each in news], VOLUME_ML, pump)
        unfit += not latest().fit
        grow(50)
    return np.array(trace), unfit / hours


def share_within_15_percent(trace):
    return float(np.mean(abs(trace - 1) <= 0.15))
