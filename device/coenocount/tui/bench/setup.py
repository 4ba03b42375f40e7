"""The guided first run: exposure, a blank, a first load."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from coenocount.figures import concentration
from coenocount.tui.bench.capture import photograph
from coenocount.tui.bench.live import LivePage
from coenocount.tui.look import ACCENT, FAINT, GOOD, STRONG, plural, wrapped
from coenocount.tui.page import Page, flow
from coenocount.tui.session import Session, ask
from coenocount.tui.widgets.lines import Lines

STEPS = {
    "Exposure": "Put a clean chamber with medium or water on the stage, with its ruling in view. "
    "The camera is set to this light once, and then stays locked.",
    "A blank": "Fill the chamber with clean medium and put it on the stage. Its count shows what "
    "dirt and medium alone add; a sample that is not well above it is flagged.",
    "A first load": "Name a culture, mix its sample well, and fill the chamber in one go, without "
    "bubbles and with nothing in the gutters.",
}
SIMULATED = "This rig is simulated: it fills the chamber and moves the stage for you."


class ExposurePage(LivePage):
    name_shown = "Exposure"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "calibrate", "Set the exposure")]

    def instructions(self, width: int) -> list[Text]:
        if self.busy:
            return [Text("One moment...", ACCENT)]
        words = "Set the lamp as you will use it. Focus on the ruling, then press Enter."
        return wrapped(words, width)

    @flow
    async def action_calibrate(self) -> None:
        exposure = await ask(self.operations.rig.calibrate)
        await self.rest()
        self.leave(exposure)


class SetupPage(Page):
    """Ends with True when the technician goes on to the first load, which the bench guides."""

    name_shown = "Set-up"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "step", "Do this step"),
        Binding("s", "skip", "Skip it"),
        Binding("escape", "back", "To the bench"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._outcomes: list[Text] = []  # of the steps so far
        self._blank_id: str | None = None
        self._steps = Lines(self._draw, id="steps")

    def compose_body(self) -> ComposeResult:
        self._steps.border_title = "Welcome to coenocount"
        yield self._steps.add_class("pane")

    @flow
    async def action_step(self) -> None:
        if not self._outcomes:
            if exposure := await self.show(ExposurePage(self.session)):
                self._done(
                    Text(f"√ {exposure.time_us / 1000:.3g} ms at gain {exposure.gain:.3g}", GOOD)
                )
        elif len(self._outcomes) == 1:
            await self._count_blank()
        else:
            self.leave(True)

    def action_skip(self) -> None:
        if len(self._outcomes) == len(STEPS) - 1:
            self.action_back()
        elif not self.busy:
            self._done(Text("skipped", FAINT))

    def action_back(self) -> None:
        self.leave(False)

    async def _count_blank(self) -> None:
        samples = self.operations.samples
        self._blank_id = self._blank_id or (await ask(samples.open, None)).sample.id
        await ask(samples.start_settling, self._blank_id)
        revision = await photograph(self, (await ask(samples.get, self._blank_id)).sample)
        if revision and revision.verdict.result:
            await ask(samples.finish, self._blank_id)
            found = revision.verdict.result
            per_ml = concentration(found.cells_per_ml, "cells")
            self._done(Text(f"√ {plural(found.cells, 'cell')} found: {per_ml}", GOOD))
            self.say(" ".join(map(str, revision.verdict.flags)), error=True)
        elif revision:
            self.say(str(revision.verdict.failure), error=True)

    def _done(self, outcome: Text) -> None:
        self._outcomes.append(outcome)
        self._steps.redraw()

    def _draw(self, width: int, height: int) -> list[Text]:
        lines = wrapped(
            "Three steps make the instrument ready. Press i at any time to check it.", width
        )
        if self.session.status and self.session.status.source == "simulator":
            lines += wrapped(SIMULATED, width)
        for index, (title, words) in enumerate(STEPS.items()):
            now = index == len(self._outcomes)
            name = Text(f"{'►' if now else ' '} {index + 1}  {title}  ", ACCENT if now else STRONG)
            lines += [Text(), Text.assemble(name, *self._outcomes[index : index + 1])]
            lines += wrapped(Text(words, "" if now else FAINT), width, Text(" " * 5))
        return lines
