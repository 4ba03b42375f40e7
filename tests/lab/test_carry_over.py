from coenocount.lab.carry_over import carry_over
from coenocount.lab.edits import corrected
from tests.counting.loads import make_count, make_object


def carried(old, objects):
    new = make_count(objects)
    step, exact = carry_over(old, new)
    return corrected(new, [step]).cells, exact


def test_a_corrected_object_that_the_new_model_misses_is_added():
    old = make_count([make_object(100, 100)]).with_object(0, 8)
    assert carried(old, [make_object(500, 500, 2)]) == (10, True)


def test_an_added_object_that_the_new_model_finds_is_counted_once():
    old = make_count([]).with_added((100, 100), 8)
    assert carried(old, [make_object(101, 102, 4)]) == (8, True)


def test_a_corrected_object_that_is_now_split_keeps_its_number_and_asks_for_review():
    old = make_count([make_object(100, 100, 8)]).with_object(0, 7)
    assert carried(old, [make_object(92, 100), make_object(108, 100)]) == (7, False)


def test_what_nobody_corrected_follows_the_new_model():
    assert carried(make_count([make_object(100, 100, 8)]), [make_object(100, 100, 2)]) == (2, True)
