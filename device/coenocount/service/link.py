"""Where a connection to a controller plugs in."""

from typing import Protocol

from coenocount.service.records import LinkState


class Link(Protocol):
    """It works in threads of its own, so that counting never waits for it."""

    def start(self) -> None:
        """Return at once."""

    def state(self) -> LinkState:
        """Return at once, from any thread."""

    def close(self) -> None:
        """Called while the operations and the store still work."""


class NoLink:
    def start(self) -> None:
        pass

    def state(self) -> LinkState:
        return LinkState("off", "No broker is set.")

    def close(self) -> None:
        pass
