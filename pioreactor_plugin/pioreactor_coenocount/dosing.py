"""When to dilute, and by how much. Times are seconds since 1970."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path

from pioreactor_coenocount.journal import Journal, Seen, open_journal
from pioreactor_coenocount.reading import Reading

MIN_DOSE_ML = 0.05  # a peristaltic pump cannot meter less
MAX_CLOCK_LEAD_S = 60.0
DAY_S = 86_400.0


@dataclass(frozen=True)
class Policy:
    rig: str
    culture: str
    target_cells_per_ml: float
    max_dose_ml: float = 2.5
    max_daily_ml: float = 25.0  # in any 24 hours
    max_age_minutes: float = 30.0
    mixing_minutes: float = 2.0
    silence_hours: float = 4.0

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", self.rig) or not self.culture.strip():
            raise ValueError("Name one rig by its id, and one of its cultures.")
        for name in NUMBERS:
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"{name} must be a number above zero.")
        if self.target_cells_per_ml < 1000:  # a chamber cannot count that few: "5" meant 5e6
            raise ValueError("target_cells_per_ml is in cells/mL: write 5 million as 5e6.")


NUMBERS = tuple(field.name for field in fields(Policy) if field.type is float)


@dataclass(frozen=True)
class Outcome:
    sample: str
    message: str
    dose_ml: float = 0.0


class Controller:
    def __init__(
        self, policy: Policy, path: Path, now: Callable[[], float], alarm: Callable[[str], None]
    ) -> None:
        self.policy = policy
        self._path = path
        self._now = now
        self._alarm = alarm
        self._heard_at = self._warned_at = now()
        with open_journal(path) as journal:
            journal.end_doses(now())  # a dose that a crash cut short may have run until now

    def handle(
        self, readings: Iterable[Reading], volume_ml: float, pump: Callable[[float], object]
    ) -> list[Outcome]:
        """Give all that has arrived at once, so that a backlog is judged by how it ends."""
        own = [each for each in readings if each.is_of(self.policy.rig, self.policy.culture)]
        with open_journal(self._path) as journal:
            outcomes, candidates = self._note(journal, own)
            for reading in sorted(candidates, key=lambda each: each.sampled_at, reverse=True):
                outcomes.append(self._decide(journal, reading, volume_ml))
        if dose_ml := sum(outcome.dose_ml for outcome in outcomes):
            try:
                pump(dose_ml)
            finally:
                with open_journal(self._path) as journal:
                    journal.end_doses(self._now())
        return outcomes

    def diluted(self) -> None:
        """Any pump added liquid just now, so samples drawn before no longer describe the vial."""
        with open_journal(self._path) as journal:
            journal.mark("diluted", self._now())

    def check_silence(self) -> None:
        now = self._now()
        if now - max(self._heard_at, self._warned_at) >= self.policy.silence_hours * 3600:
            self._warned_at = now
            self._alarm(
                f"No fresh, fit count of {self.policy.culture} has come from {self.policy.rig} "
                f"for {(now - self._heard_at) / 3600:.1f} h, so nothing is dosed. Count a sample."
            )

    def _note(
        self, journal: Journal, readings: list[Reading]
    ) -> tuple[list[Outcome], list[Reading]]:
        """Record each new revision, and find the first fit ones that still stand."""
        outcomes: dict[str, Outcome] = {}
        candidates: dict[str, Reading] = {}
        for reading in sorted(readings, key=lambda each: each.revision):
            before = journal.seen(reading.id)
            if before and reading.revision <= before.revision:
                continue
            spent = bool(before and before.spent)
            # Neither a dilution since, nor opening it for another loading, casts doubt on a number.
            reopened = reading.unfit_reason == "open" and reading.status == "ok"
            stands = reading.fit or reading.unfit_reason == "outdated" or reopened
            facts = (reading.sampled_at.timestamp(), reading.cells_per_ml if stands else None)
            journal.see(Seen(reading.id, reading.revision, *facts, spent or reading.fit))
            changed = before is not None and facts != (before.sampled_at, before.cells_per_ml)
            if not spent and reading.fit:
                candidates[reading.id] = reading
                outcomes.pop(reading.id, None)
            elif not spent:
                outcomes[reading.id] = _no_dose(reading, f"it is not fit ({reading.unfit_reason})")
            elif (changed or not reading.fit) and reading.id in candidates:
                del candidates[reading.id]
                outcomes[reading.id] = _no_dose(reading, "it has already been revised")
            elif changed and (dose_ml := journal.dose_ml(reading.id)):
                self._alarm(_corrected(reading, dose_ml))
        return list(outcomes.values()), list(candidates.values())

    def _decide(self, journal: Journal, reading: Reading, volume_ml: float) -> Outcome:
        policy, now, sampled_at = self.policy, self._now(), reading.sampled_at.timestamp()
        if sampled_at > now + MAX_CLOCK_LEAD_S:
            self._alarm(f"A sample from {policy.rig} is dated in the future. Check both clocks.")
            return _no_dose(reading, "it is dated in the future")
        if now - sampled_at > policy.max_age_minutes * 60:
            return _no_dose(reading, f"it is {(now - sampled_at) / 60:.0f} minutes old")
        self._heard_at = now
        if sampled_at <= journal.marked("judged"):
            return _no_dose(reading, "a sample at least as new has been judged")
        journal.mark("judged", sampled_at)
        if sampled_at < journal.marked("diluted") + policy.mixing_minutes * 60:
            return _no_dose(reading, "it was drawn before the last dose had mixed")
        wanted_ml = exchange_ml(reading.cells_per_ml or 0, policy.target_cells_per_ml, volume_ml)
        if wanted_ml < MIN_DOSE_ML:
            return _no_dose(reading, "it is not above the target")
        left_ml = policy.max_daily_ml - journal.dosed_ml_since(now - DAY_S)
        if left_ml < min(wanted_ml, policy.max_dose_ml):
            self._alarm(f"The cap of {policy.max_daily_ml:g} mL in 24 hours is reached.")
            if left_ml < MIN_DOSE_ML:
                return _no_dose(reading, "the daily cap is reached")
        dose_ml = min(wanted_ml, policy.max_dose_ml, left_ml)
        journal.begin_dose(reading.id, dose_ml, now)
        return Outcome(reading.id, f"Exchanged {dose_ml:.2f} mL for {_name(reading)}.", dose_ml)


def exchange_ml(cells_per_ml: float, target_cells_per_ml: float, volume_ml: float) -> float:
    """Medium goes in and culture out in small steps, which dilutes by exp(-dose / volume)."""
    return volume_ml * math.log(max(1.0, cells_per_ml / target_cells_per_ml))


def _name(reading: Reading) -> str:
    number = "" if reading.cells_per_ml is None else f" ({reading.cells_per_ml:.3g} cells/mL)"
    return f"sample {reading.id[:8]}{number}"


def _no_dose(reading: Reading, why: str) -> Outcome:
    return Outcome(reading.id, f"No dose for {_name(reading)}: {why}.")


def _corrected(reading: Reading, dose_ml: float) -> str:
    state = "corrected" if reading.fit else f"no longer fit ({reading.unfit_reason})"
    return (
        f"{dose_ml:.2f} mL were dosed on a count that is now {state}: {_name(reading)}, "
        f"revision {reading.revision}. Check the culture with a new sample."
    )
