"""Takes docs/images/tui-*.png in a real xterm, with sixels. It needs Xvfb and ImageMagick."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from coenocount.rig.simulated import SimulatedRig
from coenocount.service.client import connect
from coenocount.service.simulated import simulated_service
from coenocount.tui.app import TerminalApp
from coenocount.tui.example import NAME, add_example
from coenocount.tui.session import Session
from coenocount.tui.widgets.graphics import find_graphics
from tests.tui.driving import Technician, clock_from_now, settings

IMAGES = Path(__file__).parents[2] / "docs/images"
COLOURS = {1: "#d8525f", 2: "#76c86b", 3: "#eac565", 6: "#56bfcb", 12: "#5fa0ff"}
COLOURS |= {number + 8: colour for number, colour in COLOURS.items() if number < 8}
XTERM = [
    *("xterm", "-ti", "vt340", "-geometry", "128x40+0+0", "-fa", "DejaVu Sans Mono", "-fs", "10"),
    *("-bg", "#17181c", "-fg", "#dcdee2", "-xrm", "XTerm*numColorRegisters: 256"),
    *(part for n, colour in COLOURS.items() for part in ("-xrm", f"XTerm*color{n}: {colour}")),
]
PAINTED_S = 3  # xterm does not say when it has drawn what it was sent


def take_portraits():
    """xterm hides the exit status of what it runs, so the files show whether that worked."""
    names = [IMAGES / "tui-bench.png", IMAGES / "tui-review.png"]
    before = [name.stat().st_mtime_ns for name in names]
    command = ["xvfb-run", "-a", "-s", "-screen 0 2400x1600x24", *XTERM, "-e", sys.executable]
    subprocess.run([*command, "-m", __name__], env=os.environ | {"LC_ALL": "C.UTF-8"}, check=True)
    assert all(name.stat().st_mtime_ns > old for name, old in zip(names, before, strict=True))


async def pose(pilot):
    async def shoot(name):
        await asyncio.sleep(PAINTED_S)
        small = ["+dither", "-colors", "255", "-strip", f"PNG8:{IMAGES / name}"]
        command = ["import", "-window", os.environ["WINDOWID"], *small]
        await asyncio.to_thread(subprocess.run, command, check=True)

    you = Technician(pilot)
    await you.sees("Cells in loading 1")
    await shoot("tui-bench.png")
    await you.does("r", "all objects")
    await you.does("enter enter right", "all objects")
    await shoot("tui-review.png")
    pilot.app.exit()


def main():
    graphics, rig = find_graphics(), SimulatedRig(seed=1)
    with simulated_service(settings(), clock=clock_from_now(), rig=rig) as service:
        operations = service.operations
        add_example(operations)
        for number in range(1, 7):
            operations.cultures.add(f"Flask {number}")
        for number in range(1, 5):
            operations.samples.open(f"Flask {number}")
        operations.rig.count(operations.samples.open(NAME).sample.id)
        TerminalApp(Session(connect(service.socket), graphics)).run(auto_pilot=pose)


if __name__ == "__main__":
    main()
