"""The part of the chamber that one photo shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from coenocount.arrays import Floats, Points
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.geometry import Ruling
from coenocount.vision.placement.pose import Pose

OUTLINE_TOLERANCE_UM = 0.25


@dataclass(frozen=True, eq=False)
class View:
    outline_um: Points  # convex, in order round it

    @classmethod
    def of(cls, ruling: Ruling, flat: FlatField) -> Self:
        """The lit field, as far as the flat field reaches."""
        height, width = flat.absorbance.shape
        corners_px = np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5
        reach_um = np.array(flat.origin_um) + UM_PER_PX * corners_px
        shared = _intersection(ruling.view_um, reach_um)[1]
        return cls._round(cls._round(shared)._drawn_in(ruling.view_um))

    @classmethod
    def _round(cls, points_um: Points) -> Self:
        hull = cv2.convexHull(points_um.astype(np.float32))
        outline = cv2.approxPolyDP(hull, OUTLINE_TOLERANCE_UM, closed=True)
        return cls(outline.reshape(-1, 2).astype(float))

    def _drawn_in(self, rim_um: Points) -> Points:
        """The corners, with each side moved in as far as barrel distortion hollows the true rim."""
        normals, offsets = self._sides
        inside_um = normals @ rim_um.T - offsets
        hollow_um = np.zeros(len(normals))
        np.maximum.at(hollow_um, inside_um.argmin(axis=0), inside_um.min(axis=0))
        steps_um = normals * hollow_um[:, None]
        return np.asarray(self.outline_um + steps_um + np.roll(steps_um, 1, axis=0))

    def moved(self, pose: Pose) -> "View":
        return View(pose(self.outline_um))

    @cached_property
    def area_um2(self) -> float:
        return cv2.contourArea(self.outline_um.astype(np.float32))

    def depth_um(self, points_um: Points) -> Floats:
        """How far inside each point lies; negative outside."""
        normals, offsets = self._sides
        depth: Floats = (normals @ points_um.T - offsets).min(axis=0)
        return depth

    def shared_um2(self, other: "View") -> float:
        return shared_area(self.outline_um, other.outline_um)

    @cached_property
    def _sides(self) -> tuple[Floats, Floats]:
        corners = self.outline_um
        along = np.diff(corners, axis=0, append=corners[:1])
        normals = along[:, ::-1] * (-1, 1) / np.hypot(*along.T)[:, None]
        normals *= np.sign(normals[0] @ (corners.mean(axis=0) - corners[0]))
        return normals, (normals * corners).sum(axis=1, keepdims=True)


def depths_um(views: Sequence[View], points_um: Points) -> Floats:
    """One row for each view, one column for each point."""
    return np.array([view.depth_um(points_um) for view in views])


def shared_area(first: Points, second: Points) -> float:
    """The area common to the convex hulls of two outlines."""
    return _intersection(first, second)[0]


def _intersection(first: Points, second: Points) -> tuple[float, Points]:
    hull, other = (cv2.convexHull(points.astype(np.float32)) for points in (first, second))
    area, outline = cv2.intersectConvexConvex(hull, other)
    return max(area, 0.0), outline
