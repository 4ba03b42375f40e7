"""Places where a square lattice may start: three evenly spaced lines that cross three others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coenocount.arrays import Floats, Grey, Ints
from coenocount.vision.ruling.profiles import median_of_five
from coenocount.vision.ruling.view import View, halve, to_level

# Every scale is searched at the size where its pitch is one of these. There the three lines of a
# boundary merge, so one filter finds single and triple lines alike.
PITCHES_PX = range(9, 20)
SEARCH_SIZES_PX = (640, 1280)  # the second is for views over 3.5 mm wide
FLANK_PX = 3
STRIP_PX = 8
LEAST_CONTRAST = 0.6  # grey levels
GAIN = 4  # keeps fractions of a grey level in eight bits
SPECTRUM_PX = 256
LEAST_PITCH_TO_GAP = 8  # lines are 50 µm apart, and those of a triple 2.5 to 5


@dataclass(frozen=True, eq=False)
class Seed:
    crossing_px: Floats
    axes: Floats  # rows: the unit vectors of the lattice's x and y in the photo
    pitch_px: float
    polarity: int  # 1 for bright lines, -1 for dark
    contrast: float


@dataclass(frozen=True, eq=False)
class _Octave:
    """The view turned upright at one size, as profiles across each direction's lines."""

    origin_px: Floats
    step_px: float
    strips: tuple[Floats, Floats]


def find_seeds(view: View) -> Iterator[Seed]:
    """The best seed of each octave, in the order in which they are worth trying."""
    axes = _line_directions(view)
    for size_px in SEARCH_SIZES_PX:
        octaves = list(_octaves(view, axes, max(view.span_px / size_px, 1)))
        if size_px != SEARCH_SIZES_PX[0]:
            del octaves[1:]
        # Most chambers have bright lines, so dark ones are not sought until one try has failed.
        bright = _ranked(_best_seed(octave, axes, 1) for octave in octaves)
        yield from bright[:1]
        yield from _ranked([*bright[1:], *(_best_seed(octave, axes, -1) for octave in octaves)])
        if size_px >= view.span_px:
            return


def _ranked(seeds: Iterable[Seed | None]) -> list[Seed]:
    """Where two triple lines cross they make a strong little lattice, which can wait."""
    found = list(filter(None, seeds))

    def is_crossing(seed: Seed) -> bool:
        return any(
            other.pitch_px > LEAST_PITCH_TO_GAP * seed.pitch_px
            and 3 * other.contrast > seed.contrast
            for other in found
        )

    return sorted(found, key=lambda seed: (is_crossing(seed), -seed.contrast))


def _octaves(view: View, axes: Floats, step_px: float) -> Iterator[_Octave]:
    corners = view.outline_px @ axes.T
    origin_px = corners.min(axis=0) @ axes
    size = np.ceil(np.ptp(corners, axis=0) / step_px).astype(int) + 1
    upright = _resample(view, origin_px, axes * step_px, size)
    while min(upright.shape) >= 3 * STRIP_PX:
        rows, columns = (side // STRIP_PX * STRIP_PX for side in upright.shape)
        blocks = upright[:rows, :columns]
        yield _Octave(origin_px, step_px, (_strips(blocks), _strips(cv2.transpose(blocks))))
        origin_px = origin_px + step_px / 2 * axes.sum(axis=0)
        upright, step_px = halve(upright), 2 * step_px


def _resample(view: View, origin_px: Floats, steps_px: Floats, size: Floats) -> Grey:
    level = view.level_for(1.2 * float(np.hypot(*steps_px[0])))
    matrix = np.c_[steps_px.T / 2**level, to_level(origin_px, level)]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(view.levels[level], matrix, size.tolist(), flags=flags)


def _line_directions(view: View) -> Floats:
    """Lines put their energy on two rays of the spectrum, while cells spread theirs all round."""
    left, top, width, height = cv2.boundingRect(view.lit)
    window = np.s_[top : top + height, left : left + width]
    shrink = SPECTRUM_PX / max(width, height)
    size = max(round(width * shrink), 1), max(round(height * shrink), 1)
    small = cv2.resize(cv2.blur(view.levels[-1][window], (2, 2)), size).astype(np.float32)
    lit = cv2.resize(view.lit[window], size, interpolation=cv2.INTER_NEAREST)
    detail = (small - cv2.blur(small, (7, 7))) * cv2.erode(lit, np.ones((9, 9), np.uint8))
    limit = 2 * float(np.abs(detail).mean())
    padded = np.zeros((SPECTRUM_PX, SPECTRUM_PX), np.float32)
    padded[: size[1], : size[0]] = np.clip(detail, -limit, limit)
    real, imaginary = cv2.split(cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT))
    angles = np.radians(np.arange(-45, 135, 0.5, dtype=np.float32))[:, None]
    radii = np.arange(12, SPECTRUM_PX * 0.45, dtype=np.float32)
    rays = cv2.remap(
        cv2.magnitude(real, imaginary),
        radii * np.cos(angles),
        radii * np.sin(angles),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_WRAP,
    )
    energy = rays.sum(axis=1).reshape(2, -1).prod(axis=0)
    energy = sum(np.roll(energy, shift) * (3 - abs(shift)) for shift in range(-2, 3))
    angle = float(angles[np.argmax(energy), 0])
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _best_seed(octave: _Octave, axes: Floats, polarity: int) -> Seed | None:
    across, down = (_combs(_ridges(polarity * strips)) for strips in octave.strips)
    score = np.minimum(_pool(across), _pool(down).transpose(0, 2, 1))
    pitch, row, column = (int(k) for k in np.unravel_index(score.argmax(), score.shape))
    contrast = float(score[pitch, row, column]) / GAIN
    if contrast < LEAST_CONTRAST:
        return None
    steps = PITCHES_PX[pitch] * np.array([-1, 0, 1])
    lines = np.array(
        [
            _centred(polarity * strips, strip, _peak_near(combs[pitch, strip], block) + steps)
            for strips, combs, strip, block in zip(
                octave.strips, (across, down), (row, column), (column, row), strict=True
            )
        ]
    )
    crossing_px = octave.origin_px + octave.step_px * lines.mean(axis=1) @ axes
    return Seed(
        crossing_px, axes, octave.step_px * float(np.diff(lines).mean()), polarity, contrast
    )


def _strips(image: Grey) -> Floats:
    """Profiles across upright lines, one for each strip of rows."""
    for _ in range(2):
        image = cv2.addWeighted(image[::2], 0.5, image[1::2], 0.5, 0)
    return (image[::2].astype(np.int16) + image[1::2]) * np.int16(GAIN // 2)


def _ridges(strips: Floats) -> Grey:
    """Height above the higher flank, in most of five strips: no edge or cell lasts so long."""
    padded = cv2.copyMakeBorder(strips, 0, 0, FLANK_PX, FLANK_PX, cv2.BORDER_REPLICATE)
    height = strips - np.maximum(padded[:, : -2 * FLANK_PX], padded[:, 2 * FLANK_PX :])
    ridges = cv2.dilate(np.maximum(height, 0), np.ones((1, 3), np.uint8))
    padded = cv2.copyMakeBorder(ridges, 2, 2, 0, 0, cv2.BORDER_CONSTANT)
    return median_of_five(*(padded[k : k + len(ridges)] for k in range(5)))


def _combs(ridges: Grey) -> Grey:
    """For each pitch: the weakest of three lines, less anything that lies between them."""
    reach, width = PITCHES_PX[-1], ridges.shape[1]
    padded = cv2.copyMakeBorder(ridges, 0, 0, reach, reach, cv2.BORDER_CONSTANT)

    shifted = sliding_window_view(padded, width, axis=1).transpose(1, 0, 2)
    pitches = np.array(PITCHES_PX)
    combs = np.minimum(shifted[reach - pitches], shifted[reach + pitches])
    np.minimum(combs, ridges, out=combs)
    combs -= np.maximum(shifted[reach - pitches // 2], shifted[reach + pitches // 2])
    return np.asarray(combs)


def _pool(combs: Grey) -> Grey:
    """The best value in and beside each block of one strip's width."""
    pooled = cv2.dilate(combs.reshape(-1, combs.shape[2]), np.ones((1, 2 * STRIP_PX), np.uint8))
    return pooled.reshape(combs.shape)[:, :, STRIP_PX // 2 :: STRIP_PX]


def _peak_near(comb: Grey, block: int) -> int:
    start = max(block * STRIP_PX - STRIP_PX // 2, 0)
    window = np.convolve(comb.clip(0), [1, 1, 1], "same")[start : block * STRIP_PX + 12]
    return start + int(window.argmax())


def _centred(strips: Floats, strip: int, lines: Ints) -> Floats:
    """Finer places for lines that the comb has within a pixel, which is a tenth of a pitch."""
    profile = strips[max(strip - 1, 0) : strip + 2].sum(axis=0)
    near = lines[:, None] + np.arange(-2, 3)
    left, middle, right = (profile.take(near + k, mode="clip") for k in (-FLANK_PX, 0, FLANK_PX))
    weights = (middle - np.maximum(left, right)).clip(0) ** 2 + 1e-3
    return np.asarray(np.average(near, axis=1, weights=weights))
