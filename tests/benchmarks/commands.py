"""Each command as its user waits for it, on a usual input and on ten times that."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count

import cv2

import coenocount
from coenocount.cli.display import plain_table
from tests.benchmarks.scenes import JPEG, UM_PER_PX
from tests.store.bench import HOUR_S, Bench, scattered

RUNS, LONG_S = 2, 1.0  # what takes longer is run only once
COENOBIA, LOADS, SAMPLES = 300, 3, 300  # the usual
COMMAND = (sys.executable, "-m", "coenocount")
# Installed code is compiled once, so an earlier run is allowed to do that.
ENVIRONMENT = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}


def run(*arguments, environment=ENVIRONMENT):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, capture_output=True).stdout


def least_s(work):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    times_s = [once()]
    while len(times_s) < RUNS and times_s[0] < LONG_S:
        times_s.append(once())
    return f"{min(times_s):.2f}"


def enlarged(paths, times):
    """The same load with so many times the pixels."""
    copies = [path.with_stem(f"large-{path.stem}") for path in paths]
    for path, copy in zip(paths, copies, strict=True):
        photo = cv2.resize(cv2.imread(str(path)), None, fx=times**0.5, fy=times**0.5)
        cv2.imwrite(str(copy), photo, JPEG)
    return copies


def folder_of(pair, loads):
    folder = pair[0].with_name(f"{loads}-loads")
    folder.mkdir(exist_ok=True)
    for number in range(loads):
        for photo in pair:
            (folder / f"{number}-{photo.name}").write_bytes(photo.read_bytes())
    return folder


def commands(scenes):
    table = plain_table("Seconds", "usual", "10 × pixels", "10 × coenobia", "10 × loads")
    usual, overlay = scenes.pair(), scenes.folder / "overlay.jpg"
    inputs = (usual, enlarged(usual, 10), scenes.pair(coenobia=10 * COENOBIA))
    scales = (UM_PER_PX[3], UM_PER_PX[3] / 10**0.5, UM_PER_PX[3])
    run("count", *usual, "--overlay", overlay)
    for name in ("--help", "demo"):
        table.add_row(name, least_s(lambda name=name: run(name)))
    for name, work in {
        "count": lambda pair, _: run("count", *pair),
        "count --json": lambda pair, _: run("count", *pair, "--json"),
        "count --overlay": lambda pair, _: run("count", *pair, "--overlay", overlay),
        "identify": lambda pair, scale: run("identify", pair[0], "--um-per-px", scale),
        "coenocount.count, warm": lambda pair, _: coenocount.count(pair),
    }.items():
        cases = zip(inputs, scales, strict=True)
        table.add_row(name, *(least_s(lambda w=work, case=case: w(*case)) for case in cases))
    few, many = (
        least_s(lambda folder=folder: run("batch", folder))
        for folder in (folder_of(usual, LOADS), folder_of(usual, 10 * LOADS))
    )
    table.add_row("batch", few, "", "", many)
    table.caption = f"Usual: a 3 MP pair with {COENOBIA} coenobia; {LOADS} of them for batch."
    return table


@contextmanager
def serving(folder, samples, pair):
    """A service that replays the pair, on a store of so many counted samples."""
    bench = Bench(folder)
    bench.store._database.rows("PRAGMA synchronous = OFF")
    for _ in range(samples):
        bench.clock.advance(HOUR_S)
        bench.sample(scattered(bench.rng, 25, cells=16))
    bench.store.close()
    settings = folder / "settings.toml"
    settings.write_text(f'[camera]\nkind = "replay"\nphotos = {json.dumps(list(map(str, pair)))}')
    places = {"STATE_DIRECTORY": str(folder), "COENOCOUNT_SOCKET": str(folder / "socket")}
    command, start = [*COMMAND, "serve", "--settings", settings], time.perf_counter()
    with subprocess.Popen(command, env=ENVIRONMENT | places, stderr=subprocess.PIPE) as service:
        try:
            assert b"answers at" in service.stderr.readline()
            yield ENVIRONMENT | places, time.perf_counter() - start
        finally:
            service.terminate()


def lab_times(folder, samples, pair):
    with serving(folder, samples, pair) as (environment, start_s):

        def ask(line, *more):
            return run(*line.split(), *more, environment=environment)

        sample = json.loads(ask("sample new A --json"))["sample"]["id"]
        numbers = count(1)
        steps = {
            "status": [],
            "doctor": [],
            "culture list": [],
            "sample new": ["B"],
            "sample history": [],
            "loading count": [sample],
            "loading import": [sample, *pair],
            "loading objects": [sample, 1],
            "loading set-object": [sample, 1, 0, 2],
            "loading reanalyse": [sample, 1],
            "report": [sample, "-o", folder / "report.html"],
            "export": [],
        }
        times = {"serve, until it answers": f"{start_s:.2f}"}
        for line, more in steps.items():
            times[line] = least_s(lambda line=line, more=more: ask(line, *more))
        times["backup"] = least_s(lambda: ask("backup", folder / f"{next(numbers)}.zip"))
        times["restore"] = least_s(lambda: ask("restore --yes", folder / "1.zip"))
    return times


def lab_commands(scenes):
    table = plain_table("Seconds, through the service", "usual", "10 × both")
    usual, large = (
        lab_times(scenes.folder / f"store-{n}", n * SAMPLES, scenes.pair(coenobia=n * COENOBIA))
        for n in (1, 10)
    )
    for line in usual:
        table.add_row(line, usual[line], large[line])
    table.caption = f"Usual: {SAMPLES} samples stored, {COENOBIA} coenobia a loading."
    return table
