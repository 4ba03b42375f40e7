"""Telling the central area from any other lattice, by the weight and the shape of its lines."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.vision.geometry import SQUARES_PER_SIDE
from coenocount.vision.ruling.profiles import ACROSS_UM, LINE_FILTER, MIDDLE

LINES_PER_SQUARE = 4
PRESENT_SHARE = 0.35  # of a single line's strength
ABSENT_SHARE = 0.2
TRIPLE_RATIO = 1.5
CORE_UM = 9.0
SPACINGS_UM = np.arange(0, 9, 0.1)


@dataclass(frozen=True, eq=False)
class Lines:
    """The lines of one direction that are in view, each with its typical profile."""

    numbers: Ints
    shapes: Floats

    @classmethod
    def of(cls, line: Ints, profiles: Floats) -> Self:
        numbers, starts, counts = np.unique(np.sort(line), return_index=True, return_counts=True)
        order = np.argsort(line, kind="stable")
        row = np.repeat(np.arange(len(numbers)), counts)
        table = np.full((len(numbers), len(ACROSS_UM), counts.max(initial=1)), np.inf, np.float32)
        table[row, :, np.arange(len(line)) - starts[row]] = profiles[order]
        table.sort(axis=2)
        every = np.arange(len(numbers))
        shapes = (table[every, :, counts // 2] + table[every, :, (counts - 1) // 2]) / 2
        return cls(numbers, shapes)

    @property
    def strengths(self) -> Floats:
        return np.asarray(self.shapes @ LINE_FILTER[:, MIDDLE - 1 : MIDDLE + 2]).max(axis=1)

    @property
    def masses(self) -> Floats:
        """The area under each line, which blur keeps and three lines treble."""
        core = np.abs(ACROSS_UM) <= CORE_UM
        return self.shapes[:, core].mean(axis=1) - np.median(self.shapes[:, ~core], axis=1)


@dataclass(frozen=True, eq=False)
class Band:
    """The run of 50 µm lines in one direction. `first` and `last` are numbers of triple lines."""

    first: int
    last: int
    is_edge: tuple[bool, bool]
    single: Floats
    triple: Floats

    def holds(self, span: Ints) -> Mask:
        return (span >= self.first) & (span < self.last)


def find_band(lines: Lines) -> Band | None:
    """The band that the seed, line 0, lies in; None unless every fourth line is heavier."""
    numbers, strengths = lines.numbers, lines.strengths
    near = np.abs(numbers) <= 1
    if near.sum() < 3 or strengths[near].min() <= 0:
        return None
    present = strengths > PRESENT_SHARE * np.sort(strengths[near])[:2].mean()
    run = _run_through_seed(numbers, present)
    phases = numbers % LINES_PER_SQUARE
    weights = [
        np.median(lines.masses[run & (phases == p)]) if (run & (phases == p)).any() else 0
        for p in range(4)
    ]
    phase = int(np.argmax(weights))
    triple, single = run & (phases == phase), run & (phases != phase)
    if single.sum() < 2 or weights[phase] < TRIPLE_RATIO * sorted(weights)[-2]:
        return None
    squares = (numbers - phase) // LINES_PER_SQUARE
    inner = phases != phase
    ruled = [s for s in np.unique(squares[single]) if present[inner & (squares == s)].mean() > 0.5]
    if not ruled or len(ruled) != ruled[-1] - ruled[0] + 1 or len(ruled) > SQUARES_PER_SIDE:
        return None
    faint = strengths < ABSENT_SHARE * np.median(strengths[single])

    def ends(square: int, boundary: int) -> bool:
        beyond = inner & (squares == square)
        bounded = (triple & (numbers == boundary)).any()
        return len(ruled) == SQUARES_PER_SIDE or bool(
            bounded and beyond.any() and faint[beyond].all()
        )

    first, last = (int(phase + LINES_PER_SQUARE * s) for s in (ruled[0], ruled[-1] + 1))
    is_edge = ends(ruled[0] - 1, first), ends(ruled[-1] + 1, last)
    if all(is_edge) and len(ruled) < SQUARES_PER_SIDE:
        return None
    return Band(
        first, last, is_edge, *(_symmetric(lines.shapes[kind]) for kind in (single, triple))
    )


def _run_through_seed(numbers: Ints, present: Mask) -> Mask:
    """Lines joined to line 0 with no two missing together, as debris may hide one."""
    found = numbers[present]
    runs = np.cumsum(np.diff(found, prepend=found[0]) > 2)
    return np.isin(numbers, found[runs == runs[np.abs(found).argmin()]])


def _symmetric(shapes: Floats) -> Floats:
    shape = shapes.mean(axis=0)
    return np.asarray(shape + shape[::-1]) / 2


def triple_spacing_um(band: Band) -> float:
    """How far apart three single lines must lie to look like the triple. Blur does not bias it."""
    offsets = ACROSS_UM + np.multiply.outer([-1, 0, 1], SPACINGS_UM)[..., None]
    models = np.interp(offsets, ACROSS_UM, band.single).sum(axis=0)
    models -= models.mean(axis=1, keepdims=True)
    return float(SPACINGS_UM[(models @ band.triple / np.linalg.norm(models, axis=1)).argmax()])
