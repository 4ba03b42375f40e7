"""A photo of a load."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from coenocount.arrays import Colour, Floats, Grey, Ints, Points
from coenocount.simulator.chance import clouds
from coenocount.simulator.lens import Lens
from coenocount.simulator.light import lit
from coenocount.simulator.lines import ruled_floor
from coenocount.simulator.load import Load
from coenocount.simulator.look import Tint
from coenocount.simulator.optics import Optics
from coenocount.simulator.paint import SUBPIXEL_BITS, Sprite, View, blurred, fixed_point, paint
from coenocount.simulator.things import Thing, turning
from coenocount.vision.geometry import Ruling

_GLOW_UM = 15.0  # how far blur and halo can reach beyond a thing
_PIXEL_BLUR_PX = 0.35
_KNEE = 190.0  # the grey level above which highlights may roll off

_Window = tuple[slice, slice]
_Patch = tuple[_Window, Floats, Tint]


@dataclass(frozen=True, eq=False)
class Shot:
    colour: Colour
    ruling: Ruling  # the true one, whose frame is the chamber frame

    @property
    def grey(self) -> Grey:
        return cv2.cvtColor(self.colour, cv2.COLOR_BGR2GRAY)


def photograph(
    load: Load,
    optics: Optics,
    centre_um: tuple[float, float],
    size_px: tuple[int, int],
    rng: Generator,
) -> Shot:
    """A photo, `size_px` wide and high, centred on a point. `rng` gives only the sensor noise."""
    lens = Lens(optics, centre_um, size_px)
    ruling = lens.ruling()
    floor = ruled_floor(lens)
    passed = _specks(load, lens, ruling)
    pigments: list[_Patch] = []
    for thing, axes_px, view in _sightings(load, lens, ruling):
        window, layers = _projected(paint(thing, view), thing, axes_px, size_px)
        if layers.size:
            change, pigment, thickness = cv2.split(layers)
            passed[window] *= 1 + change
            beneath = floor[window]
            beneath += optics.line_scatter * thickness * (cv2.mean(beneath)[0] - beneath)
            pigments.append((window, pigment, thing.look.tint))
    grey = _exposed(lit(floor * passed, lens), optics, rng)
    return Shot(_compressed(_coloured(grey, pigments, optics), optics), ruling)


def _in_view(ruling: Ruling, points_um: Points, margins_um: Floats) -> Ints:
    """The indices of the points that are within their margins of the view's bounding box."""
    beyond = np.maximum(ruling.view_um.min(0) - points_um, points_um - ruling.view_um.max(0))
    return np.flatnonzero(beyond.max(axis=1) < margins_um)


def _sightings(load: Load, lens: Lens, ruling: Ruling) -> Iterator[tuple[Thing, Points, View]]:
    """Each thing in view; the pixels of its centre and of 1 µm along x and y; and its focus."""
    optics = lens.optics
    centres_um = np.reshape([thing.centre_um for thing in load.things], (-1, 2))
    reaches_um = np.array([thing.reach_um for thing in load.things])
    seen = _in_view(ruling, centres_um, reaches_um + _GLOW_UM)
    axes_px = np.stack([ruling.to_px(centres_um[seen] + d) for d in ((0, 0), (1, 0), (0, 1))], 1)
    light_angle, tilt_angle = np.random.default_rng(optics.seed).uniform(0, math.tau, 2).tolist()
    x, y = lens.from_axis(*axes_px[:, 0].T)
    tilts_um = optics.focus_tilt_um * (x * math.cos(tilt_angle) + y * math.sin(tilt_angle))
    for k, axes, tilt_um in zip(seen, axes_px, tilts_um.tolist(), strict=True):
        thing = load.things[k]
        defocus_um = optics.focus_um + optics.focus_spread_um * thing.height + tilt_um
        blur_um = math.hypot(optics.blur_um, defocus_um, _PIXEL_BLUR_PX * optics.um_per_px)
        yield thing, axes, View(blur_um, defocus_um / blur_um, optics.relief, light_angle)


def _projected(
    sprite: Sprite, thing: Thing, axes_px: Points, size_px: tuple[int, int]
) -> tuple[_Window, Floats]:
    """The part of the photo that a sprite covers, and its layers there."""
    own_to_px = turning(thing.angle) @ (axes_px[1:] - axes_px[0])
    linear, origin = sprite.step_um * own_to_px, sprite.corner_um @ own_to_px + axes_px[0]
    height, width = sprite.layers.shape[:2]
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ linear + origin
    left, top = np.maximum(corners.min(axis=0), 0).astype(int).tolist()
    right, bottom = np.minimum(corners.max(axis=0) + 1, size_px).astype(int).tolist()
    window = np.s_[top:bottom, left:right]
    if right <= left or bottom <= top:
        return window, np.empty(0)
    matrix = np.column_stack([linear.T, origin - (left, top)])
    return window, cv2.warpAffine(sprite.layers, matrix, (right - left, bottom - top))


def _specks(load: Load, lens: Lens, ruling: Ruling) -> Floats:
    """The light that the specks pass. They are many, so they share one layer and one blur."""
    optics = lens.optics
    specks = load.specks[_in_view(ruling, load.specks[:, :2], load.specks[:, 2])]
    passed = np.ones(lens.size_px[::-1], np.float32)
    places = fixed_point(ruling.to_px(specks[:, :2])).tolist()
    for place, (radius_um, absorbance) in zip(places, specks[:, 2:].tolist(), strict=True):
        radius_px = radius_um / optics.um_per_px
        value = math.exp(-absorbance * min(math.pi * radius_px**2, 1))
        drawn = int(max(radius_px - 0.5, 0) * 2**SUBPIXEL_BITS)
        cv2.circle(passed, place, drawn, value, cv2.FILLED, shift=SUBPIXEL_BITS)
    return blurred(passed, math.hypot(optics.blur_um / optics.um_per_px, _PIXEL_BLUR_PX))


def _exposed(levels: Floats, optics: Optics, rng: Generator) -> Grey:
    if optics.shoulder:
        over = np.maximum(levels - _KNEE, 0)
        levels -= optics.shoulder * over * over / (over + (255 - _KNEE))
    levels += optics.noise * clouds(rng, levels.shape, optics.noise_grain_px)
    if optics.sharpening:
        levels += optics.sharpening * (levels - blurred(levels, 1.4))
    return cv2.convertScaleAbs(np.maximum(levels, 0))


def _coloured(grey: Grey, pigments: list[_Patch], optics: Optics) -> Colour:
    if optics.grey_camera:
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    colour = cv2.merge([cv2.convertScaleAbs(grey, alpha=gain) for gain in optics.lamp])
    for window, pigment, tint in pigments:
        amount = np.clip(pigment, 0, 0.8)
        gains = cv2.merge([1 + amount * gain for gain in tint])
        colour[window] = cv2.multiply(colour[window], gains, dtype=cv2.CV_8U)
    return colour


def _compressed(colour: Colour, optics: Optics) -> Colour:
    if optics.jpeg_quality is None:
        return colour
    _, data = cv2.imencode(".jpg", colour, [cv2.IMWRITE_JPEG_QUALITY, optics.jpeg_quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
