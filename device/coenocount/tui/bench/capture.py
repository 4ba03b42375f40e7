"""One loading: the settling timer, then each view in turn, then the count."""

import time
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from coenocount.errors import Refusal, UsageError
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample
from coenocount.service.client import SERVICE_LOST
from coenocount.service.records import Live, Progress
from coenocount.tui.bench.live import IDLE_S, LivePage
from coenocount.tui.look import (
    ACCENT,
    FAINT,
    GOOD,
    STRONG,
    WARN,
    beside,
    countdown,
    plural,
    wrapped,
)
from coenocount.tui.page import Page, flow
from coenocount.tui.result import dilution_words, name_of
from coenocount.tui.session import Session, ask
from coenocount.tui.widgets.charts import large, squares_in_view

CHECKLIST = (
    "",
    "Keep it level. The lamp is off, so that it does not dry.",
    "",
    "No photo shows a wrong depth, so look now:",
    "  ■ the coverslip is seated, and does not float",
    "  ■ the chamber is full, with no bubble",
    "  ■ the gutters are dry",
    "If not, fill it again: Esc, then l restarts the timer.",
)


async def photograph(page: Page, sample: Sample) -> Revision | None:
    """Take the technician through a loading. None if they left before its last view."""
    work = await ask(page.operations.samples.worklist)
    timers_s = {item.revision.sample.id: item.settling_left_s for item in work}
    capture = CapturePage(page.session, sample, timers_s.get(sample.id) or 0)
    ending: Revision | str | None = await page.show(capture)
    if isinstance(ending, str):
        raise UsageError(ending)
    return ending


class CapturePage(LivePage):
    """Ends with the new revision, with a sentence on what went wrong, or with None."""

    name_shown = "Loading"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "take", "Take the photo"),
        Binding(
            "t", "take(True)", "Take anyway", tooltip="Take it though early or out of position"
        ),
        Binding("p", "peek", "Picture now", tooltip="Show the picture while the cells settle"),
    ]
    sample: Sample

    def __init__(self, session: Session, sample: Sample, left_s: float) -> None:
        super().__init__(session)
        self.sample, self._settled_at_s = sample, time.monotonic() + left_s
        self._progress: Progress | None = None
        self._taken: set[tuple[int, int]] = set()
        self._peeking, self._doing = False, ""
        self.set_class(left_s > 0, "-settling")
        self.guide.border_title = Text(name_of(sample))

    @property
    def left_s(self) -> float:
        return max(self._settled_at_s - time.monotonic(), 0)

    @property
    def paused(self) -> bool:
        return super().paused and time.monotonic() - self._settled_at_s > IDLE_S

    def hints(self) -> list[tuple[str, str]]:
        if self.left_s:
            return [
                ("escape", "Other flasks; the timer runs on"),
                ("t", "Take it early") if self._peeking else ("p", "Picture now"),
            ]
        return [hint for hint in super().hints() if hint[0] != "p"]

    def announce_settled(self, sample: Sample) -> None:
        if sample.id != self.sample.id:
            super().announce_settled(sample)

    async def next_frame(self) -> Live | None:
        self.redraw_keys()
        self.set_class(bool(self.left_s) and not self._peeking, "-settling")
        if self.has_class("-settling") or not self.picture.size.area:
            return None
        if self._progress is None:
            self._progress, self._taken = (
                await ask(self.operations.rig.begin, self.sample.id),
                set(),
            )
        asked, live = self._progress, await super().next_frame()
        if live is None or self.busy or asked is not self._progress:
            return None if asked is not self._progress else self.live  # a photo overtook the frame
        if live.progress is None:
            self._progress = None
            self.say("The service dropped this loading. Take its views again.", error=True)
            return None
        if live.progress.sample_id != self.sample.id:
            self.leave("Another terminal has put its own sample on the stage.")
        self._progress = live.progress
        return live

    def instructions(self, width: int) -> list[Text]:
        lines = [Text(dilution_words(self.sample.dilution), FAINT), Text()]
        if self._doing:
            return [*lines, Text(self._doing, ACCENT)]
        if self.left_s:
            lines += [
                Text("The cells are settling", STRONG),
                *large(countdown(self.left_s), "cyan"),
            ]
            return lines + [
                line
                for words in CHECKLIST
                if not self._peeking
                for line in wrapped(words or " ", width)
            ]
        progress = self._progress
        if progress is None or progress.view is None:
            motorised = self.session.status and self.session.status.motorised
            then = "focus, and press Enter: the stage takes every view" if motorised else "focus"
            return lines + wrapped(f"Bring the central area into view, {then}.", width)
        view = f"View {progress.taken + 1} of {len(progress.views)}: {progress.view.name}"
        return [*lines, Text(view, ACCENT), *wrapped(progress.view.instruction, width)]

    def findings(self, live: Live, width: int) -> list[Text]:
        sign = Text("√ ", GOOD) if live.on_target else Text("! ", WARN)
        hint = wrapped(Text(live.hint, sign.style), width, sign) if live.hint else []
        legend = [Text(f"■ {plural(live.whole_squares, 'square')}"), Text("  in view")]
        legend += [Text("√ photographed", FAINT)] * bool(self._taken)
        return [*beside(squares_in_view(live.squares, self._taken), legend, 12), *hint]

    def action_peek(self) -> None:
        self._peeking = True

    @flow
    async def action_take(self, anyway: bool = False) -> None:
        live, progress = self.live, self._progress
        if self.left_s and not (anyway and live):
            raise UsageError("The cells are still settling. To count early, press p and then t.")
        if live is None or progress is None:
            raise UsageError("There is no picture of this view yet.")
        if live.on_target is False and not anyway:
            raise UsageError(f"{live.hint} Or press t to take it anyway.")
        last = len(progress.views) - progress.taken <= 1
        self._doing = "Photographing and counting..." if last else "Photographing..."
        self.guide.redraw()
        try:
            captured = await ask(self.operations.rig.capture, self.sample.id)
        except Refusal as refusal:
            if refusal.reason != SERVICE_LOST:
                raise
            self.leave(refusal.message)  # the photos may be saved, so do not take more
            return
        finally:
            self._doing = ""
        self._progress, self.live = captured.progress, None
        self._taken.update(live.squares)
        if captured.revision is not None:
            self.leave(captured.revision)
