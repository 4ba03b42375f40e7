"""The classifier's verdicts to counted objects."""

import numpy as np

from coenocount.arrays import Ints, Mask
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.found import Found, Kind
from coenocount.vision.objects.candidates import Wanted
from coenocount.vision.objects.decision import decide, numbers_of
from coenocount.vision.objects.model import CLUMP, DEBRIS, FOREIGN, Model
from coenocount.vision.objects.survey import survey


def find_objects(flat: FlatField, model: Model, wanted: Wanted | None = None) -> tuple[Found, ...]:
    """Every object of the field, or at least those at the points that `wanted` accepts."""
    seen = survey(flat, model.finder, wanted)
    if seen is None:
        return ()
    objects, measures = seen.objects, seen.measures
    *_, novel, shares = model.classify(seen.features)
    labels, probabilities, doubts = decide(model.classes, shares, measures.cells)
    cells, coenobia = numbers_of(labels, measures.cells)
    touching = _touching(objects.neighbours(), cells > 0) | (labels == CLUMP)
    foreign = (labels == FOREIGN) | (novel & (cells > 0))

    origins_um, centres_um = flat.to_um(seen.shifts_px), flat.to_um(seen.centres_px)
    return tuple(
        Found(
            centre_um=(centres_um.item(i, 0), centres_um.item(i, 1)),
            outline_um=outline_px * UM_PER_PX + origins_um[i],
            kind=kind_of(labels.item(i)),
            label=labels.item(i),
            probability=probabilities.item(i),
            doubt_cells=doubts.item(i),
            cells=cells.item(i),
            coenobia=coenobia.item(i),
            area_um2=measures.area_um2.item(i),
            cell_width_um=measures.cell_width_um.item(i),
            cell_length_um=measures.cell_length_um.item(i),
            touching=touching.item(i),
            blur_um=measures.blur_um.item(i),
            foreign=foreign.item(i),
        )
        for i, outline_px in enumerate(objects.outlines_px())
    )


def kind_of(label: str) -> Kind:
    return "reject" if label == DEBRIS else "clump" if label == CLUMP else "coenobium"


def _touching(neighbours: Ints, organisms: Mask) -> Mask:
    touching = np.zeros(len(organisms), bool)
    touching[neighbours[organisms[neighbours].all(axis=1)]] = True
    return touching
