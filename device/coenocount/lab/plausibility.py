"""Doubts that only the lab's other records can raise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from coenocount.counting.notes import Note
from coenocount.lab.culture import CultureEvent
from coenocount.lab.growth import Point, days_between, fit_growth, undiluted
from coenocount.lab.policy import LabPolicy
from coenocount.lab.pooling import Result

Z_RARE = 3.3  # chance alone goes beyond this once in a thousand samples
# How far growth may depart from its trend, as shares of the fastest credible rate.
SPEEDING_UP = 0.5
SLOWING_DOWN = 0.25
BASELINE_LOADINGS = 5
MIN_BASELINE_LOADINGS = 3
DRYING_S = 1800.0  # past the settling time; assumed, not measured


@dataclass(frozen=True)
class Reading:
    """The rig's optics as one loading shows them."""

    um_per_px: float
    light: float


def history_flag(
    result: Result,
    sampled_at: datetime,
    earlier: Sequence[Point],
    events: Sequence[CultureEvent],
    policy: LabPolicy,
) -> Note | None:
    """Whether the culture can have gone from its last count to this one in the time between."""
    # With nothing found, the question is whether even the upper limit is too low.
    found = result.cells_per_ml.value or result.cells_per_ml.high
    error = result.relative_error if result.cells else 0.0
    *before, _ = undiluted([*earlier, Point(sampled_at, found, error)], events)
    if not before:
        return None
    last, fastest = before[-1], policy.max_growth_per_day
    low_rate, high_rate = -SLOWING_DOWN * fastest, fastest
    if (trend := fit_growth(before)) is not None:
        low_rate += max(-fastest, min(0.0, trend.per_day))
        high_rate = min(fastest, max(0.0, trend.high_per_day) + SPEEDING_UP * fastest)
    days = days_between(last.at, sampled_at)
    noise = Z_RARE * math.hypot(error, last.relative_error)
    change = math.log(found / last.cells_per_ml)
    too_high = result.cells and change > high_rate * days + noise
    if not too_high and change >= low_rate * days - noise:
        return None
    ago = f"{days * 24:.1f} h" if days * 24 >= 1 else f"{days * 24 * 60:.0f} min"
    return Note(
        "implausible",
        f"This is {result.cells_per_ml.value / last.cells_per_ml:.2g} times the count of "
        f"{ago} earlier, after logged dilutions.",
        "Check the flask, the dilution and the time, or log a dilution or harvest.",
    )


def blank_flag(result: Result, blank_cells_per_ml: float, policy: LabPolicy) -> Note | None:
    """Both are compared as they lay in the chamber. A blank is never subtracted."""
    in_chamber = result.cells / result.volume_ml
    if not in_chamber or blank_cells_per_ml <= policy.blank_share * in_chamber:
        return None
    return Note(
        "dirty-blank",
        f"The latest blank showed {blank_cells_per_ml / in_chamber:.0%} as many cells as this.",
        "Clean the chamber, check the diluent and count a new blank.",
    )


def settling_flag(settled_s: float | None, policy: LabPolicy) -> Note | None:
    """`settled_s` is None where no timer was started."""
    if settled_s is not None and settled_s > policy.settling_s + DRYING_S:
        return Note(
            "stood-long",
            f"The chamber was filled {settled_s / 60:.0f} minutes ago, and may have begun to dry.",
            "Void this loading, fill the chamber again and start the timer.",
        )
    if (settled_s or 0) >= policy.settling_s:
        return None
    if settled_s is None:
        return Note(
            "untimed",
            "No settling timer was started, so small cells may not have sunk into focus.",
            f"Start the timer as you fill the chamber. If it had stood for "
            f"{policy.settling_s:.0f} s, review and accept the count.",
        )
    return Note(
        "unsettled",
        f"The chamber had stood for {settled_s:.0f} s of {policy.settling_s:.0f} s, "
        "so small cells may not have sunk into focus.",
        "Wait, photograph it again and void this loading.",
    )


def old_slide_flag(culture: str | None) -> Note:
    other = "a blank" if culture is None else f"an earlier sample of {culture}"
    message = f"The coenobia lie where they lay in {other}: this is the same slide."
    return Note("old-slide", message, "Void this loading, then clean and fill the chamber.")


def drift_flags(now: Reading, baseline: Sequence[Reading], policy: LabPolicy) -> list[Note]:
    """The baseline stays fixed, since a moving one would follow a slow drift."""
    if len(baseline) < MIN_BASELINE_LOADINGS:
        return []
    scale = now.um_per_px / median(reading.um_per_px for reading in baseline) - 1
    light = now.light / max(1.0, median(reading.light for reading in baseline)) - 1
    flags = []
    if abs(scale) > policy.scale_drift:
        message = f"The scale has changed by {scale:+.1%} since the rig was calibrated."
        remedy = "Check the objective, the camera mount and the chamber, then calibrate again."
        flags.append(Note("scale-drift", message, remedy))
    if abs(light) > policy.light_drift:
        message = f"The light has changed by {light:+.0%} since the rig was calibrated."
        remedy = "Check the lamp and the condenser, then calibrate again."
        flags.append(Note("light-drift", message, remedy))
    return flags
