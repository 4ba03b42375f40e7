"""The bench. Enter always takes the chosen flask one step on."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from coenocount.errors import UsageError
from coenocount.lab.culture import Culture
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample
from coenocount.tui import forms
from coenocount.tui.bench import questions, rack
from coenocount.tui.bench.capture import photograph
from coenocount.tui.bench.rack import Step
from coenocount.tui.bench.setup import SetupPage
from coenocount.tui.bench.worklist import Worklist
from coenocount.tui.history.page import HistoryPage
from coenocount.tui.page import Page, flow
from coenocount.tui.samples import SamplePage
from coenocount.tui.session import Session, ask


class BenchPage(SamplePage):
    name_shown = "Bench"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "step", "Next step", tooltip="Take the flask one step on"),
        Binding("f", "finish", "Finish", tooltip="Finish the sample"),
        Binding("h", "history", "History", tooltip="History: growth, dilutions, export"),
        *(Binding(key, f"jump('{key}')") for key in rack.HOT_KEYS[1:]),
        Binding("1", "jump('1')", "Take that flask one step on", False, "1-9, 0"),
        Binding("n", "draw", "Another sample of this culture", show=False),
        Binding("l", "fill", "The chamber is filled again: restart the timer", show=False),
        Binding("p", "retake", "After a failure, photograph the same filling again", show=False),
        Binding("c", "culture", "Add a culture", show=False),
        Binding("b", "blank", "Count a blank: the chamber is filled with medium", show=False),
        Binding("s", "setup", "Guided set-up", show=False),
        Binding("q", "app.quit", "Quit; samples and timers carry on", show=False),
        Binding("pagedown", "roll(8)", priority=True),
        Binding("pageup", "roll(-8)", priority=True),
    ]

    def __init__(self, session: Session, guided: bool) -> None:
        """The set-up opens by itself on a new instrument, and also when `guided`."""
        super().__init__(session)
        self.worklist = Worklist(session)
        self._guided: bool | None = guided  # None once that is settled
        self._vouched: Sample | None = None

    def compose_body(self) -> ComposeResult:
        yield self.worklist

    @property
    def revision(self) -> Revision | None:
        return self.worklist.revision

    def hints(self) -> list[tuple[str, str]]:
        if self.session.status is None:
            return [("q", "Quit")]
        if (flask := self.worklist.flask) is None:
            return [("enter", "Add a culture"), ("s", "Set-up"), ("q", "Quit")]
        others = [("c", "Add culture"), ("b", "Blank"), ("i", "Instrument"), ("q", "Quit")]
        return [*rack.key_hints(flask), *others]

    def tick(self) -> None:
        super().tick()
        self.worklist.tick()

    async def reload(self) -> None:
        await self.worklist.reload()
        if self._guided is not None and (status := self.session.status) is not None:
            if self._guided or not self.worklist.flasks or status.rig.calibrated is False:
                self.action_setup()
            self._guided = None

    def on_worklist_changed(self) -> None:
        self.redraw_keys()

    def on_worklist_settled(self, event: Worklist.Settled) -> None:
        self.app.bell()
        front = [page for page in self.app.screen_stack if isinstance(page, Page)][-1]
        front.announce_settled(event.sample)

    def on_rows_chosen(self) -> None:
        self.action_step()

    def action_roll(self, lines: int) -> None:
        self.worklist.card.roll(lines)

    def action_jump(self, key: str) -> None:
        if not self.busy and self.worklist.choose(lambda flask: flask.hot_key == key):
            self.action_step()

    def action_retake(self) -> None:
        if self.worklist.flask and self.worklist.flask.may_retake:
            self._photograph()

    def action_step(self) -> None:
        if self.worklist.flask is None:
            self.action_culture()
            return
        {
            Step.DRAW: self.action_draw,
            Step.FILL: self.action_fill,
            Step.FILL_AGAIN: self.action_fill,
            Step.WAIT: self._photograph,
            Step.PHOTOGRAPH: self._photograph,
            Step.REVIEW: self.action_review,
            Step.FINISH: self.action_finish,
        }[self.worklist.flask.step]()

    @flow
    async def action_draw(self) -> None:
        if self.worklist.flask is None or self.worklist.flask.culture is None:
            raise UsageError("Choose a culture first, or add one with c.")
        await self._draw(
            self.worklist.flask.culture, self.revision.sample if self.revision else None
        )

    @flow
    async def action_fill(self) -> None:
        if await self._same_sample(sample := self.chosen()):
            await ask(self.operations.samples.reopen, sample.id)
            await self._fill(sample)

    @flow
    async def action_finish(self) -> None:
        sample = self.chosen()
        if self.worklist.flask and self.worklist.flask.in_review:
            raise UsageError("Its corrections are not published. Press r, then accept them.")
        await self.report(await ask(self.operations.samples.finish, sample.id))
        if sample.culture is not None:
            self.worklist.rows.action_move(1)

    @flow
    async def action_culture(self) -> None:
        await self._add_culture()

    @flow
    async def action_blank(self) -> None:
        if await self.show(questions.blank()):
            sample = (await ask(self.operations.samples.open, None)).sample
            await self._fill(sample)

    @flow
    async def action_history(self) -> None:
        flask = self.worklist.flask
        await self.show(HistoryPage(self.session, flask.culture if flask else None))

    @flow
    async def action_setup(self) -> None:
        if await self.show(SetupPage(self.session)) and (name := await self._add_culture()):
            await self._draw(name, None)

    @flow
    async def _photograph(self) -> None:
        if await self._same_sample(sample := self.chosen()):
            await photograph(self, sample)
            await self.reload()

    async def _same_sample(self, sample: Sample) -> bool:
        """If the chamber holds a fresh draw instead, that is registered."""
        if sample == self._vouched or not (self.worklist.flask and self.worklist.flask.left_over):
            return True
        same: bool | None = await self.show(questions.same_sample(sample))
        if same and sample.state == "open":
            self._vouched = sample
        elif same is False and sample.culture is not None:
            await self._draw(sample.culture, sample)
        return bool(same)

    async def _fill(self, sample: Sample) -> None:
        await ask(self.operations.samples.start_settling, sample.id)
        await self.worklist.reload(sample)
        await photograph(self, sample)
        await self.reload()

    async def _add_culture(self) -> str | None:
        known = await ask(self.operations.cultures.all)
        culture: Culture | None = await self.show(forms.culture_form(self.operations, known))
        if culture is None:
            return None
        await self.reload()
        self.worklist.choose(lambda flask: flask.culture == culture.name)
        return culture.name

    async def _draw(self, culture: str, last: Sample | None) -> None:
        if answer := await self.show(forms.sample_form(self.operations, culture, last)):
            revision, filled = answer
            if filled:
                await self._fill(revision.sample)
            else:
                await self.worklist.reload(revision.sample)
                self.worklist.rows.action_move(1)
