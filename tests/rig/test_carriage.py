from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coenocount.errors import Refusal
from coenocount.rig.stage import Carriage
from coenocount.settings import StageSettings
from tests.rig.helpers import refused


class Gears:
    """A stage whose table lags its motors by some play, and which may stall part of the way."""

    def __init__(self, play_um=0.0):
        self.play_um, self.stalls_at = play_um, None
        self.motor_um, self.table_um, self.furthest_um = np.zeros((3, 3))

    def connect(self):
        pass

    def move_by(self, *step_um):
        self.motor_um += np.multiply(step_um, 1 if self.stalls_at is None else self.stalls_at)
        self.table_um = self.table_um.clip(self.motor_um - self.play_um, self.motor_um)
        self.furthest_um = np.maximum(self.furthest_um, np.abs(self.motor_um))
        if self.stalls_at is not None:
            raise Refusal("stage-silent", "It stalled.")


def carriage(gears, **keys):
    return Carriage(gears, StageSettings(settle_s=0, **keys))


def test_the_view_moves_as_the_axes_are_mounted():
    gears = Gears()
    carriage(gears, x_moves="up", y_moves="right").move_to(np.array([100.0, 30, 5]))
    assert gears.motor_um == pytest.approx([-30, 100, 5])


def test_a_place_is_the_same_from_either_side():
    gears, reached = Gears(play_um=15), []
    moving = carriage(gears)
    for x_um in (-300, 100, 500, 100):
        moving.move_to(np.array([x_um, 0.0, 0]))
        reached.append(gears.table_um[0])
    assert reached[1] == pytest.approx(reached[3])


@pytest.mark.parametrize("target_um", [(2001, 0, 0), (0, -1990, 0), (0, 0, 101)])
def test_a_move_past_a_limit_is_refused_before_it_begins(target_um):
    gears = Gears()
    with refused("stage-limit"):
        carriage(gears).move_to(np.array(target_um, float))
    assert not gears.furthest_um.any()


def test_a_slow_move_feeds_the_watchdog_on_its_way():
    gears, beats = Gears(), []
    slow = carriage(gears, speed_um_per_s=20)
    slow.move_to(np.array([1000.0, 0, 0]), lambda: beats.append(gears.motor_um[0]))
    assert beats == pytest.approx([200, 400, 600, 800, 1000])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.integers(-2500, 2500), st.sampled_from([None, None, 0, 0.4, 1]))))
def test_no_run_of_moves_and_stalls_passes_the_limits(moves):
    gears = Gears()
    moving = carriage(gears)
    for x_um, gears.stalls_at in moves:
        with suppress(Refusal):
            moving.move_to(np.array([x_um, 0.0, 0]))
    assert gears.furthest_um[0] <= 2000 + 1e-6
