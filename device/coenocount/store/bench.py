"""A capture, and what the rig's earlier loadings say about it."""

from dataclasses import astuple, dataclass, replace
from statistics import median

from pydantic import TypeAdapter

from coenocount.clock import Moment
from coenocount.counting.notes import Note
from coenocount.lab import plausibility
from coenocount.lab.plausibility import BASELINE_LOADINGS, Reading
from coenocount.lab.same_slide import is_same_slide
from coenocount.lab.sample import Sample, Source
from coenocount.result import Count
from coenocount.store.analyses import Analyses, centres_um
from coenocount.store.codec import MOMENT
from coenocount.store.ledger import Ledger

RECENT_LOADINGS = 4  # of other samples; a chamber has two sides, and a bench a chamber or two


@dataclass(frozen=True)
class Capture:
    """The photos of one loading, safe on disk."""

    loading_id: str
    sample_id: str
    source: Source
    moment: Moment
    settled_s: float | None  # None where no timer was started
    clock_jumped: bool  # since the sampling time was entered
    separate: bool  # the photos need not overlap


CAPTURE = TypeAdapter(Capture)


def as_retake(capture: Capture, first: Capture) -> Capture:
    """A slide has been settling since before its first photos, whatever the timer says now."""
    if first.source == "import":
        return capture
    stood_s = (first.settled_s or 0) + capture.moment.seconds_since(first.moment)
    return replace(capture, settled_s=max(stood_s, capture.settled_s or 0))


class Bench:
    def __init__(self, ledger: Ledger, analyses: Analyses) -> None:
        self._ledger = ledger
        self._database = ledger.database
        self._analyses = analyses

    def slide(self, sample: Sample, loading_id: str, count: Count) -> str:
        """The filling of this sample that the count shows again, or else its own id."""
        centres, files = centres_um(count), self._files(loading_id)
        for other in sample.loadings:
            if other.analysis is not None and (
                files & self._files(other.id)
                or is_same_slide(self._analyses.centres_um(other.analysis), centres)
            ):
                return other.slide
        return loading_id

    def flags(self, capture: Capture, count: Count) -> tuple[Note, ...]:
        flags = [self._old_slide(capture, count)]
        if capture.source != "import":
            # A simulated slide has nothing to settle, but keeps to a timer that was started.
            if capture.source == "camera" or capture.settled_s is not None:
                flags.append(plausibility.settling_flag(capture.settled_s, self._ledger.policy))
            flags.extend(self._drift(capture.source, count))
        return tuple(flag for flag in flags if flag)

    def spend_timer(self, capture: Capture) -> None:
        """A settled count uses the timer up. After early or refused photos it runs on."""
        if capture.source == "import" or (capture.settled_s or 0) < self._ledger.policy.settling_s:
            return
        loaded = self._database.value("SELECT loaded FROM samples WHERE id = ?", capture.sample_id)
        # One that was started after these photos is the next filling's.
        if loaded and capture.moment.seconds_since(MOMENT.validate_json(loaded)) >= 0:
            self._database.rows("UPDATE samples SET loaded = NULL WHERE id = ?", capture.sample_id)

    def _files(self, loading_id: str) -> set[str]:
        rows = self._database.rows("SELECT file FROM photos WHERE loading = ?", loading_id)
        return {file for (file,) in rows}

    def _old_slide(self, capture: Capture, count: Count) -> Note | None:
        recent = self._database.rows(
            "SELECT analyses.id, culture FROM analyses "
            "CROSS JOIN captures ON captures.id = loading "
            "CROSS JOIN samples ON samples.id = sample "
            "WHERE sample != ? AND state != 'void' ORDER BY analyses.id DESC LIMIT ?",
            *(capture.sample_id, RECENT_LOADINGS),
        )
        centres = centres_um(count)
        for analysis, culture in recent:
            if is_same_slide(self._analyses.centres_um(analysis), centres):
                return plausibility.old_slide_flag(culture)
        return None

    def _drift(self, source: Source, count: Count) -> list[Note]:
        reading = Reading(
            median(field.um_per_px for field in count.fields),
            median(field.quality.light for field in count.fields),
        )
        sql = "SELECT um_per_px, light FROM baseline WHERE source = ?"
        baseline = [Reading(*row) for row in self._database.rows(sql, source)]
        flags = plausibility.drift_flags(reading, baseline, self._ledger.policy)
        if len(baseline) < BASELINE_LOADINGS and not flags:
            self._database.rows("INSERT INTO baseline VALUES (?, ?, ?)", source, *astuple(reading))
        return flags
