"""A flat field to described objects: all that comes before the classifier.

Training calls this too, so a model is fitted to exactly what the device computes.
"""

from dataclasses import dataclass

from coenocount.arrays import Floats
from coenocount.vision.flatten import FlatField
from coenocount.vision.objects.candidates import Wanted, find_candidates
from coenocount.vision.objects.features import describe
from coenocount.vision.objects.finder import Finder
from coenocount.vision.objects.measures import Measures, measure
from coenocount.vision.objects.segments import Segments, split_objects
from coenocount.vision.objects.sheet import Packing, Sheet, plan_packing


@dataclass(frozen=True, eq=False)
class Survey:
    packing: Packing
    sheet: Sheet
    objects: Segments
    measures: Measures
    features: Floats


def survey(flat: FlatField, finder: Finder, wanted: Wanted | None = None) -> Survey | None:
    """None where the field holds no object."""
    packing = plan_packing(find_candidates(flat, wanted))
    sheet = packing.sheet(flat)
    maps = finder(sheet)
    objects = split_objects(maps, sheet.owned)
    if not objects.count:
        return None
    measures = measure(sheet, maps, objects)
    return Survey(packing, sheet, objects, measures, describe(sheet, objects, measures))
