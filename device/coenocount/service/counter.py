"""From stored photos to a stored count. New, imported and recovered loadings all come this way."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module

from coenocount.analysis import analyse
from coenocount.errors import Refusal, UsageError
from coenocount.files import printable
from coenocount.lab.revision import Revision
from coenocount.models import load_model
from coenocount.photos import Photo, read_photo
from coenocount.result import Count
from coenocount.service.indicator import Indicator
from coenocount.settings import CountingSettings
from coenocount.store.store import Store

MAX_RETRIES = 3  # photos that exhaust the memory must not stop the service at every start
_GIVEN_UP = (
    "interrupted",
    "The analysis was cut short several times. The photos are kept: analyse them again, "
    "or use smaller ones.",
)

log = logging.getLogger(__name__)


class Counter:
    """Use it on the working loop."""

    def __init__(
        self,
        store: Store,
        settings: CountingSettings,
        indicator: Indicator,
        heartbeat: Callable[[], object],
    ) -> None:
        self.model = load_model(settings.profile, settings.model)
        import_module("scipy.spatial")  # now, so that no count waits for it
        self._indicator = indicator
        self._store = store
        self._options = settings.options()
        self._heartbeat = heartbeat

    def count(self, loading_id: str, finish: bool = False) -> Revision:
        """Photos that give no number are recorded as a failure."""
        options = replace(self._options, separate=self._store.loadings.capture(loading_id).separate)
        return self._record(loading_id, lambda photos: analyse(photos, self.model, options), finish)

    def recount(self, loading_id: str, earlier: Count) -> Revision:
        """The chamber's depth and the rule were facts of that day, so only the model is new."""
        if earlier.profile != self.model.profile:
            raise UsageError(f"It was counted as {earlier.profile}. Set counting.profile to that.")
        options = replace(earlier.options, dilution=1.0)
        return self._record(loading_id, lambda photos: analyse(photos, self.model, options), False)

    def catch_up(self) -> None:
        """Count what a crash or a full disk left between saving and counting."""
        for capture in self._store.loadings.unanalysed():
            if self._store.loadings.note_retry(capture.loading_id) > MAX_RETRIES:
                self._store.loadings.record_refusal(capture.loading_id, Refusal(*_GIVEN_UP))
            else:
                self.count(capture.loading_id)

    def _record(
        self, loading_id: str, analysis: Callable[[Iterator[Photo]], Count], finish: bool
    ) -> Revision:
        try:
            with self._indicator.showing("analysing"):
                count = analysis(self._photos(loading_id))
        except Refusal as refusal:
            log.warning("Loading %s gave no count. %s", loading_id, refusal)
            return self._store.loadings.record_refusal(loading_id, refusal)
        except Exception as error:  # or these photos would be tried again for ever
            log.exception("The analysis of loading %s failed.", loading_id)
            message = f"The analysis failed ({type(error).__name__}). Photograph the slide again."
            return self._store.loadings.record_refusal(loading_id, Refusal("internal", message))
        log.info("Loading %s has %d cells in %d coenobia.", loading_id, count.cells, count.coenobia)
        return self._store.loadings.record_count(loading_id, count, finish)

    def _photos(self, loading_id: str) -> Iterator[Photo]:
        for stored in self._store.photos.of(loading_id):
            self._heartbeat()
            try:
                yield replace(read_photo(stored.path), name=stored.name)
            except Refusal as refusal:
                message = refusal.message.replace(printable(stored.path), stored.name)
                raise Refusal(refusal.reason, message) from None
