"""All about one sample, with each of its revisions."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from coenocount.lab.revision import Revision
from coenocount.tui import look, result
from coenocount.tui.bench.card import Details, findings
from coenocount.tui.page import Page
from coenocount.tui.session import Session
from coenocount.tui.widgets.lines import Lines


class RecordPage(Page):
    name_shown = "Sample"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        Binding("pagedown,down", "roll(8)"),
        Binding("pageup,up", "roll(-8)"),
    ]

    def __init__(self, session: Session, revisions: Sequence[Revision], details: Details) -> None:
        super().__init__(session)
        self._revisions, self._details = revisions, details
        self._lines = Lines(self._draw)

    def compose_body(self) -> ComposeResult:
        self._lines.border_title = Text(result.name_of(self._revisions[-1].sample))
        yield self._lines.add_class("pane")

    def action_back(self) -> None:
        self.leave()

    def action_roll(self, lines: int) -> None:
        self._lines.roll(lines)

    def _draw(self, width: int, height: int) -> list[Text]:
        head = self._revisions[-1]
        lines = [*result.sampling(head.sample, "Drawn", width), Text()]
        lines += findings(head, self._details, width, roomy=True)
        lines += [Text(), look.heading("Revisions", width)]
        for each in self._revisions:
            number = look.short(found.cells_per_ml) if (found := each.verdict.result) else ""
            lead = f"{each.number:>2}  {look.day_and_time(each.recorded_at)}  {number:<9} "
            lines += look.wrapped(f"{each.cause}  {each.reason}", width, Text(lead))
        return lines
