"""Key press to redraw: `python -m tests.benchmarks.tui`. It takes a few minutes.

The real command runs on a pseudo-terminal, against `serve --simulate` with 10,000 samples and a
rendered loading of 2,000 objects. A redraw ends with the last byte that the key causes. "CPU" is
what both processes have used by then: the delay on one idle core, less the wait for the disk.
"""

import argparse
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from coenocount.cli.display import console, plain_table
from coenocount.clock import SimulatedClock
from coenocount.rig.simulated import SimulatedRig
from coenocount.service.places import state_folder
from coenocount.service.simulated import simulated_service
from tests.store.bench import HOUR_S, Bench, scattered
from tests.tui.driving import settings
from tests.tui.portraits import take_portraits

RUNS = 9
LARGE, USUAL = (10_000, 2000), (1000, 200)  # samples stored, and objects in the loading
QUIET_S = 0.5
COMMAND = (sys.executable, "-m", "coenocount")
TERMINALS = {"80×24": (80, 24, False), "160×50": (160, 50, False), "160×50 sixel": (160, 50, True)}
UP, DOWN, RIGHT, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b"
# Each is keys that lead there, the keys that are timed in turn, and keys that lead on.
TASKS = {
    "bench: another flask": ("", [DOWN, UP], [UP]),
    "bench: open a form": ("", ["e", None], []),
    "review: open": ("", ["r", None], []),
    "review: move": ("r", [RIGHT], []),
    "review: set cells, new totals": ("", ["2", "8"], []),
    "review: undo": ("", ["u"], []),
    "review: next page": ("", ["\r"], []),
    "square: move the cross": ("s\r", [RIGHT, DOWN], []),
    "square: zoom": ("", ["+", "-"], [ESCAPE, ESCAPE]),
    "history: move": ("h", [DOWN], []),
    "history: another culture": ("", [RIGHT], [ESCAPE]),
}


class Terminal:
    def __init__(self, descriptor, pids, sixel):
        self.descriptor, self.sixel = descriptor, sixel
        self.cpu_clocks = [~pid << 3 | 2 for pid in pids]  # as clock_getcpuclockid gives them

    def clocks_ms(self):
        cpu_s = sum(map(time.clock_gettime, self.cpu_clocks))
        return 1000 * np.array([cpu_s, time.perf_counter()])

    def press(self, key, quiet_s=QUIET_S):
        """Milliseconds of CPU and on the clock."""
        start = self.clocks_ms()
        os.write(self.descriptor, key.encode())
        end, patience_s = None, 30
        while select.select([self.descriptor], [], [], patience_s)[0]:
            output = os.read(self.descriptor, 1 << 20)
            end, patience_s = self.clocks_ms(), quiet_s
            assert b"Traceback" not in output, output.decode()
            if b"\x1b[c" in output:
                os.write(self.descriptor, b"\x1b[?62;4c" if self.sixel else b"\x1b[?62c")
        assert end is not None, f"{key!r} drew nothing"
        return end - start


@contextmanager
def terminal(service_pid, columns, rows, sixel):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 9 * columns, 18 * rows))
    names = {"TERM": "xterm", "COLORTERM": "truecolor"}
    command = [*COMMAND, "tui"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, env=os.environ | names, **streams) as process:
        try:
            yield Terminal(ours, (service_pid, process.pid), sixel)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def fill_store(folder, samples):
    bench = Bench(folder)
    bench.store._database.rows("PRAGMA synchronous = OFF")
    names = [bench.store.cultures.add(name).name for name in "CDEFGHIJKL"]
    for number in range(samples):
        bench.clock.advance(HOUR_S)
        bench.sample(scattered(bench.rng, 25, cells=16), ["A", "B", *names][number % 12])
    bench.store.close()


def measure(screen):
    screen.press("", quiet_s=8)
    for name, (before, keys, after) in TASKS.items():
        for key in before:
            screen.press(key, quiet_s=4)
        times_ms = []
        while len(times_ms) < RUNS:
            for key in keys:
                spent_ms = screen.press(key or ESCAPE, 2 if key == "r" else QUIET_S)
                times_ms += [spent_ms] if key else []
        yield name, np.array(times_ms)
        for key in after:
            screen.press(key, quiet_s=2)


def add_loading(folder, samples, least_objects):
    if not any(folder.iterdir()):
        fill_store(folder, samples)
    clock, rig = SimulatedClock(), SimulatedRig(seed=1)
    clock.advance((samples + 1) * HOUR_S)
    with simulated_service(
        settings(), folder=folder, clock=clock, rig=rig, coenobia=lambda _: 1.2 * least_objects
    ) as service:
        operations = service.operations
        for item in operations.samples.worklist():
            operations.samples.void(item.revision.sample.id)
        sample = operations.rig.count(operations.samples.open("A").sample.id).sample
        objects = len(operations.reviews.get(sample.id, sample.loadings[0].id).count.counted)
        assert objects >= least_objects, objects
    return objects


def main(home, size):
    os.environ.update(STATE_DIRECTORY=str(home), COENOCOUNT_SOCKET=str(home / "socket"))
    state_folder(simulate=True).mkdir(parents=True, exist_ok=True)
    objects, columns = add_loading(state_folder(simulate=True), *size), []
    with subprocess.Popen([*COMMAND, "serve", "--simulate"], stderr=subprocess.PIPE) as service:
        try:
            assert b"answers at" in service.stderr.readline()
            for kind in TERMINALS.values():
                with terminal(service.pid, *kind) as screen:
                    columns.append(dict(measure(screen)))
        finally:
            service.terminate()
    print(f"{objects} objects. Milliseconds: median CPU / most CPU / median on the clock")
    table = plain_table("Key", *TERMINALS)
    for name in TASKS:
        times_ms = (column[name].T for column in columns)
        cells = (f"{np.median(c):.0f} / {c.max():.0f} / {np.median(w):.0f}" for c, w in times_ms)
        table.add_row(name, *cells)
    console().print(table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, help="a folder that keeps the samples between runs")
    parser.add_argument("--usual", action="store_true", help="a tenth of the samples and objects")
    parser.add_argument("--pictures", action="store_true", help="only retake docs/images/tui-*.png")
    options = parser.parse_args()
    if options.pictures:
        take_portraits()
    else:
        with TemporaryDirectory() as scratch:
            main(options.store or Path(scratch), USUAL if options.usual else LARGE)
