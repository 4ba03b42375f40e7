from concurrent.futures import ThreadPoolExecutor

from coenocount.store.outbox import OutboxState


def test_rows_wait_in_order_until_acknowledged(bench):
    assert not bench.store.outbox.changed.is_set()
    counted = [bench.sample(10, culture) for culture in "ABA"]
    assert bench.store.outbox.changed.is_set()
    first = bench.store.outbox.pending()[0]
    bench.store.outbox.acknowledge(first.id)
    bench.store.outbox.acknowledge(first.id)
    bench.restart()
    assert bench.drain() == counted[1:]


def test_a_parked_row_holds_back_only_its_own_culture(bench):
    a1, b, a2 = (bench.sample(10, culture) for culture in "ABA")
    outbox = bench.store.outbox
    outbox.park(outbox.pending()[0].id, "Not authorised")
    assert bench.drain() == [b]
    assert outbox.state() == OutboxState(waiting=1, parked=1)
    [parked] = outbox.parked()
    assert (parked.revision, parked.parked) == (a1, "Not authorised")
    assert (outbox.send_again(), outbox.send_again()) == (1, 0)
    assert bench.drain() == [a1, a2]


def test_threads_lose_no_loading_of_one_sample(bench):
    sample_id = bench.open()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(bench.store.loadings.add_hand_count, [sample_id] * 20, [{4: 50}] * 20))
    assert [r.verdict.result.loadings for r in bench.drain()] == list(range(1, 21))


def test_without_a_broker_only_what_amends_a_sent_count_waits(bench):
    sent = bench.sample().sample.id
    bench.drain()
    bench.restart(has_broker=False)
    bench.store.samples.void(bench.sample().sample.id)
    retraction = bench.store.samples.void(sent)
    assert bench.drain() == [retraction]
