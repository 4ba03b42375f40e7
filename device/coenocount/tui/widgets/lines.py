"""Widgets that show plain lines. Nothing in them is read as markup, so any name stays text."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from coenocount.tui.look import CONSOLE, CURSOR, FAINT, WARN, fitted

Drawing = Callable[[int, int], Sequence[Text]]  # given the width and height in characters


def strip_of(line: Text, width: int, style: Style) -> Strip:
    strip = Strip(fitted(line, width).render(CONSOLE), width)
    return strip.apply_style(style + CONSOLE.get_style(line.style))


class Lines(Widget):
    """Draws afresh at each size. What does not fit is announced, and can be scrolled to."""

    def __init__(self, drawing: Drawing, id: str | None = None) -> None:
        super().__init__(id=id)
        self._drawing = drawing
        self._lines: list[Text] = []  # those in view
        self._drawn_at: Size | None = None
        self._top, self._style, self._due = 0, Style(), False

    def redraw(self) -> None:
        if not self._due:
            self._due = self.call_later(self._refresh_changed)

    def on_mouse_scroll_down(self) -> None:
        self.roll(2)

    def on_mouse_scroll_up(self) -> None:
        self.roll(-2)

    def roll(self, lines: int) -> None:
        self._top = max(0, self._top + lines)
        self.redraw()

    def rewind(self) -> None:
        self.roll(-self._top)

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != (size := self.size):
            self._draw_view()
        return strip_of(self._lines[y] if y < len(self._lines) else Text(), size.width, self._style)

    def _refresh_changed(self) -> None:
        """Most keys change a line or two, and Textual takes long over each."""
        self._due, old = False, self._lines
        if not self.size.area or self._drawn_at != self.size:
            self._drawn_at = None
            self.refresh()
            return
        self._draw_view()
        pairs = enumerate(zip_longest(old, self._lines, fillvalue=Text()))
        if rows := [y for y, (a, b) in pairs if (a, a.style) != (b, b.style)]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in rows))

    def _draw_view(self) -> None:
        width, height = self._drawn_at = self.size
        lines, self._style = self._drawing(width, height), self.rich_style
        self._top = max(0, min(self._top, len(lines) - height))
        self._lines = list(lines[self._top : self._top + height])
        if self._lines and (below := len(lines) - self._top - height) > 0:
            self._lines[-1] = Text(f"▼ {below + 1} more lines: PgDn", WARN)


class Rows(Lines, can_focus=True):
    """A list with a cursor. It draws only the rows in view, so its length costs nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "page(-100000)", show=False),
        Binding("end", "page(100000)", show=False),
    ]

    class Moved(Message):
        """A key or the mouse moved the cursor."""

    class Chosen(Message):
        """The row under the cursor was clicked."""

    def __init__(
        self, row: Callable[[int, int], Text], header: Callable[[int], Text] | None = None
    ) -> None:
        """`row` is given an index and the width."""
        super().__init__(self._draw)
        self.cursor = self.length = self._first = 0
        self._row, self._header = row, header

    @property
    def _room(self) -> int:
        return max(self.size.height - bool(self._header), 1)

    def fill(self, length: int, cursor: int) -> None:
        self.length, self.cursor = length, max(0, min(cursor, length - 1))
        self.redraw()

    def roll(self, lines: int) -> None:
        self.action_move(lines // 2)

    def action_move(self, rows: int) -> None:
        self.fill(self.length, self.cursor + rows)
        self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._room)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        row = -1 if offset is None else offset.y - bool(self._header)
        index = self._first + row
        if row >= 0 and index == self.cursor:
            self.post_message(self.Chosen())
        elif row >= 0 and index < self.length:
            self.action_move(index - self.cursor)

    def _draw(self, width: int, height: int) -> list[Text]:
        room = self._room
        first = min(max(self._first, self.cursor - room + 1), self.cursor)
        first = self._first = max(0, min(first, self.length - room))
        lines = [Text.assemble(" ", (self._header(width - 2).plain, FAINT))] if self._header else []
        for index in range(first, min(first + room, self.length)):
            row = fitted(self._row(index, width - 2), width - 2)
            above, below = index == first > 0, index == first + room - 1 < self.length - 1
            more = "▲" if above else "▼" if below else " "
            chosen = Text(f"►{row.plain}{more}", CURSOR)
            lines.append(chosen if index == self.cursor else Text.assemble(" ", row, more))
        return lines
