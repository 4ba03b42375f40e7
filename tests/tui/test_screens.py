"""What holds for every screen."""

import subprocess
import sys

import pytest

from coenocount.tui.example import add_example
from coenocount.tui.widgets.graphics import Graphics
from tests.tui.driving import at_terminal, counted

NAME = "[/x] [b]R1"
# The kernel's console font: code page 437 with its pictures, and the signs that it maps to letters.
CONSOLE_GLYPHS = set(bytes(range(32, 255)).decode("cp437") + "►◄▲▼←→×\n")
TOUR = [
    ("e", "Correct the sample"),
    ("escape", "Worklist"),
    ("m", "Void the sample"),
    ("escape", "Worklist"),
    ("i", "Check camera"),
    ("escape", "Worklist"),
    ("r", "1 of 50"),
    ("a", "Accept, and finish"),
    ("escape", "1 of 50"),
    ("s", "At the cross"),
    ("question_mark", "Exclude the square"),
    ("escape", "At the cross"),
    ("escape", "1 of 50"),
    ("escape", "Worklist"),
    ("h", "Samples: 1"),
    ("enter", "Coenobia by class"),
    ("escape", "Samples: 1"),
    ("right", "Samples: 15"),
    ("tab", "100%"),
]


@pytest.mark.asyncio
@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
async def test_names_stay_text_the_state_stays_in_view_and_the_console_has_every_glyph(
    service, size
):
    add_example(service.operations)
    counted(service, NAME)
    with_name = 0
    async with at_terminal(service.socket, size) as you:
        await you.sees(NAME, "200 cells")
        for keys, phrase in TOUR:
            await you.does(keys, phrase, "rig √ ready", "broker off", "outbox")
            assert set(you.screen) <= CONSOLE_GLYPHS
            assert you.screen.count("R1") == you.screen.count(NAME)
            with_name += NAME in you.screen
    assert with_name > len(TOUR) / 2


@pytest.mark.asyncio
async def test_a_terminal_that_shrinks_to_a_sliver_does_no_harm(service):
    counted(service)
    async with at_terminal(service.socket) as you:
        await you.sees("200 cells")
        for keys, phrase in [("r", "1 of 50"), ("s", "At the cross")]:
            await you.does(keys, phrase)
            await you.pilot.resize_terminal(12, 4)
            await you.press("right", "left")
            await you.pilot.resize_terminal(80, 24)
            await you.sees(phrase)


@pytest.mark.asyncio
async def test_the_gallery_and_its_side_pane_follow_the_terminals_size(service):
    counted(service)
    async with at_terminal(service.socket, (160, 50), Graphics("sixel", (8, 16))) as you:
        await you.sees("200 cells")
        await you.does("r", "With your corrections")
        await you.does("8 right", "1 edit saved", "3 of 50")
        await you.pilot.resize_terminal(80, 24)
        await you.until(lambda: you.screen.count("\x1bP") == 6)
        await you.sees("8 cells √", "3 of 50")
        assert "With your corrections" not in you.screen


@pytest.mark.asyncio
@pytest.mark.parametrize(("protocol", "start"), [("sixel", "\x1bP"), ("kitty", "\x1b_Ga=T")])
async def test_each_crop_is_one_image_where_the_terminal_has_graphics(service, protocol, start):
    counted(service)
    async with at_terminal(service.socket, graphics=Graphics(protocol, (8, 16))) as you:
        await you.sees("200 cells")
        await you.does("r", "1 of 50")
        await you.until(lambda: you.screen.count(start) == 6)
        await you.does("a", "Accept A")
        assert start not in you.screen  # it would be painted over the dialog


def test_without_a_terminal_the_command_says_so():
    run = subprocess.run(
        [sys.executable, "-m", "coenocount", "tui"], capture_output=True, text=True
    )
    assert (run.returncode, run.stdout) == (2, "")
    assert "needs a terminal" in run.stderr
