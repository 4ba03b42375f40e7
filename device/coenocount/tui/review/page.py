"""The review of a sample: a gallery for each of its loadings, then one new revision."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from coenocount.lab.revision import Revision
from coenocount.result import Count
from coenocount.tui import result
from coenocount.tui.look import ACCENT, FAINT, WARN, spread
from coenocount.tui.page import flow
from coenocount.tui.review.accepting import conclude
from coenocount.tui.review.editing import EditingPage
from coenocount.tui.review.gallery import Gallery
from coenocount.tui.review.order import (
    EVERYTHING,
    Filter,
    changed_objects,
    class_filters,
    least_certain_first,
    square_filters,
)
from coenocount.tui.review.sitting import Sitting
from coenocount.tui.review.square import SquarePage
from coenocount.tui.session import Session
from coenocount.tui.widgets.dialogs import Choice, Menu
from coenocount.tui.widgets.lines import Lines

AT_THE_END = "Press a to accept, or s to look for missed ones."


class ReviewPage(EditingPage):
    """Ends with the new revision, or with None while the edits are only saved."""

    name_shown = "Review"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "next_page", "Next", tooltip="These are right: next page"),
        Binding("space", "mark", "Mark", tooltip="Mark several, to set them with one key"),
        Binding("a", "accept", "Accept", tooltip="Accept the count, and publish it"),
        Binding("s", "square", "Square", tooltip="Look at the square: add, exclude"),
        Binding("slash", "filter", "Filter", tooltip="Filter by class, reject reason or square"),
        Binding("tab", "next_class", "Next class", show=False),
        Binding("l", "next_loading", "Next loading", show=False),
        Binding("plus", "tiles(1)", "Larger pictures", show=False),
        Binding("minus", "tiles(-1)", "Smaller pictures", show=False),
        Binding("escape", "back", "Back", tooltip="Clear the marks, or leave; edits are saved"),
    ]

    def __init__(self, session: Session, revision: Revision) -> None:
        super().__init__(session)
        self.gallery = Gallery(session)
        self._sitting, self._filter = Sitting(self.operations, revision), EVERYTHING
        self._place = Lines(self._draw_place, id="place")

    def compose_body(self) -> ComposeResult:
        yield self.totals
        yield self._place
        with Horizontal():
            yield self.gallery
            yield self.side

    def on_mount(self) -> None:
        self.action_next_loading()

    def hints(self) -> list[tuple[str, str]]:
        words = dict(super().hints())
        order = ("1-9", "d", "u", "enter", "s", "a", "escape", "f", "r", "space", "slash", "y")
        return [(key, words[key]) for key in order]

    def take_targets(self) -> Sequence[int]:
        gallery = self.gallery
        marked, chosen, gallery.marked = sorted(gallery.marked), gallery.chosen, set()
        if not marked and gallery.cursor == len(gallery.order) - 1:
            self.say(f"That was the last object. {AT_THE_END}")  # a further key would overwrite it
        gallery.action_move(0 if marked else 1)
        return marked or ([] if chosen is None else [chosen])

    def chosen_square(self) -> int | None:
        chosen = self.gallery.chosen
        return (
            self.draft.count.objects[chosen].square if self.draft and chosen is not None else None
        )

    def redraw(self) -> None:
        super().redraw()
        self.gallery.redraw()

    def reveal(self, before: Count) -> bool:
        after = self.draft.count if self.draft else before
        return self._follow(before, after) and self.gallery.go_to(changed_objects(before, after))

    def return_to(self, targets: Sequence[int]) -> None:
        """Of several keys that fail in a row, the first decides where the cursor goes."""
        if len(targets) > 1:
            self.gallery.marked |= set(targets)
        self.gallery.go_to([*targets, self.gallery.chosen])

    def on_screen_resume(self) -> None:
        self.redraw()

    def on_gallery_moved(self) -> None:
        self._place.redraw()
        self.side.redraw()

    def on_gallery_failed(self, event: Gallery.Failed) -> None:
        self.lacks_picture(event.fault)

    def action_next_page(self) -> None:
        if self.gallery.first + len(self.gallery.tiles) < len(self.gallery.order):
            self.gallery.action_pages(1)
        else:
            self.say(f"That was the last page. {AT_THE_END}")

    def action_mark(self) -> None:
        if self.gallery.chosen is not None:
            self.gallery.marked ^= {self.gallery.chosen}
            self.gallery.action_move(1)

    async def action_tiles(self, steps: int) -> None:
        await self.gallery.resize_tiles(steps)

    def action_next_class(self) -> None:
        filters = list(class_filters(self.draft.count)) if self.draft else [EVERYTHING]
        after = filters.index(self._filter) + 1 if self._filter in filters else 0
        self._apply(filters[after % len(filters)])

    @flow
    async def action_filter(self) -> None:
        if self.draft:
            filters = class_filters(self.draft.count) | square_filters(self.draft.count)
            choices = [
                Choice(each.name, each, aside=str(number)) for each, number in filters.items()
            ]
            if chosen := await self.show(Menu("Show", choices)):
                self._apply(chosen)

    @flow
    async def action_square(self) -> None:
        if (draft := self.draft) is None:
            return
        chosen, before = self.gallery.chosen, draft.count
        point_um = None if chosen is None else before.objects[chosen].centre_um
        square = self.chosen_square() or self._filter.square or 0
        await self.show(SquarePage(self.session, draft, square, point_um))
        self._follow(before, draft.count)

    @flow
    async def action_next_loading(self) -> None:
        loadings = self._sitting.loadings
        after = loadings.index(self.draft.ids[1]) + 1 if self.draft else 0
        if await self.saved():
            await self._open(loadings[after % len(loadings)])

    @flow
    async def action_accept(self) -> None:
        """Accepting vouches for every loading, so each must have been in view."""
        if not await self.saved():
            return
        head, objects = await self._sitting.head(), self._sitting.objects()
        if (unseen := self._sitting.unseen(head)) or self.draft is None:
            await self._open(unseen or self._sitting.loadings[0])
            self.say("Check this loading too, then press a again.")
        elif revision := await conclude(
            self, head, self.draft, len(objects & self.gallery.seen), len(objects)
        ):
            self.leave(revision)

    def action_back(self) -> None:
        if self.gallery.marked:
            self.gallery.marked = set()
            self.gallery.action_move(0)
        else:
            self._close()

    @flow
    async def _close(self) -> None:
        if await self.saved():
            self.leave()

    async def _open(self, loading_id: str) -> None:
        self.draft = await self._sitting.open(loading_id)
        self._apply(EVERYTHING)
        self.redraw()

    def _follow(self, before: Count, after: Count) -> bool:
        """Whether the gallery still holds the same objects. If not, it is filled afresh."""
        same = (after.squares, len(after.objects)) == (before.squares, len(before.objects))
        if not same:
            self._apply(self._filter, self.gallery.cursor)
        return same

    def _apply(self, chosen: Filter, cursor: int = 0) -> None:
        if self.draft:
            self._filter = chosen
            self.gallery.fill(self.draft, least_certain_first(self.draft.count, chosen), cursor)

    def _draw_place(self, width: int, height: int) -> list[Text]:
        if self.draft is None:
            return [Text("Opening the count...", FAINT)]
        gallery, loadings = self.gallery, self._sitting.loadings
        which = f", loading {loadings.index(self.draft.ids[1]) + 1} of {len(loadings)}"
        name = result.name_of(self._sitting.sample) + which * (len(loadings) > 1)
        marked = f"{len(gallery.marked)} marked  " * bool(gallery.marked)
        place = f"{gallery.cursor + 1:,} of {len(gallery.order):,}" if gallery.order else "none"
        right = Text.assemble((marked, WARN), (self._filter.name, ACCENT), f": {place}")
        return [spread(Text(name), right, width)]
