"""One sample as one HTML page that needs no other file."""

import base64
import io
from dataclasses import dataclass
from datetime import timedelta

from jinja2 import Environment, PackageLoader, StrictUndefined

from coenocount import figures
from coenocount.errors import Refusal
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Loading
from coenocount.overlay import draw_overlay
from coenocount.overlay.style import COLOURS
from coenocount.photos import read_colour
from coenocount.reports import curve
from coenocount.store.store import Store
from coenocount.vision.chamber import SQUARES_PER_SIDE

CURVE_SPAN = timedelta(days=30)
MAX_CURVE_SAMPLES = 400
OVERLAY_PX = (1600, 2400)

_PAGES = Environment(
    loader=PackageLoader("coenocount.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters["time"] = lambda at: f"{at:%Y-%m-%d %H:%M} UTC"


@dataclass(frozen=True)
class Evidence:
    """What a reader needs to check one loading."""

    tally_sheet: list[list[str]]  # cells in each square; empty where squares share a place
    overlay: str | None  # a JPEG in base 64
    no_overlay: str = ""


def sample_report(store: Store, sample_id: str) -> str:
    revisions = store.samples.revisions(sample_id)
    head = revisions[-1]
    sample = head.sample
    return _PAGES.get_template("report.html").render(
        head=head,
        sample=sample,
        verdict=head.verdict,
        result=head.verdict.result,
        revisions=revisions,
        strain=sample.culture and store.cultures.get(sample.culture).strain,
        evidence={
            loading.id: _evidence(store, sample.id, loading)
            for loading in sample.pooled
            if loading.analysis is not None
        },
        curve=_curve(store, head),
        frame=curve,
        figures=figures,
        colours=COLOURS,
        written_at=store.clock.now().utc,
    )


def _curve(store: Store, head: Revision) -> curve.Curve | None:
    sample = head.sample
    if sample.culture is None:
        return None
    since, until = sample.sampled_at - CURVE_SPAN, sample.sampled_at + timedelta(seconds=1)
    history = store.samples.history(sample.culture, since, until, MAX_CURVE_SAMPLES)
    alike = [revision for revision in history if revision.sample.simulated == sample.simulated]
    return curve.lay_out(alike, store.cultures.events(sample.culture), sample.id)


def _evidence(store: Store, sample_id: str, loading: Loading) -> Evidence:
    count = store.reviews.published_count(sample_id, loading.id)
    places = {
        (square.row, square.column): "out" if square.excluded else str(cells)
        for square, (cells, _) in zip(count.squares, count.square_totals, strict=True)
    }
    side = range(SQUARES_PER_SIDE if len(places) == len(count.squares) else 0)
    sheet = [[places.get((row, column), "") for column in side] for row in side]
    try:
        picture = draw_overlay(count, (read_colour(p.path) for p in store.photos.of(loading.id)))
    except Refusal as refusal:
        return Evidence(sheet, None, refusal.message)
    picture.thumbnail(OVERLAY_PX)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return Evidence(sheet, base64.b64encode(file.getvalue()).decode())
