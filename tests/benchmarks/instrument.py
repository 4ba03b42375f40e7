"""The service under load: `python -m tests.benchmarks.instrument overhead|history|kills|memory`.

Everything goes through the socket. `kills` takes a few minutes and `memory` a quarter of an hour.
"""

import argparse
import itertools
import os
import time
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

import cv2
import numpy as np

from coenocount.clock import SimulatedClock
from coenocount.rig.replay import ReplayRig
from coenocount.service import counter
from coenocount.service.client import connect
from coenocount.service.instrument import Service
from coenocount.service.simulated import simulated_service
from coenocount.simulator import simulate_pair
from tests.service.crashes import kill_repeatedly
from tests.service.instrument import SETTINGS, HandRig
from tests.store.bench import HOUR_S, Bench, scattered

LOADINGS, SAMPLES, KILLS, COUNTS = 15, 10_000, 200, 1000


class Stopwatch:
    """Sums seconds on the clock and of CPU under each name."""

    def __init__(self):
        self.spent = {}

    def timing(self, name, function):
        def timed(*arguments, **keywords):
            start = np.array([time.perf_counter(), time.process_time()])
            result = function(*arguments, **keywords)
            used = (time.perf_counter(), time.process_time()) - start
            self.spent[name] = self.spent.get(name, 0) + used
            return result

        return timed


def overhead(folder):
    """From the key presses for both views to the stored result, less the camera and `analyse`."""
    watch, runs = Stopwatch(), []
    with (
        simulated_service(SETTINGS, folder=folder) as service,
        mock.patch.object(counter, "analyse", watch.timing("analysis", counter.analyse)),
        mock.patch.object(counter, "read_photo", watch.timing("decoding", counter.read_photo)),
    ):
        service.rig.capture = watch.timing("camera", service.rig.capture)
        ops = connect(service.socket)
        ops.cultures.add("A")
        for _ in range(LOADINGS):
            sample = ops.samples.open("A").sample.id
            ops.rig.begin(sample)
            watch.spent.clear()
            for _view in ("upper", "lower"):
                ops.rig.preview()
                captured = watch.timing("all", ops.rig.capture)(sample, finish=True)
            assert captured.revision.verdict.result
            spent = watch.spent
            analysis = spent["analysis"] - spent["decoding"]  # a frame in memory would need none
            runs.append((analysis, spent["all"] - spent["camera"] - analysis))
    for name, times in zip(("analysis", "added"), np.swapaxes(runs, 0, 1), strict=True):
        clock_s, cpu_s = times.T
        print(
            f"{name}: median {median(clock_s):.3f} s, most {max(clock_s):.3f} s; "
            f"CPU {median(cpu_s):.3f} s"
        )


def history(folder):
    """Each sample has a counted loading, a growth rate and two revisions."""
    bench = Bench(folder)
    bench.store._database.rows("PRAGMA synchronous = OFF")
    for number in range(SAMPLES):
        bench.clock.advance(HOUR_S / 2)
        bench.sample(scattered(bench.rng, 25, cells=16), culture="AB"[number % 2])
    bench.store.close()
    with Service(SETTINGS, folder, folder / "socket", HandRig(), bench.clock) as service:
        ops, watch = connect(service.socket), Stopwatch()
        watch.timing("history, newest 200", ops.samples.history)("A", limit=200)
        assert len(watch.timing("history, all", ops.samples.history)()) == SAMPLES
        for form in ("csv", "loadings-csv", "json"):
            watch.timing(f"export {form}", ops.archive.export)(form)
    for name, (clock_s, cpu_s) in watch.spent.items():
        print(f"{name}: {clock_s:.3f} s; CPU {cpu_s:.3f} s")


def kills(_folder):
    print(f"{KILLS} kills, nothing lost: {kill_repeatedly(KILLS)}")


class Carousel(ReplayRig):
    """Another load of two full-size photos each time."""

    def __init__(self, loads):
        super().__init__(loads[0])
        self._loads = itertools.cycle(loads)

    def plan(self):
        self._photos = next(self._loads)
        return super().plan()


def memory(folder):
    loads = [[folder / f"{seed}-{half}.jpg" for half in ("upper", "lower")] for seed in range(7)]
    for seed, paths in enumerate(loads):
        for path, shot in zip(paths, simulate_pair(seed).shots, strict=True):
            cv2.imwrite(str(path), shot.colour)
    clock, statuses, resident_mb = SimulatedClock(), Counter(), []
    with Service(SETTINGS, folder, folder / "socket", Carousel(loads), clock) as service:
        ops = connect(service.socket)
        ops.cultures.add("A")
        for number in range(1, COUNTS + 1):
            clock.advance(HOUR_S)
            sample = ops.samples.open("A").sample.id
            statuses[ops.rig.count(sample, finish=True).verdict.status] += 1
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            resident_mb.append(pages * os.sysconf("SC_PAGESIZE") / 1e6)
            if number % 100 == 0:
                files, threads = (len(os.listdir(f"/proc/self/{n}")) for n in ("fd", "task"))  # noqa: PTH208
                last_mb = median(resident_mb[-100:])
                print(f"{number}: {last_mb:.1f} MB, {files} files, {threads} threads", flush=True)
    print(dict(statuses))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overhead, history, kills, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with TemporaryDirectory() as scratch:
        parts[parser.parse_args().part](Path(scratch))
