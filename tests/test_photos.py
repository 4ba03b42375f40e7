import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from coenocount import Refusal, UsageError
from coenocount.photos import read_colour, read_photo

ORIENTATION = 0x0112
# The transposition that a camera must have stored for each EXIF orientation to show upright.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
COLOUR = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
IMAGE = Image.fromarray(COLOUR[..., ::-1].copy())
GREY = np.asarray(IMAGE.convert("L"))


def refusal(source):
    with pytest.raises(Refusal) as caught:
        read_photo(source)
    assert "\n" not in caught.value.message
    return caught.value


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp"])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L"])
def test_lossless_formats_give_the_same_grey(tmp_path, suffix, mode):
    path = tmp_path / f"Zählung 藻{suffix}"
    IMAGE.convert(mode).save(path)
    photo = read_photo(path)
    assert photo.name == path.name
    assert np.array_equal(photo.grey, GREY)


def test_a_jpeg_and_its_lossless_copy_give_the_same_grey(tmp_path):
    IMAGE.save(tmp_path / "a.jpg")  # saturated colours, where a JPEG's own luma would differ
    cv2.imwrite(str(tmp_path / "a.png"), cv2.imread(str(tmp_path / "a.jpg")))
    assert np.array_equal(read_photo(tmp_path / "a.jpg").grey, read_photo(tmp_path / "a.png").grey)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("gain", [4, 16, 256, 257])
@pytest.mark.parametrize("pixels", [GREY, COLOUR, cv2.cvtColor(COLOUR, cv2.COLOR_BGR2BGRA)])
def test_deep_files_give_the_same_grey(tmp_path, suffix, gain, pixels):
    path = tmp_path / f"deep{suffix}"
    cv2.imwrite(str(path), pixels.astype(np.uint16) * gain)
    assert np.array_equal(read_photo(path).grey, GREY)


def test_a_dark_photo_stays_dark_in_16_bits():
    dark = GREY // 5
    assert np.array_equal(read_photo(dark.astype(np.uint16) * 257).grey, dark)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_rotation_is_applied_once(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    path = tmp_path / f"turned{suffix}"
    Image.fromarray(GREY).transpose(STORED[orientation]).save(path, exif=exif, **jpeg(suffix))
    assert np.abs(read_photo(path).grey.astype(int) - GREY).max() <= (2 if jpeg(suffix) else 0)


def jpeg(suffix):
    return {"quality": 100} if suffix == ".jpg" else {}


@pytest.mark.parametrize(
    "pixels",
    [COLOUR, GREY, GREY[..., None], GREY / 255, GREY.astype(int), np.asfortranarray(COLOUR)],
)
def test_arrays_give_the_same_grey(pixels):
    assert np.array_equal(read_photo(pixels).grey, GREY)


def test_colour_comes_back_blue_first(tmp_path):
    IMAGE.save(tmp_path / "a.png")
    assert np.array_equal(read_colour(tmp_path / "a.png"), COLOUR)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_truncated_file_is_refused_quietly(tmp_path, capfd, suffix, kept):
    path = tmp_path / f"cut{suffix}"
    whole = cv2.imencode(suffix, COLOUR)[1].tobytes()
    path.write_bytes(whole[: int(kept * len(whole))])
    assert path.name in refusal(path).message
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: None, "missing"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("cells,866"), "not-an-image"),
        (lambda path: path.mkdir(), "not-an-image"),
        (os.mkfifo, "not-an-image"),
        (lambda path: Image.new("L", (4, 4)).save(path), "too-small"),
    ],
)
def test_what_is_not_a_photo_is_refused_by_name(tmp_path, make, reason):
    path = tmp_path / "up\nper.jpg"
    make(path)
    refused = refusal(path)
    assert refused.reason == reason
    assert "up\\nper.jpg" in refused.message


@pytest.mark.parametrize("side_px", [10_001, 60_000])
def test_size_is_refused_from_the_header_alone(tmp_path, side_px):
    png = bytearray(cv2.imencode(".png", GREY)[1].tobytes())
    png[16:24] = struct.pack(">II", side_px, side_px)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    assert refusal(tmp_path / "huge.png").reason == "too-large"


@pytest.mark.parametrize(
    "pixels",
    [np.zeros(500), np.zeros((3, 48, 64)), np.full((48, 64), np.nan), GREY > 9, GREY - 1e3],
)
def test_arrays_that_are_not_photos_are_refused(pixels):
    assert refusal(pixels).reason == "not-an-image"


def test_other_types_are_a_usage_error():
    with pytest.raises(UsageError, match="bytes"):
        read_photo(b"\xff\xd8")
