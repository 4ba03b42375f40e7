"""One thing's effect on the light, drawn finely in its own frame.

This imitates bright-field pictures from the distance to the nearest wall; it is not wave optics.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.simulator.chance import clouds
from coenocount.simulator.look import Look, empty_wall_look
from coenocount.simulator.things import Cell, Thing, turning

SUBPIXEL_BITS = 4


def fixed_point(points_px: Points) -> Ints:
    """Points as OpenCV's drawing functions take them with `shift=SUBPIXEL_BITS`."""
    fixed: Ints = np.rint(points_px * 2**SUBPIXEL_BITS).astype(np.int32)
    return fixed


def blurred(image: Floats, sigma_px: float) -> Floats:
    side = 2 * math.ceil(2.5 * sigma_px) + 1
    return cv2.GaussianBlur(image, (side, side), sigma_px)


@dataclass(frozen=True)
class View:
    """How the optics see one thing."""

    blur_um: float
    defocus: float  # -1 to 1
    relief: float
    light_angle: float  # in the chamber frame


@dataclass(frozen=True, eq=False)
class Sprite:
    """Pixel (x, y) lies `corner_um + step_um * (x, y)` from the thing's centre, unturned."""

    layers: Floats  # (height, width, 3): change in the light passed, pigment, thickness
    corner_um: Floats
    step_um: float


@dataclass(frozen=True, eq=False)
class _Canvas:
    thing: Thing
    corner_um: Floats
    step_um: float
    shape: tuple[int, int]

    @cached_property
    def _linear(self) -> Floats:
        return turning(-self.thing.angle) / self.step_um

    @cached_property
    def _shift(self) -> Floats:
        shift: Floats = self.thing.centre_um @ self._linear + self.corner_um / self.step_um
        return shift

    def to_px(self, points_um: Points) -> Ints:
        return fixed_point(points_um @ self._linear - self._shift)

    def depth_um(self, mask: Mask) -> Floats:
        return cv2.distanceTransform(mask, cv2.DIST_L2, 5) * self.step_um


def paint(thing: Thing, view: View) -> Sprite:
    rng = np.random.default_rng(thing.seed)
    shapes = thing.lumps + thing.cells
    outlines, walls = ([s.outline_um() for s in group] for group in (shapes, thing.walls))
    canvas = _canvas(thing, outlines + walls)
    # Textures are drawn before the margin for blur is added, so that focus cannot change them.
    layers = np.zeros((3, *canvas.shape), np.float32)
    if shapes:
        layers += _body(rng, canvas, shapes, outlines, thing.look)
    if walls:
        layers[0] += _body(rng, canvas, thing.walls, walls, empty_wall_look(rng, thing.look))[0]
    if thing.strokes:
        layers[0] += _strokes(canvas) * (1 - np.minimum(3 * layers[2], 1))
    return _seen(canvas, layers, view)


def _canvas(thing: Thing, outlines: list[Points]) -> _Canvas:
    width_um = max((shape.width_um for shape in thing.body), default=7.0)
    step_um = max(min(max(width_um / 12, 0.24), 0.5), width_um / 60, thing.haze_um / 3)
    points_um = np.vstack(outlines + [stroke.points_um for stroke in thing.strokes])
    own_um = (points_um - thing.centre_um) @ turning(-thing.angle)
    halo_um = max(thing.look.halo_um * bool(thing.look.halo), 1.0 * bool(thing.walls))
    margin_um = 2.5 * halo_um + (0.5 if outlines else 2.5)
    corner_um = own_um.min(axis=0) - margin_um
    width, height = ((own_um.max(axis=0) + margin_um - corner_um) / step_um + 2).astype(int)
    return _Canvas(thing, corner_um, step_um, (height, width))


def _bell(x: Floats) -> Floats:
    bell: Floats = np.exp(-np.minimum(x * x, 20))  # the limit avoids slow subnormal numbers
    return bell


def _body(
    rng: Generator, canvas: _Canvas, shapes: tuple[Cell, ...], outlines: list[Points], look: Look
) -> Floats:
    """Absorbance, pigment and thickness of shapes that may press against each other."""
    filled, insides = np.zeros((2, *canvas.shape), np.uint8)
    for outline_px in canvas.to_px(np.array(outlines)):
        polygon = [outline_px]
        cv2.fillPoly(filled, polygon, 1, shift=SUBPIXEL_BITS)
        cv2.fillPoly(insides, polygon, 1, shift=SUBPIXEL_BITS)
        cv2.polylines(insides, polygon, True, 0, shift=SUBPIXEL_BITS)
    in_cell_um = canvas.depth_um(insides)
    outside_um = canvas.depth_um(1 - filled)
    in_body_um = np.maximum(canvas.depth_um(filled) - canvas.step_um, 0)
    cover = np.clip(0.5 + (in_body_um - outside_um) / canvas.step_um, 0, 1)
    half_width_um = max(shape.width_um for shape in shapes) * 0.47
    depth = np.minimum(in_cell_um / half_width_um, 1)
    thickness = np.sqrt(depth * (2 - depth))

    pigment = look.pigment * (cover + look.dome * (1.2 * thickness - cover))
    if look.clear_patch:
        pigment *= 1 - look.clear_patch * _spots(rng, canvas, shapes, 0.3, 0.35, 0.0)
    rim_um = min(look.rim_um, 0.6 * half_width_um)
    rim = _bell((in_body_um - 0.6 * rim_um) / rim_um - outside_um / min(rim_um, canvas.step_um))
    septum = np.maximum(_bell(in_cell_um / (1.3 * rim_um)) * cover - rim, 0)
    absorbance = pigment + look.rim * rim + look.septum * septum
    if look.halo:
        absorbance -= look.halo * _bell(outside_um / look.halo_um - 0.8) * (1 - cover)
    if look.glow:
        core = np.maximum((depth - 1) / look.glow_reach + 1, 0)
        absorbance -= look.glow * core * (2 - core)
    if look.dimple:
        absorbance += look.dimple * _bell((1 - depth) / 0.42) * cover
    absorbance += thickness * _contents(rng, canvas, shapes, look)
    return np.array([absorbance, pigment, thickness])


def _contents(rng: Generator, canvas: _Canvas, shapes: tuple[Cell, ...], look: Look) -> Floats:
    grain_px = look.grain_um / canvas.step_um
    contents = look.mottle * clouds(rng, canvas.shape, 2.2 * grain_px)
    if look.granules:
        contents += look.granules * clouds(rng, canvas.shape, grain_px)
    if canvas.thing.dividing:
        cleavage = _bell(4 * clouds(rng, canvas.shape, 0.6 * shapes[0].width_um / canvas.step_um))
        contents += look.contrast * rng.uniform(-0.5, 0.5) * cleavage
    if look.pyrenoid:
        contents += look.pyrenoid * _spots(rng, canvas, shapes, 0.12, 0.19, -rng.uniform(0, 0.9))
    return contents


def _spots(
    rng: Generator,
    canvas: _Canvas,
    shapes: tuple[Cell, ...],
    wander: float,
    radius: float,
    ring: float,
) -> Floats:
    """A ringed disc in each shape; `wander` is in its lengths and `radius` in its widths."""
    spots = np.zeros(canvas.shape, np.float32)
    along, across, sizes = rng.standard_normal((3, len(shapes))).clip(-1.6, 1.6)
    x, y, length_um, width_um, angle = np.array(
        [(*shape.centre_um, shape.length_um, shape.width_um, shape.angle) for shape in shapes]
    ).T
    offsets_um = wander * (along * length_um + 0.7j * across * width_um) * np.exp(1j * angle)
    centres = canvas.to_px(np.array([x + offsets_um.real, y + offsets_um.imag]).T)
    discs = radius * width_um * np.exp(0.15 * sizes) / canvas.step_um * 2**SUBPIXEL_BITS
    for centre, disc in zip(centres.tolist(), discs.tolist(), strict=True):
        cv2.circle(spots, centre, int(1.5 * disc), ring, cv2.FILLED, shift=SUBPIXEL_BITS)
        cv2.circle(spots, centre, int(disc), 1, cv2.FILLED, shift=SUBPIXEL_BITS)
    return blurred(spots, 0.3 * radius * shapes[0].width_um / canvas.step_um)


def _strokes(canvas: _Canvas) -> Floats:
    absorbance = np.zeros(canvas.shape, np.float32)
    for stroke in canvas.thing.strokes:
        width_px = stroke.width_um / canvas.step_um
        drawn_px = max(round(width_px), 1)
        path = [canvas.to_px(stroke.points_um)]
        strength = stroke.absorbance * width_px / drawn_px
        cv2.polylines(absorbance, path, False, strength, drawn_px, shift=SUBPIXEL_BITS)
    return absorbance


def _seen(canvas: _Canvas, layers: Floats, view: View) -> Sprite:
    """Add what depends on the focus and the light."""
    thing, step_um = canvas.thing, canvas.step_um
    sigma_px = max(math.hypot(view.blur_um, thing.haze_um) / step_um, 0.7)
    pad = math.ceil(2 * sigma_px)
    absorbance, pigment, thickness = (
        cv2.copyMakeBorder(layer, pad, pad, pad, pad, cv2.BORDER_CONSTANT) for layer in layers
    )
    if thing.look.lensing:
        # Out of focus, a thick cell moves light from its edge to its middle, or the other way.
        spread = blurred(thickness, max(0.22 * thing.body[0].width_um / step_um, 1))
        absorbance -= 2 * thing.look.lensing * view.defocus * (thickness - spread)
    if thing.look.caustic:
        width_px = thing.body[0].width_um / step_um
        near, far = (blurred(thickness, max(share * width_px, 0.7)) for share in (0.16, 0.28))
        absorbance -= 4 * thing.look.caustic * (near - far - 0.05 * thickness)
    if view.relief:
        towards = view.light_angle - thing.angle
        cos, sin = math.cos(towards), math.sin(towards)
        slope = np.array([[0, -sin, 0], [-cos, 0, cos], [0, sin, 0]], np.float32)
        absorbance += view.relief * thing.look.contrast * cv2.filter2D(thickness, -1, slope)
    sharp = cv2.merge([np.exp(-np.maximum(absorbance, -0.9)) - 1, pigment, thickness])
    return Sprite(blurred(sharp, sigma_px), canvas.corner_um - pad * step_um, step_um)
