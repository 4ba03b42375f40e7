"""Menus, and the doctor's findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from coenocount.rig import Check
from coenocount.tui.look import ACCENT, BAD, GOOD, WARN, spread
from coenocount.tui.widgets.lines import Rows

T = TypeVar("T")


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


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel"),
        Binding("ctrl+q,ctrl+c", "app.quit"),
    ]

    def action_cancel(self) -> None:
        self.close(None)

    def close(self, answer: T | None) -> None:
        if self.is_active:  # a repeated key must not close the screen beneath
            self.dismiss(answer)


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
