import numpy as np
import pytest

from coenocount_training.scenedesmus.outlines import hoover_classes, overlaps, pixel_scores


def regions(true, found):
    return overlaps(
        *(np.array([[int(c, 36) for c in row.replace(".", "0")]]) for row in (true, found))
    )


def test_each_of_hoovers_classes():
    scene = regions(
        "1111111111.2222222222.3333344444.55555......",
        "111111111..2222233333.4444444444.......66666",
    )
    assert hoover_classes(scene, 0.8) == {
        "correct": 1,
        "over-segmented": 1,
        "under-segmented": 2,
        "missed": 1,
        "noise": 1,
    }
    strict = hoover_classes(scene, 0.95)
    assert (strict["correct"], strict["missed"], strict["noise"]) == (0, 2, 2)


def test_precision_recall_and_f():
    scores = pixel_scores(regions("1111......22", "..77777777.."))
    assert scores == pytest.approx(np.array([[0.25, 0.5, 1 / 3], [0, 0, 0]]))


def test_nothing_found_is_all_missed():
    scene = regions("11.22", ".....")
    assert +hoover_classes(scene, 0.8) == {"missed": 2}
    assert pixel_scores(scene).tolist() == [[0, 0, 0]] * 2
