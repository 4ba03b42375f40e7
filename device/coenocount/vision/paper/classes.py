"""The classifier's verdicts to counted objects."""

import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.found import Found
from coenocount.vision.objects.candidates import Wanted
from coenocount.vision.objects.classes import kind_of
from coenocount.vision.objects.decision import decide, numbers_of
from coenocount.vision.objects.model import CLUMP, FOREIGN
from coenocount.vision.paper.model import PaperModel
from coenocount.vision.paper.survey import survey

_USUAL_CELL_UM2 = 35.0


def find_objects(
    flat: FlatField, model: PaperModel, wanted: Wanted | None = None
) -> tuple[Found, ...]:
    """As `vision.objects.find_objects`, but clumps are never split and blur is not measured."""
    objects = survey(flat, wanted)
    if not objects:
        return ()
    features = np.stack([item.features for item in objects])
    likeliest, _, novel, shares = model.classify(features)
    areas_um2 = np.array([item.area_px for item in objects]) * UM_PER_PX**2
    expected_cells = areas_um2 / _cell_area_um2(likeliest, areas_um2)
    labels, probabilities, doubts = decide(model.classes, shares, expected_cells)
    cells, coenobia = numbers_of(labels, expected_cells)
    cell_areas_um2 = areas_um2 / np.maximum(cells, 1)
    lengths_um = np.array([item.height_px for item in objects]) * UM_PER_PX
    return tuple(
        Found(
            centre_um=tuple(flat.to_um(item.centre_px).tolist()),
            outline_um=flat.to_um(item.outline_px),
            kind=kind_of(labels.item(i)),
            label=labels.item(i),
            probability=probabilities.item(i),
            doubt_cells=doubts.item(i),
            cells=cells.item(i),
            coenobia=coenobia.item(i),
            area_um2=areas_um2.item(i),
            cell_width_um=4 / np.pi * cell_areas_um2.item(i) / lengths_um.item(i),
            cell_length_um=lengths_um.item(i),
            touching=labels.item(i) == CLUMP,
            blur_um=0.0,
            foreign=labels.item(i) == FOREIGN or (novel.item(i) and cells.item(i) > 0),
        )
        for i, item in enumerate(objects)
    )


def _cell_area_um2(labels: Ints, areas_um2: Floats) -> float:
    """From the coenobia whose class gives their cells. The paper has no rule for the others."""
    numbered = np.char.isdigit(labels)
    if not numbered.any():
        return _USUAL_CELL_UM2
    return float(np.median(areas_um2[numbered] / labels[numbered].astype(int)))
