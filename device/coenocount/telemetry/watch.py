"""What a broker carries from the rigs, as lines of text."""

import json
import queue
from collections.abc import Iterator

from paho.mqtt.client import MQTTMessage
from pydantic import ValidationError

from coenocount.counting.intervals import Estimate
from coenocount.figures import concentration, limits
from coenocount.files import printable
from coenocount.telemetry.access import Access
from coenocount.telemetry.connection import Connection, NoBroker
from coenocount.telemetry.record import CountRecord
from coenocount.telemetry.topics import Topics

MAX_SHOWN = 500


def listen(access: Access, rig: str) -> Iterator[MQTTMessage | None]:
    """None once the subscription stands, then each message, until NoBroker is raised."""
    inbox: queue.SimpleQueue[MQTTMessage | None] = queue.SimpleQueue()
    topic = Topics(rig).everything
    with Connection(access, on_message=inbox.put, on_close=lambda: inbox.put(None)) as connection:
        if connection.subscribe(topic).is_failure:
            raise NoBroker(f"The broker {access} refused {topic}. Check its ACL.")
        yield None
        yield from iter(inbox.get, None)
        raise connection.hung_up()


def as_text(topic: str, payload: bytes) -> str:
    """Anyone may have published it, so nothing in it can steer the terminal."""
    try:
        record = CountRecord.model_validate_json(payload)
    except ValidationError:
        return printable(f"{topic}  {payload[:MAX_SHOWN].decode(errors='replace')}")
    parts = [record.rig, record.culture, f"sampled {record.sampled_at:%Y-%m-%d %H:%M %Z}"]
    if record.cells_per_ml:
        estimate = Estimate(**record.cells_per_ml.model_dump())
        parts.append(f"{concentration(estimate, 'cells')} ({limits(estimate)})")
    else:
        parts.append(record.failure.message if record.failure else "no number")
    parts.append(f"NOT FIT: {record.unfit_reason.code}" if record.unfit_reason else "fit")
    parts += [f"flag: {flag.code}" for flag in record.flags]
    return printable("  ".join([*parts, f"{record.id[:8]} revision {record.revision}"]))


def as_json_line(topic: str, payload: bytes) -> str:
    try:
        return json.dumps({"topic": topic, "payload": json.loads(payload)}, allow_nan=False)
    except (ValueError, RecursionError):
        return json.dumps({"topic": topic, "payload": payload.decode(errors="replace")})
