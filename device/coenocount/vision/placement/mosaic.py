"""Photos whose places relative to each other are known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coenocount.arrays import Floats, Points
from coenocount.vision.placement.blobs import Blobs
from coenocount.vision.placement.central import Extent, Index
from coenocount.vision.placement.pose import Pose
from coenocount.vision.placement.squares import whole_squares
from coenocount.vision.placement.view import View, depths_um


@dataclass(frozen=True, eq=False)
class Mosaic:
    """Everything is in the ruling frame of the first of its photos."""

    poses: dict[int, Pose]  # by photo
    views: tuple[View, ...]
    blobs: Blobs  # each place's blobs come from one photo only
    extent: Extent
    drifts_um: tuple[float, ...] = ()  # of the blobs that two photos show

    def depth_um(self, points_um: Points) -> Floats:
        depth: Floats = depths_um(self.views, points_um).max(axis=0)
        return depth

    @cached_property
    def own_depth_um(self) -> Floats:
        return self.depth_um(self.blobs.points_um)

    @cached_property
    def bounds_um(self) -> Points:
        """The top left and bottom right corners."""
        corners = np.concatenate([view.outline_um for view in self.views])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    @cached_property
    def blobs_per_um2(self) -> float:
        box_um2 = float(np.prod(self.bounds_um[1] - self.bounds_um[0]))
        return (len(self.blobs) + 1) / min(box_um2, sum(view.area_um2 for view in self.views))

    @cached_property
    def whole(self) -> set[Index]:
        return whole_squares(self.views, self.extent.squares)

    def overlaps(self, other: "Mosaic", pose: Pose) -> bool:
        moved = [view.moved(pose) for view in other.views]
        return any(mine.shared_um2(theirs) > 0 for mine in self.views for theirs in moved)

    def joined(self, other: "Mosaic", pose: Pose, drifts_um: Floats) -> "Mosaic":
        theirs = other.blobs.moved(pose)
        keep_mine = self.own_depth_um >= other.depth_um(pose.inverse()(self.blobs.points_um))
        keep_theirs = other.own_depth_um > self.depth_um(theirs.points_um)
        return Mosaic(
            self.poses | {photo: pose.after(own) for photo, own in other.poses.items()},
            self.views + tuple(view.moved(pose) for view in other.views),
            self.blobs[keep_mine] + theirs[keep_theirs],
            self.extent.joined(other.extent.moved(pose)),
            (*self.drifts_um, *other.drifts_um, *drifts_um.tolist()),
        )
