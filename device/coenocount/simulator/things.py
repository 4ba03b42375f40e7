"""What lies on the chamber floor. Angles are radians from the x axis towards the y axis."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from coenocount.arrays import Floats, Points
from coenocount.simulator.look import Look

Kind = Literal["coenobium", "foreign", "wall", "debris", "bubble"]
Point = tuple[float, float]

_ROUND = np.linspace(0, 2 * np.pi, 40, endpoint=False)
_COS, _SIN = np.cos(_ROUND), np.sin(_ROUND)
_BOW = _COS**2 - 0.2
_LOBES = np.array([3, 4, 5, 7, 9])


@cache
def _unit_outline(taper: float) -> Floats:
    return _COS + 1j * np.copysign(np.abs(_SIN) ** (2 * taper), _SIN)


@cache
def _waves(phase: float) -> Floats:
    waves: Floats = np.sin(np.outer(_ROUND, _LOBES) + phase * _LOBES**2) @ (3 / _LOBES)
    return waves


def turning(angle: float) -> Floats:
    """`points @ turning(angle)` turns rows of x, y about the origin."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


@dataclass(frozen=True)
class Cell:
    """The shape of a cell, or of any other blob."""

    centre_um: Point
    length_um: float
    width_um: float
    angle: float  # of its long axis
    taper: float = 0.5  # 0.3 is a capsule, 0.5 an ellipse, 1 a spindle
    bend: float = 0.0  # how far its tips curve aside, in half widths
    roughness: float = 0.0
    phase: float = 0.0  # picks one of the rough outlines

    def outline_um(self, inset_um: float = 0.0) -> Points:
        # Points are complex numbers here, which halves the cost of the simulator's busiest call.
        unit = _unit_outline(round(self.taper, 2)) + 1j * self.bend * _BOW
        if self.roughness:
            unit *= 1 + self.roughness * _waves(round(self.phase, 2))
        unit.real *= max(self.length_um / 2 - inset_um, 0.0)
        unit.imag *= max(self.width_um / 2 - inset_um, 0.0)
        outline: Floats = unit * cmath.rect(1, self.angle) + complex(*self.centre_um)
        return outline.view(np.float64).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Stroke:
    """A spine, a fibre or a scratch."""

    points_um: Points
    width_um: float
    absorbance: float


@dataclass(frozen=True, eq=False)
class Thing:
    """One object. Only a "coenobium" counts, and a single cell is a coenobium of one."""

    kind: Kind
    look: Look
    cells: tuple[Cell, ...] = ()  # living cells: only a coenobium or a foreign cell has any
    lumps: tuple[Cell, ...] = ()  # the rest of its body: a small bud, debris, a bubble
    walls: tuple[Cell, ...] = ()  # empty cell walls
    strokes: tuple[Stroke, ...] = ()
    centre_um: Point = (0.0, 0.0)  # of a coenobium, the centroid of its cells
    angle: float = 0.0
    height: float = 0.0  # off the plane of focus, in standard deviations
    haze_um: float = 0.0  # extra blur, for what floats far above the floor
    dividing: bool = False
    touching: bool = False  # an organism within about half a micrometre of another
    seed: int = 0  # of its texture, which is thus the same in every photo

    @property
    def foreign(self) -> bool:
        return self.kind == "foreign"

    @property
    def body(self) -> tuple[Cell, ...]:
        """The shapes that make up its mask. A coenobium's empty walls and spines are left out."""
        return self.lumps + self.cells or self.walls

    @cached_property
    def reach_um(self) -> float:
        """The radius of a circle about its centre that holds all of it."""
        shapes = self.cells + self.lumps + self.walls
        return max(
            [math.dist(s.centre_um, self.centre_um) + 0.6 * s.length_um for s in shapes]
            + [float(np.hypot(*(s.points_um - self.centre_um).T).max()) for s in self.strokes]
        )

    def placed(self, centre_um: Point, angle: float) -> "Thing":
        """The same thing with its centre at another place, lying at another angle."""
        turn = angle - self.angle
        matrix = turning(turn)
        shift = centre_um - self.centre_um @ matrix

        def moved(shapes: tuple[Cell, ...]) -> tuple[Cell, ...]:
            return tuple(
                replace(
                    s,
                    centre_um=tuple((s.centre_um @ matrix + shift).tolist()),
                    angle=s.angle + turn,
                )
                for s in shapes
            )

        return replace(
            self,
            cells=moved(self.cells),
            lumps=moved(self.lumps),
            walls=moved(self.walls),
            strokes=tuple(replace(s, points_um=s.points_um @ matrix + shift) for s in self.strokes),
            centre_um=centre_um,
            angle=angle,
        )


def centroid_um(shapes: tuple[Cell, ...]) -> Point:
    areas = np.array([shape.length_um * shape.width_um for shape in shapes])
    x, y = areas @ [shape.centre_um for shape in shapes] / areas.sum()
    return float(x), float(y)
