"""A name for a rig that nobody has named. Two rigs with one name would mix their counts."""

import hashlib
import socket
import uuid
from contextlib import suppress
from pathlib import Path

BOARD_SERIAL = Path("/sys/firmware/devicetree/base/serial-number")
MACHINE_ID = Path("/etc/machine-id")


def default_rig_id() -> str:
    return f"rig-{hashlib.sha256(b'coenocount' + _identity()).hexdigest()[:8]}"


def _identity() -> bytes:
    # Copies of one SD card share their host name and machine id, but not the board's serial number.
    with suppress(OSError):
        return BOARD_SERIAL.read_bytes()
    machine = b""
    with suppress(OSError):
        machine = MACHINE_ID.read_bytes().strip()
    return (machine or uuid.getnode().to_bytes(6)) + socket.gethostname().encode()
