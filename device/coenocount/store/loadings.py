"""Adding loadings to samples: photos first, then their count or the reason that there is none."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

from coenocount.clock import Moment
from coenocount.counting.notes import Note
from coenocount.counting.options import CountOptions
from coenocount.counting.tally import Tally, largest_coenobium, squares_volume_ml
from coenocount.errors import Refusal, UsageError
from coenocount.lab.carry_over import REGROUPED, carry_over
from coenocount.lab.entries import check_range
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Loading, Sample, Source
from coenocount.result import MAX_CELLS, Count
from coenocount.store.analyses import Analyses
from coenocount.store.bench import CAPTURE, Bench, Capture, as_retake
from coenocount.store.codec import MOMENT
from coenocount.store.ledger import Ledger, find_loading, with_loading
from coenocount.store.photos import PhotoFile, Photos

MAX_LOADINGS = 100
MAX_HAND_COENOBIA = 100_000
MAX_HAND_SQUARES = 1000


class Loadings:
    def __init__(self, ledger: Ledger, photos: Photos, analyses: Analyses) -> None:
        self._ledger = ledger
        self._database = ledger.database
        self._photos = photos
        self._analyses = analyses
        self._bench = Bench(ledger, analyses)

    def save_photos(
        self,
        sample_id: str,
        photos: Sequence[PhotoFile],
        source: Source,
        separate: bool = False,
        began: Moment | None = None,
    ) -> Capture:
        """Call before analysing. The capture stays in `unanalysed` until its outcome is stored.

        `began` is when the first photo was taken, if not just now.
        """
        if not photos or source == "hand":
            raise UsageError("A loading needs at least one photo, or else a hand count.")
        with self._database.transaction():
            self.open_sample(sample_id)
            now = self._ledger.clock.now()
            sql = "SELECT registered, loaded FROM samples WHERE id = ?"
            [(registered, loaded)] = self._database.rows(sql, sample_id)
            capture = Capture(
                loading_id=uuid.uuid4().hex,
                sample_id=sample_id,
                source=source,
                moment=now,
                settled_s=loaded
                and max(0, (began or now).seconds_since(MOMENT.validate_json(loaded))),
                clock_jumped=now.jumped_since(MOMENT.validate_json(registered)),
                separate=separate,
            )
            ids = (capture.loading_id, sample_id)
            self._database.rows(
                "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?)",
                *(*ids, now.utc.timestamp(), CAPTURE.dump_json(capture).decode()),
            )
            self._database.rows("INSERT INTO unanalysed VALUES (?, ?, 0)", *ids)
            self._photos.add(capture.loading_id, photos)
            return capture

    def capture(self, loading_id: str) -> Capture:
        record = self._database.value("SELECT record FROM captures WHERE id = ?", loading_id)
        if record is None:
            raise UsageError(f"There is no loading {loading_id!r} with photos.")
        return CAPTURE.validate_json(record)

    def unanalysed(self) -> list[Capture]:
        """What a crash or a full disk left between saving and counting, oldest first."""
        sql = "SELECT record FROM unanalysed CROSS JOIN captures ON id = loading ORDER BY seq"
        return [CAPTURE.validate_json(record) for (record,) in self._database.rows(sql)]

    def note_retry(self, loading_id: str) -> int:
        """How often this unanalysed capture has now been taken up again."""
        sql = "UPDATE unanalysed SET retries = retries + 1 WHERE loading = ? RETURNING retries"
        return int(self._database.value(sql, loading_id) or 0)

    def record_count(self, loading_id: str, count: Count, finish: bool = False) -> Revision:
        """The sample's dilution applies, not the count's.

        A second count of the same loading is a re-analysis. It keeps every saved correction, and
        has to be reviewed anew.
        """
        with self._database.transaction():
            capture, sample, loading = self._take(loading_id)
            previous, analysis = loading.analysis, self._analyses.add(loading_id, count)
            if previous is None:
                slide = self._bench.slide(sample, loading_id, count)
                if slide != loading_id:
                    capture = as_retake(capture, self.capture(slide))
                flags = self._bench.flags(capture, count)
                loading = replace(loading, slide=slide, bench_flags=flags)
                self._bench.spend_timer(capture)
            else:
                loading = self._carry_over(loading, previous, analysis, count)
            loading = self._analyses.tallied(replace(loading, reviewed=False), analysis, count)
            new = with_loading(sample, loading)
            if new.role(loading) == "pooled":
                new = replace(new, accepted=False)
            new = self._ledger.finished(new) if finish else new
            return self._ledger.revise(new, "loading" if previous is None else "reanalysed")

    def record_refusal(self, loading_id: str, refusal: Refusal) -> Revision:
        """Saved photos gave no number. A failed re-analysis raises, and leaves the count alone."""
        with self._database.transaction():
            _, sample, loading = self._take(loading_id)
            if loading.tally is not None:
                raise refusal
            loading = replace(loading, refusal=_note(refusal))
            return self._ledger.revise(with_loading(sample, loading), "failure")

    def record_failure(self, sample_id: str, refusal: Refusal, source: Source) -> Revision:
        """There were not even photos: the camera, the stage or the disk failed."""
        with self._database.transaction():
            loading = self._new_loading(uuid.uuid4().hex, source, self._ledger.clock.now())
            sample = self.open_sample(sample_id)
            loading = replace(loading, refusal=_note(refusal))
            return self._ledger.revise(with_loading(sample, loading), "failure")

    def add_hand_count(
        self,
        sample_id: str,
        by_cells: Mapping[int, int],
        squares: int = 25,
        depth_um: float = 100.0,
        profile: str = "scenedesmus",
    ) -> Revision:
        """`by_cells` gives the number of coenobia of each size, in so many 200 µm squares."""
        check_range(squares, 1, MAX_HAND_SQUARES, "number of squares")
        for cells, number in by_cells.items():
            if type(cells) is not int or type(number) is not int:
                raise UsageError("A hand count holds whole numbers only.")
            check_range(cells, 1, MAX_CELLS, "number of cells in a coenobium")
            check_range(number, 0, MAX_HAND_COENOBIA, "number of coenobia")
        volume_ml = squares_volume_ml(squares, CountOptions(depth_um=depth_um).depth_um)
        tally = Tally(dict(by_cells), volume_ml, largest=largest_coenobium(profile))
        with self._database.transaction():
            loading = self._new_loading(uuid.uuid4().hex, "hand", self._ledger.clock.now())
            loading = replace(loading, tally=tally, squares=squares, depth_um=depth_um)
            sample = replace(self.open_sample(sample_id), accepted=False)
            return self._ledger.revise(with_loading(sample, loading), "loading")

    def void(self, sample_id: str, loading_id: str, reason: str = "") -> Revision:
        """Take it out of the sample. Later photos of the same slide then take its place."""
        with self._database.transaction():
            old = self._ledger.live(sample_id)
            loading = find_loading(old, loading_id)
            if loading.void:
                return self._ledger.head(sample_id)
            self._database.rows("DELETE FROM drafts WHERE analysis = ?", loading.analysis)
            new = with_loading(old, replace(loading, void=True))
            accepted = old.accepted and all(each.reviewed for each in new.pooled)
            new = replace(new, accepted=accepted and bool(new.pooled))
            return self._ledger.revise(new, "loading-voided", reason)

    def reset_baseline(self) -> None:
        """After the rig is set up again: the next loadings define its scale and light."""
        self._database.rows("DELETE FROM baseline")

    def open_sample(self, sample_id: str) -> Sample:
        """The sample, if it can take another loading."""
        sample = self._ledger.live(sample_id)
        if sample.state != "open":
            raise UsageError("This sample is finished. Reopen it to add a loading.")
        if len(sample.loadings) >= MAX_LOADINGS:
            raise UsageError(f"This sample has {MAX_LOADINGS} loadings. Start a new one.")
        return sample

    def _take(self, loading_id: str) -> tuple[Capture, Sample, Loading]:
        """The loading whose outcome is about to be recorded."""
        capture = self.capture(loading_id)
        sample = self._ledger.live(capture.sample_id)
        sql = "DELETE FROM unanalysed WHERE loading = ? RETURNING 1"
        if not self._database.value(sql, loading_id):
            known = find_loading(sample, loading_id)
            return capture, sample, replace(known, analysed_at=self._ledger.clock.now().utc)
        if capture.clock_jumped:
            sample = replace(sample, clock="jumped")
        return capture, sample, self._new_loading(loading_id, capture.source, capture.moment)

    def _new_loading(self, loading_id: str, source: Source, captured: Moment) -> Loading:
        now = self._ledger.clock.now().utc
        return Loading(loading_id, source, captured.utc, now, captured.synchronised, loading_id)

    def _carry_over(self, loading: Loading, previous: int, analysis: int, count: Count) -> Loading:
        step, exact = carry_over(self._analyses.count(previous), count)
        if step:
            self._analyses.log(analysis, "do", step)
        self._database.rows("DELETE FROM drafts WHERE analysis = ?", previous)
        if exact or REGROUPED in loading.bench_flags:
            return loading
        return replace(loading, bench_flags=(*loading.bench_flags, REGROUPED))


def _note(refusal: Refusal) -> Note:
    return Note(refusal.reason, refusal.message, "")  # a refusal's message holds its remedy
