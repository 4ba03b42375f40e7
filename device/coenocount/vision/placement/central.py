"""What the edges of the central area say about where photos can lie."""

from dataclasses import dataclass
from itertools import product
from typing import Self

from coenocount.vision.chamber import SQUARE_UM, SQUARES_PER_SIDE
from coenocount.vision.geometry import Ruling
from coenocount.vision.placement.pose import Pose

Index = tuple[int, int]  # column and row of a square, whose top left corner is 200 µm times these


@dataclass(frozen=True)
class Extent:
    """The central squares in view, and each place where the central area's centre square may be."""

    squares: frozenset[Index]
    centres: frozenset[Index]

    @classmethod
    def of(cls, ruling: Ruling) -> Self:
        left, top, right, bottom = (round(side / SQUARE_UM) for side in ruling.central_um)
        columns = _centres(left, right, *ruling.is_edge[0::2])
        rows = _centres(top, bottom, *ruling.is_edge[1::2])
        squares = product(range(left, right), range(top, bottom))
        return cls(frozenset(squares), frozenset(product(columns, rows)))

    def moved(self, pose: Pose) -> "Extent":
        return Extent(
            frozenset(pose.move_square(*square) for square in self.squares),
            frozenset(pose.move_square(*centre) for centre in self.centres),
        )

    def joined(self, other: "Extent") -> "Extent":
        return Extent(self.squares | other.squares, self.centres & other.centres)

    def poses_for(self, other: "Extent", turns: int) -> set[Pose]:
        """Every pose with these turns that puts `other` on the same central area."""
        turned = [Pose(turns).move_square(*centre) for centre in other.centres]
        return {Pose(turns, c - column, r - row) for c, r in self.centres for column, row in turned}


def _centres(start: int, end: int, starts_at_edge: bool, ends_at_edge: bool) -> list[int]:
    return [
        first + SQUARES_PER_SIDE // 2
        for first in range(end - SQUARES_PER_SIDE, start + 1)
        if (first == start or not starts_at_edge)
        and (first + SQUARES_PER_SIDE == end or not ends_at_edge)
    ]
