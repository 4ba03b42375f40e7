"""The application: it watches the service, and hands everything else to its pages."""

import asyncio
import gc
import time
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.theme import BUILTIN_THEMES

from coenocount.tui.bench.page import BenchPage
from coenocount.tui.page import Page
from coenocount.tui.session import Session, background

POLL_S = 0.5
PAUSE_S = 3.0
SWEEP_AFTER = 10  # lesser collections, as is Python's own rule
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
    # Without Textual's priority, by which it would overtake the corrections typed before it.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q,ctrl+c", "quit")]

    def __init__(self, session: Session, guided: bool = False) -> None:
        super().__init__()
        self.session, self._guided = session, guided
        self._pressed_s, self._quitting = time.monotonic(), False
        self.register_theme(THEME)
        self.theme = THEME.name

    def run_promptly(self) -> None:
        """A full garbage collection would hold up a key, so it waits for a pause between keys."""
        gc.freeze()
        gc.set_threshold(*gc.get_threshold()[:2], 100 * SWEEP_AFTER)
        self.run()

    def get_default_screen(self) -> BenchPage:
        return BenchPage(self.session, self._guided)

    def on_mount(self) -> None:
        background(self, self._watch_service)

    async def on_event(self, event: events.Event) -> None:
        pressed = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if pressed and isinstance(self.screen, Page):
            self.screen.say()
        if pressed:
            self._pressed_s = time.monotonic()
        await super().on_event(event)

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.simulate_key(key)

    async def action_quit(self) -> None:
        """A second press does not wait, in case the service hangs."""
        if self._quitting:
            self.exit()
        else:
            self._quitting = True
            background(self, self._quit_once_saved)

    async def _quit_once_saved(self) -> None:
        page = self._pages[-1]
        if not page.shows_error:
            page.say("Saving. Press Ctrl+Q again to quit without waiting.")
        if await page.saved() or not page.is_active:  # beneath a dialog, no key clears its error
            self.exit()
        self._quitting = False

    @property
    def _pages(self) -> list[Page]:
        return [page for page in self.screen_stack if isinstance(page, Page) and page.is_mounted]

    async def _watch_service(self) -> None:
        while True:
            await self.session.poll(self._tick)
            self._tick()
            if time.monotonic() - self._pressed_s > PAUSE_S and gc.get_count()[2] > SWEEP_AFTER:
                gc.collect()
            await asyncio.sleep(POLL_S)

    def _tick(self) -> None:
        for page in self._pages:
            page.tick()
