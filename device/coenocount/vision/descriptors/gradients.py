"""Histograms of oriented gradients."""

import cv2
import numpy as np

from coenocount.arrays import Floats


def hog(crops: Floats, cells_per_side: int = 3, orientations: int = 9) -> Floats:
    """One block over the whole crop, scaled to unit length."""
    count, side, _ = crops.shape
    crops = crops.astype(np.float32, copy=False)
    across, down = np.zeros_like(crops), np.zeros_like(crops)
    np.subtract(crops[:, :, 2:], crops[:, :, :-2], out=across[:, :, 1:-1])
    np.subtract(crops[:, 2:], crops[:, :-2], out=down[:, 1:-1])
    magnitudes, angles = cv2.cartToPolar(across.reshape(count, -1), down.reshape(count, -1))
    sectors = (angles * np.float32(orientations / np.pi)).astype(np.uint8)
    bins = cv2.LUT(sectors, (np.arange(256) % orientations).astype(np.uint8))

    cell_of = np.arange(side) * cells_per_side // side
    first_bins = (cell_of[:, None] * cells_per_side + cell_of).ravel() * orientations
    length = cells_per_side**2 * orientations
    slots = np.arange(count)[:, None] * length + first_bins
    slots += bins
    sums = np.bincount(slots.ravel(), magnitudes.ravel(), count * length).reshape(count, length)
    histograms: Floats = sums / np.sqrt((sums**2).sum(axis=1, keepdims=True) + 1e-10)
    return histograms
