"""The least that a controller should do with counts: python subscriber.py HOST PORT RIG CULTURE

It needs paho-mqtt 2. For a login, set MQTT_USERNAME and MQTT_PASSWORD.
"""

import json
import os
import queue
import sqlite3
import sys
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from paho.mqtt.client import CallbackAPIVersion, Client

MAX_AGE = timedelta(minutes=30)
MAX_CLOCK_LEAD = timedelta(minutes=1)
QUIET_S = 2  # a backlog comes as a burst, whose last message may retract its first

host, port, rig, culture = sys.argv[1:]
topic = f"coenocount/{rig}/cultures/{quote(culture, safe='')}/count"
memory = sqlite3.connect("subscriber.sqlite", isolation_level=None)
memory.execute("CREATE TABLE IF NOT EXISTS samples (id PRIMARY KEY, revision, spent, drawn)")
inbox = queue.SimpleQueue()


def note(count, candidates):
    """Write it down before acting, so that a restart cannot act twice."""
    sql = "SELECT revision, spent FROM samples WHERE id = ?"
    revision, spent = memory.execute(sql, [count["id"]]).fetchone() or (-1, False)
    if count["schema"] != 1 or count["revision"] <= revision:
        return  # a repeat
    drawn = datetime.fromisoformat(count["sampled_at"])
    is_fresh = -MAX_CLOCK_LEAD <= datetime.now(UTC) - drawn <= MAX_AGE
    [newest] = memory.execute("SELECT max(drawn) FROM samples WHERE spent").fetchone()
    row = [count["id"], count["revision"], spent or count["fit"], is_fresh * drawn.timestamp()]
    memory.execute("REPLACE INTO samples VALUES (?, ?, ?, ?)", row)
    if spent:
        candidates.pop(count["id"], None)
        print(f"revised {count['id']}: {count['status']}", flush=True)
    elif count["fit"] and is_fresh and drawn.timestamp() > (newest or 0):
        candidates.clear()  # only the newest sample describes the culture
        candidates[count["id"]] = count["cells_per_ml"]["value"]


def on_connect(client, _data, _flags, code, _properties):
    if code.is_failure:
        print(f"The broker refused the connection: {code}", file=sys.stderr)
    client.subscribe(topic, qos=1)


# With a fixed id and a kept session, the broker holds counts while this program is down.
client = Client(CallbackAPIVersion.VERSION2, f"subscriber-{rig}-{culture}", clean_session=False)
client.username_pw_set(os.environ.get("MQTT_USERNAME"), os.environ.get("MQTT_PASSWORD"))
client.on_connect = on_connect
client.on_message = lambda _client, _data, message: inbox.put(message.payload)
client.on_subscribe = lambda *_: print(f"listening to {topic}", flush=True)
client.connect(host, int(port))
client.loop_start()
waiting = {}
while True:
    try:
        note(json.loads(inbox.get(timeout=QUIET_S)), waiting)
    except (ValueError, KeyError, TypeError) as error:
        print(f"not a count: {error!r}", file=sys.stderr)
    except queue.Empty:
        if waiting:
            sample, cells_per_ml = waiting.popitem()
            print(f"act on {sample}: {cells_per_ml:.3g} cells/mL", flush=True)
