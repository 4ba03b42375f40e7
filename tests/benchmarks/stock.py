"""The same kind of pipeline from stock scikit-image, mahotas and scikit-learn calls.

It does less than a count: it finds no ruling and no overlap, and splits nothing. So that it meets
each object about once, it looks for them only in one half of each photo.
"""

import mahotas
import numpy as np
from skimage import feature, filters, io, measure, segmentation, transform

BACKGROUND_UM = 30.0
MIN_AREA_UM2 = 12.0
PATCH_UM = 36.0
CONTOUR_STEPS = 25


def find_patches(paths, um_per_px):
    """Each dark object's surroundings, turned to its long axis."""
    radius = round(PATCH_UM / um_per_px / 2)
    patches = []
    for index, path in enumerate(paths):
        grey = np.array_split(io.imread(path, as_gray=True), len(paths))[index]
        dark = np.clip(1 - grey / filters.gaussian(grey, BACKGROUND_UM / um_per_px), 0, 1)
        padded = np.pad(dark, radius)
        for region in measure.regionprops(measure.label(dark > filters.threshold_otsu(dark))):
            if region.area * um_per_px**2 >= MIN_AREA_UM2:
                row, column = map(round, region.centroid)
                patch = padded[row : row + 2 * radius, column : column + 2 * radius]
                patches.append(transform.rotate(patch, -np.degrees(region.orientation)))
    return patches


def describe(patch):
    """An active contour, then the five descriptor families."""
    start = patch > filters.threshold_otsu(patch)
    shape = segmentation.morphological_chan_vese(patch, CONTOUR_STEPS, start).astype(float)
    levels = (255 * patch).astype(np.uint8)
    third = len(patch) // 3
    families = (
        measure.moments_hu(measure.moments_normalized(measure.moments_central(shape))),
        feature.hog(patch, pixels_per_cell=(third, third), cells_per_block=(1, 1)),
        mahotas.features.haralick(levels // 16, return_mean_ptp=True),
        np.histogram(feature.local_binary_pattern(levels, 8, 1, "nri_uniform"), range(60))[0],
        mahotas.features.zernike_moments(shape, len(patch) / 2, degree=10),
    )
    return np.nan_to_num(np.concatenate(families))
