"""Where an overlay may be written, and the mark by which it is never taken for a photo."""

import io
from collections.abc import Iterable
from pathlib import Path

from PIL import ExifTags, Image

from coenocount.arrays import Colour
from coenocount.errors import UsageError
from coenocount.files import check_output, printable, write_whole
from coenocount.overlay.page import draw_overlay
from coenocount.photos import OVERLAY_MARK, is_photo
from coenocount.result import Count

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF"}
SETTINGS: dict[str, dict[str, int]] = {
    "JPEG": {"quality": 90, "subsampling": 0},  # halved colour would smear the thin marks
    "PNG": {"compress_level": 2},
    "TIFF": {},
}


def check_overlay_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """`--overlay upper.jpg lower.jpg` is an easy slip, so no photo is ever replaced."""
    check_output(path, inputs)
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"{printable(path)} must end in one of {', '.join(FORMATS)}.")
    if is_photo(path):
        raise UsageError(f"{printable(path)} is a photo. Choose another name for the overlay.")


def save_overlay(path: Path, count: Count, photos: Iterable[Colour]) -> None:
    check_overlay_path(path)
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Software] = OVERLAY_MARK
    kind = FORMATS[path.suffix.lower()]
    draw_overlay(count, photos).save(file, kind, exif=exif, **SETTINGS[kind])
    write_whole(path, file.getvalue())
