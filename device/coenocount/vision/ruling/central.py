"""Telling the central area from any other lattice, by the weight and the shape of its lines.

The lines of each direction cross the whole chamber, so the central area is where two bands
cross. A band has lines every 50 µm, every fourth of them triple.
"""

from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.vision.chamber import SQUARES_PER_SIDE
from coenocount.vision.ruling.lattice import Survey
from coenocount.vision.ruling.profiles import ACROSS_UM, CORE, masses, strengths

LINES_PER_SQUARE = 4
PRESENT_SHARE = 0.35  # of a single line's strength
ABSENT_SHARE = 0.2
LEAST_TRIPLE_RATIO = 1.35  # of masses; 3 in theory, 2 where the lines are clipped
MOST_MISFITS = 0.1  # share of the lines
# A corner square, or a Fuchs-Rosenthal one, is a group square five times enlarged, except that
# its triple lines are not: on that scale they lie 1 or 2 µm apart, where true ones lie 2.5 to 5.
LEAST_SPACING_UM = 2.15
# Three lines alone could be every other line of the ruling, which halves the spacing. Four have
# only one triple among them, and beside the rim a corner square's has measured 2.8.
LEAST_SPACING_OF_FEW_UM = 3.2
SPACINGS_UM = np.arange(0, 9, 0.1)
LEAST_BALANCE = 0.25  # between the heights of the single lines in the two directions
MOST_SHOULDER = 0.3  # of a single line's height


@dataclass(frozen=True, eq=False)
class Lines:
    """The lines of one direction that are in view, each with its median profile."""

    numbers: Ints
    shapes: Floats

    @classmethod
    def of(cls, line: Ints, profiles: Floats) -> Self:
        order = np.argsort(line, kind="stable")
        numbers, starts, counts = np.unique(line[order], return_index=True, return_counts=True)
        row = np.repeat(np.arange(len(numbers)), counts)
        table = np.full((len(numbers), len(ACROSS_UM), counts.max(initial=1)), np.inf, np.float32)
        table[row, :, np.arange(len(line)) - starts[row]] = profiles[order]
        table.sort(axis=2)
        # One segment alone may be a cell, or be hidden by one.
        kept = np.flatnonzero(counts > 1)
        middle = table[kept, :, counts[kept] // 2] + table[kept, :, (counts[kept] - 1) // 2]
        return cls(numbers[kept], middle / 2)


@dataclass(frozen=True, eq=False)
class Band:
    """`first` and `last` number the triple lines round the squares that are in view."""

    first: int
    last: int
    has_more: tuple[bool, bool]  # lines were looked for before and after it
    is_bare: tuple[bool, bool]  # and there are none
    lines: int  # how many were found
    single: Floats  # typical profiles
    triple: Floats

    @property
    def squares(self) -> int:
        return (self.last - self.first) // LINES_PER_SQUARE

    def has_line(self, line: Ints) -> Mask:
        return (line >= self.first) & (line <= self.last)

    def has_span(self, span: Ints) -> Mask:
        return (span >= self.first) & (span < self.last)

    def is_triple(self, line: Ints) -> Mask:
        return np.asarray((line - self.first) % LINES_PER_SQUARE == 0)


def find_bands(survey: Survey) -> tuple[Band, Band] | None:
    """The bands of upright and of level lines through the seed, if it is in the central area."""
    bands: list[Band] = []
    for axis in (0, 1, 0):  # each band says where along the other's lines to look
        within = bands[-1].has_span(survey.span) if bands else np.abs(survey.span + 0.5) < 5
        within &= survey.axis == axis
        band = _find_band(Lines.of(survey.line[within], survey.profiles[within]))
        if band is None:
            return None
        bands.append(band)
    _, down, across = bands
    if max(across.lines, down.lines) < LINES_PER_SQUARE:  # noise can pass for so few
        return None
    lower, higher = sorted(np.ptp(band.single) for band in (across, down))
    if lower < LEAST_BALANCE * higher:  # in a side square, one band is only noise
        return None
    return (across, down) if _is_to_scale(across) and _is_to_scale(down) else None


def edges(survey: Survey, axis: int, band: Band, other: Band) -> tuple[bool, bool]:
    """Whether the central area ends before and after this band.

    Glare or a bubble hides lines too, so their absence counts only where the other band's lines
    are seen to run on.
    """
    if band.squares == SQUARES_PER_SIDE:
        return True, True
    crossing = (survey.axis != axis) & other.has_line(survey.line)
    clear = strengths(survey.profiles) > PRESENT_SHARE * strengths(other.single[None])

    def runs_on(span: int) -> bool:
        beyond = clear[crossing & (survey.span == span)]
        return bool(len(beyond) and beyond.mean() > 0.6)

    return band.is_bare[0] and runs_on(band.first - 1), band.is_bare[1] and runs_on(band.last)


def _is_to_scale(band: Band) -> bool:
    """Whether the pitch can be 50 µm, going by the triple lines and by what lies between lines."""
    beside = band.single[~CORE]
    is_alone = beside.max() - median(beside.tolist()) < MOST_SHOULDER * np.ptp(band.single)
    least_um = LEAST_SPACING_UM if band.lines > LINES_PER_SQUARE else LEAST_SPACING_OF_FEW_UM
    return bool(is_alone and _triple_spacing_um(band) >= least_um)


def _triple_spacing_um(band: Band) -> float:
    """How far apart three single lines must lie to look like the triple, whatever the blur."""
    offsets = ACROSS_UM + np.multiply.outer([-1, 0, 1], SPACINGS_UM)[..., None]
    models = np.interp(offsets, ACROSS_UM, band.single).sum(axis=0)
    models -= models.mean(axis=1, keepdims=True)
    return float(SPACINGS_UM[(models @ band.triple / np.linalg.norm(models, axis=1)).argmax()])


def _find_band(lines: Lines) -> Band | None:
    numbers, strength = lines.numbers, strengths(lines.shapes)
    at_seed = np.sort(strength[(np.abs(numbers) <= 1) & (strength > 0)])
    if len(at_seed) < 2:
        return None
    present = strength > PRESENT_SHARE * at_seed[:-1].mean()  # the strongest may be triple
    run = _run_through_seed(numbers, present)
    phase = _triple_phase(numbers[run], masses(lines.shapes[run]))
    if phase is None:
        return None
    square, place = np.divmod(numbers - phase, LINES_PER_SQUARE)
    inner = place > 0
    ruled = [
        s for s in np.unique(square[run & inner]) if present[inner & (square == s)].mean() > 0.5
    ]
    if not 0 < len(ruled) <= SQUARES_PER_SIDE or ruled[-1] - ruled[0] >= len(ruled):
        return None
    first, last = (int(phase + LINES_PER_SQUARE * s) for s in (ruled[0], ruled[-1] + 1))
    run &= (numbers >= first) & (numbers <= last)
    if (run & inner).sum() < 2 or not (run & ~inner).any():
        return None
    faint = strength < ABSENT_SHARE * median(strength[run & inner].tolist())

    def is_bare(boundary: int, beyond: Mask) -> bool:
        return bool((run & (numbers == boundary)).any() and beyond.any() and faint[beyond].all())

    earlier, later = (inner & (square == s) for s in (ruled[0] - 1, ruled[-1] + 1))
    before, after = is_bare(first, earlier), is_bare(last, later)
    if before and after and len(ruled) < SQUARES_PER_SIDE:
        return None
    single, triple = (lines.shapes[run & kind].mean(axis=0) for kind in (inner, ~inner))
    return Band(
        first,
        last,
        (bool(earlier.any()), bool(later.any())),
        (before, after),
        int(run.sum()),
        (single + single[::-1]) / 2,
        (triple + triple[::-1]) / 2,
    )


def _run_through_seed(numbers: Ints, present: Mask) -> Mask:
    """Lines joined to line 0 with no two missing together, as debris may hide one."""
    found = numbers[present]
    runs = np.cumsum(np.diff(found, prepend=found[0]) > 2)
    ours = found[runs == runs[np.abs(found).argmin()]]
    return np.asarray(present & (numbers >= ours[0]) & (numbers <= ours[-1]))


def _triple_phase(numbers: Ints, mass: Floats) -> int | None:
    """Which line in four is triple, if one is, and the rest are not."""
    phases = numbers % LINES_PER_SQUARE
    typical = [median(mass[phases == p].tolist() or [0.0]) for p in range(LINES_PER_SQUARE)]
    single, triple = sorted(typical)[-2:]
    phase = typical.index(triple)
    excess = (mass - single) / max(triple - single, 1e-9)
    misfits = np.where(phases == phase, excess < 0.2, excess > 0.7)
    if single <= 0 or triple < LEAST_TRIPLE_RATIO * single or misfits.mean() > MOST_MISFITS:
        return None
    return phase
