"""Parts of a loading's original photos, for a person to judge. Nothing is drawn on them."""

from functools import lru_cache

import cv2
import numpy as np

from coenocount.arrays import Colour
from coenocount.counting.records import CountedObject, Field
from coenocount.counting.rules import Point
from coenocount.errors import UsageError
from coenocount.lab.entries import check_position, check_range
from coenocount.overlay.panorama import UNSEEN_GREY, Canvas, stitch
from coenocount.photos import read_colour
from coenocount.service.records import Patch, Picture
from coenocount.store.store import Store

MAX_PIXELS = 4_000_000  # in one answer
MIN_SPAN_UM = 24.0
CONTEXT = 1.3  # a crop's side over its object's


class PictureOperations:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._read = lru_cache(maxsize=4)(read_colour)  # a stored photo never changes

    def crops(
        self,
        sample_id: str,
        loading_id: str,
        indexes: list[int],
        side_px: int = 64,
    ) -> list[Patch]:
        """A square round each of these `Count.objects`. Each fills its own."""
        _check_size(side_px, side_px, len(indexes))
        count = self._store.reviews.draft_count(sample_id, loading_id)
        for index in indexes:
            if not 0 <= index < len(count.objects):
                raise UsageError(f"This count has no object {index}.")
        photos, patches = self._store.photos.of(loading_id), {}
        for index in sorted(indexes, key=lambda index: count.objects[index].field):
            item = count.objects[index]
            photo = self._read(photos[item.field].path)
            patches[index] = _crop(photo, count.fields[item.field], item, side_px)
        return [patches[index] for index in indexes]

    def region(
        self,
        sample_id: str,
        loading_id: str,
        centre_um: Point,
        width_um: float,
        size_px: tuple[int, int],
    ) -> Patch:
        """Any part of the chamber, such as a square, joined from the photos that show it."""
        _check_size(*size_px)
        check_range(width_um, 1, 5000, "region's width in µm")
        for position_um in centre_um:
            check_position(position_um)
        count = self._store.reviews.draft_count(sample_id, loading_id)
        um_per_px = width_um / size_px[0]
        origin_um = _origin_um(centre_um, size_px, um_per_px)
        photos = (self._read(photo.path) for photo in self._store.photos.of(loading_id))
        [colour] = stitch(count, photos, [Canvas(origin_um, 1 / um_per_px, size_px)])
        return Patch(Picture.of(colour), origin_um, um_per_px)


def _check_size(width_px: int, height_px: int, pictures: int = 1) -> None:
    if min(width_px, height_px) < 1 or width_px * height_px * pictures > MAX_PIXELS:
        raise UsageError(f"Ask for 1 to {MAX_PIXELS:,} pixels at a time.")


def _origin_um(centre_um: Point, size_px: tuple[int, int], um_per_px: float) -> Point:
    x, y = (centre_um - (np.array(size_px) - 1) / 2 * um_per_px).tolist()
    return x, y


def _crop(photo: Colour, field: Field, item: CountedObject, side_px: int) -> Patch:
    reach_um = np.abs(np.reshape(item.outline_um, (-1, 2)) - item.centre_um).max(initial=0)
    span_um = max(MIN_SPAN_UM, 2 * CONTEXT * float(reach_um))
    # Sampled no coarser than the photo and then averaged, or thin cell walls would drop out.
    fine_px = max(side_px, round(span_um / field.um_per_px))
    step_um = span_um / fine_px
    corner_um = np.array(_origin_um(item.centre_um, (fine_px, fine_px), step_um))
    corner, right, down = field.to_px(corner_um + span_um * np.array([(0, 0), (1, 0), (0, 1)]))
    to_photo = np.column_stack([(right - corner) / fine_px, (down - corner) / fine_px, corner])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(
        photo, to_photo, (fine_px, fine_px), flags=flags, borderValue=(UNSEEN_GREY,) * 3
    )
    colour = cv2.resize(fine, (side_px, side_px), interpolation=cv2.INTER_AREA)
    um_per_px = span_um / side_px
    origin_um = _origin_um(item.centre_um, (side_px, side_px), um_per_px)
    return Patch(Picture.of(colour), origin_um, um_per_px)
