"""One crop with its caption."""

from dataclasses import dataclass
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from coenocount.counting.records import CountedObject
from coenocount.service.records import Patch
from coenocount.tui.look import FAINT, fitted, spread
from coenocount.tui.review.crops import crop
from coenocount.tui.session import Session
from coenocount.tui.widgets.lines import Lines
from coenocount.tui.widgets.picture import Picture


class Tile(Vertical):
    @dataclass
    class Clicked(Message):
        place: int

    def __init__(self, session: Session, place: int) -> None:
        super().__init__()
        self.picture, self._place = Picture(session.graphics), place
        self._caption = Lines(self._draw)
        self._words: tuple[Text, str, str] = (Text(), "", "")
        self._patch: Patch | None = None

    def compose(self) -> ComposeResult:
        yield self.picture
        yield self._caption

    def show(self, item: CountedObject | None, patch: Patch | None) -> None:
        if patch is not self._patch:
            self._patch = patch
            self.picture.show(partial(crop, patch, item) if patch and item else None)

    def label(self, left: Text, right: str = "", style: str = "") -> None:
        if (left, right, style) != self._words:
            self._words = left, right, style
            self._caption.redraw()

    def on_click(self) -> None:
        self.post_message(self.Clicked(self._place))

    def _draw(self, width: int, height: int) -> list[Text]:
        left, right, style = self._words
        roomy = left.cell_len + len(right) < width
        line = spread(left, Text(right, FAINT), width) if roomy else fitted(left, width)
        return [Text(line.plain, style) if style else line]
