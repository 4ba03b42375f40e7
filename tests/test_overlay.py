from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageColor

from coenocount import Refusal, UsageError
from coenocount.overlay import check_overlay_path, save_overlay
from coenocount.overlay.marks import marked
from coenocount.overlay.panorama import canvases_for, stitch
from coenocount.overlay.style import COLOURS
from coenocount.photos import read_colour, read_photo
from coenocount.vision.geometry import Box


def test_the_stitched_picture_shows_each_object_where_it_was_counted(saved_count):
    photos = [np.zeros((*field.size_px[::-1], 3), np.uint8) for field in saved_count.fields]
    centres_um = np.array([item.centre_um for item in saved_count.counted])
    for field, photo in zip(saved_count.fields, photos, strict=True):
        for centre_px in field.to_px(centres_um).round().astype(int).tolist():
            cv2.circle(photo, centre_px, 3, (255, 255, 255), cv2.FILLED)
    (canvas,) = canvases_for(saved_count)
    (picture,) = stitch(saved_count, photos, [canvas])
    x, y = canvas.to_px(centres_um).round().astype(int).T
    assert picture[y, x].min() > 240
    assert np.median(picture) == 0


@pytest.mark.parametrize(("cells", "name"), [(2, "2"), (8, "8"), (3, "other")])
def test_an_object_is_ringed_in_the_colour_of_its_class(saved_count, cells, name):
    count = replace(saved_count, objects=()).with_added((300.0, 500.0), cells)
    (canvas,) = canvases_for(count)
    picture = marked(np.full((*canvas.size_px[::-1], 3), 200, np.uint8), count, canvas)
    y, x = np.nonzero((picture == ImageColor.getrgb(COLOURS[name])).all(axis=2))
    assert len(x) > 30
    assert np.abs(np.c_[x, y] - canvas.to_px(np.array([300.0, 500.0]))).max() < 40


def test_groups_that_do_not_overlap_are_drawn_without_the_gap_between(saved_count):
    squares = [
        replace(saved_count.squares[0], box_um=Box(left, 0, left + 200, 200))
        for left in (0, 800, 3400)
    ]
    canvases = canvases_for(replace(saved_count, squares=tuple(squares), objects=()))
    assert [round(c.size_px[0] / c.px_per_um, -1) for c in canvases] == [1090, 290]


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
def test_an_overlay_may_be_replaced_but_is_never_counted(tmp_path, saved_pair, saved_count, suffix):
    path = tmp_path / f"overlay{suffix}"
    save_overlay(path, saved_count, map(read_colour, saved_pair.photos))
    with Image.open(path) as image:
        assert image.height > image.width >= 1400
    check_overlay_path(path)
    with pytest.raises(Refusal, match="is an overlay"):
        read_photo(path)


def test_a_photo_is_never_replaced(saved_pair):
    with pytest.raises(UsageError, match="is a photo"):
        check_overlay_path(saved_pair.photos[0])
