"""`coenocount watch` and the example subscriber, as a user runs them."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from typer.testing import CliRunner

from coenocount.cli import app
from coenocount.telemetry.watch import as_json_line, as_text
from tests.telemetry.mosquitto import HOST, until

EXAMPLE = Path(__file__).parents[2] / "examples" / "subscriber.py"


@contextmanager
def running(folder, *arguments):
    """Gives a function that waits for a text in the program's output."""
    path = folder / "output"
    with path.open("wb") as file:
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=file, stderr=file, cwd=folder)
    try:
        yield lambda text: until(lambda: text in path.read_text()) and path.read_text()
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(10)


def test_watch_prints_counts_and_outlasts_the_broker(bench, broker, link, tmp_path):
    arguments = ("-m", "coenocount", "watch", "--host", HOST, "--port", broker.port)
    with running(tmp_path, *arguments) as prints, link():
        prints("coenocount/rig-1/status  ready")
        bench.sample(100)
        text = prints("revision 1")
        assert "rig-1  A  sampled 2026-03-02 09:00 UTC  4,000,000 cells/mL (" in text
        assert "NOT FIT: unproven" in text
        broker.stop()
        prints("Trying again")
        broker.start()
        broker.listen().publish("coenocount/rig-2/status", "busy", retain=True)
        prints("rig-2/status  busy")
    assert "Traceback" not in prints("")


def test_watch_shows_any_payload_harmlessly():
    assert as_text("t", b"\x1b[2J\n\xff") == "t  \\x1b[2J\\n\ufffd"
    payloads = [json.loads(as_json_line("t", p))["payload"] for p in (b'{"a": 1}', b"lost", b"NaN")]
    assert payloads == [{"a": 1}, "lost", "NaN"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--settings {empty}", 2, "No broker is named"),
        ("--host {host} --port {port} --rig a/b", 2, "id: must be 1 to 40"),
        ("--host {host}:{port}", 2, "name or address alone"),
        ("--host {host} --port {port}", 3, "Check the user name and password"),
    ],
)
def test_watch_says_why_it_cannot_start(broker, tmp_path, arguments, status, message):
    broker.configure(users={"someone": "word"})
    (empty := tmp_path / "empty.toml").touch()
    arguments = arguments.format(empty=empty, host=HOST, port=broker.port).split()
    result = CliRunner().invoke(app, ["watch", *arguments])
    assert result.exit_code == status and message in result.output


def test_the_example_acts_once_on_a_fresh_fit_count(bench, broker, link, tmp_path):
    bench.prove_model()
    arguments = (EXAMPLE, HOST, broker.port, "rig-1", "A")
    with link():
        with running(tmp_path, *arguments) as prints:
            prints("listening")
            bench.sample()  # stale
            bench.clock.advance((datetime.now(UTC) - bench.clock.utc).total_seconds() - 900)
            bench.sample(source="import")
            bench.sample(after_h=0.01)  # overtaken within the burst
            bench.store.samples.void(bench.sample(after_h=0.05).sample.id)
            fresh = bench.sample(after_h=0.1).sample.id
            bench.sample(sampled_at=bench.clock.utc - timedelta(minutes=1))  # counted late
            assert prints(f"act on {fresh}: 4e+06 cells/mL").count("act on") == 1
        bench.store.samples.correct(fresh, note="made while the subscriber is down")
        with running(tmp_path, *arguments) as prints:
            assert "act on" not in prints(f"revised {fresh}")
