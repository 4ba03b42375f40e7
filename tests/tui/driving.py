"""A technician at a terminal, and a service with records to work on."""

import asyncio
import itertools
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import cv2
import numpy as np
from textual import events

from coenocount.clock import SimulatedClock
from coenocount.lab.policy import LabPolicy
from coenocount.service.client import connect
from coenocount.settings import Settings
from coenocount.store.photos import PhotoFile
from coenocount.tui.app import TerminalApp
from coenocount.tui.session import Session
from tests.counting.loads import make_count, make_field, make_object
from tests.store.bench import ANY_SPACE

PATIENCE_S = 60
_SLIDES = itertools.count()


def settings(settling_s=0, **sections):
    lab = LabPolicy(settling_s=settling_s, trust_simulated=True)
    return Settings(lab=lab, storage=ANY_SPACE, **sections)


def clock_from_now():
    """The terminal holds a sample's age against the real time."""
    return SimulatedClock(datetime.now(UTC))


def graded_count(objects=50, **options):
    """Object k has four cells, lies in square k % 25, and is the k-th least certain."""
    rng = np.random.default_rng(next(_SLIDES))  # or it would be taken for the same slide
    squares = np.arange(objects) % 25
    centres_um = 200 * np.c_[squares % 5, squares // 5] + rng.uniform(25, 70, (objects, 2))
    centres_um += rng.choice([0, 105], (objects, 2))  # the middle of each square stays empty
    items = [
        make_object(x, y, probability=0.7 + 0.29 * k / objects)
        for k, (x, y) in enumerate(centres_um.tolist())
    ]
    return replace(make_count(items, **options), flags=())


def photo_of(count):
    pixels = _empty_field().copy()
    for item in count.objects:
        cv2.ellipse(pixels, (item.centre_px, (32, 24), 0), (60, 130, 80), -1)
    return PhotoFile("upper.jpg", cv2.imencode(".jpg", pixels)[1].tobytes())


@cache
def _empty_field():
    return np.full((*make_field().size_px, 3), 190, np.uint8)


def counted(service, culture="A", count=None, sample_id=None, finish=False):
    """A loading without the cost of rendering and analysing one. Gives its revision."""
    store, count = service.store, count or graded_count()
    store.cultures.add(culture)
    sample_id = sample_id or store.samples.open(culture).sample.id
    capture = store.loadings.save_photos(sample_id, [photo_of(count)], "simulator")
    return store.loadings.record_count(capture.loading_id, count, finish)


class Technician:
    def __init__(self, pilot):
        self.pilot, self.app, self.presses = pilot, pilot.app, 0

    @property
    def page(self):
        return self.app.screen

    @property
    def screen(self):
        lines = [strip.text for strip in self.page._compositor.render_strips()]
        if self.page.is_modal and lines and not lines[0].strip():  # the status line shows through
            lines[0] = self.app.screen_stack[-2]._compositor.render_strips()[0].text
        return "\n".join(lines)

    async def press(self, *keys):
        """Each key has had its first effect on return, so the old screen cannot pass for the new.

        Pilot's own `press` guesses that from an idle processor.
        """
        for key in keys:
            await self._send(events.Key(key, key if len(key) == 1 else None))
            self.presses += 1

    async def _send(self, event):
        await self._drain(self.app, self.page)  # a new screen has then taken the focus
        route = (self.app.focused or self.page).ancestors_with_self
        self.app.post_message(event)
        await self._drain(self.app, *route)

    async def _drain(self, *nodes):
        """Wait for each in turn to handle the messages that it has."""
        for node in nodes:
            done = asyncio.Event()
            if node.call_later(done.set):
                await self.until(
                    lambda d=done, n=node: d.is_set() or not n.is_running, every_s=0.002
                )

    def burst(self, *keys):
        """All at once, as after a pause on an SSH line."""
        for key in keys:
            self.presses += 1
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))

    async def type(self, text):
        await self._send(events.Paste(text))

    async def until(self, condition, every_s=0.1):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, f"It never happened:\n{self.screen}"
            await asyncio.sleep(every_s)

    async def sees(self, *phrases):
        """On a page that is ready for the next key. Line breaks inside a pane are not joined."""

        def shown():
            ready = self.page.is_mounted and not getattr(self.page, "busy", False)
            return ready and all(phrase in screen for screen in [self.screen] for phrase in phrases)

        await self.until(shown)

    async def does(self, keys, *phrases):
        await self.press(*keys.split())
        await self.sees(*phrases)

    async def photographs(self):
        await self.sees("View 1 of 2: upper", "In position")
        await self.does("enter", "View 2 of 2: lower", "In position")
        await self.press("enter")


@asynccontextmanager
async def at_terminal(socket, size=(80, 24), graphics=None):
    async with TerminalApp(Session(connect(socket), graphics)).run_test(size=size) as pilot:
        yield Technician(pilot)
