"""The rig, with the loading that is on its stage. Only the working loop calls this."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import cv2

from coenocount.clock import Moment
from coenocount.counting.notes import Note
from coenocount.errors import Refusal, UsageError
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample, Source
from coenocount.rig.checks import check_rig
from coenocount.rig.microscope import Preview, Rig
from coenocount.rig.records import Check, Exposure
from coenocount.service.counter import Counter
from coenocount.service.indicator import Indicator
from coenocount.service.records import Activity, Captured, Progress, RigState
from coenocount.store.photos import PhotoFile
from coenocount.store.store import Store

LAMP_IDLE_S = 30.0
LONGEST_PROBE_GAP_S = 60.0
ABANDONED_S = 900.0  # by then the chamber has begun to dry
# The stored photo is what gets analysed, so a later re-analysis sees the very same pixels.
JPEG = (cv2.IMWRITE_JPEG_QUALITY, 96)
DEVICE_FAULT = re.compile(
    r"(camera|lamp|stage)-(?!limit).*|no-(camera|picamera2|tuning)|exposure-not-held"
)
SOURCES: dict[str, Source] = {"camera": "camera", "replay": "import", "simulated": "simulator"}

log = logging.getLogger(__name__)


class Station:
    def __init__(
        self,
        rig: Rig,
        store: Store,
        counter: Counter,
        indicator: Indicator,
        on_load: Callable[[Sample], object],
    ) -> None:
        self.rig = rig
        self.source = SOURCES[rig.source]
        self.unattended = rig.motorised or rig.source != "camera"
        self._indicator = indicator
        self._store = store
        self._counter = counter
        self._on_load = on_load
        self._photos: list[PhotoFile] = []
        self._began: Moment | None = None
        self._used_s: float | None = None  # None while the rig rests
        self._changed_s = time.monotonic()  # when the rig last worked, or failed in a new way
        self._probed_s = self._changed_s

    @property
    def state(self) -> RigState:
        return self._indicator.state

    def begin(self, sample_id: str) -> Progress:
        sample = self._store.loadings.open_sample(sample_id)
        self._store.photos.require_space()
        self.end()
        self._on_load(sample)
        self._used_s = time.monotonic()
        return self._advance(Progress(sample_id, (), 0))

    def preview(self) -> Preview:
        with self.using(None):
            progress = self.state.progress
            if progress and not progress.views and not self.rig.motorised:
                with suppress(Refusal):  # the preview says why no ruling is seen
                    progress = self._plan(progress)
            return self.rig.preview(progress.view if progress else None)

    def capture(self, sample_id: str, finish: bool) -> Captured:
        progress = self.state.progress
        if progress is None or progress.sample_id != sample_id:
            raise UsageError("This sample is no longer on the stage. Begin its loading again.")
        progress = self._photograph(progress, every_view=self.rig.motorised)
        return Captured(progress, None if progress.view else self._conclude(progress, finish))

    def count(self, sample_id: str, finish: bool) -> Revision:
        if not self.unattended:
            raise Refusal("needs-operator", "This stage is moved by hand. Count at the bench.")
        self._require_free()
        try:
            progress = self._photograph(self.begin(sample_id), every_view=True)
            loading_id = self._save(progress)
        except Refusal as refusal:
            return self._store.loadings.record_failure(sample_id, refusal, self.source)
        finally:
            self.end()
        return self._counter.count(loading_id, finish)

    def calibrate(self) -> Exposure:
        with self.using("calibrating"):
            exposure = self.rig.calibrate()
        self._store.loadings.reset_baseline()
        return exposure

    def end(self) -> None:
        """Drop what was photographed, and let the rig rest."""
        self._photos, self._used_s = [], None
        self._indicator.update(progress=None)
        try:
            self.rig.rest()
        except Refusal as refusal:  # the photos are good even if the stage cannot go back
            self._note(refusal)

    def tidy(self) -> None:
        if self._used_s is None:
            return
        idle_s = time.monotonic() - self._used_s
        if idle_s > (ABANDONED_S if self.state.progress else LAMP_IDLE_S):
            self.end()
        elif idle_s > LAMP_IDLE_S:
            self.rig.lamp.switch(False)

    def probe(self) -> None:
        """Ask the devices at the start and after a fault, so that the status mends itself."""
        if self.state.fault is None and self.state.calibrated is not None:
            return
        # Ever more rarely, since asking a dead device holds up other work and fills the log.
        gap_s = min(LONGEST_PROBE_GAP_S, (self._probed_s - self._changed_s) / 2)
        if time.monotonic() - self._probed_s < gap_s:
            return
        self._probed_s = time.monotonic()
        with suppress(Refusal), self.using(None):
            self.rig.imager.frame_at(Exposure())
            self.rig.lamp.switch(True)
            self.rig.lamp.switch(False)
            if self.rig.carriage is not None:
                self.rig.carriage.stage.connect()
            self._indicator.update(fault=None)

    def check(self) -> list[Check]:
        self._require_free()
        with self.using("checking"):
            return check_rig(self.rig)

    @contextmanager
    def using(self, task: Activity | None) -> Iterator[None]:
        try:
            with self._indicator.showing(task):
                yield
            self._changed_s = time.monotonic()
        except Refusal as refusal:
            self._note(refusal)
            raise
        finally:
            self._used_s = time.monotonic()
            self._indicator.update(calibrated=self.rig.imager.is_calibrated())

    def _require_free(self) -> None:
        if self.state.progress is not None:
            raise Refusal("busy", "The operator is photographing a loading. Try again afterwards.")

    def _note(self, refusal: Refusal) -> None:
        if DEVICE_FAULT.fullmatch(refusal.reason):
            fault = Note(refusal.reason, refusal.message, "")
            if fault != self.state.fault:
                self._changed_s = time.monotonic()
                log.warning("%s", refusal)
            self._indicator.update(fault=fault)

    def _advance(self, progress: Progress) -> Progress:
        self._indicator.update(progress=progress)
        return progress

    def _plan(self, progress: Progress) -> Progress:
        views = self.rig.plan()
        self.rig.go_to(views[0])
        self._photos = []
        return self._advance(Progress(progress.sample_id, views, 0))

    def _photograph(self, progress: Progress, every_view: bool) -> Progress:
        with self.using("capturing"):
            if not progress.views or (self.rig.motorised and progress.view):
                progress = self._plan(progress)  # a motor that was stopped has lost its place
            if not progress.taken:
                self._began = self._store.clock.now()
            while (view := progress.view) is not None:
                content = cv2.imencode(".jpg", self.rig.capture().colour, JPEG)[1].tobytes()
                self._photos.append(PhotoFile(f"{view.name}.jpg", content))
                progress = self._advance(replace(progress, taken=progress.taken + 1))
                if progress.view:
                    self.rig.go_to(progress.view)
                if not every_view:
                    break
        return progress

    def _save(self, progress: Progress) -> str:
        save = self._store.loadings.save_photos
        return save(progress.sample_id, self._photos, self.source, began=self._began).loading_id

    def _conclude(self, progress: Progress, finish: bool) -> Revision:
        loading_id = self._save(progress)  # if this fails the photos wait for another try
        self.end()
        return self._counter.count(loading_id, finish)
