"""What every stage must do, and what those on a serial line must survive."""

from types import SimpleNamespace

import numpy as np
import pytest

from coenocount.errors import Refusal
from coenocount.rig.assembly import open_rig
from coenocount.rig.simulated import SimulatedStage
from coenocount.settings import Settings, StageSettings
from tests.rig.fake_boards import BlockingSangaboard, EagerSangaboard, Grbl
from tests.rig.helpers import quick_rig, refused

BOARDS = [Grbl, EagerSangaboard, BlockingSangaboard]
PATIENT_S = 20
HASTY_S = 0.15  # only where no answer is expected

on_boards = pytest.mark.parametrize("setup", BOARDS, indirect=True)
on_grbl = pytest.mark.parametrize("setup", [Grbl], indirect=True)


def driver(board, timeout_s=PATIENT_S):
    kind = "grbl" if isinstance(board, Grbl) else "sangaboard"
    stage = StageSettings(kind=kind, port=str(board.port), timeout_s=timeout_s, speed_um_per_s=9000)
    return open_rig(Settings(stage=stage), board.port.parent).carriage.stage


def wait_at_most(stage, timeout_s):
    stage._settings = stage._settings.model_copy(update={"timeout_s": timeout_s})


@pytest.fixture(params=[*BOARDS, SimulatedStage])
def setup(request, tmp_path):
    if request.param is SimulatedStage:
        bench = quick_rig(0).bench
        start_um = bench.centre_um.copy()
        yield SimpleNamespace(
            stage=SimulatedStage(bench),
            where=lambda: [*(bench.centre_um - start_um), bench.focus_um],
            plug=lambda plugged: setattr(bench, "stage_unplugged", not plugged),
        )
        return
    board = request.param(tmp_path / "stage")
    stage = driver(board)
    yield SimpleNamespace(
        stage=stage,
        board=board,
        where=lambda: board.position_um.tolist(),
        plug=lambda plugged: board.plug_in() if plugged else board.unplug(),
    )
    stage.close()
    board.unplug()


def moves_as_told(setup, offset_um=(120, -45.5, 3)):
    start_um = np.array(setup.where())
    setup.stage.connect()
    setup.stage.move_by(*offset_um)
    return setup.where() - start_um == pytest.approx(offset_um, abs=0.1)


def test_a_move_returns_only_on_arrival(setup):
    assert moves_as_told(setup)
    assert moves_as_told(setup, (-490, 0, 0))
    assert moves_as_told(setup, (0, 0, 2))


def test_a_pulled_cable_is_refused_until_it_is_back(setup):
    setup.stage.connect()
    setup.plug(False)
    with refused("stage-disconnected"):
        setup.stage.move_by(100, 0, 0)
    with refused("stage-disconnected"):
        setup.stage.connect()
    setup.plug(True)
    assert moves_as_told(setup)


def test_a_cable_put_back_between_moves_goes_unnoticed(setup):
    assert moves_as_told(setup)
    setup.plug(False)
    setup.plug(True)
    assert moves_as_told(setup)


def test_closing_is_safe_in_any_state(setup):
    setup.stage.close()
    assert moves_as_told(setup)
    setup.stage.close()
    setup.stage.close()
    assert moves_as_told(setup)


@on_boards
def test_a_board_that_is_still_starting_is_asked_again(setup):
    setup.board.lines_to_ignore = 1
    wait_at_most(setup.stage, 3)
    assert moves_as_told(setup)


@on_boards
@pytest.mark.parametrize("fault", ["silent", "dies_mid_move", "jammed"])
def test_a_move_that_does_not_end_is_refused(setup, fault):
    setup.stage.connect()
    setattr(setup.board, fault, True)
    wait_at_most(setup.stage, HASTY_S)
    with pytest.raises(Refusal, match=r"does not answer|did not arrive"):
        setup.stage.move_by(100, 0, 0)
    setup.board.unplug()
    setup.board.silent = setup.board.jammed = setup.board.dies_mid_move = False
    setup.board.plug_in()
    wait_at_most(setup.stage, PATIENT_S)
    assert moves_as_told(setup)


@on_boards
def test_a_silent_board_is_sent_no_move(setup):
    setup.board.silent = True
    wait_at_most(setup.stage, HASTY_S)
    with refused("stage-silent", "stage.baud"):
        moves_as_told(setup)
    assert set(setup.board.received) <= set(b"p?\n")


@on_boards
def test_a_port_in_use_is_not_shared(setup):
    setup.stage.connect()
    with refused("stage-disconnected", "other program"):
        driver(setup.board).connect()


@on_grbl
def test_an_alarm_is_reported_and_never_unlocked(setup):
    setup.board.alarm = True
    with refused("stage-alarm"):
        moves_as_told(setup)
    assert set(setup.board.received) == set(b"?")


@on_grbl
def test_a_refused_jog_is_reported_and_cancelled(setup):
    setup.board.soft_limit_mm = 0.1
    with refused("stage-refused", "error:15"):
        moves_as_told(setup)
    assert moves_as_told(setup, (50, 0, 0))
    assert b"\x85" in setup.board.received
