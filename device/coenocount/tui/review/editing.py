"""What the gallery and the square have in common: the editing keys and the running totals."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType

from coenocount.errors import Refusal, UsageError
from coenocount.lab.edits import Edit, RestoreObject, SetObject
from coenocount.result import MAX_CELLS, Count
from coenocount.service.client import SERVICE_LOST
from coenocount.tui.entries import whole_number
from coenocount.tui.page import Page, flow
from coenocount.tui.review import totals
from coenocount.tui.review.draft import Draft
from coenocount.tui.review.order import change_words
from coenocount.tui.session import FAULTS, Session, background
from coenocount.tui.widgets.form import Entry, Form, Values
from coenocount.tui.widgets.lines import Lines

LOST = "The service was lost."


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
        """It also fetches any picture that is missing."""
        self.totals.redraw()
        self.side.redraw()

    def reveal(self, before: Count) -> bool:
        """Bring what an undo or a redo has changed into view, if that can be done."""
        raise NotImplementedError

    def return_to(self, targets: Sequence[int]) -> None:
        """The edit of these objects was not saved."""

    def tick(self) -> None:
        super().tick()
        if self.session.status is None:
            self._stale = True
        elif self._stale and self.draft:
            self._stale = False
            background(self, partial(self._catch_up, self.draft))

    def lacks_picture(self, fault: Refusal | UsageError) -> None:
        self._stale |= isinstance(fault, Refusal) and fault.reason == SERVICE_LOST
        self.say(str(fault), error=True)

    async def saved(self) -> bool:
        """Each key clears the notice, so an error in it is one that nobody has seen yet."""
        if self.draft:
            await self.draft.saved()
        return not self.shows_error

    def may_edit(self) -> bool:
        """A key typed ahead of a dialog, or repeated after one, must not correct an object."""
        if self.session.status is None:
            self._not_saved(LOST)
        return self.session.status is not None and not self.busy

    def change(self, edit: Callable[[int], Edit]) -> None:
        if self.may_edit() and (targets := self.take_targets()):
            self.save(lambda _: [edit(index) for index in targets], targets)

    def save(self, edits: Callable[[Count], Sequence[Edit]], targets: Sequence[int] = ()) -> None:
        if self.draft:
            background(self, partial(self._saving, partial(self.draft.edit, edits), targets))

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
            self.call_later(self.action_cells, *numbers)  # when the page is no longer busy

    def action_undo(self) -> None:
        if self.draft and self.may_edit():
            background(self, partial(self._retrace, self.draft, self.draft.undo))

    def action_redo(self) -> None:
        if self.draft and self.may_edit():
            background(self, partial(self._retrace, self.draft, self.draft.redo))

    async def _catch_up(self, draft: Draft) -> None:
        try:
            await draft.refetch()
        except FAULTS:
            self._stale = True
        else:
            self.redraw()

    async def _retrace(self, draft: Draft, step: Callable[[], Awaitable[Count]]) -> None:
        if (before := await self._saving(step)) and not self.reveal(before):
            self.say(change_words(before, draft.count))

    async def _saving(
        self, step: Callable[[], Awaitable[Count]], targets: Sequence[int] = ()
    ) -> Count | None:
        try:
            before = await step()
        except UsageError as fault:
            self.say(str(fault), error=True)
        except Refusal as fault:
            self._stale = True  # it may have been saved, and only its answer lost
            self._not_saved(LOST if fault.reason == SERVICE_LOST else str(fault))
        else:
            self.redraw()
            return before
        self.return_to(targets)
        return None

    def _not_saved(self, cause: str) -> None:
        self.app.bell()
        self.say(f"Not saved; repeat it from the cursor on. {cause}", error=True)

    def _draw_totals(self, width: int, height: int) -> list[Text]:
        return totals.line(self.draft.review, width) if self.draft else []

    def _draw_side(self, width: int, height: int) -> list[Text]:
        return totals.pane(self.draft.review, self.chosen_square(), width) if self.draft else []
