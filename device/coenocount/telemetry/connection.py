"""One connection to a broker, on which every request waits for its answer.

It is never reopened. paho would send old messages again from its own memory after reconnecting,
and only the outbox may decide what is sent.
"""

import logging
import socket
import ssl
import threading
from collections.abc import Callable
from typing import Any, Self

from paho.mqtt.client import Client, MQTTMessage, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from coenocount.errors import Refusal
from coenocount.telemetry.access import Access

ANSWER_S = 10.0
KEEPALIVE_S = 30
_CONNACK = 0  # no packet has this id
_LOGIN = "Check the user name and password."
_REMEDIES = {132: 'Set protocol = "3.1.1" under [mqtt].', 134: _LOGIN, 135: _LOGIN}

log = logging.getLogger(__name__)


class NoBroker(Refusal):
    """The broker cannot be reached, turned the rig away, or fell silent."""

    def __init__(self, message: str) -> None:
        super().__init__("broker", message)


class HungUp(NoBroker):
    """The other end closed the connection."""


class _Answers:
    """What paho's thread has heard. An answer may come before its request has returned."""

    def __init__(
        self, on_message: Callable[[MQTTMessage], object], on_close: Callable[[], object]
    ) -> None:
        self.changed = threading.Condition()
        self.codes: dict[int, ReasonCode] = {}
        self.closed = threading.Event()
        self._on_message, self._on_close = on_message, on_close

    def add(self, packet_id: int, code: ReasonCode) -> None:
        with self.changed:
            self.codes[packet_id] = code
            self.changed.notify_all()

    def close(self, *_: object) -> None:
        with self.changed:
            self.closed.set()
            self.changed.notify_all()
        self._on_close()

    def receive(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        try:
            self._on_message(message)
        except Exception:  # it would end paho's thread, which would still claim to be connected
            log.exception("A message could not be handled.")
        with self.changed:
            self.changed.notify_all()


class Connection:
    def __init__(
        self,
        access: Access,
        client_id: str = "",
        will: tuple[str, str] | None = None,
        on_message: Callable[[MQTTMessage], object] = lambda _: None,
        on_close: Callable[[], object] = lambda: None,
    ) -> None:
        """The callbacks run on the network's thread. `will` is a topic and its retained text."""
        self._access = access
        self.reports_refusals = access.protocol == "5"
        self._answers = answers = _Answers(on_message, on_close)
        self.closed = answers.closed
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=MQTTv5 if self.reports_refusals else MQTTv311,
            reconnect_on_failure=False,
        )
        client.username_pw_set(access.username, access.password)
        if access.tls:
            client.tls_set_context(access.tls)
        if will:
            client.will_set(*will, qos=1, retain=True)
        client.on_socket_open = _send_at_once
        client.on_connect = lambda _c, _d, _f, code, _p: answers.add(_CONNACK, code)
        client.on_publish = lambda _c, _d, packet, code, _p: answers.add(packet, code)
        client.on_subscribe = lambda _c, _d, packet, codes, _p: answers.add(packet, codes[0])
        client.on_disconnect = answers.close
        client.on_message = answers.receive

    def __enter__(self) -> Self:
        broker = f"The broker {self._access}"
        try:
            self._client.connect(self._access.host, self._access.port, KEEPALIVE_S)
        except ssl.SSLCertVerificationError as error:
            raise NoBroker(
                f"{broker} has a certificate that is not trusted: {error.verify_message}. "
                "Check ca_file, the host's name and the clock."
            ) from None
        except OSError as error:
            raise NoBroker(
                f"{broker} cannot be reached: {error.strerror or error}. "
                "Check that it runs, and check host, port and tls."
            ) from None
        self._client.loop_start()
        try:
            code = self._answer(_CONNACK)
        except NoBroker as error:
            self.__exit__()
            raise NoBroker(f"{error} Check port, tls and the client certificate.") from None
        if code.is_failure:
            self.__exit__()
            remedy = _REMEDIES.get(code.value, "See the broker's log.")
            raise NoBroker(f"{broker} refused the connection: {code}. {remedy}")
        return self

    def __exit__(self, *_: object) -> None:
        self._client.disconnect()  # paho's thread ends once this is sent
        self.closed.wait(1)

    def publish(self, topic: str, payload: bytes | str, retain: bool = False) -> ReasonCode:
        """At QoS 1. Under MQTT 3.1.1 the answer is a success even if the broker refused."""
        return self._answer(self._client.publish(topic, payload, qos=1, retain=retain).mid)

    def subscribe(self, topic: str) -> ReasonCode:
        if self.reports_refusals:
            options = SubscribeOptions(qos=1, retainAsPublished=True)
            _, packet_id = self._client.subscribe(topic, options=options)
        else:
            _, packet_id = self._client.subscribe(topic, qos=1)
        if packet_id is None:
            raise self.hung_up()
        return self._answer(packet_id)

    def hung_up(self) -> HungUp:
        return HungUp(f"The broker {self._access} closed the connection.")

    def wait_for(self, condition: Callable[[], bool], seconds: float) -> bool:
        """Whether something that the broker sends makes it true in time."""
        with self._answers.changed:
            self._answers.changed.wait_for(lambda: condition() or self.closed.is_set(), seconds)
            if not condition() and self.closed.is_set():
                raise self.hung_up()
            return condition()

    def _answer(self, packet_id: int) -> ReasonCode:
        if not self.wait_for(lambda: packet_id in self._answers.codes, ANSWER_S):
            raise NoBroker(f"The broker {self._access} did not answer within {ANSWER_S:g} s.")
        return self._answers.codes.pop(packet_id)


def _send_at_once(_client: Client, _data: object, opened: Any) -> None:
    """Nagle's algorithm would hold a count back for up to 40 ms."""
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
