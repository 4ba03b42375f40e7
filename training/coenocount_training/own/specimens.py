"""The lab's labelled objects, each described as it lies and in up to seven other positions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import cv2
import numpy as np
from scipy.spatial import KDTree

from coenocount.arrays import Floats, Grey, Ints, Points
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.objects.features import MEASURES, feature_names
from coenocount.vision.objects.finder import Finder
from coenocount.vision.objects.survey import survey
from coenocount_training.examples import Examples

_MATCH_UM = 3.0
_AREA_RATIO = 1.35  # an outline that differs by more holds other cells than those labelled
_PICTURE_PX = 160
_ENOUGH_ROWS = 3000  # beyond these, turned copies teach nothing more
_COPY_GAP = 1e-3  # in every descriptor; a table holds them rounded
# Whether the axes are swapped, and the step along each. The most unlike come first.
_POSITIONS = (
    *((False, 1, 1), (True, -1, 1), (False, -1, 1), (True, 1, 1)),
    *((False, -1, -1), (True, 1, -1), (False, 1, -1), (True, -1, -1)),
)


@dataclass(frozen=True, eq=False)
class Mark:
    """What a person said of the object at one place."""

    centre_um: Points  # in the flat field's frame
    area_um2: float  # 0 where unknown
    label: str
    cells: int
    name: str
    picture: bytes  # JPEG


@dataclass(frozen=True, eq=False)
class Specimens:
    examples: Examples  # a row for each position in which the object was found
    numbers: Ints  # for each row, its object's place in `names` and `pictures`
    names: tuple[str, ...]
    pictures: tuple[bytes, ...]  # empty bytes for the rows of a table
    not_found: int = 0  # organisms that no outline fits, so that no SVM can help

    @cached_property
    def first_rows(self) -> Ints:
        return np.unique(self.numbers, return_index=True)[1]

    @cached_property
    def objects(self) -> Examples:
        """One row for each object. Models are tested on these alone."""
        return self.examples[self.first_rows]

    @property
    def cell_length_um(self) -> float:
        """The typical one, by which a person can tell a wrong scale."""
        columns = [MEASURES.index(name) for name in ("log_cell_width", "log_cell_slenderness")]
        return float(np.exp(np.median(self.objects.organisms.features[:, columns].sum(axis=1))))

    def without_copies(self) -> Self:
        """The last of each stays. A copy would count twice, or be both fitted to and tested on."""
        kept = np.ones(len(self.names), bool)
        pairs = KDTree(self.objects.features).query_pairs(_COPY_GAP, np.inf, output_type="ndarray")
        kept[pairs[:, 0]] = False
        rows = kept[self.numbers]
        names, pictures = tuple(compress(self.names, kept)), tuple(compress(self.pictures, kept))
        numbers = (kept.cumsum() - 1)[self.numbers[rows]]
        return type(self)(self.examples[rows], numbers, names, pictures, self.not_found)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        starts = np.cumsum([0, *(len(part.names) for part in parts)])
        return cls(
            Examples.joined(part.examples for part in parts),
            np.concatenate([part.numbers + k for part, k in zip(parts, starts, strict=False)]),
            tuple(name for part in parts for name in part.names),
            tuple(picture for part in parts for picture in part.pictures),
            sum(part.not_found for part in parts),
        )


def positions_for(objects: int) -> int:
    """In how many positions each of so many objects is worth describing."""
    return min(_ENOUGH_ROWS // (objects + 1) + 1, len(_POSITIONS))


def describe_marks(
    flat: FlatField, marks: Sequence[Mark], sample: str, finder: Finder, positions: int
) -> Specimens:
    found = sorted(_sightings(flat, marks, finder, positions), key=lambda sighting: sighting[0])
    places, numbers = np.unique(np.array([place for place, _ in found], int), return_inverse=True)
    kept = [marks[place] for place in places]
    examples = Examples(
        np.array([row for _, row in found], np.float32).reshape(-1, len(feature_names())),
        np.array([mark.label for mark in kept], str)[numbers],
        np.array([mark.cells for mark in kept], int)[numbers],
        np.full(len(found), sample),
    )
    names, pictures = tuple(m.name for m in kept), tuple(m.picture for m in kept)
    not_found = sum(mark.cells > 0 for mark in marks) - sum(mark.cells > 0 for mark in kept)
    return Specimens(examples, numbers, names, pictures, not_found)


def picture_at(grey: Grey, centre_px: Iterable[float], side_px: float) -> bytes:
    crop = cv2.getRectSubPix(grey, (max(round(side_px), 8),) * 2, tuple(map(float, centre_px)))
    enlarged = cv2.resize(crop, (_PICTURE_PX,) * 2, interpolation=cv2.INTER_CUBIC)
    return cv2.imencode(".jpg", enlarged)[1].tobytes()


def _sightings(
    flat: FlatField, marks: Sequence[Mark], finder: Finder, positions: int
) -> Iterator[tuple[int, Floats]]:
    """A mark's place in `marks` and its descriptors, for each turn and mirror image."""
    areas_um2 = np.array([mark.area_um2 for mark in marks])
    centres_px = np.reshape([mark.centre_um for mark in marks], (-1, 2)) - flat.origin_um
    centres_px /= UM_PER_PX
    for swap, across, down in _POSITIONS[:positions]:
        absorbance, lines, in_view = (
            np.ascontiguousarray((image.T if swap else image)[::down, ::across])
            for image in (flat.absorbance, flat.lines, flat.seen)
        )
        if (seen := survey(FlatField(absorbance, lines, in_view, flat.origin_um), finder)) is None:
            continue
        places_px = centres_px[:, ::-1] if swap else centres_px
        last_px = np.subtract(in_view.shape[::-1], 1)
        places_px = np.where(np.less((across, down), 0), last_px - places_px, places_px)
        distances_px, nearest = KDTree(seen.centres_px).query(places_px)
        ratios = areas_um2 / seen.measures.area_um2[nearest]
        alike = (ratios == 0) | ((ratios < _AREA_RATIO) & (ratios > 1 / _AREA_RATIO))
        for place in np.flatnonzero(alike & (distances_px * UM_PER_PX < _MATCH_UM)).tolist():
            yield place, seen.features[nearest[place]]
