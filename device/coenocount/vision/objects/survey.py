"""A flat field to described objects: all that comes before the classifier.

Training calls this too, so a model is fitted to exactly what the device computes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coenocount.arrays import Floats, Points
from coenocount.vision.flatten import FlatField
from coenocount.vision.objects.candidates import BLOCK_PX, Candidates, Wanted, find_candidates
from coenocount.vision.objects.company import clear_organisms
from coenocount.vision.objects.features import describe
from coenocount.vision.objects.finder import Finder
from coenocount.vision.objects.measures import Measures, measure
from coenocount.vision.objects.segments import Segments, split_objects
from coenocount.vision.objects.sheet import Packing, Sheet, plan_packing

_FEWEST_CLEAR = 3
_USUAL_RATIO = 1.3  # of the contrast inside an outline to that of its candidate
_MISJUDGED = 2.2


@dataclass(frozen=True, eq=False)
class Survey:
    packing: Packing
    sheet: Sheet
    objects: Segments
    measures: Measures

    @cached_property
    def features(self) -> Floats:
        return describe(self.sheet, self.objects, self.measures)

    @cached_property
    def shifts_px(self) -> Points:
        """For each object, what to add to its points on the sheet to reach the flat field."""
        objects = self.objects
        rows, columns = np.divmod(objects.pixels[objects.starts], objects.labels.shape[1])
        shifts: Points = self.sheet.shifts_px[rows // BLOCK_PX, columns // BLOCK_PX]
        return shifts

    @property
    def centres_px(self) -> Points:
        """In the flat field."""
        centres: Points = self.objects.shape.centres_px + self.shifts_px
        return centres


def survey(flat: FlatField, finder: Finder, wanted: Wanted | None = None) -> Survey | None:
    """None where the field holds no object."""
    seen = _survey(flat, finder, find_candidates(flat, wanted))
    if seen is None:
        return None
    # On a mottled background, the mottle can outvote the organisms for the typical contrast.
    columns = seen.measures.columns
    ratios = np.exp(columns.log_contrast[clear_organisms(columns)])
    if len(ratios) < _FEWEST_CLEAR or (ratio := np.median(ratios) / _USUAL_RATIO) < _MISJUDGED:
        return seen
    return _survey(flat, finder, find_candidates(flat, wanted, float(ratio * seen.sheet.contrast)))


def _survey(flat: FlatField, finder: Finder, candidates: Candidates) -> Survey | None:
    packing = plan_packing(candidates)
    sheet = packing.sheet(flat)
    maps = finder(sheet)
    objects = split_objects(maps, sheet.owned)
    if not objects.count:
        return None
    return Survey(packing, sheet, objects, measure(sheet, maps, objects))
