import numpy as np
import pytest

from coenocount.vision.objects.decision import decide, numbers_of

CLASSES = ("1", "2", "4", "clump", "debris", "foreign")
CELL, DIRT = [1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0]


def decided(*shares):
    return decide(CLASSES, np.array(shares, float), np.full(len(shares), 6.2))


def test_the_finder_gives_the_number_where_the_class_has_none():
    labels = np.array(["4", "other", "clump", "debris", "foreign"])
    cells, coenobia = numbers_of(labels, np.array([3.4, 6.2, 11.8, 2.0, 0.7]))
    assert (cells.tolist(), coenobia.tolist()) == ([4, 6, 12, 0, 1], [1, 1, 3, 0, 1])


def test_classes_of_one_cell_number_vote_together():
    assert decided([0.3, 0.4, 0, 0, 0.05, 0.25]).labels.tolist() == ["1"]
    assert decided([0.2, 0, 0, 0, 0.45, 0.35]).labels.tolist() == ["foreign"]


def test_doubt_weighs_each_class_by_the_cells_that_it_would_change():
    decision = decided([0.6, 0, 0, 0, 0, 0.4], [0, 0, 0.8, 0, 0.2, 0], [0, 0, 0.1, 0.9, 0, 0])
    assert decision.labels.tolist() == ["1", "4", "clump"]
    assert decision.doubt_cells == pytest.approx([0, 0.2 * 4, 0.1 * 2])


@pytest.mark.parametrize(
    ("others", "label"), [([CELL] * 50, "1"), ([DIRT] * 50, "debris"), ([DIRT] * 3, "1")]
)
def test_a_doubtful_object_is_dirt_only_among_much_dirt(others, label):
    assert decided([0.7, 0, 0, 0, 0.3, 0], *others).labels[0] == label


def test_a_culture_that_passes_for_dirt_is_still_doubted():
    decision = decided(*[[0, 0, 0.1, 0, 0.9, 0]] * 200)
    assert set(decision.labels) == {"debris"}
    assert decision.doubt_cells.sum() > 40
