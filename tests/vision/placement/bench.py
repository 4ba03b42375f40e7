"""A load seen through a perfect ruling finder, so that placement is tested by itself."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.found import Found
from coenocount.vision.geometry import Box, Polynomial, Ruling
from coenocount.vision.placement import place

UPPER, LOWER, PAIR_UM = (500, 290), (510, 720), (1260, 800)
TILES = [(x, y) for y in range(100, 1000, 200) for x in range(100, 1000, 200)]
NOWHERE = np.empty((0, 2))
BLOB = cv2.GaussianBlur(np.pad(np.full((9, 9), 0.5, np.float32), 4), (0, 0), 1.5)


def scatter(seed, per_mm2):
    return np.random.default_rng(seed).uniform(-200, 1200, (round(1.96 * per_mm2), 2))


@dataclass(frozen=True)
class Photo:
    ruling: Ruling
    flat: FlatField
    turn: np.ndarray
    origin_um: np.ndarray

    def to_true(self, points_um):
        return (points_um + self.origin_um) @ self.turn.T + 500

    def to_own(self, true_um):
        return (true_um - 500) @ self.turn - self.origin_um

    def finds(self, true_um, radius_um=4):
        """What a perfect object finder would report."""
        own_um, view_um = self.to_own(np.array(true_um, float)), self.ruling.view_um
        in_view = ((own_um > view_um.min(axis=0)) & (own_um < view_um.max(axis=0))).all(axis=1)
        outline_um = radius_um * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        blank = Found((0, 0), NOWHERE, "coenobium", "4", 1, 0, 4, 1, 64, 4, 12, False, 0.5, False)
        return [
            replace(blank, centre_um=tuple(at), outline_um=at + outline_um)
            for at in own_um[in_view]
        ]


def take(objects_um, centre_um, size_um, dust_um=NOWHERE, turns=0):
    """`dust_um` is measured from the sensor's corner. The photo has 1 µm/px."""
    turn = np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), turns)
    low = np.subtract(centre_um, 500) @ turn + 500 - np.divide(size_um, 2)
    high = low + size_um
    first, last = np.floor(low / 200).clip(0, 5) * 200, np.ceil(high / 200).clip(0, 5) * 200
    view_px = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size_um
    view_um = view_px + low - first
    ruling = Ruling(
        Polynomial.fit(view_um, view_px, 1),
        Polynomial.fit(view_px, view_um, 1),
        1.0,
        view_um,
        Box(0, 0, *(last - first)),
        (*(low < -60).tolist(), *(high > 1060).tolist()),
    )
    corner_um, end_um = np.maximum(low, first - 60), np.minimum(high, last + 60)
    size_px = np.ceil((end_um - corner_um) / UM_PER_PX).astype(int)
    padded = np.zeros(size_px[::-1] + len(BLOB), np.float32)
    shown_um = np.vstack([(objects_um - 500) @ turn + 500, dust_um + low])
    places_px = np.rint((shown_um - corner_um) / UM_PER_PX).astype(int)
    for x, y in places_px[((places_px >= 0) & (places_px < size_px)).all(axis=1)]:
        padded[y : y + len(BLOB), x : x + len(BLOB)] += BLOB
    half = len(BLOB) // 2
    absorbance = padded[half : -half - 1, half : -half - 1]
    lines, seen = np.zeros_like(absorbance), np.ones(absorbance.shape, bool)
    return Photo(
        ruling, FlatField(absorbance, lines, seen, tuple(corner_um - first)), turn, first - 500
    )


def lay_out(photos, separate=False):
    return place([each.ruling for each in photos], [each.flat for each in photos], separate)


def misplacement_um(layout, photos):
    """How far the photos disagree on where true points lie in the chamber frame."""
    true_um = np.array([[0.0, 0], [1000, 0]])
    placed_um = [layout.to_chamber(k, photo.to_own(true_um)) for k, photo in enumerate(photos)]
    return np.ptp(placed_um, axis=0).max()


def true_squares(layout, photos):
    """The true centre of each counted square."""
    centres_um = (photos[s.field].to_true(np.array(s.centre_um)) for s in layout.squares)
    return [tuple(np.rint(centre).astype(int).tolist()) for centre in centres_um]
