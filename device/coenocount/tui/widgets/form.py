"""A dialog with fields to type in."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from coenocount.errors import Refusal, UsageError
from coenocount.tui.look import ACCENT, BAD, FAINT
from coenocount.tui.widgets.dialogs import Dialog, key_hints
from coenocount.tui.widgets.lines import Lines

T = TypeVar("T")
Values = Mapping[str, str]
Submit = Callable[[Values], Awaitable[T]]


@dataclass(frozen=True)
class Entry:
    key: str
    label: str
    value: str = ""
    hint: str = ""
    choices: Sequence[str] = ()  # offered as completions


class Form(Dialog[T]):
    """Stays open with what was typed until the service has taken it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", priority=True),
        Binding("down", "app.focus_next", priority=True),
        Binding("ctrl+n", "submit('ctrl+n')", priority=True),
        Binding("enter", "submit('enter')", priority=True),
    ]
    AUTO_FOCUS = "Input"

    def __init__(
        self,
        title: str,
        entries: Sequence[Entry],
        submits: Mapping[str, tuple[str, Submit[T]]],  # by key: its words and what it does
        summary: Callable[[Values], Text | str] = lambda _: "",
        intro: str = "",
    ) -> None:
        super().__init__()
        self._title, self._intro, self._entries = title, intro, entries
        self._submits, self._summary = submits, summary
        self._verdict = Static(classes="summary")
        self._inputs = {
            entry.key: Input(
                entry.value,
                entry.hint,
                suggester=SuggestFromList(entry.choices, case_sensitive=False),
            )
            for entry in entries
        }
        self._labels = Lines(self._draw_labels, id="labels")
        self.busy = False

    @property
    def values(self) -> Values:
        return {key: field.value for key, field in self._inputs.items()}

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as box:
            box.border_title = Text(self._title)
            if self._intro:
                yield Static(Text(self._intro), classes="intro")
            fields = Horizontal(self._labels, Vertical(*self._inputs.values()))
            fields.styles.height = len(self._entries)
            yield fields
            yield self._verdict
            hints = [(key, words) for key, (words, _) in self._submits.items()]
            yield Static(key_hints(*hints, ("escape", "Cancel")))

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_descendant_focus(self) -> None:
        self._labels.redraw()

    def on_input_changed(self) -> None:
        try:
            self._verdict.update(Text.assemble(self._summary(self.values)))
        except UsageError as error:
            self._verdict.update(Text(str(error), FAINT))

    def action_cancel(self) -> None:
        if not self.busy:
            super().action_cancel()

    def action_submit(self, key: str) -> None:
        if key in self._submits and not self.busy:
            self.busy = True
            self.run_worker(self._save(self._submits[key][1]))

    def _draw_labels(self, width: int, height: int) -> list[Text]:
        return [
            Text(f"► {entry.label}", ACCENT)
            if self._inputs[entry.key] is self.focused
            else Text(f"  {entry.label}")
            for entry in self._entries
        ]

    async def _save(self, submit: Submit[T]) -> None:
        for field in self._inputs.values():  # Enter can overtake keys that came in with it
            typed = asyncio.Event()
            field.call_later(typed.set)
            await typed.wait()
        try:
            self.close(await submit(self.values))
        except (UsageError, Refusal) as error:
            self._verdict.update(Text(f"x {error}", BAD))
        finally:
            self.busy = False
