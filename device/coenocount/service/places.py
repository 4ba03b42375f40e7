"""Where the records and the socket are. systemd names both for the installed service."""

import os
from pathlib import Path

SOCKET = "service.sock"
SYSTEM_FOLDER = Path("/var/lib/coenocount")
SYSTEM_SOCKET = Path("/run/coenocount", SOCKET)


def state_folder(simulate: bool = False) -> Path:
    """Simulated counts get a store of their own."""
    folder = Path(os.environ.get("STATE_DIRECTORY") or _user_folder())
    return folder / "simulated" if simulate else folder


def records_folder() -> Path:
    """For work on the records of a service that is not running."""
    is_installed = SYSTEM_FOLDER.exists() and "STATE_DIRECTORY" not in os.environ
    return SYSTEM_FOLDER if is_installed else state_folder()


def server_socket() -> Path:
    return _named_socket() or Path(os.environ.get("RUNTIME_DIRECTORY") or _user_folder(), SOCKET)


def client_socket() -> Path:
    # The system's socket and its folder vanish during a restart, but its records do not.
    return _named_socket() or (SYSTEM_SOCKET if SYSTEM_FOLDER.exists() else _user_folder() / SOCKET)


def _named_socket() -> Path | None:
    return Path(named) if (named := os.environ.get("COENOCOUNT_SOCKET")) else None


def _user_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "coenocount")
