"""The service's side of MQTT. It works on threads of its own, so counting never waits for it."""

import logging
import queue
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from paho.mqtt.client import MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from coenocount.errors import Refusal
from coenocount.settings.mqtt import MqttSettings
from coenocount.store.store import Store
from coenocount.telemetry import dilutions, home_assistant
from coenocount.telemetry.access import Access
from coenocount.telemetry.commands import MAX_BYTES, Commands, CountNow
from coenocount.telemetry.connection import Connection, HungUp
from coenocount.telemetry.delivery import Delivery
from coenocount.telemetry.topics import Topics

FIRST_RETRY_S, LAST_RETRY_S = 0.1, 10.0
DENIED_S = 300.0
CLOSING_S = 2.0
MAX_QUEUED = 100

RigState = Literal["ready", "busy", "fault"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LinkState:
    connected: bool
    problem: str | None  # with its remedy


class Link:
    def __init__(
        self, settings: MqttSettings, rig: str, store: Store, folder: Path, count_now: CountNow
    ) -> None:
        """`count_now` photographs, counts and finishes a sample. Only a command calls it."""
        self._settings = settings
        self._access = Access.read(settings)
        self._topics = Topics(rig)
        self._store = store
        self._delivery = Delivery(store.outbox, self._topics)
        self._commands = Commands(store, folder, count_now, lambda: self._rig_state)
        self._rig_state: RigState = "ready"
        self._state = LinkState(False, None)
        self._asked: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._dilutions: dict[str, bytes] = {}  # the latest list on each topic, until it is logged
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._wake = store.outbox.changed
        self._closing = threading.Event()
        self._denied_at: dict[str, float] = {}
        self._retry_s = FIRST_RETRY_S
        self._threads = [
            threading.Thread(target=self._stay_connected, name="mqtt", daemon=True),
            threading.Thread(target=self._obey, name="mqtt-commands", daemon=True),
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """What has not been acknowledged by now stays in the outbox."""
        self._closing.set()
        self._wake.set()
        self._asked.put(b"")
        for thread in self._threads:
            thread.join(CLOSING_S)

    def report(self, state: RigState) -> None:
        self._rig_state = state
        self._wake.set()

    def state(self) -> LinkState:
        return self._state

    def _stay_connected(self) -> None:
        while not self._closing.is_set():
            began = time.monotonic()
            try:
                # A fixed client id makes the broker drop a dead connection before the new one
                # speaks, so that the old will cannot overwrite the new status.
                with Connection(
                    self._access,
                    client_id=f"coenocount-{self._topics.rig}",
                    will=(self._topics.status, "lost"),
                    on_message=self._hear,
                    on_close=self._wake.set,
                ) as connection:
                    self._serve(connection)
            except HungUp as error:
                self._note(False, f"{error} If it recurs, check the ACL, and for a rig of this id.")
            except Refusal as refusal:
                self._note(False, refusal.message)
            except Exception as error:
                log.exception("Publishing failed.")
                self._note(False, f"Publishing failed ({type(error).__name__}). See the log.")
            if time.monotonic() - began > 3 * LAST_RETRY_S:
                self._retry_s = FIRST_RETRY_S
            self._closing.wait(self._retry_s)
            self._retry_s = min(2 * self._retry_s, LAST_RETRY_S)

    def _serve(self, connection: Connection) -> None:
        self._delivery.begin(connection)
        self._note(True, self._denial())
        commands = [self._topics.command] if self._settings.commands else []
        unheard = iter([self._topics.all_dilutions, *commands])
        shown: dict[str, bytes] = {}  # what this connection has had the broker retain
        changed = {culture.name for culture in self._store.cultures.all()}
        while True:
            self._wake.clear()
            if self._closing.is_set():
                break
            if connection.closed.is_set():
                raise connection.hung_up()
            # Counts go first: a broker may hang up on any other topic that its ACL denies.
            if culture := self._delivery.send_next(connection):
                changed.add(culture)
                self._retry_s = FIRST_RETRY_S
                continue
            for topic in unheard:
                self._mind(topic, connection.subscribe(topic))
            self._retain(connection, shown, {self._topics.status: self._rig_state.encode()})
            if self._dilutions:
                dilutions.log_dilutions(self._store.cultures, *self._dilutions.popitem())
            elif not self._replies.empty():
                self._publish(connection, self._topics.reply, self._replies.get())
            elif self._settings.home_assistant and changed:
                sensors = home_assistant.of_culture(self._topics, self._store, changed.pop())
                self._retain(connection, shown, home_assistant.of_rig(self._topics) | sensors)
            else:
                self._wake.wait(DENIED_S)
        # The will is not sent after an orderly goodbye.
        self._retain(connection, shown, {self._topics.status: b"offline"})
        self._state = LinkState(False, None)

    def _retain(
        self, connection: Connection, shown: dict[str, bytes], wanted: dict[str, bytes]
    ) -> None:
        for topic, payload in wanted.items():
            if shown.get(topic) != payload and self._publish(connection, topic, payload, True):
                shown[topic] = payload

    def _publish(
        self, connection: Connection, topic: str, payload: bytes, retain: bool = False
    ) -> bool:
        """A topic that was denied is left alone for a while, as a try may cost the connection."""
        if time.monotonic() < self._denied_at.get(topic, -DENIED_S) + DENIED_S:
            return False
        return self._mind(topic, connection.publish(topic, payload, retain))

    def _mind(self, topic: str, answer: ReasonCode) -> bool:
        if answer.is_failure:
            self._denied_at[topic] = time.monotonic()
        else:
            self._denied_at.pop(topic, None)
        self._note(True, self._denial())
        return topic not in self._denied_at

    def _denial(self) -> str | None:
        topic = next(iter(self._denied_at), None)
        return topic and f"The broker refused {topic}. Check its ACL."

    def _note(self, connected: bool, problem: str | None) -> None:
        if connected and not self._state.connected:
            log.info("Connected to the broker %s.", self._access)
        if problem and problem != self._state.problem:
            log.warning("%s", problem)
        self._state = LinkState(connected, problem)

    def _hear(self, message: MQTTMessage) -> None:
        if message.topic.endswith("/dilutions"):
            if len(self._dilutions) < MAX_QUEUED:
                self._dilutions[message.topic] = bytes(message.payload[: dilutions.MAX_BYTES])
                self._wake.set()
        elif message.topic != self._topics.command:
            self._delivery.hear(message)
        elif message.retain:
            log.warning("A retained command is ignored.")
        elif self._asked.qsize() >= MAX_QUEUED:
            log.warning("A command is ignored, as %d are waiting.", MAX_QUEUED)
        else:
            self._asked.put(bytes(message.payload[: MAX_BYTES + 1]))

    def _obey(self) -> None:
        while True:
            payload = self._asked.get()
            if self._closing.is_set():
                return
            try:
                reply = self._commands.answer(payload)
            except Exception:
                log.exception("A command failed.")
                continue
            if reply and self._replies.qsize() < MAX_QUEUED:
                self._replies.put(reply.payload())
                self._wake.set()
