"""What stays on the same pixels from photo to photo: dust, or else the whole view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from coenocount.arrays import Points
from coenocount.vision.geometry import SQUARE_UM, Ruling
from coenocount.vision.placement.blobs import Blobs
from coenocount.vision.placement.central import Extent
from coenocount.vision.placement.neighbours import close_pairs
from coenocount.vision.placement.pose import Pose

SAME_PLACE_UM = 3.0
SAME_VIEW_SHARE = 0.8  # of the firm blobs; with fewer in common, those in common are dust
DUST_SHARE = 0.25  # of the other views; among many, a few coincide by chance


@dataclass(frozen=True)
class Copy:
    """A photo taken without moving the stage."""

    original: int
    pose: Pose  # from its ruling frame to the original's


def find_dust_and_copies(
    rulings: Sequence[Ruling], blobs: Sequence[Blobs]
) -> tuple[list[Blobs], dict[int, Copy]]:
    """The blobs with their dust marked, and the photos that copy an earlier one."""
    count = len(rulings)
    photo = np.repeat(np.arange(count), [len(each) for each in blobs])
    firm = np.concatenate([each.firm for each in blobs])
    on_sensor_px = np.concatenate(
        [r.to_px(b.points_um) for r, b in zip(rulings, blobs, strict=True)]
    )
    radius_px = SAME_PLACE_UM / float(np.median([ruling.um_per_px for ruling in rulings]))
    i, j, _ = close_pairs(on_sensor_px, on_sensor_px, radius_px)
    also_in = np.zeros((len(photo), count), bool)
    also_in[i, photo[j]] = True

    marks = [_sensor_marks(ruling, rulings[0]) for ruling in rulings]
    unmoved = {
        (a, b): pose
        for a, b in combinations(range(count), 2)
        if (pose := _unmoved_pose(marks[a], marks[b]))
        and Extent.of(rulings[b]).moved(pose) == Extent.of(rulings[a])
    }
    # A motor stage moves by whole squares, so different views can share their lines and their dust.
    # Each pass takes out the dust that the last one exposed, until the copies stay the same.
    dust = np.zeros(len(photo), bool)
    while True:
        copies: dict[int, Copy] = {}
        for (a, b), pose in unmoved.items():
            asked = firm & ~dust & ((photo == a) | (photo == b))
            in_both = asked & also_in[:, a] & also_in[:, b]
            if in_both.sum() >= SAME_VIEW_SHARE * asked.sum() and a not in copies:
                copies.setdefault(b, Copy(a, pose))
        views = [k for k in range(count) if k not in copies]
        exposed = also_in[:, views].sum(axis=1) - 1 >= max(1, DUST_SHARE * (len(views) - 1))
        if not (exposed & ~dust).any():
            return [replace(each, dust=dust[photo == k]) for k, each in enumerate(blobs)], copies
        dust |= exposed


def camera_turns(fixed: Ruling, moving: Ruling) -> int:
    """The quarter turns between two ruling frames if the camera did not turn; 0 unless near 45°."""
    return _turns(_sensor_marks(fixed, fixed), _sensor_marks(moving, moving))


def _sensor_marks(ruling: Ruling, reference: Ruling) -> Points:
    """Where two fixed pixels, one square apart along the sensor's rows, lie on the ruling."""
    marks_px = reference.to_um.centre + np.array([[0, 0], [SQUARE_UM / reference.um_per_px, 0]])
    return ruling.to_um(marks_px)


def _turns(fixed_marks: Points, moving_marks: Points) -> int:
    fixed, moving = (complex(*(marks[1] - marks[0])) for marks in (fixed_marks, moving_marks))
    return round(float(np.angle(fixed / moving)) / (np.pi / 2)) % 4


def _unmoved_pose(fixed_marks: Points, moving_marks: Points) -> Pose | None:
    """The pose under which both photos have their lines on the same pixels, if there is one."""
    turns = _turns(fixed_marks, moving_marks)
    shifts_um = fixed_marks - Pose(turns)(moving_marks)
    squares = np.rint(shifts_um[0] / SQUARE_UM)
    if np.abs(shifts_um - SQUARE_UM * squares).max() > SAME_PLACE_UM:
        return None
    return Pose(turns, int(squares[0]), int(squares[1]))
