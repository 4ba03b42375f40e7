"""The image path of Giraldo-Zuluaga et al. (Pattern Analysis and Applications, 2017).

prepare -> candidates -> crops -> outlines -> features -> classes

It starts from the flattened field, so it shares the ruling and the stitching with `fast`.
"""

from coenocount.vision.paper.classes import find_objects
from coenocount.vision.paper.model import PaperModel

__all__ = ["PaperModel", "find_objects"]
