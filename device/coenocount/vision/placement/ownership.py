"""One owner for each physical object: the photo in which it lies furthest from the edge."""

from collections.abc import Sequence

import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.placement.neighbours import close_pairs
from coenocount.vision.placement.view import View, depths_um, shared_area
from coenocount.vision.placement.votes import REACH_UM

SAME_AREA_SHARE = 0.3  # of the smaller outline
CUT_UM = 2.0  # an outline this near the edge of its photo may go on beyond it
_TIE_BREAK = 1e-3


def merits_um(views: Sequence[View], points_um: Points) -> Floats:
    """How well each view (row) shows each point: by its depth, and at equal depth its centrality.

    Depths are equal along the outside of the central area, where all the flat fields end together.
    """
    centres_um = np.array([view.outline_um.mean(axis=0) for view in views])
    off_centre_um = np.hypot(*(points_um.T[:, None] - centres_um.T[:, :, None]))
    merits: Floats = depths_um(views, points_um) - _TIE_BREAK * off_centre_um
    return merits


def owned(
    views: Sequence[View], photo: Ints, centres_um: Points, outlines_um: Sequence[Points]
) -> Mask:
    """Which sightings to keep. `photo` indexes `views`, and everything is in one frame.

    Sightings of the same thing are decided together. So an object that drifts across the border
    between two owners, or a clump that only one photo splits, is still kept exactly once.
    """
    sizes = [len(outline) for outline in outlines_um]
    points_um, starts = np.concatenate(outlines_um), np.cumsum(sizes) - sizes
    offsets_um = points_um - np.repeat(centres_um, sizes, axis=0)
    radii_um = np.maximum.reduceat(np.hypot(*offsets_um.T), starts)
    merit_um = np.minimum.reduceat(merits_um(views, points_um), starts, axis=1)
    cut = merit_um[photo, np.arange(len(photo))] < CUT_UM

    thing = _things(photo, centres_um, outlines_um, radii_um, cut)
    worst_um = np.full((len(photo), len(views)), np.inf)
    np.minimum.at(worst_um, thing, merit_um.T)
    # Where no photo shows all of a thing, one that reports it is better than one that does not.
    reported = np.zeros(worst_um.shape, bool)
    reported[thing, photo] = True
    worst_um[~reported & (worst_um < CUT_UM)] = -np.inf
    keep: Mask = worst_um.argmax(axis=1)[thing] == photo
    return keep


def _things(
    photo: Ints, centres_um: Points, outlines_um: Sequence[Points], radii_um: Floats, cut: Mask
) -> Ints:
    """A label for each sighting, which is the same for sightings of the same thing."""
    i, j, distance_um = close_pairs(centres_um, centres_um, max(REACH_UM, 2 * radii_um.max()))
    near = (photo[i] < photo[j]) & (distance_um <= np.maximum(REACH_UM, radii_um[i] + radii_um[j]))
    pairs = sorted(zip(distance_um[near].tolist(), i[near].tolist(), j[near].tolist(), strict=True))
    thing = np.arange(len(photo))
    matched: set[tuple[int, int]] = set()  # a sighting, and a photo in which it has its match
    for distance, a, b in pairs:
        ends = {(a, photo[b]), (b, photo[a])}
        if distance <= REACH_UM and not ends & matched:
            matched |= ends
        elif ends <= matched or not _coincide(outlines_um[a], outlines_um[b], cut[a] and cut[b]):
            continue
        thing[thing == thing[b]] = thing[a]
    return thing


def _coincide(first_um: Points, second_um: Points, both_cut: bool) -> bool:
    smaller_um2 = min(View(outline).area_um2 for outline in (first_um, second_um))
    return shared_area(first_um, second_um) > (0 if both_cut else SAME_AREA_SHARE * smaller_um2)
