"""A loading under review. Its edits go to the service one by one, in the order of the keys."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from coenocount.lab.edits import Edit
from coenocount.result import Count
from coenocount.service.operations import Operations
from coenocount.store.reviews import Change, Review
from coenocount.tui.session import ask


class Draft:
    """It holds only what the service has saved, so the screen never shows an edit that was lost."""

    def __init__(
        self, operations: Operations, sample_id: str, loading_id: str, review: Review
    ) -> None:
        self.review, self.ids = review, (sample_id, loading_id)
        self._reviews = operations.reviews
        self._turn = asyncio.Lock()

    @property
    def count(self) -> Count:
        return self.review.count

    async def edit(self, edits: Callable[[Count], Sequence[Edit]]) -> Count:
        """The edits are made up only when their turn comes, from the count as it then is.

        Like undo and redo, it gives the count as it was before.
        """
        return await self._save(lambda: self._reviews.edit(*self.ids, edits(self.count)), 1)

    async def undo(self) -> Count:
        return await self._save(partial(self._reviews.undo, *self.ids), -1)

    async def redo(self) -> Count:
        return await self._save(partial(self._reviews.redo, *self.ids), 1)

    async def saved(self) -> None:
        """Wait for the edits under way."""
        async with self._turn:
            pass

    async def refetch(self) -> None:
        async with self._turn:
            self.review = await ask(self._reviews.get, *self.ids)

    async def _save(self, operation: Callable[[], Change], steps: int) -> Count:
        async with self._turn:
            before, change = self.count, await ask(operation)
            if change.undo_steps == self.review.undo_steps + steps:
                self.review = change.applied_to(self.review)
            else:  # another terminal has edited it too, or an answer was lost
                self.review = await ask(self._reviews.get, *self.ids)
            return before
