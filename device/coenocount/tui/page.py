"""What all full screens share: the status line, a notice, the key line, and how work is run."""

from collections.abc import Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from coenocount.lab.sample import Sample
from coenocount.tui.look import spread
from coenocount.tui.result import name_of
from coenocount.tui.session import FAULTS, Session, ask, background
from coenocount.tui.status import concerns, status_line
from coenocount.tui.widgets.dialogs import Checks, Choice, Menu, key_hints
from coenocount.tui.widgets.lines import Lines
from coenocount.tui.widgets.picture import Picture

P = ParamSpec("P")
SomePage = TypeVar("SomePage", bound="Page")
WIDE, TALL = 120, 36  # from these sizes on, a page shows more


def flow(
    steps: Callable[Concatenate[SomePage, P], Coroutine[Any, Any, object]],
) -> Callable[Concatenate[SomePage, P], None]:
    """Runs in the background, one at a time on a page, so that a key pressed twice acts once."""

    @wraps(steps)
    def start(page: SomePage, /, *args: P.args, **kwargs: P.kwargs) -> None:
        async def run() -> None:
            try:
                await steps(page, *args, **kwargs)
            except FAULTS as fault:
                page.say(str(fault), error=True)
            finally:
                page.busy = False

        if not page.busy:
            page.busy = True
            background(page, run)

    return start


class Page(Screen[Any]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("i", "instrument", "State of the instrument, and its checks", show=False),
        Binding("question_mark", "keys"),
    ]
    HORIZONTAL_BREAKPOINTS = [(WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(TALL, "-tall")]  # noqa: RUF012
    name_shown = ""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.operations = session, session.operations
        self.busy = False
        self._status = Lines(self._draw_status, id="status")
        self._keys = Lines(self._draw_keys, id="keys")
        self._notice = Static(id="notice")
        self._status_shown: object = None
        self._said_trouble = False
        width, height = self.app.size  # left to the breakpoints, a page is laid out twice
        self.update_classes({"-wide": width >= WIDE, "-tall": height >= TALL}, update=False)

    def compose(self) -> ComposeResult:
        yield self._status
        yield from self.compose_body()
        yield self._notice
        yield self._keys

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def on_screen_suspend(self) -> None:
        for picture in self.query(Picture):
            picture.erase()

    def tick(self) -> None:
        """Called after each poll of the service."""
        if (line := self._draw_status(self.size.width, 1)) != self._status_shown:
            self._status_shown = line
            self._status.redraw()
            self.redraw_keys()
        if self._said_trouble and self.session.status is not None:
            self.say()

    async def saved(self) -> bool:
        """Wait until all that was entered here is saved. False if some of it was not."""
        return True

    @property
    def shows_error(self) -> bool:
        return self._notice.display and self._notice.has_class("-error")

    def say(self, words: str = "", *, error: bool = False) -> None:
        """It stays until the next key, since the technician may be at the eyepiece."""
        if error and self.shows_error:
            return  # the first one names the cause
        self._said_trouble = error and words == self.session.trouble
        if words or self._notice.display:
            self._notice.update(Text(f"x {words}" if error else words))
            self._notice.set_class(error, "-error").display = bool(words)

    def announce_settled(self, sample: Sample) -> None:
        if not self._notice.display:  # an error must not be pushed aside
            self.say(f"{name_of(sample)} has settled, and is ready to photograph.")

    async def show(self, screen: Screen[Any]) -> Any:
        return await self.app.push_screen_wait(screen)

    def leave(self, result: object = None) -> None:
        if self.is_active:
            self.dismiss(result)

    def hints(self) -> list[tuple[str, str]]:
        """Keys and words for the key line, the most wanted first."""
        return [(b.key_display or b.key, b.description) for b in self._offered() if b.show]

    def redraw_keys(self) -> None:
        self._keys.redraw()

    @flow
    async def action_instrument(self) -> None:
        status, monitor = self.session.status, self.operations.monitor
        if status is None:
            self.say(self.session.trouble, error=True)
            return
        lines = [f"Rig {status.rig_id}, model {status.model_version} for {status.profile}."]
        lines += [f"! {words}" for words in concerns(status)]
        choices = [Choice("Check camera, lamp, stage, model, disk, clock and broker", "check", "c")]
        if status.outbox.parked:
            lines += [f"! {entry.parked}" for entry in (await ask(monitor.parked))[:1]]
            choices.append(Choice("Send the refused messages again", "send", "s"))
        match await self.show(Menu("Instrument", choices, "\n".join(lines))):
            case "check":
                self.say("Checking the instrument...")
                checks = await ask(monitor.doctor)
                self.say()
                await self.show(Checks(checks))
            case "send":
                self.say(f"Messages back in the outbox: {await ask(monitor.send_again)}.")

    def action_keys(self) -> None:
        def press(key: str | None) -> None:
            if key:
                self.app.simulate_key(key)

        choices = [
            Choice(
                each.tooltip or each.description,
                "" if each.key_display else each.key,
                each.key_display or each.key,
            )
            for each in self._offered()
        ]
        self.app.push_screen(Menu(f"Keys: {self.name_shown}", choices), press)

    def _offered(self) -> Iterator[Binding]:
        """A page's own keys come before those that it inherits."""
        for kind in type(self).__mro__:
            for each in vars(kind).get("BINDINGS", ()) if issubclass(kind, Page) else ():
                if each.description and self.check_action(each.action.partition("(")[0], ()):
                    yield each

    def _draw_status(self, width: int, height: int) -> list[Text]:
        return [status_line(self.name_shown, self.session.status, self.session.trouble, width)]

    def _draw_keys(self, width: int, height: int) -> list[Text]:
        hints, more = self.hints(), key_hints(("question_mark", "Keys"))
        while key_hints(*hints).cell_len + more.cell_len + 2 > width and hints:
            hints.pop()
        return [spread(key_hints(*hints), more, width)]
