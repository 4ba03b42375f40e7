"""The least that a controller should do with counts: python subscriber.py HOST PORT RIG CULTURE

It needs paho-mqtt 2. For a login, set MQTT_USERNAME and MQTT_PASSWORD.
"""

import json
import os
import sqlite3
import sys
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from paho.mqtt.client import CallbackAPIVersion, Client

MAX_AGE = timedelta(minutes=30)
MAX_CLOCK_LEAD = timedelta(minutes=1)

host, port, rig, culture = sys.argv[1:]
topic = f"coenocount/{rig}/cultures/{quote(culture, safe='')}/count"
memory = sqlite3.connect("subscriber.sqlite", isolation_level=None)
memory.execute("CREATE TABLE IF NOT EXISTS samples (id PRIMARY KEY, revision, spent)")


def on_count(count):
    sql = "SELECT revision, spent FROM samples WHERE id = ?"
    revision, spent = memory.execute(sql, [count["id"]]).fetchone() or (-1, False)
    if count["schema"] != 1 or count["revision"] <= revision:
        return  # a repeat
    # Write it down before acting, so that a restart cannot act twice.
    row = [count["id"], count["revision"], spent or count["fit"]]
    memory.execute("REPLACE INTO samples VALUES (?, ?, ?)", row)
    age = datetime.now(UTC) - datetime.fromisoformat(count["sampled_at"])
    if spent:
        print(f"revised {count['id']}: {count['status']}", flush=True)
    elif count["fit"] and -MAX_CLOCK_LEAD <= age <= MAX_AGE:
        print(f"act on {count['id']}: {count['cells_per_ml']['value']:.3g} cells/mL", flush=True)


def on_connect(client, _data, _flags, code, _properties):
    if code.is_failure:
        sys.exit(f"The broker refused the connection: {code}")
    client.subscribe(topic, qos=1)


def on_message(_client, _data, message):
    try:
        on_count(json.loads(message.payload))
    except (ValueError, KeyError, TypeError) as error:
        print(f"not a count: {error!r}", file=sys.stderr)


# With a fixed id and a kept session, the broker holds counts while this program is down.
client = Client(CallbackAPIVersion.VERSION2, f"subscriber-{rig}-{culture}", clean_session=False)
client.username_pw_set(os.environ.get("MQTT_USERNAME"), os.environ.get("MQTT_PASSWORD"))
client.on_connect, client.on_message = on_connect, on_message
client.on_subscribe = lambda *_: print(f"listening to {topic}", flush=True)
client.connect(host, int(port))
client.loop_forever()
