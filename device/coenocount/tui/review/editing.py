"""What the gallery and the square have in common: the editing keys and the running totals."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from coenocount.errors import UsageError
from coenocount.figures import concentration
from coenocount.lab.edits import Edit, RestoreObject, SetObject
from coenocount.result import MAX_CELLS, Count
from coenocount.store.reviews import Change
from coenocount.tui import look, result
from coenocount.tui.entries import whole_number
from coenocount.tui.look import FAINT, GOOD, STRONG, WARN
from coenocount.tui.page import Page, flow
from coenocount.tui.review.draft import Draft
from coenocount.tui.session import FAULTS, Session, background
from coenocount.tui.widgets import charts
from coenocount.tui.widgets.form import Entry, Form, Values
from coenocount.tui.widgets.lines import Lines


class EditingPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "cells(1)", "Cells", key_display="1-9", tooltip="Set the number of cells"),
        *(Binding(str(cells), f"cells({cells})") for cells in range(2, 10)),
        Binding("0", "cells(16)", "Sixteen cells", show=False),
        Binding("n", "number", "Any other number of cells, or a clump", show=False),
        Binding("d", "reject('debris')", "Debris"),
        Binding("f", "reject('foreign')", "Foreign", tooltip="A foreign organism"),
        Binding("r", "restore", "Restore", tooltip="Restore what the model said"),
        Binding("u", "undo", "Undo"),
        Binding("y", "redo", "Redo"),
        Binding("ctrl+z", "undo"),
        Binding("ctrl+y", "redo"),
    ]

    def __init__(self, session: Session, draft: Draft | None = None) -> None:
        super().__init__(session)
        self.draft = draft
        self.totals = Lines(self._draw_totals, id="totals")
        self.side = Lines(self._draw_side, id="side").add_class("pane")
        self.side.border_title = "With your corrections"
        self._stale = False

    def take_targets(self) -> Sequence[int]:
        """The objects that a key means. The cursor may move on."""
        raise NotImplementedError

    def chosen_square(self) -> int | None:
        raise NotImplementedError

    def redraw(self) -> None:
        self.totals.redraw()
        self.side.redraw()

    def reveal(self, change: Change) -> None:
        """Show what an undo or a redo has changed."""

    def tick(self) -> None:
        super().tick()
        if self.session.status is None:
            self._stale = True
        elif self._stale and self.draft:
            self._stale = False
            background(self, partial(self._saving, self.draft.refetch))

    def change(self, edit: Callable[[int], Edit]) -> None:
        if self.session.status is None:  # the cursor must not pass an object that stays as it was
            self.say(f"The last key was not saved. {self.session.trouble}", error=True)
        elif targets := self.take_targets():
            self.save(lambda _: [edit(index) for index in targets])

    def save(self, edits: Callable[[Count], Sequence[Edit]]) -> None:
        if self.draft:
            background(self, partial(self._saving, partial(self.draft.edit, edits)))

    def action_cells(self, cells: int, coenobia: int = 1) -> None:
        self.change(lambda index: SetObject(index, cells, coenobia))

    def action_reject(self, label: str) -> None:
        self.change(lambda index: SetObject(index, 0, label=label))

    def action_restore(self) -> None:
        self.change(RestoreObject)

    @flow
    async def action_number(self) -> None:
        async def read(values: Values) -> tuple[int, int]:
            cells, coenobia = (whole_number(values[key], key) for key in ("Cells", "Coenobia"))
            if not 1 <= coenobia <= cells <= MAX_CELLS:
                raise UsageError(f"Give 1 to {MAX_CELLS} cells, and no more coenobia than cells.")
            return cells, coenobia

        entries = [Entry("Cells", "Cells"), Entry("Coenobia", "In so many coenobia", "1")]
        if numbers := await self.show(Form("Number of cells", entries, {"enter": ("Set", read)})):
            self.action_cells(*numbers)

    def action_undo(self) -> None:
        if self.draft:
            background(self, partial(self._saving, self.draft.undo, reveal=True))

    def action_redo(self) -> None:
        if self.draft:
            background(self, partial(self._saving, self.draft.redo, reveal=True))

    async def _saving(
        self, step: Callable[[], Awaitable[Change | None]], reveal: bool = False
    ) -> None:
        try:
            change = await step()
        except UsageError as fault:
            self.say(str(fault), error=True)
            return
        except FAULTS as fault:
            self.app.bell()
            self.say(f"The last key was not saved. {fault}", error=True)
            return
        self.redraw()
        if change and reveal:
            self.reveal(change)

    def _draw_totals(self, width: int, height: int) -> list[Text]:
        if self.draft is None or (found := self.draft.review.preview.result) is None:
            return []
        review, per_ml = self.draft.review, found.cells_per_ml
        flags = len(review.preview.flags)
        total = Text.assemble(
            (concentration(per_ml, "cells"), WARN if flags else GOOD),
            (f" {look.plus_minus(per_ml)}", STRONG),
            f"  {found.cells:,} cells",
            (f"  ! {look.plural(flags, 'flag')}" if flags else "", WARN),
        )
        saved = Text(f"{look.plural(review.undo_steps, 'edit')} saved", FAINT)
        return [look.spread(total, saved, width)]

    def _draw_side(self, width: int, height: int) -> list[Text]:
        if self.draft is None or (found := self.draft.review.preview.result) is None:
            return []
        count, verdict = self.draft.count, self.draft.review.preview
        cells = (cells for cells, _ in count.square_totals)
        return [
            *result.headline(verdict, width),
            result.basis(verdict),
            Text(),
            *charts.class_bars(found.by_class, width),
            Text(),
            Text("Cells in each square of this loading", FAINT),
            *charts.tally(zip(count.squares, cells, strict=True), self.chosen_square()),
            Text(),
            *result.notes(verdict, width),
        ]
