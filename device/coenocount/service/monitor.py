"""Operations that tell how the instrument is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coenocount.rig.records import Check
from coenocount.service.records import LinkState, Status
from coenocount.store.outbox import OutboxEntry

if TYPE_CHECKING:  # a client reads only the signatures, and should start quickly
    from coenocount.service.counter import Counter
    from coenocount.service.loop import WorkingLoop
    from coenocount.service.station import Station
    from coenocount.settings import Settings
    from coenocount.store.store import Store
    from coenocount.telemetry.link import Link


class MonitorOperations:
    def __init__(
        self,
        loop: WorkingLoop,
        store: Store,
        station: Station,
        counter: Counter,
        link: Link | None,
        settings: Settings,
    ) -> None:
        self._link = link
        self._loop = loop
        self._store = store
        self._station = station
        self._counter = counter
        self._settings = settings

    def status(self) -> Status:
        """Quick, and does not wait for the rig, so it can be asked several times a second."""
        station, now = self._station, self._store.clock.now()
        return Status(
            rig_id=self._settings.rig.id,
            source=station.source,
            motorised=station.rig.motorised,
            unattended=station.unattended,
            rig=station.state,
            link=self._link_state(),
            outbox=self._store.outbox.state(),
            space=self._store.photos.space(),
            now=now.utc,
            clock_synchronised=now.synchronised,
            profile=self._counter.model.profile,
            model_version=self._counter.model.version,
            lab=self._settings.lab,
            changes=self._store.changes(),
        )

    def doctor(self) -> list[Check]:
        """Switches the lamp, and moves a motor stage a little and back."""
        from coenocount.service.checks import check_surroundings

        hardware = self._loop.run(self._station.check)
        store = self._store
        return hardware + check_surroundings(
            self._settings, store.folder, store.clock, store.outbox.state()
        )

    def verify(self) -> list[str]:
        """What is damaged in the store. This reads every photo."""
        return self._store.problems()

    def parked(self) -> list[OutboxEntry]:
        """Messages that the broker refused."""
        return self._store.outbox.parked()

    def send_again(self) -> int:
        """Queue the parked messages anew. Gives their number."""
        return self._store.outbox.send_again()

    def _link_state(self) -> LinkState:
        if self._link is None:
            return LinkState("off", "No broker is set.")
        link = self._link.state()
        if link.problem is None:
            return LinkState("connected" if link.connected else "connecting", "")
        return LinkState("failed", link.problem)
