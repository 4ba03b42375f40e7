"""The one place where a sample changes: a revision and its outbox row, in one transaction."""

from dataclasses import replace

from coenocount.clock import Clock
from coenocount.errors import UsageError
from coenocount.lab.assessment import assess, growth_point, is_proof
from coenocount.lab.entries import clean_note
from coenocount.lab.policy import LabPolicy
from coenocount.lab.revision import Cause, Revision, Verdict
from coenocount.lab.sample import Loading, Sample
from coenocount.store.codec import REVISION
from coenocount.store.context import MAX_POINTS, context_of, strain_of
from coenocount.store.database import Database
from coenocount.store.outbox import Outbox

HEADS = "SELECT record FROM samples JOIN revisions ON revisions.id = head"


class Ledger:
    """Callers read a sample and revise it within one transaction."""

    def __init__(self, database: Database, outbox: Outbox, clock: Clock, policy: LabPolicy) -> None:
        self.database = database
        self.clock = clock
        self.policy = policy
        self.outbox = outbox

    def head(self, sample_id: str) -> Revision:
        record = self.database.value(f"{HEADS} WHERE samples.id = ?", sample_id)
        if record is None:
            raise UsageError(f"There is no sample {sample_id!r}.")
        return REVISION.validate_json(record)

    def live(self, sample_id: str) -> Sample:
        """A sample that may still change."""
        sample = self.head(sample_id).sample
        if sample.state == "void":
            raise UsageError("This sample is void. Start a new one.")
        return sample

    def finished(self, sample: Sample) -> Sample:
        if self.database.value("SELECT 1 FROM unanalysed WHERE sample = ?", sample.id):
            raise UsageError("A loading of this sample is still being analysed. Wait for it.")
        if not sample.loadings:
            raise UsageError("This sample has no loading. Count one, or void the sample.")
        return replace(sample, state="finished")

    def assess(self, sample: Sample) -> Verdict:
        return assess(sample, context_of(self.database, sample), self.policy)

    def preview(self, edited: Sample) -> Verdict:
        """For a sample whose saved edits are in its tallies, but not yet published."""
        context = replace(context_of(self.database, edited), in_review=False)
        return assess(edited, context, self.policy)

    def revise(self, sample: Sample, cause: Cause, reason: str = "") -> Revision:
        before = self._point(sample.id)
        revision = self._append(sample, cause, reason)
        for culture, at, _ in sorted(before ^ self._point(sample.id)):
            self.reassess_next(culture, at)
        return revision

    def reassess_next(self, culture: str, after: float) -> None:
        """The past of a culture changed, which may raise or settle doubts about what came next.

        The first sample that was believed is the last to be looked at: later ones rest on it.
        """
        following = self.database.rows(
            "SELECT id, cells_per_ml FROM samples WHERE culture = ? AND sampled_at > ? "
            "AND state != 'void' ORDER BY sampled_at LIMIT ?",
            *(culture, after, MAX_POINTS),
        )
        for sample_id, believed in following:
            head = self.head(sample_id)
            if _codes(self.assess(head.sample)) != _codes(head.verdict):
                self._append(head.sample, "reassessed", "")
            if believed is not None:
                return

    def outdate_unsent(self, culture: str) -> None:
        """A count that is still in the outbox must not reach a pump after a later dilution."""
        newest = self.database.value(
            "SELECT samples.id FROM outbox JOIN revisions ON revisions.id = revision "
            "JOIN samples ON samples.id = sample WHERE samples.culture = ? "
            "AND revision = head AND record ->> '$.verdict.fit' ORDER BY sampled_at DESC LIMIT 1",
            culture,
        )
        if newest is not None and not self.assess(sample := self.head(newest).sample).fit:
            self._append(sample, "reassessed", "")

    def _append(self, sample: Sample, cause: Cause, reason: str) -> Revision:
        self._index_proofs(sample)
        verdict = self.assess(sample)
        if sample.accepted and cause != "accepted" and self._has_new_doubt(sample, verdict):
            sample = replace(sample, accepted=False)  # nobody has accepted this doubt
            verdict = self.assess(sample)
        number = self.database.value("SELECT next_number FROM samples WHERE id = ?", sample.id)
        now = self.clock.now().utc
        revision = Revision(sample, number, cause, clean_note(reason), now, verdict)
        row = self.database.value(
            "INSERT INTO revisions (sample, number, record) VALUES (?, ?, ?) RETURNING id",
            *(sample.id, number, REVISION.dump_json(revision).decode()),
        )
        self._index(revision, row)
        self.outbox.add(revision, row)
        return revision

    def _point(self, sample_id: str) -> set[tuple[str, float, float]]:
        """Where the sample lies on a culture's curve, if anywhere."""
        sql = "SELECT culture, sampled_at, cells_per_ml FROM samples WHERE id = ?"
        return {row for row in self.database.rows(sql, sample_id) if row[2] is not None}

    def _has_new_doubt(self, sample: Sample, verdict: Verdict) -> bool:
        """To accept one implausible count is not to accept another number, or another flask."""
        head = self.head(sample.id)
        accepted = _codes(head.verdict)
        if (sample.culture, sample.dilution) != (head.sample.culture, head.sample.dilution):
            accepted.discard("implausible")
        return not _codes(verdict) <= accepted

    def _index(self, revision: Revision, row: int) -> None:
        sample, result = revision.sample, revision.verdict.result
        point = growth_point(sample, revision.verdict)
        self.database.rows(
            "UPDATE samples SET next_number = next_number + 1, head = ?, culture = ?, "
            "sampled_at = ?, state = ?, simulated = ?, cells_per_ml = ?, relative_error = ?, "
            "blank_cells_per_ml = ? WHERE id = ?",
            *(row, sample.culture, sample.sampled_at.timestamp(), sample.state, sample.simulated),
            *((point.cells_per_ml, point.relative_error) if point else (None, None)),
            result.cells / result.volume_ml if result and sample.culture is None else None,
            sample.id,
        )

    def _index_proofs(self, sample: Sample) -> None:
        self.database.rows("DELETE FROM proofs WHERE sample = ?", sample.id)
        if sample.culture is None or sample.state == "void":
            return
        strain = strain_of(self.database, sample.culture)
        for loading in filter(is_proof, sample.pooled):
            self.database.rows(
                "INSERT INTO proofs VALUES (?, ?, ?, ?)",
                *(sample.id, loading.model_version, strain, sample.simulated),
            )


def find_loading(sample: Sample, loading_id: str) -> Loading:
    for loading in sample.loadings:
        if loading.id == loading_id:
            return loading
    raise UsageError(f"This sample has no loading {loading_id!r}.")


def with_loading(sample: Sample, loading: Loading) -> Sample:
    """Replace the loading of that id, or add it."""
    loadings = {each.id: each for each in (*sample.loadings, loading)}
    return replace(sample, loadings=tuple(loadings.values()))


def _codes(verdict: Verdict) -> set[str]:
    return {flag.code for flag in verdict.flags}
