"""One crop with its caption."""

from dataclasses import dataclass
from functools import partial

from rich.text import Text
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from coenocount.counting.records import CountedObject
from coenocount.service.records import Patch
from coenocount.tui.look import FAINT, spread
from coenocount.tui.review.crops import crop
from coenocount.tui.widgets.graphics import Graphics
from coenocount.tui.widgets.lines import strip_of
from coenocount.tui.widgets.picture import Picture


class Tile(Picture):
    """A single widget, since opening and turning a page cost by the number of widgets."""

    @dataclass
    class Clicked(Message):
        place: int

    def __init__(self, graphics: Graphics | None, place: int) -> None:
        super().__init__(graphics)
        self._place = place
        self._words: tuple[Text, str, str] = (Text(), "", "")
        self._caption: Strip | None = None
        self._patch: Patch | None = None

    @property
    def rows(self) -> int:
        return max(self.size.height - 1, 0)

    def show_crop(self, item: CountedObject | None, patch: Patch | None) -> None:
        if patch is not self._patch:
            self._patch = patch
            self.show(partial(crop, patch, item) if patch and item else None)

    def label(self, left: Text, right: str = "", style: str = "") -> None:
        if (left, right, style) != self._words:
            self._words, self._caption = (left, right, style), None
            self.refresh(Region(0, self.rows, self.size.width, 1))

    def on_click(self) -> None:
        self.post_message(self.Clicked(self._place))

    def render_lines(self, crop: Region) -> list[Strip]:
        strips, width = super().render_lines(crop), self.size.width
        if crop.y <= self.rows < crop.bottom:
            if self._caption is None or self._caption.cell_length != width:
                self._caption = strip_of(self._line(width), width, self.rich_style)
            strips[self.rows - crop.y] = self._caption.crop(crop.x, crop.right)
        return strips

    def _line(self, width: int) -> Text:
        left, right, style = self._words
        roomy = left.cell_len + len(right) < width
        line = spread(left, Text(right, FAINT), width) if roomy else left
        return Text(line.plain, style) if style else line
