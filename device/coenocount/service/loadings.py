"""Operations on loadings that do not come from the rig."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coenocount.errors import UsageError
from coenocount.lab.revision import Revision
from coenocount.store.ledger import find_loading
from coenocount.store.photos import PhotoFile
from coenocount.store.store import Store
from coenocount.vision.placement import check_photo_count

if TYPE_CHECKING:  # a client reads only the signatures, and should start quickly
    from coenocount.service.counter import Counter
    from coenocount.service.loop import WorkingLoop
    from coenocount.settings import CountingSettings


class LoadingOperations:
    def __init__(
        self, loop: WorkingLoop, store: Store, counter: Counter, settings: CountingSettings
    ) -> None:
        self._loop = loop
        self._store = store
        self._counter = counter
        self._settings = settings

    def import_photos(
        self, sample_id: str, photos: list[PhotoFile], separate: bool = False, finish: bool = False
    ) -> Revision:
        """The photos of one loading. If they give no number, the revision says why."""
        check_photo_count(len(photos))

        def count() -> Revision:
            capture = self._store.loadings.save_photos(sample_id, photos, "import", separate)
            return self._counter.count(capture.loading_id, finish)

        return self._loop.run(count)

    def hand_count(self, sample_id: str, by_cells: dict[int, int], squares: int = 25) -> Revision:
        """`by_cells` gives the number of coenobia of each size, in so many 200 µm squares."""
        depth_um, profile = self._settings.depth_um, self._settings.profile
        return self._store.loadings.add_hand_count(sample_id, by_cells, squares, depth_um, profile)

    def reanalyse(self, sample_id: str, loading_id: str) -> Revision:
        """With the present model. A person's corrections are kept."""

        def count() -> Revision:
            sample = self._store.samples.get(sample_id).sample
            if sample.role(loading := find_loading(sample, loading_id)) == "void":
                raise UsageError("This loading is void, so it cannot be analysed again.")
            if loading.analysis is None:
                return self._counter.count(loading_id)
            earlier = self._store.reviews.published_count(sample_id, loading_id)
            return self._counter.recount(loading_id, earlier)

        return self._loop.run(count)

    def void(self, sample_id: str, loading_id: str, reason: str = "") -> Revision:
        return self._store.loadings.void(sample_id, loading_id, reason)
