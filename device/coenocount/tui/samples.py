"""What can be done to a sample, on whichever page it is chosen."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from coenocount.errors import UsageError
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample
from coenocount.tui import forms
from coenocount.tui.look import day_and_time
from coenocount.tui.page import Page, flow
from coenocount.tui.result import name_of, outcome, reviewable
from coenocount.tui.review.page import ReviewPage
from coenocount.tui.saving import report_form
from coenocount.tui.session import FAULTS, Session, ask, background
from coenocount.tui.widgets.dialogs import Choice, Menu

Task = Callable[[], Awaitable[object]]


class SamplePage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "review", "Review", tooltip="Review the sample's objects"),
        Binding("e", "correct", "Edit", tooltip="Correct its dilution, time or culture"),
        Binding("m", "more", "More", tooltip="More: report, hand count, re-analyse, void"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._changes: int | None = None

    @property
    def revision(self) -> Revision | None:
        """Of the sample under the cursor."""
        raise NotImplementedError

    async def reload(self) -> None:
        raise NotImplementedError

    def tick(self) -> None:
        super().tick()
        if (status := self.session.status) is None:
            self._changes = None
        elif self.is_active and not self.busy and status.changes != self._changes:
            self._changes = status.changes
            self.fetch(self.reload)

    def fetch(self, records: Task, instead_of: str = "reload") -> None:
        """In the background. If it fails, the next tick reloads the page."""

        async def run() -> None:
            try:
                await records()
            except FAULTS as fault:
                self._changes = None
                self.say(str(fault), error=True)

        background(self, run, instead_of)

    def chosen(self) -> Sample:
        if self.revision is None:
            raise UsageError("There is no sample here yet.")
        return self.revision.sample

    @flow
    async def action_review(self) -> None:
        revision = await ask(self.operations.samples.get, self.chosen().id)
        if not reviewable(revision):
            raise UsageError("This sample has no photographed count to review.")
        await self.report(await self.show(ReviewPage(self.session, revision)))

    @flow
    async def action_correct(self) -> None:
        sample = self.chosen()
        names = [culture.name for culture in await ask(self.operations.cultures.all)]
        await self.report(await self.show(forms.correction_form(self.operations, sample, names)))

    @flow
    async def action_more(self) -> None:
        sample, operations = self.chosen(), self.operations

        async def void(loading: int | None) -> None:
            await self.report(await self.show(forms.void_form(operations, sample, loading)))

        choices: list[Choice[Task]] = [
            Choice("Save a report", partial(self._save_report, sample), "p")
        ]
        if sample.state != "void":
            choices.append(Choice("Enter a hand count", partial(self._count_by_hand, sample), "h"))
            for index, loading in enumerate(sample.loadings):
                words = f"loading {index + 1}"
                if not loading.void and loading.source != "hand":
                    again = partial(self._reanalyse, sample, loading.id)
                    choices.append(Choice(f"Analyse {words} again", again))
                if not loading.void:
                    choices.append(Choice(f"Void {words}", partial(void, index)))
            choices.append(Choice("Void the sample", partial(void, None), "v"))
        title = f"{name_of(sample)}, drawn {day_and_time(sample.sampled_at)}"
        if task := await self.show(Menu(title, choices)):
            await task()

    async def report(self, revision: Revision | None) -> None:
        if revision is not None:
            self.say(outcome(revision))
        await self.reload()

    async def _save_report(self, sample: Sample) -> None:
        self.say(await self.show(report_form(self.operations, sample)) or "")

    async def _count_by_hand(self, sample: Sample) -> None:
        if sample.state == "finished":
            raise UsageError("This sample is finished. Start a new one for a hand count.")
        await self.report(await self.show(forms.hand_count_form(self.operations, sample)))

    async def _reanalyse(self, sample: Sample, loading_id: str) -> None:
        self.say("Analysing...")
        await self.report(await ask(self.operations.loadings.reanalyse, sample.id, loading_id))
