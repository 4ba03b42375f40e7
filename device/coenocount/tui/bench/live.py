"""The camera's live picture with a focus meter, for setting the exposure and for a loading."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import ClassVar

import cv2
import numpy as np
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from coenocount.arrays import Colour
from coenocount.lab.sample import Sample
from coenocount.service.records import Live
from coenocount.service.rig import MAX_PREVIEW_PX
from coenocount.tui.look import BAD, FAINT, WARN, heading, wrapped
from coenocount.tui.page import Page, flow
from coenocount.tui.session import FAULTS, Session, ask, background
from coenocount.tui.widgets.charts import focus_meter
from coenocount.tui.widgets.lines import Lines
from coenocount.tui.widgets.picture import Picture, letterboxed

FRAME_S = 0.25
IDLE_S = 180.0  # without a key, the lamp then goes off, since its heat dries the chamber
ZOOMS = (1, 3, 8)
JOG_UM, FOCUS_UM = 50, 2


class LivePage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("z", "zoom", "Zoom", tooltip="Zoom into the middle of the view"),
        Binding("escape", "back", "Back"),
        Binding("up", f"jog(0, -{JOG_UM}, 0)", "Move the stage", False, "Arrows"),
        Binding("down", f"jog(0, {JOG_UM}, 0)"),
        Binding("left", f"jog(-{JOG_UM}, 0, 0)"),
        Binding("right", f"jog({JOG_UM}, 0, 0)"),
        Binding("plus", f"jog(0, 0, {FOCUS_UM})", "Focus up"),
        Binding("minus", f"jog(0, 0, -{FOCUS_UM})", "Focus down"),
    ]
    sample: Sample | None = None  # on the stage

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.live: Live | None = None
        self.picture = Picture(session.graphics)
        self.guide = Lines(self._draw_guide, id="guide")
        self._zoom, self._best, self._fault = ZOOMS[0], 0.0, ""
        self._touched_s = time.monotonic()

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            yield self.picture
            yield self.guide.add_class("pane")

    def on_mount(self) -> None:
        background(self, self._watch)

    def on_key(self, event: events.Key) -> None:
        if self.paused and event.key != "escape":
            event.stop()  # it only wakes the picture: what is on the screen is old
        self._touched_s = time.monotonic()

    @property
    def paused(self) -> bool:
        return time.monotonic() - self._touched_s > IDLE_S

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "jog" or bool(self.session.status and self.session.status.motorised)

    async def next_frame(self) -> Live | None:
        """None keeps the lamp off."""
        width_px = min(max(self.picture.size_px[0], 8), MAX_PREVIEW_PX)
        return await ask(self.operations.rig.preview, width_px, self._zoom)

    def instructions(self, width: int) -> list[Text]:
        raise NotImplementedError

    def findings(self, live: Live, width: int) -> list[Text]:
        return wrapped(Text(live.hint, WARN), width) if live.hint else []

    def action_zoom(self) -> None:
        self._zoom = ZOOMS[(ZOOMS.index(self._zoom) + 1) % len(ZOOMS)]
        self.guide.redraw()

    @flow
    async def action_jog(self, right_um: float, down_um: float, focus_um: float) -> None:
        await ask(self.operations.rig.jog, right_um, down_um, focus_um)

    @flow
    async def action_back(self) -> None:
        await self.rest()
        self.leave()

    async def rest(self) -> None:
        """A loading that another terminal has begun meanwhile is left alone."""
        with suppress(*FAULTS):  # the service also puts the lamp out by itself
            await ask(self.operations.rig.cancel, self.sample.id if self.sample else None)

    async def _watch(self) -> None:
        while True:
            began_s = time.monotonic()
            if self.paused:
                self.live = None
            elif self.is_active and not self.busy and self.size.area:
                try:
                    self._take(await self.next_frame())
                except FAULTS as fault:
                    self._take(None, str(fault))
            self.guide.redraw()
            await asyncio.sleep(max(began_s + FRAME_S - time.monotonic(), FRAME_S / 5))

    def _take(self, live: Live | None, fault: str = "") -> None:
        if live and (self.live is None or _scene(live) != _scene(self.live)):
            self._best = 0.0
        old, self.live, self._fault = self.live, live, fault
        self._best = max(self._best, live.focus if live else 0)
        if (old and old.picture) != (live and live.picture):
            self.picture.show(partial(letterboxed, _stretched(live)) if live else None)

    def _draw_guide(self, width: int, height: int) -> list[Text]:
        lines = [*self.instructions(width), Text()]
        if self._fault:
            return lines + wrapped(Text(f"x {self._fault}", BAD), width)
        if self.paused:
            return lines + wrapped(Text("Paused to spare the chamber. Press a key.", WARN), width)
        if self.live is None:
            return lines
        lines += [*self.findings(self.live, width), Text()]
        has_algae = self.sample and self.sample.culture is not None
        lines += [heading(f"Focus on the {self.live.focus_on}" if has_algae else "Focus", width)]
        lines += focus_meter(self.live.focus, self._best, width)
        return lines + [Text(f"Picture zoomed ×{self._zoom}", FAINT)] * (self._zoom > 1)


def _scene(live: Live) -> object:
    """Focus scores compare only within one scene."""
    return live.focus_on, live.progress and live.progress.taken


def _stretched(live: Live) -> Colour:
    """A shrunken frame is all but flat."""
    pixels = np.asarray(live.picture.image())[..., ::-1].astype(np.float32)
    low, high = np.percentile(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)[::2, ::2], (0.5, 99.5))
    gain = min(200 / max(high - low, 1), 3.0)
    stretched: Colour = (
        ((pixels - high) * gain + min(1.2 * high, 250)).clip(0, 255).astype(np.uint8)
    )
    return stretched
