"""What stays on the same pixels from photo to photo: dust, or else the whole view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.geometry import Ruling
from coenocount.vision.placement.blobs import Blobs
from coenocount.vision.placement.central import Extent
from coenocount.vision.placement.neighbours import close_pairs
from coenocount.vision.placement.pose import Pose
from coenocount.vision.placement.view import View, depths_um
from coenocount.vision.placement.votes import REACH_UM

SAME_PLACE_UM = 4.0
NUDGE_UM = 7.0  # a stage that moved less leaves the objects almost on their pixels, like dust
SAME_VIEW_SHARE = 0.8  # of the firm blobs; with fewer in common, those in common are dust
WITNESS_SHARE = 0.25  # of the other views must show dust; among many, a few coincide by chance
DUST_OVERLOOKED = 0.25  # by one other view: lines hide it, and a wide shadow has no steady peak
MAX_DUST_SHARE = 0.98
DUST_CONTRAST_MARGIN = 1.5


@dataclass(frozen=True)
class Copy:
    """A photo taken without moving the stage."""

    original: int
    pose: Pose  # from its ruling frame to the original's


def find_dust_and_copies(
    rulings: Sequence[Ruling], views: Sequence[View], blobs: Sequence[Blobs]
) -> tuple[list[Blobs], dict[int, Copy]]:
    """The blobs with their chance of being dust, and the photos that copy an earlier one."""
    photo = np.repeat(np.arange(len(blobs)), [len(each) for each in blobs])
    every = sum(blobs[1:], blobs[0])
    points_px = np.concatenate([r.to_px(b.points_um) for r, b in zip(rulings, blobs, strict=True)])
    um_per_px = float(np.median([ruling.um_per_px for ruling in rulings]))
    i, j, apart_px = close_pairs(points_px, points_px, REACH_UM / um_per_px)
    apart_um = np.full((len(every), len(blobs)), np.inf)  # on the sensor, by blob and photo
    np.minimum.at(apart_um, (i, photo[j]), apart_px * um_per_px)
    same_pixels = apart_um <= SAME_PLACE_UM

    # A motor stage moves by whole squares, so different views can share their lines and their dust.
    # Each pass takes out the dust that the last one exposed, until it exposes no more.
    unmoved, dust = _unmoved_pairs(rulings), np.zeros(len(every), bool)
    blobs_per_um2 = max(len(each) / view.area_um2 for each, view in zip(blobs, views, strict=True))
    while True:
        telling = every.firm & ~dust
        copies = _copies(
            _comparable(unmoved, rulings, photo[telling]), photo, apart_um, telling, blobs_per_um2
        )
        distinct = [k for k in range(len(blobs)) if k not in copies]
        exposed = _witnessed(same_pixels[:, distinct])
        if not (exposed & ~dust).any():
            break
        dust |= exposed

    # A flat field covers only the central area, so some pixels are analysed in just one photo.
    on_sensor = [View(rulings[k].to_px(views[k].outline_um)) for k in distinct]
    checked = _witnessed(depths_um(on_sensor, points_px).T > 0)
    chance = _dust_chance(every, dust, checked, DUST_OVERLOOKED ** (len(distinct) - 1))
    chance[(chance > 0.5) & _witnessed(apart_um[:, distinct] <= REACH_UM)] = 1
    return [replace(each, dust=chance[photo == k]) for k, each in enumerate(blobs)], copies


def _comparable(
    unmoved: dict[tuple[int, int], Pose], rulings: Sequence[Ruling], telling_photos: Ints
) -> dict[tuple[int, int], Pose]:
    """Empty tiles of a sparse load look alike, and to drop them as copies would raise the count."""
    told = set(telling_photos.tolist())
    return {
        (a, b): pose
        for (a, b), pose in unmoved.items()
        if not told or told & {a, b} or np.array_equal(rulings[a].view_um, rulings[b].view_um)
    }


def _copies(
    unmoved: dict[tuple[int, int], Pose],
    photo: Ints,
    apart_um: Floats,
    telling: Mask,
    blobs_per_um2: float,
) -> dict[int, Copy]:
    """The wider radius allows for drift, but in a crowd it always finds some blob or other."""
    radii_um = np.array([SAME_PLACE_UM, REACH_UM])
    by_chance = np.pi * radii_um**2 * blobs_per_um2
    needed = SAME_VIEW_SHARE + (1 - SAME_VIEW_SHARE) * by_chance
    copies: dict[int, Copy] = {}
    for (a, b), pose in unmoved.items():
        asked = telling & ((photo == a) | (photo == b))
        in_both = np.maximum(apart_um[asked, a], apart_um[asked, b])[:, None] <= radii_um
        if (in_both.sum(axis=0) >= needed * asked.sum()).any() and a not in copies:
            copies.setdefault(b, Copy(a, pose))
    return copies


def _witnessed(shown: Mask) -> Mask:
    """Which blobs (rows) enough views (columns) show, besides their own."""
    enough: Mask = shown.sum(axis=1) - 1 >= max(1, WITNESS_SHARE * (shown.shape[1] - 1))
    return enough


def _dust_chance(blobs: Blobs, dust: Mask, checked: Mask, overlooked: float) -> Floats:
    """Where many of the blobs as faint as dust prove to be dust, the others may be too."""
    if not dust.any():
        return np.zeros(len(blobs))
    faint = blobs.contrast <= DUST_CONTRAST_MARGIN * blobs.contrast[dust].max()
    sample = faint & checked & blobs.firm
    share = min((sample & dust).sum() / (sample.sum() + 1) / (1 - overlooked), MAX_DUST_SHARE)
    after_check = overlooked * share / (overlooked * share + 1 - share)
    return np.select([dust, ~faint, checked], [1, 0, after_check], share)


def camera_turns(fixed: Ruling, moving: Ruling) -> int:
    """The quarter turns between two ruling frames if the camera did not turn; 0 unless near 45°."""
    return _turns(_sensor_marks(fixed, fixed), _sensor_marks(moving, moving))


def _unmoved_pairs(rulings: Sequence[Ruling]) -> dict[tuple[int, int], Pose]:
    """Photos with their lines and edges on the same pixels, and the second's pose on the first."""
    marks = [_sensor_marks(ruling, rulings[0]) for ruling in rulings]
    unmoved = {}
    for a, b in combinations(range(len(rulings)), 2):
        turns = _turns(marks[a], marks[b])
        shifts_um = marks[a] - Pose(turns)(marks[b])
        columns, rows = np.rint(shifts_um[0] / SQUARE_UM).astype(int).tolist()
        pose = Pose(turns, columns, rows)
        if np.abs(marks[a] - pose(marks[b])).max() <= NUDGE_UM and (
            Extent.of(rulings[b]).moved(pose).centres & Extent.of(rulings[a]).centres
        ):
            unmoved[a, b] = pose
    return unmoved


def _sensor_marks(ruling: Ruling, reference: Ruling) -> Points:
    """Where two fixed pixels, one square apart along the sensor's rows, lie on the ruling."""
    marks_px = reference.to_um.centre + np.array([[0, 0], [SQUARE_UM / reference.um_per_px, 0]])
    return ruling.to_um(marks_px)


def _turns(fixed_marks: Points, moving_marks: Points) -> int:
    fixed, moving = (complex(*(marks[1] - marks[0])) for marks in (fixed_marks, moving_marks))
    return round(float(np.angle(fixed / moving)) / (np.pi / 2)) % 4
