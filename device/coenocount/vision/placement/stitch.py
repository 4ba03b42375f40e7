"""From the photos' rulings and flat fields to their layout."""

from collections.abc import Sequence

from coenocount.errors import Refusal
from coenocount.vision.flatten import FlatField
from coenocount.vision.geometry import Ruling
from coenocount.vision.placement.layout import Layout

MAX_PHOTOS = 25


def check_photo_count(photos: int) -> None:
    """Refuse too many photos; cheap, so call it before decoding any."""
    if photos > MAX_PHOTOS:
        raise Refusal(
            "too-many-photos",
            f"{photos} photos were given, and one load takes at most {MAX_PHOTOS}. "
            "Give the photos of one load, or use `coenocount batch` for many loads.",
        )


def place(rulings: Sequence[Ruling], flats: Sequence[FlatField], separate: bool = False) -> Layout:
    raise NotImplementedError
