"""Reviewing a sample. Each edit is saved at once; nothing is published until a person says so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from coenocount.counting.notes import Note
from coenocount.counting.records import CountedObject, CountedSquare
from coenocount.errors import UsageError
from coenocount.lab.edits import Action, Edit, Step
from coenocount.lab.revision import Revision, Verdict
from coenocount.lab.sample import Loading, Sample
from coenocount.result import Count
from coenocount.store.analyses import Analyses
from coenocount.store.ledger import Ledger, find_loading, with_loading


@dataclass(frozen=True)
class Review:
    """One loading with all its saved edits."""

    count: Count  # at the sample's dilution
    preview: Verdict  # the whole sample, were its edits published now
    undo_steps: int
    redo_steps: int
    unpublished: bool


@dataclass(frozen=True)
class Change:
    """What an edit, an undo or a redo did. It is small however many objects the loading has."""

    objects: dict[int, CountedObject]  # those that changed or were added, by index
    object_count: int  # falls when an addition is undone
    squares: tuple[CountedSquare, ...]
    flags: tuple[Note, ...]
    advice: tuple[Note, ...]
    preview: Verdict
    undo_steps: int
    redo_steps: int
    unpublished: bool

    def applied_to(self, before: Review) -> Review:
        known = dict(enumerate(before.count.objects)) | self.objects
        objects = tuple(known[index] for index in range(self.object_count))
        count = replace(
            before.count,
            objects=objects,
            squares=self.squares,
            flags=self.flags,
            advice=self.advice,
        )
        return Review(count, self.preview, self.undo_steps, self.redo_steps, self.unpublished)


class Reviews:
    def __init__(self, ledger: Ledger, analyses: Analyses) -> None:
        self._ledger = ledger
        self._database = ledger.database
        self._analyses = analyses

    def get(self, sample_id: str, loading_id: str) -> Review:
        """Start or resume."""
        with self._database.transaction():
            sample = self._ledger.head(sample_id).sample
            return self._review(sample, *_analysed(sample, loading_id))

    def published_count(self, sample_id: str, loading_id: str) -> Count:
        """The objects behind the latest revision, at the sample's dilution."""
        sample = self._ledger.head(sample_id).sample
        loading, analysis = _analysed(sample, loading_id)
        return _diluted(self._analyses.count(analysis, loading.last_edit), sample)

    def published_squares(self, sample_id: str, loading_id: str) -> list[tuple[CountedSquare, int]]:
        """Each square of `published_count`, with its cells."""
        count = self.published_count(sample_id, loading_id)
        return list(zip(count.squares, (cells for cells, _ in count.square_totals), strict=True))

    def draft_count(self, sample_id: str, loading_id: str) -> Count:
        """The objects with every saved edit, in the chamber's own dilution."""
        _, analysis = _analysed(self._ledger.head(sample_id).sample, loading_id)
        return self._analyses.count(analysis)

    def edit(self, sample_id: str, loading_id: str, edits: Sequence[Edit]) -> Change:
        """The edits are one step for undo. If one is impossible, none is saved."""
        if not edits:
            raise UsageError("There is no edit to save.")
        return self._log(sample_id, loading_id, "do", tuple(edits))

    def undo(self, sample_id: str, loading_id: str) -> Change:
        return self._log(sample_id, loading_id, "undo")

    def redo(self, sample_id: str, loading_id: str) -> Change:
        return self._log(sample_id, loading_id, "redo")

    def publish(self, sample_id: str, reason: str = "") -> Revision:
        """One revision with the saved edits, from a person who has not checked all the rest."""
        with self._database.transaction():
            sample = self._ledger.live(sample_id)
            edited = self._with_drafts(sample)
            if edited == sample:
                return self._ledger.head(sample_id)
            self._database.rows("DELETE FROM drafts WHERE sample = ?", sample_id)
            return self._ledger.revise(edited, "corrected", reason)

    def accept(self, sample_id: str, finish: bool = False, seen: int | None = None) -> Revision:
        """One revision with the saved edits, in which a person vouches for every pooled loading.

        `seen` is the revision that they looked at. If the sample has moved on, nothing is accepted.
        """
        with self._database.transaction():
            old, head = self._ledger.live(sample_id), self._ledger.head(sample_id)
            if seen not in (None, head.number):
                raise UsageError("The sample changed during the review. Look at it again.")
            if not old.pooled:
                raise UsageError("This sample has no count to accept.")
            new = replace(self._with_drafts(old), accepted=True)
            for loading in new.pooled:
                new = with_loading(new, replace(loading, reviewed=True))
            new = self._ledger.finished(new) if finish else new
            self._database.rows("DELETE FROM drafts WHERE sample = ?", sample_id)
            return head if new == old else self._ledger.revise(new, "accepted")

    def _log(self, sample_id: str, loading_id: str, action: Action, step: Step = ()) -> Change:
        with self._database.transaction():
            sample = self._ledger.live(sample_id)
            loading, analysis = _analysed(sample, loading_id)
            if loading.void:
                raise UsageError("This loading is void, so it cannot be corrected.")
            done, undone = self._analyses.steps(analysis)
            if (action == "undo" and not done) or (action == "redo" and not undone):
                raise UsageError(f"There is nothing to {action}.")
            before = self._analyses.count(analysis)
            self._analyses.log(analysis, action, step)
            published = self._analyses.steps(analysis, loading.last_edit)[0]
            self._database.rows("DELETE FROM drafts WHERE analysis = ?", analysis)
            if self._analyses.steps(analysis)[0] != published:
                self._database.rows("INSERT INTO drafts VALUES (?, ?)", analysis, sample_id)
            return _change(before, self._review(sample, loading, analysis))

    def _review(self, sample: Sample, loading: Loading, analysis: int) -> Review:
        done, undone = self._analyses.steps(analysis)
        edited = self._with_drafts(sample)
        return Review(
            count=_diluted(self._analyses.count(analysis), sample),
            preview=self._ledger.preview(edited),
            undo_steps=len(done),
            redo_steps=len(undone),
            unpublished=find_loading(edited, loading.id) != loading,
        )

    def _with_drafts(self, sample: Sample) -> Sample:
        rows = self._database.rows("SELECT analysis FROM drafts WHERE sample = ?", sample.id)
        for loading in sample.loadings:
            if loading.analysis is not None and (loading.analysis,) in rows:
                edited = self._analyses.tallied(replace(loading, reviewed=False), loading.analysis)
                sample = replace(with_loading(sample, edited), accepted=False)
        return sample


def _change(before: Count, after: Review) -> Change:
    count = after.count
    pairs = enumerate(zip_longest(before.objects, count.objects))
    return Change(
        objects={
            index: new for index, (old, new) in pairs if new and new is not old and new != old
        },
        object_count=len(count.objects),
        squares=count.squares,
        flags=count.flags,
        advice=count.advice,
        preview=after.preview,
        undo_steps=after.undo_steps,
        redo_steps=after.redo_steps,
        unpublished=after.unpublished,
    )


def _analysed(sample: Sample, loading_id: str) -> tuple[Loading, int]:
    loading = find_loading(sample, loading_id)
    if loading.analysis is None:
        raise UsageError("This loading has no objects to review.")
    return loading, loading.analysis


def _diluted(count: Count, sample: Sample) -> Count:
    return replace(count, options=replace(count.options, dilution=sample.dilution.factor))
