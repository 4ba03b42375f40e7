"""Counting chambers other than ours, drawn from the places of their lines in micrometres."""

import cv2
import numpy as np


def every(pitch, end, start=0):
    return np.arange(start, end + 1, pitch, dtype=float)


def tripled(places, gap):
    return np.r_[places - gap, places + gap]


THOMA = np.r_[every(50, 1050), every(250, 1050, 25)]
FUCHS_ROSENTHAL = np.r_[every(250, 4000), tripled(every(1000, 4000), 10)]
BURKER = np.r_[every(250, 3000), every(250, 3000, 50), tripled(every(1000, 3000), 25)]
GORYAEV = np.concatenate([every(600, 3000, start) for start in (0, 50, 100, 150, 200, 400)])
CORNER = np.r_[every(250, 1000), tripled(every(1000, 1000), 5)]
CENTRAL = np.r_[every(50, 1000), tripled(every(200, 1000), 5)]
OTHERS = {
    "thoma": (THOMA, THOMA),
    "fuchs-rosenthal": (FUCHS_ROSENTHAL, FUCHS_ROSENTHAL),
    "burker": (BURKER, BURKER),
    "goryaev": (GORYAEV, GORYAEV),
    "malassez": (
        np.r_[every(50, 2500), tripled(every(250, 2500), 5)],
        np.r_[every(50, 2000), tripled(every(200, 2000), 5)],
    ),
    "plain grid": (every(50, 1000), every(50, 1000)),
    "corner square": (CORNER, CORNER),
    "side square": (CENTRAL, CORNER),
}


def draw(pattern, rng, width_um, width_px=900):
    """A view of the middle of a pattern, with random line width, contrast, blur and rotation."""
    um_per_px, size_px = width_um / width_px, (width_px, width_px * 3 // 4)
    line_um, blur_um = rng.uniform(1.5, 4), np.hypot(rng.uniform(0.3, 2.5), 0.4 * um_per_px)
    contrast, turn = rng.choice([-0.35, 0.3, 0.6, 1.5]), rng.normal(0, 0.1)
    x, y = np.meshgrid(*((np.arange(side) - side / 2) * um_per_px for side in size_px), sparse=True)
    axis_um = np.arange(-4000, 8000, 0.25)
    lines = 0
    for places, angle in zip(pattern, (turn, turn + np.pi / 2), strict=True):
        sharp = np.zeros((1, len(axis_um)), np.float32)
        for start, end in np.searchsorted(axis_um, places[:, None] + [-line_um / 2, line_um / 2]):
            sharp[0, start:end] = 1
        profile = cv2.GaussianBlur(sharp, (0, 1), blur_um / 0.25)[0]
        at_um = x * np.cos(angle) + y * np.sin(angle) + places.max() * rng.uniform(0.35, 0.65)
        lines = np.maximum(lines, profile[((at_um - axis_um[0]) / 0.25 + 0.5).astype(int)])
    noise = rng.standard_normal(lines.shape, np.float32)
    return cv2.convertScaleAbs(140 * (1 + contrast * lines) + 2 * noise)
