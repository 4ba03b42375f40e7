"""Send the outbox's rows one at a time, so that each is settled before the next leaves."""

import logging

from paho.mqtt.client import MQTTMessage

from coenocount.store.outbox import Outbox, OutboxEntry
from coenocount.telemetry.connection import Connection, HungUp
from coenocount.telemetry.record import CountRecord
from coenocount.telemetry.topics import Topics

ECHO_S = 2.0
MAX_HANG_UPS = 5
_NO_SUBSCRIBERS = 16

log = logging.getLogger(__name__)


class Delivery:
    def __init__(self, outbox: Outbox, topics: Topics) -> None:
        self._outbox = outbox
        self._topics = topics
        self._sent = self._heard = b""
        self._hang_ups: dict[str, int] = {}
        self._unheard = False

    def begin(self, connection: Connection) -> None:
        # MQTT 3.1.1 acknowledges what it throws away. A count that comes back was let through.
        if not connection.reports_refusals:
            connection.subscribe(self._topics.all_counts)

    def hear(self, message: MQTTMessage) -> None:
        if message.payload == self._sent:
            self._heard = bytes(message.payload)

    def send_next(self, connection: Connection) -> str | None:
        """Clear or park the oldest row, and give its culture. None if there is nothing to send."""
        for entry in self._outbox.pending(1):
            refusal = self._send(connection, entry)
            self._hang_ups.clear()
            if refusal is None:
                self._outbox.acknowledge(entry.id)
            else:
                self._outbox.park(entry.id, refusal)
                log.warning("A count of %r is parked. %s", entry.culture, refusal)
            return entry.culture
        return None

    def _send(self, connection: Connection, entry: OutboxEntry) -> str | None:
        """Why the broker refused it, if it did."""
        topic = self._topics.count(entry.culture)
        # Some brokers refuse by hanging up, which would otherwise stall every culture for good.
        if self._hang_ups.get(entry.id, 0) >= MAX_HANG_UPS:
            return f"The broker hangs up on {topic}. Check its ACL and its limit on message size."
        self._sent = CountRecord.of(entry.revision, self._topics.rig).payload()
        self._heard = b""
        try:
            code = connection.publish(topic, self._sent)
            confirmed = connection.reports_refusals or self._came_back(connection)
        except HungUp:
            self._hang_ups[entry.id] = self._hang_ups.get(entry.id, 0) + 1
            raise
        if code.is_failure:
            return f"The broker refused {topic}: {code}. Check its ACL and its limits."
        if not confirmed:
            return f"The broker did not pass {topic} back. Its ACL must allow reading and writing."
        was_unheard, self._unheard = self._unheard, code.value == _NO_SUBSCRIBERS
        if self._unheard and not was_unheard:
            log.warning("The broker took a count, but nobody is subscribed to %s.", topic)
        return None

    def _came_back(self, connection: Connection) -> bool:
        def echoed() -> bool:
            return self._heard == self._sent

        if not connection.wait_for(echoed, ECHO_S):
            self.begin(connection)  # a round trip, so that a stalled network parks nothing
        return echoed()
