"""What the objects say about a pose.

The score is a log likelihood ratio: the overlap shows the same objects, against unrelated ones
scattered at the same density. By Markov's inequality, chance reaches a score s at most once in e^s.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coenocount.arrays import Floats, Ints, Points
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.placement.mosaic import Mosaic
from coenocount.vision.placement.neighbours import close_pairs
from coenocount.vision.placement.pose import Pose

REACH_UM = 10.0  # the furthest that an object may drift and still be recognised
SPREADS_UM = (1.2, 4.0)  # of an object at rest and of a drifting one, taken as equally likely
MISS_CHANCE = 0.25  # that the other photo does not show a firm blob
RIM_UM = 5.0  # the edge of a photo cuts a blob and so moves it
MIN_MISSES = 2.5
MIN_HIT_SHARE = 0.4  # dirt on the glass is common to two loads, so a few hits are not enough
MAX_PROPOSERS = 400
_SHIFTS = 1 << 10  # more squares than any ruling frame spans


@dataclass(frozen=True, eq=False)
class Vote:
    score: float
    drifts_um: Floats  # of the firm blobs that the other side shows too
    misses: float  # those that it does not, less the share that may be dust

    @property
    def disagrees(self) -> bool:
        hits = len(self.drifts_um)
        return self.misses >= MIN_MISSES and hits < MIN_HIT_SHARE * (hits + self.misses)


def vote(fixed: Mosaic, moving: Mosaic, pose: Pose) -> Vote:
    """Each side looks for its firm blobs in the other; the score is the mean of the two."""
    their_box_um = np.sort(pose(moving.bounds_um), axis=0)
    if (their_box_um[0] > fixed.bounds_um[1]).any() or (their_box_um[1] < fixed.bounds_um[0]).any():
        return Vote(0.0, np.empty(0), 0.0)
    sides = _look_for(moving, fixed, pose), _look_for(fixed, moving, pose.inverse())
    distance_um, odds, dust = (np.concatenate(part) for part in zip(*sides, strict=True))
    score = np.log(dust + (1 - dust) * odds).sum() / 2
    return Vote(float(score), distance_um[odds > 1], float((1 - dust[odds <= 1]).sum()))


def _look_for(asking: Mosaic, asked: Mosaic, pose: Pose) -> tuple[Floats, Floats, Floats]:
    """For each blob that votes: the way to the nearest one, its odds, and the chance of dust."""
    blobs = asking.blobs.moved(pose)
    blobs = blobs[blobs.voters & (asking.own_depth_um > RIM_UM)]
    blobs = blobs[asked.depth_um(blobs.points_um) > RIM_UM]
    i, j, apart_um = close_pairs(blobs.points_um, asked.blobs.points_um, REACH_UM)
    distance_um = np.full(len(blobs), np.inf)
    np.minimum.at(distance_um, i, apart_um)
    clear = np.ones(len(blobs), bool)
    clear[i[(apart_um == distance_um[i]) & (asked.blobs.dust[j] == 1)]] = False
    return distance_um[clear], _odds(distance_um[clear], asked.blobs_per_um2), blobs.dust[clear]


def _odds(distance_um: Floats, blobs_per_um2: float | Floats) -> Floats:
    density = sum(np.exp(-0.5 * (distance_um / s) ** 2) / (2 * np.pi * s**2) for s in SPREADS_UM)
    return np.asarray(MISS_CHANCE + (1 - MISS_CHANCE) * density / len(SPREADS_UM) / blobs_per_um2)


def propose(others: Sequence[Mosaic], moving: Mosaic, most: int) -> list[tuple[int, Pose]]:
    """The likeliest poses of `moving` on any of `others`, best first, each with its index there.

    A pose keeps an object's place within its square. So all squares are folded into one, and each
    pair of blobs that meet there names the one pose that would make them the same object.
    """
    theirs = [_proposers(other) for other in others]
    fixed_um, own_um = np.concatenate(theirs), _proposers(moving)
    owner = np.repeat(np.arange(len(others)), [len(points) for points in theirs])
    turned_um = np.concatenate([Pose(turns)(own_um) for turns in range(4)])
    folded_um, source = _fold(turned_um)
    i, j, distance_um = close_pairs(folded_um, fixed_um % SQUARE_UM, REACH_UM)
    if not len(i):
        return []
    i = source[i]
    columns, rows = np.rint((fixed_um[j] - turned_um[i]) / SQUARE_UM).astype(int).T + _SHIFTS // 2
    shape = (len(others), 4, _SHIFTS, _SHIFTS)
    names = np.ravel_multi_index((owner[j], i // len(own_um), columns, rows), shape)
    names, named = np.unique(names, return_inverse=True)
    other, turns, columns, rows = np.unravel_index(names, shape)
    shifts = np.column_stack([columns, rows]) - _SHIFTS // 2

    # A rough score: the blobs in an overlap are estimated from the boxes round the two sides.
    density = np.array([each.blobs_per_um2 for each in others])
    gain = np.bincount(named, np.log(_odds(distance_um, density[owner[j]]) / MISS_CHANCE))
    own_box = np.sort([Pose(k)(moving.bounds_um) for k in range(4)], axis=1)
    boxes = own_box[turns] + SQUARE_UM * shifts[:, None]
    their_boxes = np.array([each.bounds_um for each in others])[other]
    sides_um = np.minimum(boxes, their_boxes)[:, 1] - np.maximum(boxes, their_boxes)[:, 0]
    asked = len(own_um) * sides_um.clip(0).prod(axis=1) / np.prod(own_box[0, 1] - own_box[0, 0])
    rough = gain + asked * np.log(MISS_CHANCE)
    best = np.argsort(-rough, kind="stable")[:most]
    best = best[rough[best] >= min(rough[best[0]], rough[best[0]] / 4)]
    return [(int(other[k]), Pose(int(turns[k]), *shifts[k].tolist())) for k in best]


def _proposers(mosaic: Mosaic) -> Points:
    voters = mosaic.blobs[mosaic.blobs.voters]
    return voters.points_um[np.argsort(-voters.contrast)[: MAX_PROPOSERS * len(mosaic.views)]]


def _fold(points_um: Points) -> tuple[Points, Ints]:
    """Places within a square and their indices; those near a side recur beyond the opposite one."""
    folded, source = points_um % SQUARE_UM, np.arange(len(points_um))
    for axis in (0, 1):
        near = np.flatnonzero(np.abs(folded[:, axis] - SQUARE_UM / 2) > SQUARE_UM / 2 - REACH_UM)
        again = folded[near]
        again[:, axis] -= np.copysign(SQUARE_UM, again[:, axis] - SQUARE_UM / 2)
        folded, source = np.concatenate([folded, again]), np.concatenate([source, source[near]])
    return folded, source
