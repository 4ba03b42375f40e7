"""From the photos' rulings and flat fields to their layout."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import median

import numpy as np

from coenocount.errors import Refusal
from coenocount.vision.chamber import SQUARE_UM, SQUARES_PER_SIDE
from coenocount.vision.flatten import FlatField
from coenocount.vision.geometry import Box, Ruling
from coenocount.vision.placement.blobs import NO_BLOBS, find_blobs
from coenocount.vision.placement.central import Extent, Index
from coenocount.vision.placement.joining import join
from coenocount.vision.placement.layout import Layout, Square
from coenocount.vision.placement.mosaic import Mosaic
from coenocount.vision.placement.pose import Pose
from coenocount.vision.placement.sensor import Copy, find_dust_and_copies
from coenocount.vision.placement.squares import tally_places, whole_squares
from coenocount.vision.placement.view import View

MAX_PHOTOS = 25
REPEAT_SHARE = 0.9  # of the larger view
LEAST_DRIFTS = 6  # three objects, each seen from both sides; fewer may be chance matches
CENTRE = SQUARES_PER_SIDE // 2
SPACING_SQUARES = 3 * SQUARES_PER_SIDE  # between groups of photos that do not overlap


def check_photo_count(photos: int) -> None:
    """Refuse too many photos; cheap, so call it before decoding any."""
    if photos > MAX_PHOTOS:
        raise Refusal(
            "too-many-photos",
            f"{photos} photos were given, and one load takes at most {MAX_PHOTOS}. "
            "Give the photos of one load, or use `coenocount batch` for many loads.",
        )


def place(rulings: Sequence[Ruling], flats: Sequence[FlatField], separate: bool = False) -> Layout:
    """Lay out the photos of one load, or refuse. `separate` allows photos that do not overlap."""
    check_photo_count(len(rulings))
    views = [View.of(ruling, flat) for ruling, flat in zip(rulings, flats, strict=True)]
    blobs, copies = [NO_BLOBS], dict[int, Copy]()
    if len(rulings) > 1:
        blobs, copies = find_dust_and_copies(rulings, views, [find_blobs(flat) for flat in flats])
    # The order of work follows from the photos themselves, so the order given changes nothing.
    photos = sorted(set(range(len(views))) - set(copies), key=lambda k: views[k].area_um2)
    singles = [Mosaic({k: Pose()}, (views[k],), blobs[k], Extent.of(rulings[k])) for k in photos]
    mosaics = join(singles, rulings, separate)

    poses: dict[int, Pose] = {}
    extents = []
    for number, mosaic in enumerate(sorted(mosaics, key=lambda each: min(each.poses))):
        upright = mosaic.poses[min(mosaic.poses)].inverse()
        column, row = min(mosaic.extent.moved(upright).centres, default=(0, 0))
        to_chamber = Pose(0, CENTRE + number * SPACING_SQUARES - column, CENTRE - row).after(
            upright
        )
        poses |= {photo: to_chamber.after(pose) for photo, pose in mosaic.poses.items()}
        extents.append(mosaic.extent.moved(to_chamber))
    poses |= {photo: poses[copy.original].after(copy.pose) for photo, copy in copies.items()}
    views = [view.moved(poses[k]) for k, view in enumerate(views)]

    central = {square for extent in extents for square in extent.squares}
    whole = whole_squares([views[k] for k in photos], central)
    repeats = {*copies, *_near_repeats({k: views[k] for k in photos}, whole)}
    drifts_um = [drift for mosaic in mosaics for drift in mosaic.drifts_um]
    layout = Layout(
        poses=tuple(poses[k] for k in range(len(views))),
        views_um=tuple(view.outline_um for view in views),
        squares=(),
        repeats=tuple(sorted(repeats)),
        drift_um=median(drifts_um) if len(drifts_um) >= LEAST_DRIFTS else 0.0,
    )
    return replace(layout, squares=_squares(layout, whole, extents))


def _near_repeats(views: dict[int, View], whole: set[Index]) -> set[int]:
    """Photos that show almost the same as a later one, and without which no square is lost."""
    repeats: set[int] = set()
    for (photo, view), (_, later) in combinations(views.items(), 2):
        if photo not in repeats and view.shared_um2(later) >= REPEAT_SHARE * later.area_um2:
            rest = [each for k, each in views.items() if k != photo and k not in repeats]
            if whole_squares(rest, whole) == whole:
                repeats.add(photo)
    return repeats


def _squares(layout: Layout, whole: set[Index], extents: list[Extent]) -> tuple[Square, ...]:
    if not whole:
        raise Refusal(
            "no-whole-square",
            "No group square has all four of its middle lines in view. "
            "Centre a square, use a lower magnification, or add an overlapping photo.",
        )
    if len(whole) > SQUARES_PER_SIDE**2:
        raise Refusal(
            "different-loads",
            f"The photos show {len(whole)} different squares, and the central area has only "
            f"{SQUARES_PER_SIDE**2}. Count each load by itself.",
        )
    places: dict[Index, Index] = {}
    for extent in sorted(extents, key=lambda each: len(each.centres)):
        places |= tally_places(whole & extent.squares, extent.centres, set(places.values()))
    corners_um = SQUARE_UM * np.array(list(places))
    centres_um = corners_um + SQUARE_UM / 2
    squares = []
    for (column, row), (left, top), centre_um, field in zip(
        places.values(),
        corners_um.tolist(),
        centres_um,
        layout.owner(centres_um).tolist(),
        strict=True,
    ):
        x, y = layout.to_frame(field, centre_um).tolist()
        box_um = Box(left, top, left + SQUARE_UM, top + SQUARE_UM)
        squares.append(Square(row, column, box_um, field, (x, y)))
    return tuple(sorted(squares, key=lambda square: (square.row, square.column)))
