"""A real Mosquitto on a loopback port, and a plain client that listens to it."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
import time

import pytest
from paho.mqtt.client import CallbackAPIVersion, Client

HOST = "127.0.0.1"
PATIENCE_S = 20


def until(condition, patience_s=PATIENCE_S):
    """Wait for a true value, and give it."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def program(name):
    if path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"):
        return path
    hint = f"{name} is missing: sudo apt install mosquitto"
    return pytest.fail(hint) if os.environ.get("CI") else pytest.skip(hint)


def free_port():
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


class Inbox:
    """It reconnects by itself. With a client id, the broker keeps its messages meanwhile."""

    def __init__(self, port, topic, login=None, client_id=""):
        self.messages = []
        subscribed = threading.Event()
        self.client = client = Client(CallbackAPIVersion.VERSION2, client_id, not client_id)
        client.on_connect = lambda client, *_: client.subscribe(topic, qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _c, _d, message: self.messages.append(message)
        client.reconnect_delay_set(0.05, 0.2)
        if login:
            client.username_pw_set(*login)
        client.connect(HOST, port)
        client.loop_start()
        assert subscribed.wait(PATIENCE_S)

    def wait(self, number):
        until(lambda: len(self.messages) >= number)
        return list(self.messages)

    def records(self, number=0):
        return [json.loads(message.payload) for message in self.wait(number)]

    def texts(self, number=0):
        return [message.payload.decode() for message in self.wait(number)]

    def publish(self, topic, payload, retain=False):
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(PATIENCE_S)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


class Broker:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        self._inboxes = []
        folder.mkdir(exist_ok=True)
        self.configure()

    def configure(self, acl=None, users=None, lines=()):
        """`users` maps names to passwords. A running broker is restarted."""
        config = [
            f"user {getpass.getuser()}",
            "persistence true",
            f"persistence_location {self.folder}/",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            f"allow_anonymous {'false' if users else 'true'}",
            f"listener {self.port} {HOST}",
            *lines,
        ]
        if acl is not None:
            (self.folder / "acl").write_text(acl)
            config.append(f"acl_file {self.folder}/acl")
        if users:
            file = self.folder / "passwords"
            file.write_text("".join(f"{name}:{word}\n" for name, word in users.items()))
            subprocess.run([program("mosquitto_passwd"), "-U", file], check=True)
            config.append(f"password_file {file}")
        (self.folder / "mosquitto.conf").write_text("\n".join(config) + "\n")
        if self.process:
            self.stop()
            self.start()

    def start(self):
        command, log = [program("mosquitto"), "-c", "mosquitto.conf"], self.folder / "log"
        with log.open("wb") as file:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=file, stderr=file)
        until(lambda: b" running" in log.read_bytes() or self.process.poll() is not None)
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        process, self.process = self.process, None
        while process and process.poll() is None:
            process.terminate()  # again and again, as one that has only just started may miss it
            time.sleep(0.01)

    def settings(self, **changes):
        from coenocount.settings.mqtt import MqttSettings  # the plug-in's tests run without it

        return MqttSettings(**{"host": HOST, "port": self.port} | changes)

    def listen(self, topic="coenocount/+/cultures/+/count", **options):
        self._inboxes.append(Inbox(self.port, topic, **options))
        return self._inboxes[-1]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        for inbox in self._inboxes:
            inbox.close()
        self.stop()
