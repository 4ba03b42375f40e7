"""Tell systemd that the service is ready and alive. Without systemd this does nothing."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
            target = f"\0{address[1:]}" if address.startswith("@") else address
            sender.sendto(message.encode(), socket.MSG_DONTWAIT, target)


def feed_watchdog() -> None:
    notify("WATCHDOG=1")
