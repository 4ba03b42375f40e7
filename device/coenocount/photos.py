"""Files and arrays to upright 8-bit pixels.

Every source is brought to 8-bit colour and then to grey by one conversion, so a photo and its
lossless copies in other formats give the very same grey. Alpha is ignored.
"""

import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError

from coenocount.arrays import Colour, Grey
from coenocount.errors import Refusal, UsageError
from coenocount.files import printable

Source = str | os.PathLike[str] | NDArray[Any]

FORMATS = ("JPEG", "PNG", "BMP", "TIFF")
SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff"})
MAX_MEGAPIXELS = 100
MIN_SIDE_PX = 16
SENSOR_BITS = (8, 10, 12, 14, 16)
WIDENING_GAINS = (256, 257)  # editors multiply 8-bit levels by one of these to fill 16 bits
PNG_BIT_DEPTH_OFFSET = 24
OVERLAY_MARK = "coenocount overlay"  # in the EXIF Software tag
COPY_AGAIN = "Copy it from the camera again."


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    grey: Grey


def read_photo(source: Source, array_name: str = "array") -> Photo:
    """The grey image of a file or an array, or a Refusal that names it.

    An array is grey (height, width), or colour (height, width, 3 or 4) with blue first, as OpenCV
    and picamera2 give it. It holds integers of up to 16 bits, or floats from 0 to 1.
    """
    image = _read(source, array_name)
    name = array_name if isinstance(source, np.ndarray) else printable(Path(source).name)
    return Photo(name, np.asarray(image.convert("L")))


def read_colour(source: Source, array_name: str = "array") -> Colour:
    """The pixels that `read_photo` sees, in colour with blue first."""
    return cv2.cvtColor(np.asarray(_read(source, array_name).convert("RGB")), cv2.COLOR_RGB2BGR)


def is_photo(path: Path) -> bool:
    """Whether this is an image, even a damaged one, that is not one of our overlays."""
    try:
        _read(path, "")
    except Refusal as refusal:
        return refusal.reason not in ("missing", "empty", "not-an-image", "overlay")
    return True


def check_header(source: Source) -> None:
    """Refuse what shows without decoding, so that a bad last photo is told at once."""
    if not isinstance(source, np.ndarray):
        with _opened(source):
            pass


def _read(source: Source, array_name: str) -> Image.Image:
    if isinstance(source, np.ndarray):
        return _from_array(source, array_name)
    with _opened(source) as image:
        decoded = _decode(image, Path(source), printable(source))
        if decoded.getexif().get(ExifTags.Base.Software) == OVERLAY_MARK:
            message = f"{printable(source)} is an overlay. Count the original photos."
            raise Refusal("overlay", message)
        return decoded


@contextmanager
def _opened(source: object) -> Iterator[Image.Image]:
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"A photo is a path or a NumPy array, not {type(source).__name__}.")
    path, name = Path(source), printable(source)
    with _refusing(name):
        size_bytes = _file_size(path, name)
        with path.open("rb") as file:
            image = Image.open(file, formats=FORMATS)
            _check_size(name, *image.size)
            _check_tiff_is_whole(image, size_bytes)
            yield image


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    """Turn what the file system and the decoders raise into refusals."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of odd tags and large sizes
            yield
    except FileNotFoundError:
        raise Refusal("missing", f"{name} does not exist. Check the name.") from None
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except UnidentifiedImageError:
        message = f"{name} is not a whole JPEG, PNG, TIFF or BMP image. Save or copy it again."
        raise Refusal("not-an-image", message) from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, cv2.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise Refusal("unreadable", f"{name} cannot be read: {error.strerror}.") from None
        raise Refusal("damaged", f"{name} is truncated or damaged. {COPY_AGAIN}") from None


def _file_size(path: Path, name: str) -> int:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        message = f"{name} is a folder. Name its photos, or use `coenocount batch`."
        raise Refusal("not-an-image", message)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise Refusal("not-an-image", f"{name} is not an ordinary file. Name a photo.")
    if not status.st_size:
        raise Refusal("empty", f"{name} is empty. {COPY_AGAIN}")
    return status.st_size


def _too_large(name: str) -> Refusal:
    return Refusal("too-large", f"{name} is above {MAX_MEGAPIXELS} megapixels. Scale it down.")


def _check_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise _too_large(name)
    if min(width, height) < MIN_SIDE_PX:
        message = f"{name} is only {width} × {height} pixels. Use the full-size photo."
        raise Refusal("too-small", message)


def _check_tiff_is_whole(image: Image.Image, size_bytes: int) -> None:
    """libtiff would find a missing strip too, but it prints its complaint on standard error."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return
    for starts, lengths in (
        (TiffImagePlugin.STRIPOFFSETS, TiffImagePlugin.STRIPBYTECOUNTS),
        (TiffImagePlugin.TILEOFFSETS, TiffImagePlugin.TILEBYTECOUNTS),
    ):
        parts = zip(image.tag_v2.get(starts, ()), image.tag_v2.get(lengths, ()), strict=False)
        if any(start + length > size_bytes for start, length in parts):
            raise EOFError


def _decode(image: Image.Image, path: Path, name: str) -> Image.Image:
    if _is_deep_colour(image, path):
        # Pillow keeps only the high byte of these, which leaves 4 bits of a 12-bit sensor's data.
        image.verify()
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH  # this also applies the EXIF rotation
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
        if pixels is None:
            raise EOFError
        return _from_array(pixels, name)
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        return _from_array(np.asarray(image), name)
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def _is_deep_colour(image: Image.Image, path: Path) -> bool:
    if len(image.getbands()) == 1:
        return False
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return 16 in image.tag_v2.get(TiffImagePlugin.BITSPERSAMPLE, ())
    if image.format == "PNG":
        return bool(np.fromfile(path, np.uint8, 1, offset=PNG_BIT_DEPTH_OFFSET)[0] == 16)
    return False


def _from_array(pixels: NDArray[Any], name: str) -> Image.Image:
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels not in (1, 3, 4) or pixels.dtype.kind not in "uif":
        raise Refusal(
            "not-an-image",
            f"{name} is {pixels.dtype} of shape {pixels.shape}. "
            "Give numbers of shape (height, width) or (height, width, 3 or 4).",
        )
    height, width = pixels.shape[:2]
    _check_size(name, width, height)
    levels = np.ascontiguousarray(_to_8_bits(np.atleast_3d(pixels)[..., :3], name))
    if channels == 1:
        return Image.fromarray(levels[..., 0])
    return Image.frombytes("RGB", (width, height), levels.data, "raw", "BGR")


def _to_8_bits(pixels: NDArray[Any], name: str) -> NDArray[Any]:
    if pixels.dtype == np.uint8:
        return pixels
    darkest, brightest = float(pixels.min()), float(pixels.max())
    if not 0 <= darkest <= brightest < 2 ** SENSOR_BITS[-1]:  # NaN fails this too
        message = f"{name} has values outside 0 to 65535. Export it with 8 or 16 bits."
        raise Refusal("not-an-image", message)
    if pixels.dtype.kind == "f" and brightest <= 1:
        return np.asarray(np.rint(pixels * 255), np.uint8)
    levels = pixels.astype(np.uint16, copy=False)
    return np.asarray(levels >> (_depth_bits(levels, brightest) - 8), np.uint8)


def _depth_bits(levels: NDArray[Any], brightest: float) -> int:
    """Cameras put 10 to 14 bits into 16-bit files unscaled, so the brightest pixel tells."""
    sample = levels[::7, ::7]
    if brightest > 255 and not all((sample % gain).any() for gain in WIDENING_GAINS):
        return 16
    return next(bits for bits in SENSOR_BITS if brightest < 2**bits)
