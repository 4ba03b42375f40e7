"""Where the photos of one load lie together.

The chamber frame is in micrometres, with middle lines on whole multiples of 200. Its axes are
those of the first photo. Groups of photos that do not overlap (`separate`) lie side by side in it,
far enough apart that nothing in one reaches a square of another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from coenocount.arrays import Mask, Points
from coenocount.vision.found import Found
from coenocount.vision.geometry import Box
from coenocount.vision.placement.pose import Pose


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
    drift_um: float  # median movement of objects between photos; 0 where none is seen twice
    by_edges_alone: bool  # an overlap had no objects to confirm it

    def to_chamber(self, field: int, points_um: Points) -> Points:
        return self.poses[field](points_um)

    def to_frame(self, field: int, points_um: Points) -> Points:
        return self.poses[field].inverse()(points_um)

    def owner(self, points_um: Points) -> Points:
        """The photo that shows each chamber-frame point best; -1 where none shows it."""
        raise NotImplementedError

    def wanted(self, field: int) -> Callable[[Points], Mask]:
        """Which points of this photo's ruling frame to analyse in it."""
        return lambda points_um: np.ones(len(points_um), bool)

    def merge(self, found: Sequence[Sequence[Found]]) -> tuple[Placed, ...]:
        """Each physical object once, from what was found in each photo."""
        raise NotImplementedError
