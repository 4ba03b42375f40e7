"""Each object's size and sharpness, and what the finder saw in it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from coenocount.arrays import Floats
from coenocount.vision.flatten import UM_PER_PX
from coenocount.vision.objects.finder import CORE_SCALE, Maps, probabilities_of
from coenocount.vision.objects.segments import Segments, split_cores
from coenocount.vision.objects.sheet import Sheet

_SMOOTHING_PX = 1.0
_FAINT_ABSORBANCE = 0.05


class Columns(NamedTuple):
    """What the classifier reads of the measures. Contrasts are relative to the photo's typical."""

    log_cells: Floats
    log_cores: Floats
    cells_beyond_cores: Floats
    body: Floats
    litter: Floats
    foreign: Floats
    best_backbone: Floats
    best_core: Floats
    backbone_doubt: Floats
    core_doubt: Floats
    core_alignment: Floats
    core_evenness: Floats
    log_cell_slenderness: Floats
    log_cell_width: Floats
    log_area: Floats
    log_slenderness: Floats
    fullness: Floats
    coherence: Floats
    blur: Floats
    absorbance: Floats
    darkness: Floats
    log_contrast: Floats
    log_photo_contrast: Floats


@dataclass(frozen=True, eq=False)
class Measures:
    cells: Floats  # the finder's expected number, which is not whole
    area_um2: Floats
    cell_length_um: Floats
    cell_width_um: Floats
    cell_angle: Floats  # across the cells, from the x axis
    blur_um: Floats
    columns: Columns


def measure(sheet: Sheet, maps: Maps, objects: Segments) -> Measures:
    body, backbone, core, density, litter, foreign = (probabilities_of(objects.at(m)) for m in maps)
    cells = objects.total(density)
    area_um2 = objects.areas_px * UM_PER_PX**2
    core_count, core_length_px, alignment, core_evenness = _cores(maps, objects)

    cell_area_um2 = area_um2 / np.maximum(np.round(cells), 1)
    round_um = np.sqrt(4 / np.pi * cell_area_um2)
    length_um = np.maximum(core_length_px * UM_PER_PX / CORE_SCALE, round_um)
    width_um = round_um**2 / length_um
    cell_angle, coherence, blur_um = _edges(sheet, objects)

    absorbance = objects.at(sheet.absorbance)
    shape = objects.shape
    columns = Columns(
        log_cells=np.log1p(cells),
        log_cores=np.log1p(core_count),
        cells_beyond_cores=np.clip(cells - core_count, -2, 2),
        body=objects.mean(body),
        litter=objects.mean(litter),
        foreign=objects.mean(foreign),
        best_backbone=objects.highest(backbone),
        best_core=objects.highest(core),
        backbone_doubt=objects.total(backbone * (1 - backbone)) / (objects.total(backbone) + 1),
        core_doubt=objects.total(core * (1 - core)) / (objects.total(core) + 1),
        core_alignment=alignment,
        core_evenness=core_evenness,
        log_cell_slenderness=np.log(length_um / width_um),
        log_cell_width=np.log(width_um),
        log_area=np.log(area_um2),
        log_slenderness=np.log(shape.lengths_px / shape.widths_px),
        fullness=objects.areas_px / (np.pi / 4 * shape.lengths_px * shape.widths_px),
        coherence=coherence,
        blur=blur_um,
        absorbance=np.arcsinh(objects.mean(absorbance) / _FAINT_ABSORBANCE),
        darkness=np.arcsinh(objects.mean(absorbance) / sheet.contrast),
        log_contrast=np.log(objects.mean(np.abs(absorbance)) / sheet.contrast + 0.05),
        log_photo_contrast=np.full(objects.count, np.log(sheet.contrast)),
    )
    return Measures(cells, area_um2, length_um, width_um, cell_angle, blur_um, columns)


def _cores(maps: Maps, objects: Segments) -> tuple[Floats, Floats, Floats, Floats]:
    """Number, mean length, and how alike in direction and in size they are (1 is the same)."""
    cores = split_cores(maps, objects)
    if not cores.count:
        none = np.zeros(objects.count)
        return none, none, none, none
    owners = objects.labels.ravel()[cores.pixels[cores.starts]] - 1

    def total(values: Floats | None) -> Floats:
        return np.bincount(owners, values, objects.count)

    count, turns = total(None), 2 * cores.shape.angles
    some = np.maximum(count, 1)
    return (
        count,
        total(cores.shape.lengths_px) / some,
        np.hypot(total(np.cos(turns)), total(np.sin(turns))) / some,
        total(cores.areas_px) ** 2 / np.maximum(count * total(cores.areas_px**2), 1),
    )


def _edges(sheet: Sheet, objects: Segments) -> tuple[Floats, Floats, Floats]:
    """The main direction of the gradients, how strongly it leads, and the edges' blur."""
    smooth = cv2.GaussianBlur(sheet.absorbance, (5, 5), _SMOOTHING_PX)
    width = smooth.shape[1]
    left, right, up, down = (objects.at(smooth, step) for step in (-1, 1, -width, width))
    x, y = (right - left) / 2, (down - up) / 2
    xx, yy, xy = objects.total(x * x), objects.total(y * y), objects.total(x * y)
    curvature = objects.total((left + right + up + down - 4 * objects.at(smooth)) ** 2)
    # Across a step blurred by sigma, the squared slope is 2 sigma² times the squared curvature.
    variance_px2 = (xx + yy) / (2 * curvature + 1e-12)
    blur_um = UM_PER_PX * np.sqrt(np.clip(variance_px2 - _SMOOTHING_PX**2 / 2, 0, 100))
    return np.arctan2(2 * xy, xx - yy) / 2, np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-12), blur_um
