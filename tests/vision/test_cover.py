from dataclasses import replace

import numpy as np
import pytest

from coenocount.simulator import Cell, Culture, Look, Optics, Thing, make_load, photograph
from coenocount.vision.cover import measure_cover
from coenocount.vision.flatten import flatten
from coenocount.vision.placement import place

CLEAN = Culture(debris_per_mm2=0, empty_walls=0)


def covers_of(coenobia_per_mm2, *extra):
    """The four squares in the middle of a photo, by their top left corner, and the load."""
    rng = np.random.default_rng(0)
    load = make_load(rng, CLEAN, coenobia_per_mm2, (200, 200, 600, 600))
    load = replace(load, things=load.things + extra)
    shot = photograph(load, Optics(um_per_px=0.8), (400, 400), (640, 640), rng)
    flats = [flatten(shot.grey, shot.ruling)]
    layout = place([shot.ruling], flats)
    to_frame = layout.poses[0].inverse()
    corners = [to_frame.move_box(square.box_um)[:2] for square in layout.squares]
    return dict(zip(corners, measure_cover(flats, layout, contrast=0.4), strict=True)), load


@pytest.mark.parametrize("coenobia_per_mm2", [0, 300, 1200])
def test_cover_is_the_area_of_the_cells(coenobia_per_mm2):
    covers, load = covers_of(coenobia_per_mm2)
    true_um2 = sum(0.75 * c.length_um * c.width_um for thing in load.things for c in thing.cells)
    found_um2 = sum(cover.covered_um2 for cover in covers.values())
    assert found_um2 == pytest.approx(true_um2, rel=0.25, abs=100)
    assert not any(cover.bubble for cover in covers.values())


def test_a_bubble_marks_the_squares_that_it_covers():
    centre_um = (400.0, 300.0)
    rim = Look(rim=2.0, rim_um=5.0)
    bubble = Thing("bubble", rim, lumps=(Cell(centre_um, 180, 180, 0.0),), centre_um=centre_um)
    covers, _ = covers_of(200, bubble)
    assert {corner for corner, cover in covers.items() if cover.bubble} == {(200, 200), (400, 200)}
