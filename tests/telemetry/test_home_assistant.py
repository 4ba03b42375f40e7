import json
import re

from jinja2 import Template

from tests.telemetry.mosquitto import until


def sensors(inbox):
    """What each sensor would show. Home Assistant renders its templates with Jinja."""
    latest = {message.topic: message.payload.decode() for message in inbox.wait(0)}
    configs = [json.loads(text) for topic, text in latest.items() if topic.endswith("/config")]
    return {
        config["name"]: Template(config["value_template"]).render(
            value_json=json.loads(latest[config["state_topic"]])
        )
        for config in configs
        if "value_template" in config and config["state_topic"] in latest
    }


def test_a_sensor_shows_the_newest_fit_count(bench, broker, link):
    inbox, samples = broker.listen("homeassistant/#"), bench.store.samples

    def shows(value):
        return until(lambda: sensors(inbox).get("A cell density") == value)

    bench.prove_model()
    with link(home_assistant=True):
        shows("None")
        old = bench.sample(100).sample.id
        shows("4000000.0")
        new = bench.sample(110, after_h=1).sample.id
        samples.correct(old, note="a revision of an older sample")
        bench.sample(120, after_h=1, source="import")
        until(lambda: not bench.store.outbox.pending())
        shows("4400000.0")
        assert sensors(inbox)["A sampling time"] == "2026-03-02T10:00:00Z"
        assert float(sensors(inbox)["A growth rate"]) > 0
        samples.void(new)
        shows("4000000.0")


def test_discovery_is_retained_with_valid_and_distinct_ids(bench, broker, link):
    for name in ("é/1", "e 1"):
        bench.store.cultures.add(name)
    live = broker.listen("homeassistant/sensor/+/+/config")
    with link(home_assistant=True):
        live.wait(13)
    inbox = broker.listen("homeassistant/sensor/+/+/config")
    assert len({config["unique_id"] for config in inbox.records(13)}) == 13
    assert all(re.fullmatch(r"[A-Za-z0-9_/-]+", message.topic) for message in inbox.messages)
    config = next(config for config in inbox.records() if "availability_template" in config)
    render = Template(config["availability_template"]).render
    assert [render(value=state) for state in ("busy", "lost")] == ["online", "offline"]
