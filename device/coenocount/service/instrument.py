"""The parts of the service, put together and taken apart."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

from coenocount.clock import Clock
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample
from coenocount.models import shipped_path
from coenocount.rig.microscope import Rig
from coenocount.service.archive import ArchiveOperations
from coenocount.service.counter import Counter
from coenocount.service.indicator import Indicator
from coenocount.service.loadings import LoadingOperations
from coenocount.service.loop import WorkingLoop
from coenocount.service.monitor import MonitorOperations
from coenocount.service.operations import Operations
from coenocount.service.pictures import PictureOperations
from coenocount.service.records import RigState
from coenocount.service.rig import RigOperations
from coenocount.service.server import Server
from coenocount.service.station import Station
from coenocount.settings import Settings
from coenocount.store.lock import owning
from coenocount.store.store import Store
from coenocount.telemetry.link import Link
from coenocount.threads import use_one_thread

PROBE_S = 5.0
RETRY_S = 15.0
DISK_S = 3600.0

log = logging.getLogger(__name__)


class Service:
    """It runs from its making until `close`, and takes the rig over."""

    def __init__(
        self,
        settings: Settings,
        folder: Path,
        socket: Path,
        rig: Rig,
        clock: Clock,
        *,
        settings_file: Path | None = None,
        heartbeat: Callable[[], object] = lambda: None,
        on_load: Callable[[Sample], object] = lambda _: None,
    ) -> None:
        """`on_load` is told when a sample's chamber goes on the stage."""
        self.settings, self.folder, self.socket = settings, folder, socket
        self.rig, self.clock = rig, clock
        use_one_thread()
        rig.heartbeat = heartbeat
        with ExitStack() as parts:
            parts.enter_context(owning(folder))
            parts.enter_context(closing(rig))
            store = Store(folder, clock, settings.lab, settings.storage, bool(settings.mqtt.host))
            self.store = parts.enter_context(store)
            loop = parts.enter_context(closing(WorkingLoop(heartbeat)))
            self._link = None
            if settings.mqtt.host:
                self._link = Link(settings.mqtt, settings.rig.id, self.store, folder, self._count)
            self.operations = self._assemble(loop, settings_file, on_load)
            parts.enter_context(closing(Server(socket, self.operations)))
            loop.start()
            if self._link is not None:
                parts.enter_context(self._link)
            self._parts = parts.pop_all()

    def close(self) -> None:
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _count(self, sample_id: str) -> Revision:
        return self.operations.rig.count(sample_id, finish=True)

    def _report(self, state: RigState) -> None:
        if self._link is not None:
            idle = state.activity == "idle"
            self._link.report("fault" if state.fault else "ready" if idle else "busy")

    def _mind_the_disk(self) -> None:
        if deleted := self.store.photos.apply_retention():
            log.info("Photos deleted under keep_photos_days: %d.", deleted)
        if warning := self.store.photos.space().message:
            log.warning("%s", warning)

    def _assemble(
        self, loop: WorkingLoop, settings_file: Path | None, on_load: Callable[[Sample], object]
    ) -> Operations:
        store, counting = self.store, self.settings.counting
        indicator = Indicator(self._report)
        counter = Counter(store, counting, indicator, loop.heartbeat)
        station = Station(self.rig, store, counter, indicator, on_load)
        loop.every(1.0, station.tidy)
        loop.every(RETRY_S, counter.catch_up)
        loop.every(PROBE_S, station.probe)
        loop.every(DISK_S, self._mind_the_disk)
        model_file = counting.model or shipped_path(counting.profile)
        return Operations(
            cultures=store.cultures,
            samples=store.samples,
            rig=RigOperations(loop, station),
            loadings=LoadingOperations(loop, store, counter, counting),
            reviews=store.reviews,
            pictures=PictureOperations(store),
            archive=ArchiveOperations(store, settings_file, model_file),
            monitor=MonitorOperations(loop, store, station, counter, self._link, self.settings),
        )
