import signal
import time
from contextlib import ExitStack

import pytest

from coenocount.errors import Refusal
from coenocount.store.outbox import OutboxState
from coenocount.telemetry import delivery
from coenocount.telemetry.check import check_broker
from coenocount.telemetry.link import Link
from tests.store.bench import Bench
from tests.telemetry.instrument import Instrument
from tests.telemetry.mosquitto import until

EMPTY = OutboxState(waiting=0, parked=0)
both_protocols = pytest.mark.parametrize("protocol", ["5", "3.1.1"])


def ids(inbox, number=0):
    """In order of arrival, each once."""
    return list(dict.fromkeys(record["id"] for record in inbox.records(number)))


def count(bench, cultures):
    return [bench.sample(10, culture).sample.id for culture in cultures]


@both_protocols
def test_counts_arrive_in_order_and_leave_the_outbox(bench, broker, link, protocol):
    inbox = broker.listen()
    sent = count(bench, "ABA")
    with link(protocol=protocol):
        sent += count(bench, "BA")
        until(lambda: bench.store.outbox.state() == EMPTY)
    assert [record["id"] for record in inbox.records(5)] == sent
    assert inbox.messages[0].topic == "coenocount/rig-1/cultures/A/count"
    assert {message.qos for message in inbox.messages} == {1}
    late = broker.listen("coenocount/#")
    assert late.texts(1) == ["offline"]  # a retained count would look new to each subscriber


def test_awkward_names_get_topics_of_their_own(bench, broker, link):
    names = ["a/b", "a%2Fb", "a+b", "a b", "a_b", "#", "é", "e", "$SYS", "藻" * 80]
    for name in names:
        bench.store.cultures.add(name)
    inbox = broker.listen()
    with link():
        count(bench, names)
        assert [record["culture"] for record in inbox.records(len(names))] == names
    assert len({message.topic for message in inbox.messages}) == len(names)


def test_broker_down_at_start(bench, broker, link):
    inbox = broker.listen(client_id="controller")
    broker.stop()
    with link() as running:
        sent = count(bench, "AB")
        assert "cannot be reached" in until(lambda: running.state().problem)
        assert bench.store.outbox.state().waiting == 2
        broker.start()
        assert ids(inbox, 2) == sent
        assert (running.state().connected, running.state().problem) == (True, None)


@both_protocols
def test_broker_restarted_mid_stream(bench, broker, link, protocol):
    inbox = broker.listen(client_id="controller")
    sent = count(bench, "AB" * 40)
    with link(protocol=protocol):
        inbox.wait(3)
        broker.stop()
        sent += count(bench, "AB")
        broker.start()
        until(lambda: ids(inbox) == sent)
        until(lambda: bench.store.outbox.state() == EMPTY)
        status = broker.listen("coenocount/+/status")
        until(lambda: status.texts(1)[-1] == "ready")


def test_service_killed_before_the_acknowledgement(tmp_path, broker):
    inbox, status = broker.listen(), broker.listen("coenocount/+/status")
    with Instrument(tmp_path, broker) as instrument:
        sample_id = instrument.register()
        status.wait(1)
        time.sleep(0.1)  # for the acknowledgement of the status
        broker.process.send_signal(signal.SIGSTOP)
        try:
            sent = instrument.count(sample_id)  # which does not wait for the frozen broker
            time.sleep(0.5)
            instrument.kill()
        finally:
            broker.process.send_signal(signal.SIGCONT)
        until(lambda: status.texts()[-1] == "lost")
        assert broker.listen("coenocount/+/status").texts(1) == ["lost"]
        instrument.start()
        first, again = inbox.records(2)
        assert first == again and (first["id"], first["revision"]) == sent
        until(lambda: instrument.operations.monitor.status().outbox == EMPTY)


@both_protocols
def test_a_denied_count_is_parked_and_can_be_sent_again(bench, broker, link, protocol, monkeypatch):
    monkeypatch.setattr(delivery, "ECHO_S", 0.2)
    monkeypatch.setattr(delivery, "MAX_HANG_UPS", 2)  # some builds of Mosquitto hang up as well
    broker.configure(acl="topic read #\ntopic coenocount/+/status\ntopic +/+/cultures/B/count\n")
    inbox, outbox = broker.listen(client_id="controller"), bench.store.outbox
    a1, b1, a2, b2 = count(bench, "ABAB")
    with link(protocol=protocol):
        assert ids(inbox, 2) == [b1, b2]
        until(lambda: outbox.state() == OutboxState(waiting=1, parked=1))
        [parked] = outbox.parked()
        assert parked.revision.sample.id == a1 and "ACL" in parked.parked
        assert check_broker(broker.settings(), "rig-1", outbox.state()).status == "failed"
        broker.configure()
        outbox.send_again()
        until(lambda: ids(inbox) == [b1, b2, a1, a2])


@both_protocols
def test_a_denied_status_holds_up_no_count(bench, broker, link, protocol):
    broker.configure(acl="topic coenocount/+/cultures/+/count\n")
    inbox = broker.listen()
    with link(protocol=protocol) as running:
        for number in (1, 2, 3):
            count(bench, "A")
            until(lambda number=number: len(ids(inbox)) == number)
        if protocol == "5":
            until(lambda: "refused coenocount/rig-1/status" in (running.state().problem or ""))
    assert not bench.store.outbox.parked()


def test_a_count_that_is_acknowledged_but_not_passed_on_is_parked(bench, broker, link, monkeypatch):
    monkeypatch.setattr(delivery, "ECHO_S", 0.05)
    broker.configure(acl="topic write #\n")
    count(bench, "A")
    with link(protocol="3.1.1"):
        [parked] = until(bench.store.outbox.parked)
    assert "reading and writing" in parked.parked


def test_a_count_on_which_the_broker_hangs_up_is_parked(bench, broker, link, monkeypatch):
    monkeypatch.setattr(delivery, "MAX_HANG_UPS", 2)
    broker.configure(lines=["max_packet_size 300"])
    count(bench, "A")
    with link():
        [parked] = until(bench.store.outbox.parked)
    assert "message size" in parked.parked


def test_a_fault_of_the_store_only_delays_delivery(bench, broker, link, monkeypatch):
    def full(_):
        raise Refusal("disk-full", "The disk is full.")

    count(bench, "A")
    with link() as running:
        with monkeypatch.context() as patch:
            patch.setattr(bench.store.outbox, "acknowledge", full)
            count(bench, "A")
            until(lambda: running.state().problem == "The disk is full.")
        until(lambda: bench.store.outbox.state() == EMPTY)


def test_the_status_follows_the_rig(broker, link):
    status = broker.listen("coenocount/rig-1/status")
    with link() as running:
        status.wait(1)
        running.report("busy")
        status.wait(2)
    assert status.texts(3) == ["ready", "busy", "offline"]


def test_fifty_rigs_share_a_broker(tmp_path, broker):
    inbox, status, sent = broker.listen(), broker.listen("coenocount/+/status"), {}
    with ExitStack() as rigs:
        benches = {f"rig-{n}": Bench(tmp_path / str(n), seed=n) for n in range(50)}
        for rig, bench in benches.items():
            rigs.enter_context(bench.store)
            rigs.enter_context(Link(broker.settings(), rig, bench.store, bench.folder, None))
        for rig, bench in benches.items():
            sent[rig] = count(bench, "AB")
        records = inbox.records(100)
        assert status.texts(50) == ["ready"] * 50  # none has thrown another off
    assert {rig: [r["id"] for r in records if r["rig"] == rig] for rig in sent} == sent
