"""Where the photos of one load lie together.

The chamber frame is in micrometres, with middle lines on whole multiples of 200. Its axes are
those of the first photo. Groups of photos that do not overlap (`separate`) lie side by side in it,
far enough apart that nothing in one reaches a square of another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from coenocount.arrays import Ints, Mask, Points
from coenocount.vision.found import Found
from coenocount.vision.geometry import Box
from coenocount.vision.placement.ownership import merits_um, owned
from coenocount.vision.placement.pose import Pose
from coenocount.vision.placement.view import View, depths_um

MARGIN_UM = 40.0  # half of a large clump, and the furthest drift


@dataclass(frozen=True)
class Square:
    """A whole group square."""

    row: int  # place in the 5×5 tally, 0 to 4; for geometry use `box_um`
    column: int
    box_um: Box  # its middle lines, in the chamber frame
    field: int  # the photo that shows its centre best
    centre_um: tuple[float, float]  # in that photo's ruling frame


@dataclass(frozen=True, eq=False)
class Placed:
    """One physical object."""

    field: int
    found: Found  # in that photo's ruling frame
    centre_um: tuple[float, float]  # in the chamber frame
    outline_um: Points  # in the chamber frame


@dataclass(frozen=True, eq=False)
class Layout:
    """The photos of one load on one chamber frame. `field` is the index of a photo."""

    poses: tuple[Pose, ...]
    views_um: tuple[Points, ...]  # convex outline of what each photo shows, in the chamber frame
    squares: tuple[Square, ...]  # in reading order
    repeats: tuple[int, ...]  # photos that show the same view as another one
    drift_um: float  # median movement of objects between photos; 0 where few are seen twice

    def to_chamber(self, field: int, points_um: Points) -> Points:
        return self.poses[field](points_um)

    def to_frame(self, field: int, points_um: Points) -> Points:
        return self.poses[field].inverse()(points_um)

    def owner(self, points_um: Points) -> Ints:
        """The photo that shows each chamber-frame point best; -1 where none shows it."""
        fields, views = list(self._owners), list(self._owners.values())
        best = np.array(fields)[merits_um(views, points_um).argmax(axis=0)]
        return np.where(depths_um(views, points_um).max(axis=0) >= 0, best, -1)

    def wanted(self, field: int) -> Callable[[Points], Mask]:
        """Which points of this photo's ruling frame to analyse in it: its own, and a margin."""

        def is_wanted(points_um: Points) -> Mask:
            if field in self.repeats:
                return np.zeros(len(points_um), bool)
            points_um = self.to_chamber(field, points_um)
            best_um = depths_um(list(self._owners.values()), points_um).max(axis=0)
            # A step towards the border gains depth in one photo and loses as much in the other.
            near: Mask = self._owners[field].depth_um(points_um) >= best_um - 2 * MARGIN_UM
            corners_um = np.reshape([square.box_um for square in self.squares], (-1, 2))
            beyond_um = np.maximum(corners_um.min(0) - points_um, points_um - corners_um.max(0))
            near &= beyond_um.max(axis=1) <= MARGIN_UM
            return near

        return is_wanted

    def merge(self, found: Sequence[Sequence[Found]]) -> tuple[Placed, ...]:
        """Each physical object once, from what was found in each photo."""
        seen = [self._placed(field, each) for field in self._owners for each in found[field]]
        if len(self._owners) == 1 or not seen:
            return tuple(seen)
        keep = owned(
            list(self._owners.values()),
            np.searchsorted(list(self._owners), [each.field for each in seen]),
            np.array([each.centre_um for each in seen]),
            [each.outline_um for each in seen],
        )
        return tuple(compress(seen, keep))

    def _placed(self, field: int, found: Found) -> Placed:
        x, y = self.to_chamber(field, np.array(found.centre_um)).tolist()
        return Placed(field, found, (x, y), self.to_chamber(field, found.outline_um))

    @cached_property
    def _owners(self) -> dict[int, View]:
        return {k: View(view) for k, view in enumerate(self.views_um) if k not in self.repeats}
