"""Look up what the lab's other records say about a sample."""

from coenocount.lab.assessment import PROOFS_NEEDED, Context
from coenocount.lab.culture import CultureEvent
from coenocount.lab.growth import WINDOW, Point
from coenocount.lab.sample import Sample
from coenocount.store.codec import utc
from coenocount.store.database import Database

MAX_POINTS = 100


def context_of(database: Database, sample: Sample) -> Context:
    """Simulated and real samples never speak for each other."""
    if sample.culture is None or not sample.pooled:
        return Context()
    earlier = _earlier_points(database, sample)
    strain = strain_of(database, sample.culture)
    since = earlier[0].at if earlier else sample.sampled_at
    return Context(
        earlier=earlier,
        events=events_of(database, sample.culture, since.timestamp()),
        in_review=bool(database.value("SELECT 1 FROM drafts WHERE sample = ?", sample.id)),
        blank_cells_per_ml=_latest_blank(database, sample),
        proven_models={
            loading.model_version
            for loading in sample.pooled
            if proofs(database, loading.model_version, strain, sample.simulated) >= PROOFS_NEEDED
        },
    )


def strain_of(database: Database, culture: str) -> str:
    return str(database.value("SELECT strain FROM cultures WHERE name = ?", culture))


def proofs(database: Database, model_version: str, strain: str, simulated: bool) -> int:
    sql = "SELECT count(*) FROM proofs WHERE model = ? AND strain = ? AND simulated = ?"
    return int(database.value(sql, model_version, strain, simulated))


def events_of(database: Database, culture: str, since: float = -1e18) -> list[CultureEvent]:
    rows = database.rows(
        "SELECT id, kind, at, factor, note FROM events WHERE culture = ? AND at >= ? "
        "AND id NOT IN (SELECT event FROM voided_events) ORDER BY at, id",
        culture,
        since,
    )
    return [
        CultureEvent(event_id, culture, kind, utc(at), factor, note)
        for event_id, kind, at, factor, note in rows
    ]


def _earlier_points(database: Database, sample: Sample) -> list[Point]:
    rows = database.rows(
        "SELECT sampled_at, cells_per_ml, relative_error FROM samples "
        "WHERE culture = ? AND sampled_at <= ? AND id != ? AND simulated = ? "
        "AND cells_per_ml IS NOT NULL ORDER BY sampled_at DESC LIMIT ?",
        *(sample.culture, sample.sampled_at.timestamp(), sample.id, sample.simulated, MAX_POINTS),
    )
    points = [Point(utc(at), cells_per_ml, error) for at, cells_per_ml, error in rows]
    return [p for n, p in enumerate(points) if n < 2 or points[0].at - p.at <= WINDOW][::-1]


def _latest_blank(database: Database, sample: Sample) -> float:
    """The last one taken before the sample's last photos, so a later blank changes nothing."""
    found = database.value(
        "SELECT blank_cells_per_ml FROM samples INDEXED BY blanks "
        "WHERE blank_cells_per_ml IS NOT NULL AND simulated = ? AND sampled_at <= ? "
        "ORDER BY seq DESC LIMIT 1",
        sample.simulated,
        sample.pooled[-1].captured_at.timestamp(),
    )
    return float(found or 0)
