"""One square, to add what was missed or to leave the square out."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from coenocount.arrays import Colour, Points
from coenocount.counting.rules import Point
from coenocount.errors import UsageError
from coenocount.lab.edits import AddObject, Edit, SetObject, SetSquare
from coenocount.result import Count
from coenocount.tui.look import ACCENT, FAINT, WARN, spread, square_name
from coenocount.tui.page import flow
from coenocount.tui.review import viewport
from coenocount.tui.review.crops import lightened
from coenocount.tui.review.draft import Draft
from coenocount.tui.review.editing import EditingPage
from coenocount.tui.review.order import changed_objects, describe
from coenocount.tui.review.viewport import SIDE_UM, SOURCE_PX, Viewport
from coenocount.tui.session import FAULTS, Session, ask, background
from coenocount.tui.widgets.lines import Lines
from coenocount.tui.widgets.picture import Picture

STEPS = 40  # of the cursor, across the shorter side of the picture


class SquarePage(EditingPage):
    name_shown = "Square"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("plus", "zoom(1)", "Zoom in"),
        Binding("minus", "zoom(-1)", "Zoom out"),
        Binding("x", "exclude", "Exclude", tooltip="Exclude the square, or take it back in"),
        Binding("enter", "turn(1)", "Next square"),
        Binding("backspace", "turn(-1)", "Previous square", show=False),
        Binding("v", "veil", "Plain photo", tooltip="Show or hide what was counted"),
        Binding("escape", "back", "Back"),
        Binding("up", "point(0, -1)", "Move the cross; or click", False, "Arrows"),
        Binding("down", "point(0, 1)"),
        Binding("left", "point(-1, 0)"),
        Binding("right", "point(1, 0)"),
        Binding("pagedown", "turn(1)"),
        Binding("pageup", "turn(-1)"),
    ]
    draft: Draft

    def __init__(self, session: Session, draft: Draft, square: int, point_um: Point | None) -> None:
        super().__init__(session, draft)
        self.picture, self.square = Picture(session.graphics), square
        self.view = Viewport.over(draft.count.squares[square].box_um)
        self._start_um, self._veiled = point_um, True
        self._source: Colour | None = None
        self._scene: tuple[object, Colour] | None = None
        self._place = Lines(self._draw_place, id="place")

    def compose_body(self) -> ComposeResult:
        yield self.totals
        yield self._place
        with Horizontal():
            yield self.picture
            yield self.side

    def on_mount(self) -> None:
        self.redraw()

    def hints(self) -> list[tuple[str, str]]:
        words = dict(super().hints()) | {"1-9": "Add"}
        order = ("1-9", "plus", "x", "enter", "u", "escape", "minus", "v", "d", "f", "r", "y")
        return [(key, words[key]) for key in order]

    def take_targets(self) -> Sequence[int]:
        if (index := viewport.object_at(self.draft.count, self.view.cursor_um)) is None:
            self.say("There is no object at the cross. A digit adds one.", error=True)
        return [] if index is None else [index]

    def chosen_square(self) -> int:
        return self.square

    def redraw(self) -> None:
        super().redraw()
        self._repaint()
        if self._source is None:
            background(self, self._fetch, instead_of="photo")

    def reveal(self, before: Count) -> bool:
        count = self.draft.count
        return any(count.objects[i].square == self.square for i in changed_objects(before, count))

    def action_cells(self, cells: int, coenobia: int = 1) -> None:
        """On an object the number is that object's, so nothing is counted twice."""
        point_um = self.view.cursor_um

        def edits(count: Count) -> list[Edit]:
            if (index := viewport.object_at(count, point_um)) is not None:
                return [SetObject(index, cells, coenobia)]
            if coenobia > 1:
                raise UsageError("Add the coenobia of a missed clump one by one.")
            return [AddObject(point_um, cells)]

        if not self.may_edit():
            return
        if self._source is None:
            self.say("Not saved: the photo of this square has not arrived yet.", error=True)
        else:
            self.save(edits)

    def action_exclude(self) -> None:
        square = self.square
        if self.may_edit():
            self.save(lambda count: [SetSquare(square, not count.squares[square].excluded)])

    def action_point(self, right: int, down: int) -> None:
        step_um = SIDE_UM / self.view.zoom / STEPS
        self._point(self.view.cursor_um + step_um * np.array([right, down]))

    def on_click(self, event: events.Click) -> None:
        if event.widget and self.picture in event.widget.ancestors_with_self:
            cell = np.subtract(event.screen_offset, self.picture.region.offset) + 0.5
            canvas = self.view.canvas(*self.picture.size_px)
            self._point(canvas.origin_um + cell * self.picture.cell_px / canvas.px_per_um)

    def on_mouse_scroll_up(self) -> None:
        self.action_zoom(1)

    def on_mouse_scroll_down(self) -> None:
        self.action_zoom(-1)

    def action_zoom(self, steps: int) -> None:
        self.view = self.view.zoomed(steps)
        self._repaint()

    def action_veil(self) -> None:
        self._veiled = not self._veiled
        self._repaint()

    def action_turn(self, squares: int) -> None:
        self.square = (self.square + squares) % len(self.draft.count.squares)
        self.view = Viewport.over(self.draft.count.squares[self.square].box_um, self.view.zoom)
        self._source = None
        self.redraw()

    @flow
    async def action_back(self) -> None:
        if await self.saved():
            self.leave()

    def _point(self, point_um: Points) -> None:
        self.view = self.view.pointing_at(point_um, *self.picture.size_px)
        self._repaint()

    def _repaint(self) -> None:
        self._place.redraw()
        self.picture.show(None if self._source is None else partial(self._paint, self._source))

    def _paint(self, source: Colour, width: int, height: int) -> Colour:
        canvas, count = self.view.canvas(width, height), self.draft.count
        scene = (canvas, self.square, self._veiled, count.objects)
        if self._scene is None or self._scene[0] != scene:
            shown = count if self._veiled else None
            self._scene = scene, viewport.paint_square(source, self.view.box_um, canvas, shown)
        return viewport.with_cursor(self._scene[1], canvas, self.view.cursor_um)

    async def _fetch(self) -> None:
        centre_um, size_px = Viewport.over(self.view.box_um).centre_um, (SOURCE_PX, SOURCE_PX)
        try:
            patch = await ask(
                self.operations.pictures.region, *self.draft.ids, centre_um, SIDE_UM, size_px
            )
        except FAULTS as fault:
            self.lacks_picture(fault)
            return
        self._source = lightened(patch)
        point_um, self._start_um = self._start_um, None
        self._point(np.array(point_um or self.view.cursor_um))

    def _draw_place(self, width: int, height: int) -> list[Text]:
        count = self.draft.count
        index = viewport.object_at(count, self.view.cursor_um)
        square, cells = count.squares[self.square], count.square_totals[self.square][0]
        state = ("excluded", WARN) if square.excluded else (f"{cells} cells", "")
        left = Text.assemble(
            (f"Square {square_name(square)} ", ACCENT), state, f"  ×{self.view.zoom}"
        )
        left.append("  pale: counted" * self._veiled, FAINT)
        under = "nothing counted" if index is None else describe(count.objects[index])
        return [spread(left, Text.assemble(("At the cross: ", FAINT), (under, "bold")), width)]
