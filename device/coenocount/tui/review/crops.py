"""One object, shown so that its cells can be counted. Pure."""

import math

import cv2
import numpy as np

from coenocount.arrays import Colour, Floats, Points
from coenocount.counting.records import CountedObject
from coenocount.service.records import Patch

MIN_WINDOW_UM = (27.0, 18.0)  # small things stay small, since size tells debris from cells
MARGIN_UM = 2.0
ADDED_RADIUS_UM = 10.0  # an object that a person added has no outline
SHARPEN_UM = 1.8  # about half a cell; finer, and each cell would look like two
VEIL = 0.6
FIELD_LEVEL = 236
GRAIN = 8
COARSE_PX = 120  # a narrower picture needs all the contrast it can get


def lightened(patch: Patch) -> Colour:
    """The same light, neutral field whatever the lamp."""
    pixels = np.ascontiguousarray(np.asarray(patch.picture.image())[..., ::-1])
    levels = np.maximum(np.percentile(pixels[::4, ::4], 65, axis=(0, 1)), 1)
    table = np.arange(256)[:, None, None] * FIELD_LEVEL / levels
    table -= np.clip(table - FIELD_LEVEL, -GRAIN, GRAIN)  # a flat field is also quick to send
    return cv2.LUT(pixels, table.round().clip(0, 255).astype(np.uint8))


def crop(patch: Patch, item: CountedObject, width: int, height: int) -> Colour:
    """Turned to lie along the picture, with its neighbours veiled."""
    photo, outline = lightened(patch), _outline_px(patch, item)
    centre, sides, degrees = cv2.minAreaRect(outline.astype(np.float32))
    if not item.outline_um:
        degrees = 0.0
    elif sides[0] < sides[1]:
        sides, degrees = (sides[1], sides[0]), degrees + 90
    degrees = (degrees + 90) % 180 - 90
    window_um = np.maximum(np.array(sides) * patch.um_per_px + 2 * MARGIN_UM, MIN_WINDOW_UM)
    px_per_um = float(min(np.array([width, height]) / window_um))
    zoom = px_per_um * patch.um_per_px
    fine = math.ceil(1 / zoom)  # drawn larger and averaged, or narrow cells would alias
    size = (width * fine, height * fine)
    turn = cv2.getRotationMatrix2D(centre, degrees, zoom * fine)
    turn[:, 2] += (np.array(size) - 1) / 2 - centre
    pixels = cv2.warpAffine(
        photo, turn, size, flags=cv2.INTER_CUBIC, borderValue=(FIELD_LEVEL,) * 3
    )
    inside = np.zeros(size[::-1], np.uint8)
    corners = [cv2.transform(outline[None], turn).round().astype(np.int32)]
    cv2.fillPoly(inside, corners, (255,))
    cv2.polylines(inside, corners, True, (255,), max(round(MARGIN_UM * px_per_um * fine), 1))
    pixels, inside = (
        cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA) for each in (pixels, inside)
    )
    soft = cv2.blur(inside, (max(round(px_per_um), 1),) * 2)
    pixels, coarse = pixels.astype(np.float32), width < COARSE_PX
    if coarse:
        pixels += 0.8 * (pixels - cv2.GaussianBlur(pixels, (0, 0), SHARPEN_UM * px_per_um))
    return _shown(pixels, soft.astype(np.float32) / 255, coarse)


def _outline_px(patch: Patch, item: CountedObject) -> Points:
    corners_um = ADDED_RADIUS_UM * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    outline_um = np.array(item.outline_um or item.centre_um + corners_um)
    outline_px: Points = (outline_um - patch.origin_um) / patch.um_per_px
    return outline_px


def _shown(pixels: Floats, inside: Floats, coarse: bool) -> Colour:
    darkness = FIELD_LEVEL - pixels
    if coarse:
        deepest = float((darkness.mean(axis=2) * inside).max())
        darkness = np.maximum(darkness - 4, 0) * np.clip(200 / max(deepest, 1), 1, 2.5)
    darkness *= (1 - VEIL * (1 - inside))[..., None]
    shown: Colour = (FIELD_LEVEL - darkness).clip(0, 255).astype(np.uint8)
    return shown
