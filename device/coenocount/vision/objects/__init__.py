"""A flat field to outlined and classed objects.

candidates -> sheet -> finder -> segments -> measures -> features -> classes
"""

from coenocount.vision.objects.classes import find_objects
from coenocount.vision.objects.model import Model

__all__ = ["Model", "find_objects"]
