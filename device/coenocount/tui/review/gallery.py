"""A page of crops, with a cursor and marks."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.containers import Grid
from textual.message import Message

from coenocount.counting.rules import Point
from coenocount.errors import Refusal, UsageError
from coenocount.service.records import Patch
from coenocount.tui.look import CURSOR, GOOD, square_name
from coenocount.tui.review.draft import Draft
from coenocount.tui.review.order import describe
from coenocount.tui.review.tile import Tile
from coenocount.tui.session import FAULTS, Session, ask, background

TILE_SIZES = ((19, 7), (26, 10), (38, 15), (56, 20))  # least columns and rows, caption included
PATCH_PX = 128
AHEAD_AFTER_S = 0.15  # the page in view is drawn before those ahead are fetched
PAGES_KEPT = (-1, 0, 1, 2)  # so that turning a page does not wait for the service


class Gallery(Grid, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "move(-1)"),
        Binding("right", "move(1)"),
        Binding("up", "rows(-1)"),
        Binding("down", "rows(1)"),
        Binding("pageup", "pages(-1)"),
        Binding("pagedown", "pages(1)"),
        Binding("home", "move(-1000000)"),
        Binding("end", "move(1000000)"),
    ]

    class Moved(Message):
        pass

    @dataclass
    class Failed(Message):
        fault: Refusal | UsageError

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._order: list[int] = []
        self.cursor = 0  # a place in the order
        self.marked: set[int] = set()
        self.seen: set[tuple[str, int]] = set()  # loading and object of each picture shown
        self.tiles: list[Tile] = []
        self._session, self._columns = session, 1
        few_greys = session.graphics is None and self.app.console.color_system == "standard"
        self._size_step = 2 if few_greys else 1
        self._draft: Draft | None = None
        self._patches: dict[tuple[str, int, Point], Patch] = {}
        self._fetching, self._objects = False, 0

    @property
    def order(self) -> list[int]:
        """Indexes of objects. One that was added vanishes again with an undo."""
        objects = len(self._draft.count.objects) if self._draft else 0
        if objects < self._objects:
            self._order = [index for index in self._order if index < objects]
            self.marked &= set(self._order)
            self.cursor = max(min(self.cursor, len(self._order) - 1), 0)
        self._objects = objects
        return self._order

    @property
    def chosen(self) -> int | None:
        return order[self.cursor] if (order := self.order) else None

    @property
    def first(self) -> int:
        return self.cursor - self.cursor % max(len(self.tiles), 1)

    def fill(self, draft: Draft, order: list[int], cursor: int = 0) -> None:
        self._draft, self._order, self.cursor, self.marked = draft, order, cursor, set()
        self.action_move(0)

    async def on_resize(self) -> None:
        width, height = TILE_SIZES[self._size_step]
        columns, rows = max(self.size.width // width, 1), max(self.size.height // height, 1)
        if (columns, columns * rows) != (self._columns, len(self.tiles)):
            self._columns = self.styles.grid_size_columns = columns
            self.styles.grid_size_rows = rows
            self.tiles = [Tile(self._session.graphics, place) for place in range(columns * rows)]
            await self.remove_children()
            await self.mount_all(self.tiles)
            self.action_move(0)

    async def resize_tiles(self, steps: int) -> None:
        self._size_step = min(max(self._size_step + steps, 0), len(TILE_SIZES) - 1)
        await self.on_resize()

    def action_move(self, places: int) -> None:
        self.cursor = max(0, min(self.cursor + places, len(self.order) - 1))
        self.redraw()
        self.post_message(self.Moved())

    def go_to(self, indexes: Collection[int | None]) -> bool:
        """To the first of these objects, if any is in the gallery."""
        places = [place for place, index in enumerate(self.order) if index in indexes]
        self.action_move(places[0] - self.cursor if places else 0)
        return bool(places)

    def action_rows(self, rows: int) -> None:
        self.action_move(rows * self._columns)

    def action_pages(self, pages: int) -> None:
        self.action_move(self.first + pages * len(self.tiles) - self.cursor)

    def on_mouse_scroll_down(self) -> None:
        self.action_pages(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_pages(-1)

    def on_tile_clicked(self, event: Tile.Clicked) -> None:
        if (place := self.first + event.place) == self.cursor and self.chosen is not None:
            self.marked ^= {self.chosen}
        self.action_move(place - self.cursor if place < len(self.order) else 0)

    def redraw(self) -> None:
        if (draft := self._draft) is None:
            return
        for place, tile in enumerate(self.tiles, self.first):
            if place >= len(self.order):
                tile.show_crop(None, None)
                tile.label(Text())
                continue
            index = self.order[place]
            item, patch = draft.count.objects[index], self._patches.get(self._key(draft, index))
            tile.show_crop(item, patch)
            self.seen.update([(draft.ids[1], index)] if patch else ())
            here, marked = place == self.cursor, index in self.marked
            signs = ("►" if here else " ") + "[*] " * marked
            left = Text.assemble(signs, (describe(item), "bold"), (" √" * item.corrected, GOOD))
            right = "" if item.corrected else f"{item.probability:.0%} "
            right += (
                "" if item.square is None else f"{square_name(draft.count.squares[item.square])} "
            )
            tile.label(left, right, CURSOR if here else "black on yellow" if marked else "")
        if not self._fetching and self._missing(draft, PAGES_KEPT):
            self._fetching = True
            background(self, self._fetch)

    def _key(self, draft: Draft, index: int) -> tuple[str, int, Point]:
        """After an undo, an added object's index can pass to another."""
        return draft.ids[1], index, draft.count.objects[index].centre_um

    def _near(self, pages: Sequence[int]) -> list[int]:
        starts = (self.first + page * len(self.tiles) for page in pages)
        return [
            i for start in starts if start >= 0 for i in self.order[start : start + len(self.tiles)]
        ]

    def _missing(self, draft: Draft, pages: Sequence[int]) -> list[int]:
        return [
            index for index in self._near(pages) if self._key(draft, index) not in self._patches
        ]

    async def _fetch(self) -> None:
        try:
            if self._draft and not self._missing(self._draft, [0]):
                await asyncio.sleep(AHEAD_AFTER_S)
            while (draft := self._draft) and (
                wanted := self._missing(draft, [0]) or self._missing(draft, PAGES_KEPT)
            ):
                keys = [self._key(draft, index) for index in wanted]
                patches = await ask(
                    self._session.operations.pictures.crops, *draft.ids, wanted, PATCH_PX
                )
                near = set(self._near(PAGES_KEPT))
                self._patches = {
                    key: patch for key, patch in self._patches.items() if key[1] in near
                }
                self._patches.update(zip(keys, patches, strict=True))
                self.redraw()
        except FAULTS as fault:
            self.post_message(self.Failed(fault))
        finally:
            self._fetching = False
