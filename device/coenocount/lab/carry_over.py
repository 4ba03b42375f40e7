"""Keep a person's corrections when the same photos are analysed again."""

import cv2
import numpy as np

from coenocount.arrays import Points
from coenocount.counting.notes import Note
from coenocount.counting.records import CountedObject
from coenocount.counting.rules import Point, square_at
from coenocount.lab.edits import MERGED, AddObject, Edit, SetObject, SetSquare, Step
from coenocount.result import Count

SAME_OBJECT_UM = 4.0  # about the width of a cell

REGROUPED = Note(
    "corrections-regrouped",
    "The new analysis divides some corrected objects differently.",
    "Review the loading.",
)


def carry_over(old: Count, new: Count) -> tuple[Step, bool]:
    """Edits that put the corrections of `old` on `new`, and whether all fitted one to one.

    The way from one chamber frame to the other is through the photos' pixels, which cannot change.
    """
    edits: list[Edit] = []
    exact = True
    boxes_um = [square.box_um for square in new.squares]
    excluded = {
        square_at(_in_chamber(new, square.field, square.centre_px), boxes_um)
        for square in old.squares
        if square.excluded
    }
    edits.extend(SetSquare(index, True) for index in sorted(i for i in excluded if i is not None))
    centres_um = np.array([item.centre_um for item in new.objects]).reshape(-1, 2)
    free = np.ones(len(centres_um), bool)
    next_index = len(new.objects)
    for item in (item for item in old.objects if item.corrected):
        centre_um = _in_chamber(new, item.field, item.centre_px)
        distances_um = np.hypot(*(centres_um - centre_um).T)
        is_part = (distances_um <= SAME_OBJECT_UM) | _inside(centres_um, item, centre_um)
        parts = sorted(np.flatnonzero(is_part & free).tolist(), key=lambda i: distances_um[i])
        free[parts] = False
        if parts:
            # The person's number stands for the whole outline, however it is split now.
            edits.append(SetObject(parts[0], item.cells, item.coenobia, item.label))
            edits.extend(SetObject(index, 0, label=MERGED) for index in parts[1:])
            exact &= len(parts) == 1 and _is_alike(item, new.objects[parts[0]])
            continue
        exact &= not any(_covers(other, centre_um) for other in new.objects)
        if item.cells and square_at(centre_um, boxes_um) is not None:
            edits.append(AddObject(centre_um, item.cells))
            edits.append(SetObject(next_index, item.cells, item.coenobia, item.label))
            next_index += 1
    return tuple(edits), exact


def _in_chamber(count: Count, field: int, point_px: Point) -> Point:
    x, y = count.fields[field].to_chamber(np.array([point_px]))[0].tolist()
    return x, y


def _inside(points_um: Points, item: CountedObject, moved_to_um: Point) -> Points:
    """Which points lie in the object's outline once its centre is moved."""
    inside = np.zeros(len(points_um), bool)
    if item.outline_um:
        back_um = points_um - moved_to_um + item.centre_um
        low, high = np.min(item.outline_um, axis=0), np.max(item.outline_um, axis=0)
        near = ((low <= back_um) & (back_um <= high)).all(axis=1)
        inside[near] = [_covers(item, (x, y)) for x, y in back_um[near].tolist()]
    return inside


def _covers(item: CountedObject, point_um: Point) -> bool:
    if not item.outline_um:
        return False
    return cv2.pointPolygonTest(np.array(item.outline_um, np.float32), point_um, False) >= 0


def _is_alike(old: CountedObject, new: CountedObject) -> bool:
    """A much larger object has swallowed a neighbour, whose cells the old number leaves out."""
    return not old.area_um2 or new.area_um2 < 1.5 * old.area_um2
