"""A culture's samples, its growth, and what was done to it."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from coenocount.errors import UsageError
from coenocount.lab.culture import CultureEvent, EventKind
from coenocount.lab.revision import Revision
from coenocount.tui import forms, saving
from coenocount.tui.bench.card import read_details
from coenocount.tui.history import plots, table
from coenocount.tui.history.record import RecordPage
from coenocount.tui.look import ACCENT, natural, spread
from coenocount.tui.page import TALL, flow
from coenocount.tui.samples import SamplePage
from coenocount.tui.session import Session, ask
from coenocount.tui.widgets.dialogs import Choice, Menu
from coenocount.tui.widgets.lines import Lines, Rows

BATCH = 120  # samples asked for at a time
SPANS = (8, 15, 30, 60, 120)  # samples in the charts


class HistoryPage(SamplePage):
    name_shown = "History"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "Culture", key_display="←→", tooltip="Another culture"),
        Binding("left", "turn(-1)"),
        Binding("tab", "chart", "Mix", tooltip="Growth curve or class mix"),
        Binding("d", "log('dilution')", "Dilution", tooltip="Log a dilution of the culture"),
        Binding("h", "log('harvest')", "Harvest", tooltip="Log a harvest"),
        Binding("x", "export", "Export", tooltip="Export: report, tables, training set"),
        Binding("escape", "back", "Back"),
        Binding("enter", "open", "All about this sample", show=False),
        Binding("l", "events", "List dilutions and harvests, or void one", show=False),
        Binding("plus", "span(-1)", "Fewer samples in the charts", show=False),
        Binding("minus", "span(1)", "More samples in the charts", show=False),
    ]

    def __init__(self, session: Session, culture: str | None) -> None:
        """No culture means every sample, blanks too."""
        super().__init__(session)
        self.culture, self._names = culture, [culture]
        self.revisions: list[Revision] = []
        self._events: list[CultureEvent] = []
        self._span, self._mix_first, self._complete = 2, False, True
        self._rows = Rows(self._row, lambda width: table.header(self.culture is None, width))
        self._charts = Lines(self._draw_charts, id="charts")

    def compose_body(self) -> ComposeResult:
        yield self._charts
        yield self._rows.add_class("pane")

    def on_mount(self) -> None:
        self.tick()

    @property
    def revision(self) -> Revision | None:
        return self.revisions[self._rows.cursor] if self.revisions else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "chart" or self.size.height < TALL  # a tall screen shows both

    async def reload(self) -> None:
        operations, culture = self.operations, self.culture
        names = sorted((each.name for each in await ask(operations.cultures.all)), key=natural)
        events = await ask(operations.cultures.events, culture) if culture else []
        limit = self._rows.cursor + BATCH
        revisions = await ask(operations.samples.history, culture, limit=limit)
        if culture == self.culture:
            ids, chosen = [each.sample.id for each in revisions], self.revision
            cursor = ids.index(chosen.sample.id) if chosen and chosen.sample.id in ids else 0
            self._names, self._events = [*names, None], events
            self._fill(revisions, cursor, len(revisions) < limit)

    def on_rows_moved(self) -> None:
        self._charts.redraw()
        if not self._complete and self._rows.cursor > len(self.revisions) - BATCH // 2:
            self._complete = True  # until the answer says otherwise
            self.fetch(self._extend, instead_of="")

    def on_rows_chosen(self) -> None:
        self.action_open()

    def action_turn(self, steps: int) -> None:
        if not self.busy:
            self.culture = self._names[(self._names.index(self.culture) + steps) % len(self._names)]
            self._fill([], 0, True)
            self.fetch(self.reload)

    def action_chart(self) -> None:
        self._mix_first = not self._mix_first
        self._charts.redraw()

    def action_span(self, steps: int) -> None:
        self._span = min(max(self._span + steps, 0), len(SPANS) - 1)
        self._charts.redraw()

    def action_back(self) -> None:
        self.leave()

    @flow
    async def action_open(self) -> None:
        revisions = await ask(self.operations.samples.revisions, self.chosen().id)
        details = await ask(read_details, self.operations, revisions[-1])
        await self.show(RecordPage(self.session, revisions, details))

    @flow
    async def action_log(self, kind: EventKind) -> None:
        if self.culture is None:
            raise UsageError("Choose a culture first, with the left and right arrows.")
        if event := await self.show(forms.event_form(self.operations, self.culture, kind)):
            self.say(f"Logged: {table.event_words(event)}")
            await self.reload()

    @flow
    async def action_events(self) -> None:
        if not self._events:
            raise UsageError("No dilution or harvest is logged. Press d or h to log one.")
        choices = [Choice(table.event_words(event), event) for event in reversed(self._events)]
        if event := await self.show(Menu("Dilutions and harvests", choices)):
            sure = [Choice("Keep it", False), Choice("Void it: it was entered wrongly", True, "v")]
            if await self.show(Menu(table.event_words(event), sure)):
                await ask(self.operations.cultures.void_event, event.id)
                await self.reload()

    @flow
    async def action_export(self) -> None:
        sample = self.revision.sample if self.revision else None
        choices = saving.exports(self.operations, self.culture, sample)
        if form := await self.show(Menu("Export", choices)):
            self.say(await self.show(form()) or "")

    async def _extend(self) -> None:
        known = self.revisions
        more = await ask(
            self.operations.samples.history, self.culture, limit=BATCH, offset=len(known)
        )
        if known is self.revisions:
            self._fill(known + more, self._rows.cursor, len(more) < BATCH)

    def _fill(self, revisions: list[Revision], cursor: int, complete: bool) -> None:
        self.revisions, self._complete = revisions, complete
        self._rows.fill(len(revisions), cursor)
        self._rows.border_title = f"Samples: {len(revisions):,}{'' if complete else ' and more'}"
        self._charts.redraw()

    def _row(self, index: int, width: int) -> Text:
        return table.row(self.revisions[index], self.culture is None, width)

    def _draw_charts(self, width: int, height: int) -> list[Text]:
        """They show the chosen sample's culture, for a span of samples around the cursor."""
        name = Text.assemble("◄ ", (self.culture or "All cultures and blanks", ACCENT), " ►")
        if (chosen := self.revision) is None or chosen.sample.culture is None:
            return [name]
        span = SPANS[self._span]
        own = [each for each in self.revisions if each.sample.culture == chosen.sample.culture]
        place = next(index for index, each in enumerate(own) if each is chosen)
        first = max(0, min(place - span // 2, len(own) - span))
        shown, both = own[first : first + span], self.size.height >= TALL
        lines = [spread(name, plots.growth_words(chosen, own), width)]
        rows = (height - 3) * 3 // 5 if both else height - 2
        if both or not self._mix_first:
            lines += [plots.curve_legend()]
            lines += plots.growth_curve(shown, self._events, chosen.sample.id, width, rows)
        if both or self._mix_first:
            lines += [plots.mix_legend()]
            lines += plots.class_mix(shown, chosen.sample.id, width, height - len(lines))
        return lines
