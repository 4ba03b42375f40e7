"""The application: it watches the service, and hands everything else to its pages."""

import asyncio
from dataclasses import replace

from textual import events
from textual.app import App
from textual.theme import BUILTIN_THEMES

from coenocount.tui.bench.page import BenchPage
from coenocount.tui.page import TALL, WIDE, Page
from coenocount.tui.session import Session, background

POLL_S = 0.5
_PLAIN = BUILTIN_THEMES["ansi-dark"]
THEME = replace(
    _PLAIN,
    name="bench",
    variables=_PLAIN.variables
    | {
        "input-selection-background": "ansi_cyan",
        "input-cursor-background": "ansi_white",
        "input-cursor-foreground": "ansi_black",
    },
)


class TerminalApp(App[None]):
    TITLE = "coenocount"
    CSS_PATH = "style.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-low"), (TALL, "-tall")]  # noqa: RUF012

    def __init__(self, session: Session, guided: bool = False) -> None:
        super().__init__()
        self.session, self._guided = session, guided
        self.register_theme(THEME)
        self.theme = THEME.name

    def get_default_screen(self) -> BenchPage:
        return BenchPage(self.session, self._guided)

    def on_mount(self) -> None:
        background(self, self._watch_service)

    async def on_event(self, event: events.Event) -> None:
        pressed = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if pressed and isinstance(self.screen, Page):
            self.screen.say()
        await super().on_event(event)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.simulate_key(key)

    def action_help_quit(self) -> None:
        """Ctrl+C. Nothing is lost, since all is saved as it is entered."""
        self.exit()

    async def _watch_service(self) -> None:
        while True:
            await self.session.poll(self._tick)
            self._tick()
            await asyncio.sleep(POLL_S)

    def _tick(self) -> None:
        for page in self.screen_stack:
            if isinstance(page, Page) and page.is_mounted:
                page.tick()
