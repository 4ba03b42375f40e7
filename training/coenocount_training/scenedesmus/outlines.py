"""Scoring outlines against the truth: by pixels, and by Hoover's five classes of region."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from coenocount.arrays import Floats, Ints

HOOVER_CLASSES = ("correct", "over-segmented", "under-segmented", "missed", "noise")


@dataclass(frozen=True, eq=False)
class Overlaps:
    shared_px: Ints  # (true regions, found regions)
    true_px: Ints
    found_px: Ints


def overlaps(true: Ints, found: Ints) -> Overlaps:
    """Of two label images, in which 0 is the background."""
    shape = int(true.max()) + 1, int(found.max()) + 1
    pairs = true.astype(np.int64) * shape[1] + found.astype(np.int64)
    table = np.bincount(pairs.ravel(), minlength=shape[0] * shape[1]).reshape(shape)
    true_px, found_px = table.sum(axis=1)[1:], table.sum(axis=0)[1:]
    shared_px = table[1:, 1:][np.ix_(true_px > 0, found_px > 0)]
    return Overlaps(shared_px, true_px[true_px > 0], found_px[found_px > 0])


def pixel_scores(regions: Overlaps) -> Floats:
    """Precision, recall and F for each true region, against the found one that covers most."""
    if not regions.shared_px.size:
        return np.zeros((len(regions.true_px), 3))
    shared, found = (
        regions.shared_px.max(axis=1),
        regions.found_px[regions.shared_px.argmax(axis=1)],
    )
    return np.column_stack(
        [shared / found, shared / regions.true_px, 2 * shared / (found + regions.true_px)]
    )


def hoover_classes(regions: Overlaps, tolerance: float) -> Counter[str]:
    """True regions in the first four classes, and found ones that are noise.

    Hoover et al., IEEE PAMI 18:673, 1996. `tolerance` is above 0.5. A region that fits two classes
    takes the earlier one.
    """
    shared = regions.shared_px
    fills_true = shared >= tolerance * regions.true_px[:, None]
    fills_found = shared >= tolerance * regions.found_px
    correct = fills_true & fills_found
    free = ~correct.any(axis=1, keepdims=True) & ~correct.any(axis=0)
    over = _together(fills_found & free, shared, tolerance * regions.true_px)
    free &= ~over.any(axis=1, keepdims=True) & ~over.any(axis=0)
    under = _together((fills_true & free).T, shared.T, tolerance * regions.found_px).T
    matched = correct | over | under
    counts = [links.any(axis=1).sum() for links in (correct, over, under)]
    counts += [(~matched.any(axis=axis)).sum() for axis in (1, 0)]
    return Counter(dict(zip(HOOVER_CLASSES, map(int, counts), strict=True)))


def _together(parts: Ints, shared_px: Ints, needed_px: Floats) -> Ints:
    """The rows in which two or more parts together make up the whole."""
    whole = (parts.sum(axis=1) > 1) & ((shared_px * parts).sum(axis=1) >= needed_px)
    links: Ints = parts & whole[:, None]
    return links
