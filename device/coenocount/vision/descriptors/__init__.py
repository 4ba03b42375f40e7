"""The five descriptor families, each for a whole stack of square crops at once.

Crops are (objects, side, side). The tests hold each family to scikit-image, OpenCV or mahotas.
"""

from coenocount.vision.descriptors.gradients import hog
from coenocount.vision.descriptors.moments import hu_moments, zernike_magnitudes
from coenocount.vision.descriptors.texture import haralick, lbp_histogram

__all__ = ["haralick", "hog", "hu_moments", "lbp_histogram", "zernike_magnitudes"]
