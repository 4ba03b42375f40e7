import json
import math
from datetime import timedelta

import pytest

from coenocount.clock import SimulatedClock
from coenocount.errors import Refusal
from coenocount.lab.policy import LabPolicy
from coenocount.service.simulated import simulated_service
from coenocount.settings import Settings
from coenocount.telemetry.commands import Commands
from tests.damage import damaged
from tests.telemetry.mosquitto import until

COMMAND, REPLY = "coenocount/rig-1/command", "coenocount/rig-1/reply"


def command(clock, action="count", life_s=60, **fields):
    expires_at = (clock.utc + timedelta(seconds=life_s)).isoformat()
    return json.dumps({"id": "c1", "action": action, "expires_at": expires_at} | fields).encode()


@pytest.fixture
def ask(bench):
    """Each call meets a newly started service."""

    def ask(payload=None, count_now=lambda sample_id: bench.load(sample_id, finish=True), **fields):
        commands = Commands(bench.store, bench.folder, count_now, lambda: "ready")
        return commands.answer(command(bench.clock, **fields) if payload is None else payload)

    return ask


def test_a_command_counts_the_registered_sample_on_a_simulated_rig(broker):
    clock, counts, replies = SimulatedClock(), broker.listen(), broker.listen(REPLY)
    status = broker.listen("coenocount/rig-1/status")
    settings = Settings(
        rig={"id": "rig-1"},
        counting={"profile": "single-cells"},
        mqtt=broker.settings(commands=True),
    )
    with simulated_service(settings, clock=clock, coenobia=lambda _: 60) as service:
        service.operations.cultures.add("A")
        sample = service.operations.samples.open("A").sample
        clock.advance(600)
        status.wait(1)
        replies.publish(COMMAND, command(clock, culture="a"))
        [reply], [count] = replies.records(1), counts.records(1)
    assert reply["ok"] and reply["result"] == {"sample": sample.id, "revision": count["revision"]}
    assert (count["id"], count["review"], count["source"]) == (sample.id, "finished", "simulator")
    assert count["sampled_at"] == "2026-03-02T09:00:00Z" != count["analysed_at"]
    assert "busy" in status.texts()


def test_commands_are_off_by_default(bench, broker, link):
    heard = broker.listen("coenocount/rig-1/#")
    sample_id = bench.open()
    with link():
        heard.wait(1)
        heard.publish(COMMAND, command(bench.clock))
        bench.sample(10, "B")
        heard.wait(3)
    assert REPLY not in [message.topic for message in heard.wait(4)]
    assert not bench.store.samples.get(sample_id).sample.loadings


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_retained_and_expired_commands_are_ignored(bench, broker, link, protocol):
    replies, sample_id = broker.listen(REPLY, client_id="controller"), bench.open()
    replies.publish(COMMAND, command(bench.clock), retain=True)
    with link(commands=True, protocol=protocol):
        broker.listen("coenocount/+/status").wait(1)
        replies.publish(COMMAND, command(bench.clock, id="late", life_s=-1))
        replies.publish(COMMAND, command(bench.clock, "status", id="s"))
        [reply] = replies.records(1)
    assert reply["id"] == "s"
    assert reply["result"]["open_samples"] == [
        {"id": sample_id, "culture": "A", "sampled_at": "2026-03-02T09:00:00Z"}
    ]


def test_commands_work_after_rubbish_and_a_restart_of_the_broker(bench, broker, link):
    with link(commands=True) as running:
        until(lambda: running.state().connected)
        broker.stop()
        until(lambda: not running.state().connected)
        running.report("fault")
        broker.start()
        status, replies = broker.listen("coenocount/+/status"), broker.listen(REPLY)
        until(lambda: "fault" in status.texts())
        for payload in (b"\xff\0", b"x" * 1_000_000, command(bench.clock, "status")):
            replies.publish(COMMAND, payload)
        assert [reply["reason"] for reply in replies.records(3)] == ["invalid", "too-large", None]


def test_a_repeat_gets_the_same_answer_and_counts_nothing(bench, ask):
    bench.open()
    first = ask()
    following = bench.open()
    assert first.ok and ask() == first
    assert ask(id="c2").result["sample"] == following


def test_a_repeat_after_a_crash_counts_nothing(bench, ask):
    def crash(_):
        raise SystemExit

    bench.open()
    with pytest.raises(SystemExit):
        ask(count_now=crash)
    assert ask().reason == "interrupted" and not bench.drain()


def test_only_one_registered_settled_sample_is_counted(bench, ask):
    bench.restart(LabPolicy())
    assert ask(id="1").reason == "no-sample"
    first, second = bench.open(), bench.open("B")
    assert ask(id="2", culture="A").reason == "ambiguous"
    bench.store.samples.void(second)
    assert ask(id="3", culture="B").reason == "other-culture"
    bench.store.samples.start_settling(first)
    assert ask(id="4").reason == "settling"
    assert not bench.drain()
    bench.load(first)
    assert ask(id="5").reason == "no-sample"  # the chamber still holds the same slide


@pytest.mark.parametrize("fields", [{"action": "status"}, {"culture": "A"}])
def test_no_damaged_command_raises_or_loses_a_record(bench, ask, fields):
    before, fields = bench.sample(), {"culture": "A"} | fields
    odd = (None, 0, -1, 1e308, math.nan, "", "\0", "\ud800", [], "0001-01-01T00:00:00+23:00")
    keys = ("id", "action", "expires_at", "culture")
    wrong = [fields | {key: value} for key in keys for value in odd]
    payloads = [command(bench.clock, **{"id": f"w{n}"} | each) for n, each in enumerate(wrong)]
    for number in range(200):
        whole = command(bench.clock, id=f"d{number}", **fields)
        payloads.append(damaged(whole, bench.rng, len(whole)))
    for reply in filter(None, map(ask, payloads)):
        assert json.loads(reply.payload())["ok"] or reply.message
    assert bench.store.samples.get(before.sample.id) == before


def test_a_failed_count_is_answered_as_one(bench, ask):
    def fail(sample_id):
        return bench.store.loadings.record_failure(sample_id, Refusal("dark", "Dark."), "camera")

    bench.open()
    reply = ask(count_now=fail)
    assert (reply.ok, reply.reason) == (False, "dark")


@pytest.mark.parametrize(
    "fields",
    [
        {"action": "reboot"},
        {"dilution": 10},
        {"expires_at": "2026-03-02T09:01:00"},
        {"expires_at": None},
        {"life_s": 7200},
        {"culture": 5},
    ],
)
def test_a_wrong_command_is_answered_under_its_id(bench, ask, fields):
    bench.open()
    reply = ask(**fields)
    assert (reply.id, reply.ok, reply.reason) == ("c1", False, "invalid")
    assert not bench.drain()
