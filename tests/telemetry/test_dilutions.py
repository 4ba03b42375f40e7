"""The rig hears of a controller's doses under the default settings."""

import json
import math

import pytest

from coenocount.telemetry.dilutions import MAX_BYTES, log_dilutions
from pioreactor_coenocount.notice import LISTED, Notices
from tests.damage import damaged
from tests.store.bench import codes
from tests.telemetry.mosquitto import until
from tests.telemetry.test_access import EXAMPLE_ACL, PASSWORD

HALVING_ML = 14 * math.log(2)


@pytest.fixture
def notices(bench, tmp_path):
    def make(culture="a", doses=1, dose_ml=HALVING_ML):
        made = Notices("rig-1", culture, tmp_path / "doses")
        for _ in range(doses):
            bench.clock.advance(600.123456)
            made.add(dose_ml, 14, bench.clock.utc.timestamp())
        return made

    return make


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_rig_that_was_away_catches_up_and_clears_its_doubt(
    bench, broker, link, notices, tmp_path, protocol
):
    broker.configure(EXAMPLE_ACL, dict.fromkeys(["rig-1", "pioreactor"], PASSWORD))
    (password := tmp_path / "password").write_text(PASSWORD)
    pump = broker.listen(login=("pioreactor", PASSWORD))
    culture = bench.store.cultures.add("Flask 1/2 %").name
    bench.sample(400, culture)
    told = notices(culture.upper(), doses=2)
    pump.publish(told.topic, told.payload(), retain=True)
    doubted = bench.sample(100, culture, after_h=1)
    assert codes(doubted.verdict.flags) == ["implausible"]
    with link(username="rig-1", password_file=password, protocol=protocol):
        cleared = pump.records(3)[-1]
        assert (cleared["id"], cleared["flags"]) == (doubted.sample.id, [])
        assert cleared["growth"]["per_day"] == pytest.approx(0, abs=1e-6)
        pump.publish(told.topic, notices(culture.upper()).payload(), retain=True)
        until(lambda: len(bench.store.cultures.events(culture)) == 3)
    assert bench.sample(50, culture, after_h=1).verdict.flags == ()


def test_each_dose_is_logged_once_and_a_voided_one_stays_void(bench, notices):
    cultures, told = bench.store.cultures, notices(doses=LISTED + 1, dose_ml=1.2345)
    for _delivery in range(2):
        log_dilutions(cultures, told.topic, told.payload().encode()[:MAX_BYTES])
        cultures.void_event(1)
    assert [event.id for event in cultures.events("A")] == list(range(2, LISTED + 1))
    assert notices("B", doses=0).payload() == "[]"


def test_a_wrong_entry_is_logged_as_such_and_costs_no_other(bench, notices, caplog):
    told = notices()
    future = {"at": "2031-01-01T00:00:00Z", "factor": 2}
    payload = json.dumps([future, *json.loads(told.payload())]).encode()
    for topic in (told.topic, notices("C").topic):
        log_dilutions(bench.store.cultures, topic, payload)
    assert len(bench.store.cultures.events("A")) == 1
    assert "in the future" in caplog.text and "no culture 'C'" in caplog.text


def test_no_damaged_list_raises_or_loses_a_record(bench, notices):
    before, told = bench.sample(), notices(doses=2)
    bench.drain()
    whole = told.payload().encode()
    odd = (None, 0, -1, 1e308, math.nan, "", "\ud800", [], "0001-01-01T00:00:00+23:00")
    wrong = [[json.loads(whole)[0] | {key: value}] for key in ("at", "factor") for value in odd]
    for payload in wrong:
        log_dilutions(bench.store.cultures, told.topic, json.dumps(payload).encode())
    assert bench.store.cultures.events("A") == []
    for _ in range(200):
        log_dilutions(bench.store.cultures, told.topic, damaged(whole, bench.rng, len(whole)))
    assert bench.store.samples.get(before.sample.id) == before
