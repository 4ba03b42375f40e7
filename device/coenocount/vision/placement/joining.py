"""Join photos into mosaics: by their objects where possible, else by the central area's edges."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from coenocount.errors import Refusal
from coenocount.vision.geometry import Ruling
from coenocount.vision.placement.mosaic import Mosaic
from coenocount.vision.placement.pose import Pose
from coenocount.vision.placement.sensor import camera_turns
from coenocount.vision.placement.votes import Vote, propose, vote

CONFIRMED_SCORE = math.log(1e6)  # two photos have some hundred poses, so chance passes 1 in 10,000
SETTLED_ODDS = math.log(1e3)  # of one pose against all the others that the edges allow
LEAST_SUPPORT = math.log(10)
TURN_PRIOR = math.log(1e-2)
PROPOSALS = 6


@dataclass(frozen=True, eq=False)
class _Option:
    fixed: Mosaic
    moving: Mosaic
    pose: Pose
    prior: float = 0.0

    @cached_property
    def vote(self) -> Vote:
        return vote(self.fixed, self.moving, self.pose)

    @property
    def score(self) -> float:
        return self.prior + self.vote.score

    @property
    def fits_edges(self) -> bool:
        return bool(self.fixed.extent.joined(self.moving.extent.moved(self.pose)).centres)

    def applied(self, mosaics: list[Mosaic]) -> list[Mosaic]:
        rest = [each for each in mosaics if each not in (self.fixed, self.moving)]
        return [*rest, self.fixed.joined(self.moving, self.pose, self.vote.drifts_um)]


def join(mosaics: list[Mosaic], rulings: Sequence[Ruling], separate: bool) -> list[Mosaic]:
    """One mosaic, or with `separate` several that do not overlap; else a Refusal."""
    tried: set[Mosaic] = set()
    options: dict[tuple[Mosaic, Mosaic], list[_Option]] = {}
    while len(mosaics) > 1:
        if untried := [each for each in mosaics if each not in tried]:
            # Small mosaics go first; a thin overlap is then tried again along a whole row of tiles.
            moving = min(untried, key=lambda each: len(each.views))
            tried.add(moving)
            if option := _by_objects([each for each in mosaics if each is not moving], moving):
                mosaics = option.applied(mosaics)
            continue
        pairs = sorted(combinations(mosaics, 2), key=_freedom)
        for pair in pairs:
            if pair not in options:
                options[pair] = _allowed_by_edges(*pair, rulings)
            if all(option.vote.disagrees for option in options[pair]):
                raise _different_loads(*pair)
            if option := _settled(options[pair], len(mosaics)):
                mosaics = option.applied(mosaics)
                break
        else:
            for pair in pairs:
                if not (separate and any(map(_lies_apart, options[pair]))):
                    raise _unplaced(mosaics, pair, separate)
            break
    return mosaics


def _by_objects(others: list[Mosaic], moving: Mosaic) -> _Option | None:
    needed = CONFIRMED_SCORE + math.log(len(others))
    options = [_Option(others[k], moving, pose) for k, pose in propose(others, moving, PROPOSALS)]
    options = [each for each in options if each.score >= needed and not each.vote.disagrees]
    if not options:
        return None
    best, *rest = sorted(options, key=lambda each: -each.score)
    # Objects confirm only one pose. What confirms two is a pattern that repeats with the ruling.
    if any(each.fixed is best.fixed and each.score > best.score / 2 for each in rest):
        return None
    if best.fits_edges:
        return best
    if best.score < 2 * needed:
        return None
    raise Refusal(
        "edges-conflict",
        f"The objects join {_names(best.fixed, moving)}, but the photos then disagree on where "
        "the central area ends. Take them again with its outer lines in view and in focus.",
    )


def _freedom(pair: tuple[Mosaic, Mosaic]) -> int:
    return len(pair[0].extent.centres) * len(pair[1].extent.centres)


def _allowed_by_edges(fixed: Mosaic, moving: Mosaic, rulings: Sequence[Ruling]) -> list[_Option]:
    """Those that objects propose come first, and then the furthest, which are quickest to judge."""
    turns = camera_turns(*(rulings[next(iter(each.poses))] for each in (fixed, moving)))
    proposed = [pose for _, pose in propose([fixed], moving, PROPOSALS)]
    poses = sorted(
        fixed.extent.poses_for(moving.extent, turns),
        key=lambda pose: (pose not in proposed, -abs(pose.columns) - abs(pose.rows), pose),
    )
    # The ruling looks the same after a quarter turn, so only objects can speak for one.
    turned = (_Option(fixed, moving, pose, TURN_PRIOR) for pose in proposed if pose.turns != turns)
    return [
        *(option for option in turned if option.fits_edges and option.score > 0),
        *(_Option(fixed, moving, pose) for pose in poses),
    ]


def _settled(options: list[_Option], mosaics: int) -> _Option | None:
    """Different loads refute every wide overlap, so being the last one left is not enough."""
    if len(options) > 1 and all(each.score < LEAST_SUPPORT for each in options[:PROPOSALS]):
        return None
    best, *rest = sorted(options, key=lambda each: -each.score)
    against = np.logaddexp.reduce([-np.inf, *(each.score for each in rest)])
    if best.vote.disagrees or best.score - against < SETTLED_ODDS + math.log(mosaics - 1):
        return None
    return best if best.fixed.overlaps(best.moving, best.pose) else None


def _lies_apart(option: _Option) -> bool:
    """Whether the two may lie like this and have no square in common."""
    if option.vote.disagrees:
        return False
    return not option.fixed.whole & {option.pose.move_square(*each) for each in option.moving.whole}


def _names(*mosaics: Mosaic) -> str:
    *first, last = sorted(photo + 1 for mosaic in mosaics for photo in mosaic.poses)
    return f"photos {', '.join(map(str, first))} and {last}" if first else f"photo {last}"


def _different_loads(fixed: Mosaic, moving: Mosaic) -> Refusal:
    small, large = sorted((moving, fixed), key=lambda each: len(each.views))
    return Refusal(
        "different-loads",
        f"The objects in {_names(small)} are not those in {_names(large)} where they overlap: "
        "these are different loads, or the cells moved. Count each load by itself, "
        "or let the cells settle and take the photos again.",
    )


def _unplaced(mosaics: list[Mosaic], pair: tuple[Mosaic, Mosaic], separate: bool) -> Refusal:
    if separate:
        return Refusal(
            "unplaced",
            f"The squares in {_names(*pair)} overlap, and nothing shows by how much. "
            "Take the photos again with the edges of the central area in view.",
        )
    loose = sorted(mosaics, key=lambda each: -len(each.views))[1:]
    return Refusal(
        "no-overlap",
        f"No overlap with the same objects joins {_names(*loose)} to the rest. Give photos of one "
        "load that overlap by half a square or more, or use --separate for photos of one load "
        "that do not overlap. With few cells, show half a square beyond the central area too.",
    )
