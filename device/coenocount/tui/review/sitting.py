"""Which loadings of a sample a person has looked at in one review."""

from coenocount.errors import UsageError
from coenocount.lab.revision import Revision
from coenocount.service.operations import Operations
from coenocount.tui.result import photographed
from coenocount.tui.review.draft import Draft
from coenocount.tui.review.order import EVERYTHING
from coenocount.tui.session import ask


class Sitting:
    def __init__(self, operations: Operations, revision: Revision) -> None:
        self.sample = revision.sample
        self.loadings = [loading.id for loading in photographed(self.sample)]
        self._operations = operations
        self._opened: dict[str, Draft] = {}

    async def open(self, loading_id: str) -> Draft:
        ids = self.sample.id, loading_id
        review = await ask(self._operations.reviews.get, *ids)
        self._opened[loading_id] = Draft(self._operations, *ids, review)
        return self._opened[loading_id]

    async def head(self) -> Revision:
        """The latest revision, if it still rests on the objects that were shown."""
        head = await ask(self._operations.samples.get, self.sample.id)
        then, now = ([(e.id, e.analysis) for e in s.pooled] for s in (self.sample, head.sample))
        if then != now:
            raise UsageError("Its loadings changed during the review. Press Esc, then r again.")
        return head

    def unseen(self, head: Revision) -> str | None:
        """The first loading that was neither opened now nor accepted before."""
        loadings = (each.id for each in photographed(head.sample) if not each.reviewed)
        return next((each for each in loadings if each not in self._opened), None)

    def objects(self) -> set[tuple[str, int]]:
        """Loading and index of each, in the loadings that were opened."""
        return {
            (loading_id, index)
            for loading_id, draft in self._opened.items()
            for index, item in enumerate(draft.count.objects)
            if EVERYTHING.admits(draft.count, item)
        }
