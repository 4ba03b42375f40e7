"""Forms, menus and the doctor's findings."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from coenocount.errors import Refusal, UsageError
from coenocount.rig import Check
from coenocount.tui.look import ACCENT, BAD, FAINT, GOOD, WARN, spread
from coenocount.tui.widgets.lines import Lines, Rows

T = TypeVar("T")
Values = Mapping[str, str]
Submit = Callable[[Values], Awaitable[T]]


def key_hints(*hints: tuple[str, str]) -> Text:
    """Each can be clicked in place of its key."""
    line = Text()
    for key, words in hints:
        hint = Text.assemble((key_name(key), ACCENT), f" {words}")
        hint.apply_meta({"key": key if "-" not in key else ""})  # 1-9 is no single key
        line.append("  " if line else "").append(hint)
    return line


def key_name(key: str) -> str:
    names = {"escape": "Esc", "question_mark": "?", "slash": "/", "plus": "+", "minus": "-"}
    if key.startswith("ctrl+"):
        return key.title()
    return names.get(key, key.title() if key.isalpha() and len(key) > 1 else key)


@dataclass(frozen=True)
class Entry:
    key: str
    label: str
    value: str = ""
    hint: str = ""
    choices: Sequence[str] = ()  # offered as completions


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel")]

    def action_cancel(self) -> None:
        self.close(None)

    def close(self, answer: T | None) -> None:
        if self.is_active:  # a repeated key must not close the screen beneath
            self.dismiss(answer)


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
                compact=True,
                suggester=SuggestFromList(entry.choices, case_sensitive=False),
            )
            for entry in entries
        }
        self._labels = Lines(self._draw_labels, id="labels")
        self._saving = False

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
        if not self._saving:
            super().action_cancel()

    def action_submit(self, key: str) -> None:
        if key in self._submits and not self._saving:
            self._saving = True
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
            self._saving = False


@dataclass(frozen=True)
class Choice(Generic[T]):
    words: str
    value: T
    key: str = ""
    aside: str = ""


class Menu(Dialog[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose")]

    def __init__(self, title: str, choices: Sequence[Choice[T]], intro: Text | str = "") -> None:
        super().__init__()
        self._title, self._intro, self._choices = title, intro, choices
        self._rows = Rows(self._row)
        self._key_width = max(len(key_name(choice.key)) for choice in choices)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = Text(self._title)
            if self._intro:
                yield Static(Text.assemble(self._intro), classes="intro")
            yield self._rows
            yield Static(key_hints(("enter", "Choose"), ("escape", "Cancel")))

    def on_mount(self) -> None:
        room = self.app.size.height - (14 if self._intro else 6)
        self._rows.styles.height = min(len(self._choices), max(room, 3))
        self._rows.fill(len(self._choices), 0)

    def on_key(self, event: events.Key) -> None:
        for choice in self._choices:
            if choice.key == event.key and event.key not in ("enter", "escape"):
                event.stop()
                self.close(choice.value)

    def on_rows_chosen(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        self.close(self._choices[self._rows.cursor].value)

    def _row(self, index: int, width: int) -> Text:
        choice = self._choices[index]
        key = key_name(choice.key).ljust(self._key_width + 1 if self._key_width else 0)
        return spread(Text.assemble(" ", (key, ACCENT), choice.words), Text(choice.aside), width)


class Checks(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "cancel")]

    def __init__(self, checks: Sequence[Check]) -> None:
        super().__init__()
        self._checks = checks

    def compose(self) -> ComposeResult:
        signs = {"failed": ("x", BAD), "warning": ("!", WARN), "ok": ("√", GOOD)}
        table = Table.grid(padding=(0, 1))
        for check in sorted(self._checks, key=lambda check: list(signs).index(check.status)):
            sign, style = signs[check.status]
            table.add_row(Text(f"{sign} {check.name}", style), Text(check.message))
        with VerticalScroll(classes="dialog") as box:
            box.border_title = "Checks"
            yield Static(table, classes="intro")
            yield Static(key_hints(("escape", "Close")))
