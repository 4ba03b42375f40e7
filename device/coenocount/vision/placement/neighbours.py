"""Which points lie near which, at a cost that grows with the number of answers."""

import numpy as np

from coenocount.arrays import Floats, Ints, Points


def close_pairs(first: Points, second: Points, radius: float) -> tuple[Ints, Ints, Floats]:
    """Index in `first`, index in `second` and distance, for every pair within `radius`."""
    if not len(first) or not len(second):
        return np.empty(0, int), np.empty(0, int), np.empty(0)
    # Strips of one radius are laid end to end, so the neighbours of a point are three sorted runs.
    xs = np.concatenate([first[:, 0], second[:, 0]])
    strip_length = np.ptp(xs) + 3 * radius
    key_first, key_second = (
        np.floor(points[:, 1] / radius) * strip_length + points[:, 0] for points in (first, second)
    )
    order = np.argsort(key_second)
    keys = key_second[order]
    middles = (key_first + strip_length * np.array([[-1], [0], [1]])).ravel()
    starts = np.searchsorted(keys, middles - radius)
    lengths = np.searchsorted(keys, middles + radius, side="right") - starts
    i = np.repeat(np.arange(len(middles)) % len(first), lengths)
    j = order[np.arange(len(i)) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)]
    distance = np.sqrt((first[i, 0] - second[j, 0]) ** 2 + (first[i, 1] - second[j, 1]) ** 2)
    near = distance <= radius
    return i[near], j[near], distance[near]
