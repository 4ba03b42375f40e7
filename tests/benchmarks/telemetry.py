"""Counts through a real Mosquitto on loopback.

PYTHONPATH=pioreactor_plugin python -m tests.benchmarks.telemetry endurance|latency|loop
"""

import argparse
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from coenocount.clock import SimulatedClock
from coenocount.lab.policy import LabPolicy
from coenocount.rig.simulated import SimulatedRig
from coenocount.service.simulated import simulated_service
from coenocount.settings import Settings
from coenocount.simulator.culture import typical_culture
from tests.telemetry.closed_loop import TARGET_CELLS_PER_ML, run_loop, share_within_15_percent
from tests.telemetry.instrument import Instrument
from tests.telemetry.mosquitto import Broker, until

RESULTS, ROUNDS, TIMED, RIGS, HOURS = 1000, 20, 200, 50, 120
CHAMBER_ML = 1e-4


def endurance(folder, broker):
    """Each round restarts the broker, then kills the service while it sends its backlog."""
    rng, inbox, sent = np.random.default_rng(0), broker.listen(client_id="controller"), []
    with Instrument(folder, broker) as instrument:
        status, cut_short = instrument.operations.monitor.status, 0

        def count(number):
            sent.extend(
                instrument.count(instrument.register(c)) for c in rng.choice([*"ABC"], number)
            )

        for _ in range(ROUNDS):
            count(RESULTS // ROUNDS // 2)
            broker.stop()
            count(RESULTS // ROUNDS // 2)
            backlog = status().outbox.waiting
            broker.start()
            until(lambda backlog=backlog: status().outbox.waiting < backlog)
            time.sleep(rng.uniform(0, 0.01))
            cut_short += status().outbox.waiting > 0
            instrument.kill()
            instrument.start()
        until(lambda: status().outbox.waiting == 0)
        time.sleep(1)
        parked = status().outbox.parked
    arrived = Counter((record["id"], record["revision"]) for record in inbox.records())
    texts = len(set(inbox.texts()))
    print(
        f"{len(sent)} results, {ROUNDS} broker restarts, {ROUNDS} kills ({cut_short} mid-backlog): "
        f"{len(set(sent) - set(arrived))} lost, {parked} parked, "
        f"{arrived.total() - len(arrived)} repeats, of which {texts - len(arrived)} differ"
    )
    assert list(arrived) == sent and texts == len(sent)


def latency(folder, broker):
    """From asking a service to store a hand count until a subscriber has it."""
    inbox = broker.listen()
    for protocol, rigs in (("5", 1), ("3.1.1", 1), ("5", RIGS)):
        with ExitStack() as running:
            services, delays_ms = [], []
            for number in range(rigs):
                mqtt = broker.settings(protocol=protocol)
                service = simulated_service(Settings(rig={"id": f"rig-{number}"}, mqtt=mqtt))
                services.append(running.enter_context(service).operations)
                services[-1].cultures.add("A")
            for number in range(TIMED):
                operations, heard = services[number % rigs], len(inbox.messages)
                sample_id = operations.samples.open("A").sample.id
                began = time.monotonic()
                operations.loadings.hand_count(sample_id, {4: 300})
                delays_ms.append(1000 * (inbox.wait(heard + 1)[-1].timestamp - began))
        middle, high = np.percentile(delays_ms, [50, 95])
        print(
            f"MQTT {protocol}, {rigs} rigs: median {middle:.1f} ms, 95th percentile {high:.1f} ms"
        )


def loop(folder, broker):
    """The closed loop on rendered photos. A spoilt sample is photographed before it has settled."""
    clock, rig, lab = SimulatedClock(), SimulatedRig(1), LabPolicy(trust_simulated=True)
    classes = typical_culture("scenedesmus").classes
    mean_cells = np.average(list(classes), weights=list(classes.values()))
    settings = Settings(rig={"id": "rig-1"}, lab=lab, mqtt=broker.settings())
    with simulated_service(settings, clock=clock, rig=rig, coenobia=None) as service:
        operations = service.operations

        def count(sample_id, cells_per_ml, spoil):
            rig.load_slide(cells_per_ml * CHAMBER_ML / mean_cells)
            if spoil:
                operations.samples.start_settling(sample_id)
            operations.rig.count(sample_id, finish=True)

        for name in "AB":
            operations.cultures.add(name, "obliquus")
        for _ in range(3):  # to prove the model
            count(sample_id := operations.samples.open("B").sample.id, TARGET_CELLS_PER_ML, False)
            operations.reviews.accept(sample_id)
        trace, unfit = run_loop(broker, service.store, clock, folder, count, HOURS)
    print(
        f"{HOURS} h, {unfit:.1%} of samples unfit: within 15% of the target "
        f"{share_within_15_percent(trace):.1%} of the time; {trace.min():.2f} to {trace.max():.2f}"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (endurance, latency, loop)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    chosen = parts[parser.parse_args().part]
    with TemporaryDirectory() as scratch, Broker(Path(scratch, "broker")) as mosquitto:
        chosen(Path(scratch), mosquitto)
