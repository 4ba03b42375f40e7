"""The flasks on the bench, and the next step for each."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from enum import Enum

from rich.text import Text

from coenocount.lab.revision import Revision
from coenocount.service.operations import Operations
from coenocount.store.samples import WorkItem
from coenocount.tui import look
from coenocount.tui.look import ACCENT, BAD, FAINT, GOOD, WARN, fitted
from coenocount.tui.result import BLANK, reviewable

DORMANT = timedelta(days=14)  # a culture not sampled for this long moves to the end
LEFT_OVER = timedelta(hours=2)  # a culture can grow by a twentieth in that time
HOT_KEYS = "1234567890"
ROOMY = 50


class Step(Enum):
    """The words are those of the Enter key."""

    DRAW = "New sample"
    FILL = "Chamber is filled"
    WAIT = "Watch the timer"
    PHOTOGRAPH = "Photograph"
    FILL_AGAIN = "Filled again"
    REVIEW = "Review"
    FINISH = "Finish"


@dataclass(frozen=True)
class Flask:
    """A row of the worklist: a sample in hand, or else a culture with its latest sample."""

    culture: str | None
    revision: Revision | None
    in_hand: bool = False
    in_review: bool = False
    settled_at_s: float | None = None  # on the monotonic clock
    hot_key: str = ""

    @property
    def name(self) -> str:
        return self.culture or BLANK

    @property
    def left_s(self) -> float | None:
        return None if self.settled_at_s is None else max(self.settled_at_s - time.monotonic(), 0)

    @property
    def may_retake(self) -> bool:
        """The last photos gave no count, and their filling has settled already."""
        failed = self.in_hand and self.revision and self.revision.verdict.failure
        return bool(failed) and self.left_s is None

    @property
    def left_over(self) -> bool:
        """Its sample is finished or long untouched, so a chamber filled now may be of another."""
        if self.revision is None:
            return False
        sample = self.revision.sample
        touched = sample.loadings[-1].captured_at if sample.loadings else self.revision.recorded_at
        return sample.state == "finished" or datetime.now(UTC) - touched > LEFT_OVER

    @property
    def step(self) -> Step:
        if not self.in_hand or self.revision is None:
            return Step.DRAW
        sample, verdict = self.revision.sample, self.revision.verdict
        if self.left_s is not None and sample.state == "open":
            return Step.WAIT if self.left_s else Step.PHOTOGRAPH
        if verdict.result is None:
            return Step.FILL_AGAIN if sample.loadings else Step.FILL
        if self.in_review or (verdict.flags and reviewable(self.revision) and not sample.accepted):
            return Step.REVIEW
        wanted = any(note.code == "load-again" for note in verdict.advice)
        return Step.FILL_AGAIN if wanted else Step.FINISH


def read_rack(operations: Operations) -> list[Flask]:
    """In the order of the names, so that a row stays where its flask stands."""
    work, now_s = operations.samples.worklist(), time.monotonic()
    latest = {
        culture.name: next(iter(operations.samples.history(culture.name, limit=1)), None)
        for culture in operations.cultures.all()
    }
    drawn = {name: each.sample.sampled_at for name, each in latest.items() if each}
    dormant = {name for name, at in drawn.items() if max(drawn.values()) - at > DORMANT}
    names = sorted(latest, key=lambda name: (name in dormant, look.natural(name)))
    hot_keys = dict(zip(names, HOT_KEYS, strict=False))
    flasks = []
    for name in [*names, None]:
        items = [item for item in work if item.revision.sample.culture == name]
        rows = [_in_hand(item, now_s) for item in items]
        if name is not None:
            rows = rows or [Flask(name, latest[name])]
            first = next((at for at, flask in enumerate(rows) if not flask.left_over), -1)
            rows[first] = replace(rows[first], hot_key=hot_keys.get(name, ""))
        flasks += rows
    return flasks


def _in_hand(item: WorkItem, now_s: float) -> Flask:
    """After refused photos Enter means a new filling, which must settle again."""
    left_s = None if item.photographed and item.revision.verdict.failure else item.settling_left_s
    settled_at_s = None if left_s is None else now_s + left_s
    return Flask(item.revision.sample.culture, item.revision, True, item.in_review, settled_at_s)


def key_hints(flask: Flask) -> list[tuple[str, str]]:
    hints = [("enter", flask.step.value), *[("p", "Retake the photos")] * flask.may_retake]
    if (revision := flask.revision) is None:
        return [*hints, ("h", "History")]
    if revision.verdict.result and not flask.in_review:
        hints += [("f", "Finish")] * (flask.step not in (Step.FINISH, Step.DRAW))
    hints += [("r", "Review")] * (reviewable(revision) and flask.step is not Step.REVIEW)
    return [*hints, ("h", "History"), ("e", "Edit"), ("m", "More")]


def header(width: int) -> Text:
    return _columns(width, Text(), "Culture", Text("Drawn"), Text("State"), Text("cells/mL"))


def row(flask: Flask, width: int) -> Text:
    revision = flask.revision
    result = revision.verdict.result if revision else None
    drawn = look.when(revision.sample.sampled_at) if revision else ""
    number = Text(look.short(result.cells_per_ml) if result else "")
    if revision and revision.verdict.flags and not revision.sample.accepted:
        number = Text(f"{number}!", WARN)
    state = _state(flask) if flask.in_hand or width >= ROOMY else number
    at = Text(drawn, "" if flask.in_hand else FAINT)
    return _columns(width, Text(flask.hot_key, ACCENT), flask.name, at, state, number)


def _state(flask: Flask) -> Text:
    match flask.step:
        case Step.DRAW:
            return Text()
        case Step.FILL:
            return Text("fill", "bold")
        case Step.WAIT:
            return Text(f"wait {look.countdown(flask.left_s or 0)}", ACCENT)
        case Step.PHOTOGRAPH:
            return Text("» photos", GOOD)
        case Step.FILL_AGAIN if flask.revision and flask.revision.verdict.failure:
            return Text("x refill", BAD)
        case Step.FILL_AGAIN:
            return Text("refill", "bold")
        case Step.REVIEW:
            return Text("! review", WARN)
    return Text("finish", GOOD)


def _columns(width: int, key: Text, name: str, drawn: Text, state: Text, number: Text) -> Text:
    tail = [fitted(drawn, 6), fitted(state, 9), *([fitted(number, 8)] if width >= ROOMY else [])]
    room = width - 2 - sum(column.cell_len + 1 for column in tail)
    return Text(" ").join([fitted(key, 1), look.fitted_name(name, room), *tail])
