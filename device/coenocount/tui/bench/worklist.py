"""The list of flasks, with the card of the chosen one beside it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message

from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample
from coenocount.tui.bench import rack
from coenocount.tui.bench.card import Details, card, read_details
from coenocount.tui.bench.rack import Flask, Step
from coenocount.tui.look import wrapped
from coenocount.tui.session import FAULTS, Session, ask, background
from coenocount.tui.widgets.lines import Lines, Rows


class Worklist(Horizontal):
    class Changed(Message):
        """The chosen flask, or its next step, may be another."""

    @dataclass
    class Settled(Message):
        sample: Sample

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.flasks: list[Flask] = []
        self.rows = Rows(lambda index, width: rack.row(self.flasks[index], width), rack.header)
        self.card = Lines(self._draw_card)
        self._session = session
        self._details: dict[tuple[str, int], Details] = {}
        self._settling: set[str] = set()
        self._reloads = 0

    def compose(self) -> ComposeResult:
        self.rows.border_title = "Worklist"
        yield self.rows.add_class("pane")
        yield self.card.add_class("pane")

    @property
    def flask(self) -> Flask | None:
        return self.flasks[self.rows.cursor] if self.flasks else None

    @property
    def revision(self) -> Revision | None:
        return self.flask.revision if self.flask else None

    def choose(self, wanted: Callable[[Flask], bool]) -> bool:
        for index, flask in enumerate(self.flasks):
            if wanted(flask):
                self.rows.action_move(index - self.rows.cursor)
                return True
        return False

    def tick(self) -> None:
        settled, settling = self._settling, set()
        for flask in self.flasks:
            step, sample = flask.step, flask.revision.sample if flask.revision else None
            if sample and step is Step.WAIT:
                settling.add(sample.id)
            elif sample and step is Step.PHOTOGRAPH and sample.id in settled:
                self.post_message(self.Settled(sample))
        self._settling = settling
        if settled or settling or not self.flasks:
            self._redraw()

    async def reload(self, follow: Sample | None = None) -> None:
        """The cursor goes to `follow`, or stays with its sample or at least its culture."""
        self._reloads += 1
        asked, flasks = self._reloads, await ask(rack.read_rack, self._session.operations)
        if asked != self._reloads and follow is None:
            return  # a later answer is on its way
        here, follow = self.flask, follow or (self.revision.sample if self.revision else None)
        self.flasks = flasks
        self.rows.fill(len(flasks), self.rows.cursor)
        current = {_key(flask.revision) for flask in flasks if flask.revision}
        self._details = {key: self._details[key] for key in current & self._details.keys()}
        _ = (
            self.choose(lambda f: bool(follow and f.revision and f.revision.sample.id == follow.id))
            or self.choose(lambda f: here is not None and f.culture == here.culture)
            or self.choose(lambda f: f is self.flask)
        )

    def on_rows_moved(self) -> None:
        self.card.rewind()
        self._redraw()
        background(self, self._fetch_details, instead_of="details")

    async def _fetch_details(self) -> None:
        if (revision := self.revision) is not None:
            with suppress(*FAULTS):  # the card is right without them
                details = await ask(read_details, self._session.operations, revision)
                if details != self._details.get(_key(revision)):
                    self._details[_key(revision)] = details
                    self.card.redraw()

    def _redraw(self) -> None:
        self.card.border_title = Text(self.flask.name if self.flask else "")
        self.rows.redraw()
        self.card.redraw()
        self.post_message(self.Changed())

    def _draw_card(self, width: int, height: int) -> list[Text]:
        if self.flask is not None:
            details = self._details.get(_key(self.revision)) if self.revision else None
            return card(self.flask, details or Details(), width, height)
        if self._session.status is None:
            return wrapped(self._session.trouble, width)
        return wrapped("No culture yet. Enter adds one.", width)


def _key(revision: Revision) -> tuple[str, int]:
    return revision.sample.id, revision.number
