import cv2
import numpy as np
import pytest

from coenocount.vision.objects.finder import Maps
from coenocount.vision.objects.segments import split_objects


def split(**boxes):
    """Each map is sure inside its boxes of left, top, right and bottom, and nowhere else."""
    maps = {name: np.full((40, 80), -9, np.int8) for name in Maps._fields}
    for name, its_boxes in boxes.items():
        for left, top, right, bottom in its_boxes:
            maps[name][top:bottom, left:right] = 9
    return split_objects(Maps(**maps), np.ones((40, 80), bool))


def test_a_body_is_shared_between_its_backbones():
    objects = split(body=[(10, 10, 50, 30)], backbone=[(14, 14, 26, 26), (34, 14, 46, 26)])
    assert objects.areas_px.tolist() == [400, 400]
    assert objects.shape.centres_px.tolist() == [[19.5, 19.5], [39.5, 19.5]]
    assert set(map(tuple, objects.neighbours().tolist())) == {(0, 1)}


def test_litter_is_an_object_alone_but_no_part_of_a_coenobium():
    objects = split(
        body=[(10, 10, 20, 20)],
        backbone=[(13, 13, 17, 17)],
        litter=[(20, 10, 30, 20), (60, 10, 66, 16)],
    )
    assert sorted(objects.areas_px.tolist()) == [36, 100]


def test_shapes_and_outlines_are_those_of_the_regions():
    objects = split(body=[(10, 10, 40, 20), (50, 5, 56, 35)])
    assert np.abs(np.cos(objects.shape.angles)) == pytest.approx([0, 1], abs=1e-3)
    boxes = [cv2.boundingRect(outline) for outline in objects.outlines_px()]
    assert boxes == [(50, 5, 6, 30), (10, 10, 30, 10)]
