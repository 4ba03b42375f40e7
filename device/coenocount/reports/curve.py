"""Where the marks of a growth curve go: time across, cells/mL up on a logarithmic scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from coenocount.figures import limits, rounded
from coenocount.lab.culture import CultureEvent
from coenocount.lab.revision import Revision
from coenocount.store.codec import utc

WIDTH, HEIGHT = 880, 320
LEFT, RIGHT, TOP, BOTTOM = 96, WIDTH - 24, 24, HEIGHT - 32
HOUR_S = 3600
TICK_HOURS = (1, 3, 6, 12, 24, 48, 168)
MAX_TICKS = 8


@dataclass(frozen=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    low_y: float
    high_y: float
    doubted: bool
    current: bool
    title: str


@dataclass(frozen=True)
class Curve:
    marks: list[Mark]
    events: list[Tick]
    x_ticks: list[Tick]
    y_ticks: list[Tick]


def lay_out(
    revisions: Sequence[Revision], events: Sequence[CultureEvent], current_id: str
) -> Curve | None:
    """None where fewer than two samples have cells."""
    counted = [
        (revision, result.cells_per_ml)
        for revision in revisions
        if (result := revision.verdict.result) and result.cells
    ]
    if len(counted) < 2:
        return None
    times_s = [revision.sample.sampled_at.timestamp() for revision, _ in counted]
    margin_s = max(HOUR_S / 2, (max(times_s) - min(times_s)) * 0.03)
    start_s, end_s = min(times_s) - margin_s, max(times_s) + margin_s
    levels = _levels(min(e.low for _, e in counted), max(e.high for _, e in counted))

    def x(at: datetime) -> float:
        return round(LEFT + (RIGHT - LEFT) * (at.timestamp() - start_s) / (end_s - start_s), 1)

    def y(cells_per_ml: float) -> float:
        share = math.log(cells_per_ml / levels[0]) / math.log(levels[-1] / levels[0])
        return round(BOTTOM - (BOTTOM - TOP) * share, 1)

    marks = [
        Mark(
            *(x(revision.sample.sampled_at), y(per_ml.value), y(per_ml.low), y(per_ml.high)),
            doubted=bool(revision.verdict.flags) and not revision.sample.accepted,
            current=revision.sample.id == current_id,
            title=f"{revision.sample.sampled_at:%Y-%m-%d %H:%M}: "
            f"{rounded(per_ml.value)} ({limits(per_ml)})",
        )
        for revision, per_ml in counted
    ]
    shown = [event for event in events if start_s <= event.at.timestamp() <= end_s]
    return Curve(
        marks=marks,
        events=[Tick(x(event.at), _event_label(event)) for event in shown],
        x_ticks=[Tick(x(at), label) for at, label in _times(start_s, end_s)],
        y_ticks=[Tick(y(level), rounded(level)) for level in levels],
    )


def _event_label(event: CultureEvent) -> str:
    return event.kind if event.factor is None else f"{event.kind} ÷{event.factor:.3g}"


def _levels(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    steps = (1, 2, 5) if high / low < 300 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    levels = [step * 10.0**power for power in powers for step in steps]
    first = max(level for level in levels if level <= low)
    last = min(level for level in levels if level >= high)
    return [level for level in levels if first <= level <= last]


def _times(start_s: float, end_s: float) -> list[tuple[datetime, str]]:
    fitting = (h for h in TICK_HOURS if (end_s - start_s) / (h * HOUR_S) <= MAX_TICKS)
    hours = next(fitting, TICK_HOURS[-1])
    step_s = hours * HOUR_S
    times = map(utc, range(math.ceil(start_s / step_s) * step_s, int(end_s) + 1, step_s))
    return [(at, f"{at:%d %b}" if hours >= 24 else f"{at:%d %b %H:%M}") for at in times]
