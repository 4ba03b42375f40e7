"""The finder's maps cut into separate objects."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.objects.finder import Maps

_SMALLEST_PX = 8  # 3 µm²
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Segments:
    """Numbered regions of a sheet, held as pixel lists so that all are measured at once."""

    labels: Ints  # 0 is the background; region i has the label i + 1
    count: int
    pixels: Ints  # flat indices into the sheet, grouped by region
    areas_px: Ints

    @classmethod
    def from_pixels(
        cls, shape: tuple[int, ...], pixels: Ints, groups: Ints, smallest_px: int = 1
    ) -> "Segments":
        areas_px = np.bincount(groups)
        large = areas_px >= smallest_px
        kept = large[groups]
        pixels, numbers = pixels[kept], np.cumsum(large)[groups[kept]].astype(np.uint16)
        labels = np.zeros(shape, np.uint16)
        labels.ravel()[pixels] = numbers
        order = np.argsort(numbers, kind="stable")
        return cls(labels, int(large.sum()), pixels[order], areas_px[large])

    @cached_property
    def starts(self) -> Ints:
        starts: Ints = np.cumsum(self.areas_px) - self.areas_px
        return starts

    def at(self, image: Floats, offset: int = 0) -> Floats:
        """The image's value at each pixel, or at `offset` places further on in memory."""
        return image.ravel().take(self.pixels + offset if offset else self.pixels, mode="clip")

    def total(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, dtype=np.float32)

    def mean(self, values: Floats) -> Floats:
        means: Floats = self.total(values) / self.areas_px
        return means

    def highest(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def spread(self, values: Floats) -> Floats:
        """One value for each region to one for each of its pixels."""
        return np.repeat(values, self.areas_px)

    @cached_property
    def shape(self) -> "Shape":
        y, x = (a.astype(np.float32) for a in np.divmod(self.pixels, self.labels.shape[1]))
        centres = np.stack([self.mean(x), self.mean(y)], axis=1).astype(np.float32)
        x -= self.spread(centres[:, 0])
        y -= self.spread(centres[:, 1])
        xx, yy, xy = self.mean(x * x), self.mean(y * y), self.mean(x * y)
        mean, half_gap = (xx + yy) / 2 + 1 / 12, np.hypot((xx - yy) / 2, xy)
        return Shape(
            centres,
            4 * np.sqrt(mean + half_gap),
            4 * np.sqrt(np.maximum(mean - half_gap, 1 / 12)),
            np.arctan2(2 * xy, xx - yy) / 2,
            np.sqrt(self.highest(x * x + y * y)),
        )

    @cached_property
    def contact(self) -> Mask:
        """The pixels that lie next to a region with a higher label."""
        met: Mask = (cv2.dilate(self.labels, _SQUARE) > self.labels) & (self.labels > 0)
        return met

    def outlines_px(self) -> list[Points]:
        apart = ((self.labels > 0) & ~self.contact).view(np.uint8)
        outlines = list(self.shape.centres_px[:, None])
        contours = cv2.findContours(apart, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        for contour in sorted(contours, key=cv2.contourArea):  # so that the largest piece stays
            points: Ints = contour.reshape(-1, 2)
            outlines[self.labels.item(points.item(1), points.item(0)) - 1] = points
        return outlines

    def neighbours(self) -> Ints:
        """Pairs of regions that meet, as rows."""
        pixels = np.flatnonzero(self.contact)
        images = self.labels, cv2.dilate(self.labels, _SQUARE)
        pairs: Ints = np.stack([image.ravel()[pixels] for image in images], axis=1)
        return pairs - 1


@dataclass(frozen=True, eq=False)
class Shape:
    """The ellipse with each region's second moments, and the circle that holds the region."""

    centres_px: Points
    lengths_px: Floats
    widths_px: Floats
    angles: Floats
    radii_px: Floats


def split_objects(maps: Maps, owned: Mask) -> Segments:
    """Each backbone with the body nearest to it; a blob without one is an object by itself."""
    backbone = (maps.backbone > 0) & owned
    body = ((maps.body > 0) & owned) | backbone
    blobs = body | ((maps.litter > 0) & owned)
    blob_count, blob_labels = cv2.connectedComponents(blobs.view(np.uint8))
    seed_count, seed_labels = cv2.connectedComponents(backbone.view(np.uint8))
    pixels = np.flatnonzero(blobs)
    blob_of: Ints = blob_labels.ravel()[pixels]
    seed_of: Ints = seed_labels.ravel()[pixels]

    blob_of_seed = np.zeros(seed_count, int)
    blob_of_seed[seed_of] = blob_of
    seeds_in_blob = np.bincount(blob_of_seed[1:], minlength=blob_count)[blob_of]
    kept = body.ravel()[pixels] | (seeds_in_blob == 0)
    groups = blob_of + seed_count
    shared = kept & (seeds_in_blob > 1)
    groups[shared] = _grow(seed_labels, pixels[shared])
    kept &= groups > 0
    return Segments.from_pixels(owned.shape, pixels[kept], groups[kept], _SMALLEST_PX)


def split_cores(maps: Maps, objects: Segments) -> Segments:
    cores = (maps.core > 0) & (objects.labels > 0)
    labels = cv2.connectedComponents(cores.view(np.uint8))[1]
    pixels = np.flatnonzero(cores)
    return Segments.from_pixels(cores.shape, pixels, labels.ravel()[pixels])


def _grow(seed_labels: Ints, pixels: Ints) -> Ints:
    """The seed that reaches each pixel first, moving through those pixels only; 0 for none."""
    labels, width = seed_labels.ravel(), seed_labels.shape[1]
    steps = np.array([[-1], [1], [-width], [width]])
    left = pixels[labels[pixels] == 0]
    while len(left):
        reached = labels.take(left + steps, mode="clip").max(axis=0)
        if not reached.any():
            break
        labels[left] = reached
        left = left[reached == 0]
    grown: Ints = labels[pixels]
    return grown
