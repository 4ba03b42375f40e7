"""Home Assistant's MQTT discovery: a device for the rig, and sensors for each culture.

A sensor keeps whatever came last, so it cannot follow the counts, where a correction of an old
sample may come after a new one. It gets a retained topic with the newest fit count instead.
"""

import hashlib
import json
from typing import Any

from coenocount.store.store import Store
from coenocount.telemetry.record import CountRecord
from coenocount.telemetry.topics import Topics

SEARCHED = 20  # samples of a culture, newest first
_SENSORS: dict[str, dict[str, Any]] = {
    "cell density": {
        "value_template": "{{ value_json.cells_per_ml.value if value_json else None }}",
        "unit_of_measurement": "cells/mL",
        "state_class": "measurement",
        "suggested_display_precision": 0,
    },
    "growth rate": {
        "value_template": "{{ value_json.growth.per_day if value_json.get('growth') else None }}",
        "unit_of_measurement": "1/d",
        "state_class": "measurement",
        "suggested_display_precision": 2,
    },
    "sampling time": {
        "value_template": "{{ value_json.sampled_at if value_json else None }}",
        "device_class": "timestamp",
    },
}

Retained = dict[str, bytes]  # by topic


def of_rig(topics: Topics) -> Retained:
    return _config(topics, "status", {"name": "Status", "state_topic": topics.status})


def of_culture(topics: Topics, store: Store, culture: str) -> Retained:
    # Ids allow only letters, digits, - and _, and a tidied name could equal another.
    key = hashlib.sha256(culture.encode()).hexdigest()[:16]
    state_topic = f"{_node(topics)}/{key}/state"
    history = store.samples.history(culture, limit=SEARCHED)
    newest = next((each for each in history if each.verdict.is_sound), None)
    messages = {state_topic: CountRecord.of(newest, topics.rig).payload() if newest else b"{}"}
    shared = {
        "state_topic": state_topic,
        "availability_topic": topics.status,
        "availability_template": "{{ 'offline' if value in ('offline', 'lost') else 'online' }}",
    }
    for name, sensor in _SENSORS.items():
        sensor_id = f"{key}_{name.replace(' ', '_')}"
        messages |= _config(topics, sensor_id, {"name": f"{culture} {name}", **shared, **sensor})
    return messages


def _node(topics: Topics) -> str:
    return f"homeassistant/sensor/{topics.rig}"  # a whole level, so that an ACL can name it


def _config(topics: Topics, sensor_id: str, sensor: dict[str, Any]) -> Retained:
    rig = f"coenocount_{topics.rig}"
    device = {"identifiers": [rig], "name": f"coenocount {topics.rig}", "model": "coenocount"}
    config = sensor | {"unique_id": f"{rig}_{sensor_id}", "device": device}
    return {f"{_node(topics)}/{sensor_id}/config": json.dumps(config).encode()}
