import time
from dataclasses import replace

import pytest

from coenocount.counting.notes import Note
from coenocount.errors import Refusal
from coenocount.lab.sample import Dilution
from coenocount.rig.simulated import SimulatedRig
from coenocount.service.simulated import simulated_service
from coenocount.tui.bench.live import IDLE_S
from tests.tui.driving import at_terminal, clock_from_now, counted, graded_count, settings

pytestmark = pytest.mark.asyncio


async def test_timers_run_side_by_side_and_outlive_the_terminal():
    clock = clock_from_now()
    with simulated_service(settings(settling_s=240), clock=clock) as service:
        service.store.cultures.add("A")
        service.store.cultures.add("B")
        async with at_terminal(service.socket) as you:
            await you.sees("No sample yet")
            await you.does("1", "New sample of A")
            await you.does("enter", "The cells are settling")
            await you.does("enter", "still settling")
            assert service.operations.monitor.status().rig.progress is None
            await you.does("escape", "wait ")
            clock.advance(120)
            await you.does("2", "New sample of B")
            await you.does("enter", "The cells are settling")
        clock.advance(30)
        async with at_terminal(service.socket) as you:
            await you.sees("►1 A", "wait ")
            a, b = (flask.left_s for flask in you.page.worklist.flasks)
            assert a <= 90
            assert b - a == pytest.approx(120, abs=1)
            clock.advance(90)
            service.operations.cultures.add("C")  # any change makes it read the timers again
            await you.sees("» photos", "wait ", "A has settled")


async def test_a_view_out_of_position_or_a_pulled_cable_takes_no_photo():
    rig = SimulatedRig(seed=1, coenobia=5)
    with simulated_service(settings(), rig=rig, coenobia=None) as service:
        service.store.cultures.add("A")
        async with at_terminal(service.socket) as you:
            await you.sees("No sample yet")
            await you.does("enter", "New sample of A")
            await you.does("enter", "In position", "15 squares")
            rig.bench.centre_um[1] += 400
            await you.sees("! Move the view up")
            await you.does("enter", "take it anyway")
            rig.bench.camera_unplugged = True
            await you.sees("unplugged", "rig x fault")
            await you.does("t", "no picture")
            rig.bench.camera_unplugged = False
            await you.sees("View 1 of 2", "Focus on")

            you.page._touched_s = you.page._settled_at_s = time.monotonic() - 2 * IDLE_S
            await you.sees("Paused")
            await you.does("t", "Focus on")  # the key only woke it
            assert service.operations.monitor.status().rig.progress.taken == 0
            await you.does("escape", "Worklist")
            assert not rig.bench.lamp_on


async def test_the_dilution_is_offered_again_and_bad_input_loses_nothing(service):
    service.store.cultures.add("A")
    service.store.samples.void(service.store.samples.open("A", Dilution(0.5, 4.5)).sample.id)
    async with at_terminal(service.socket) as you:
        await you.sees("withdrawn")
        await you.does("enter", "Dilution ×10  as last time")
        await you.does("0 enter", "x The sample volume in mL must be")
        await you.type(",25")
        await you.sees("Dilution ×19  ! last time ×10")
        await you.does("ctrl+n", "0.25 + 4.5 mL, ×19")
    [item] = service.store.samples.worklist()
    assert item.revision.sample.dilution == Dilution(0.25, 4.5)
    assert item.settling_left_s is None


async def test_keys_that_arrive_together_with_enter_are_part_of_the_dilution(service):
    service.store.cultures.add("A")
    async with at_terminal(service.socket) as you:
        await you.sees("No sample yet")
        await you.does("enter", "New sample of A")
        you.burst("2", "down", "1", "9", "8", "ctrl+n")
        await you.sees("Mix, fill")
    assert service.store.samples.history()[0].sample.dilution == Dilution(2, 198)


async def test_a_flag_shows_with_its_remedy_and_is_not_forgotten_at_the_finish(service):
    counted(service, count=replace(graded_count(), flags=(Note("x", "Too dark.", "Add light."),)))
    async with at_terminal(service.socket) as you:
        await you.sees("! review", "! flagged", "! Too dark. Add light.")
        await you.does("enter", "all objects: 1 of 50")
        await you.does("escape", "! review")
        await you.does("f", "It is flagged")


async def test_failed_photos_are_retaken_without_a_new_wait_and_motors_take_every_view():
    rig, clock = SimulatedRig(seed=2, coenobia=30, motorised=True), clock_from_now()
    with simulated_service(settings(240), clock=clock, rig=rig, coenobia=None) as service:
        service.store.cultures.add("A")
        sample_id = service.store.samples.open("A").sample.id
        service.store.samples.start_settling(sample_id)
        clock.advance(240)
        service.store.loadings.record_failure(sample_id, Refusal("x", "No overlap."), "simulator")
        async with at_terminal(service.socket) as you:
            await you.sees("x refill", "Failed No overlap.", "p Retake")
            await you.does("p", "Focus on the algae", "Focus up")
            await you.does("plus", "Focus on")
            await you.until(lambda: rig.bench.focus_um == pytest.approx(2))
            await you.sees("Focus on")
            await you.does("enter", "coenobia, 1 loading")


async def test_long_names_keep_their_ends(service):
    for number in (2, 11):
        service.store.cultures.add(f"Photobioreactor {number}")
    async with at_terminal(service.socket) as you:
        await you.sees("1 Photobi~r 2", "2 Photobi~ 11")


async def test_correcting_hand_counting_and_voiding(service):
    before = counted(service).sample
    async with at_terminal(service.socket) as you:
        await you.sees("200 cells")
        await you.does("e", "Correct the sample of A")
        await you.does("down 1 enter", "4,000,000 cells/mL, corrected")
        assert service.store.samples.get(before.id).sample.sampled_at == before.sampled_at
        await you.does("m", "Void the sample")
        await you.does("h", "Hand count")
        await you.does("enter", "Type the numbers")
        await you.does("down down 4 5 enter", "380 cells, 95 coenobia, 2 loadings")
        await you.does("m", "Void the sample")
        await you.does("v", "withdrawn for good")
        await you.does("enter", "Give a reason")
        await you.does("x enter", "The count was withdrawn")
    assert service.store.samples.get(before.id).sample.state == "void"


async def test_a_finished_sample_is_not_reopened_by_one_stray_key(service):
    sample_id = counted(service, finish=True).sample.id
    async with at_terminal(service.socket) as you:
        await you.sees("200 cells", "Not for a controller")
        await you.does("l", "is finished")
        await you.does("enter", "New sample of A")
    assert service.store.samples.get(sample_id).sample.state == "finished"


async def test_todays_chamber_is_not_pooled_with_a_sample_left_open_yesterday(service):
    service.clock.jump(-24 * 3600)
    old = counted(service)
    service.clock.advance(24 * 3600)
    async with at_terminal(service.socket) as you:
        await you.sees("refill")
        await you.does("1", "is still open")
        await you.does("enter", "New sample of A")
        await you.does("ctrl+n", "Mix, fill the chamber", "►1 A")  # the digit follows the new one
        assert service.store.samples.get(old.sample.id) == old
        await you.does("home enter", "is still open")
        await you.does("y", "View 1 of 2")
        assert service.operations.monitor.status().rig.progress.sample_id == old.sample.id


async def test_a_lost_service_shows_and_comes_back(tmp_path):
    place = {"folder": tmp_path / "store", "socket": tmp_path / "s"}
    async with at_terminal(place["socket"]) as you:
        await you.sees("SERVICE LOST", "No service answers")
        await you.does("c", "x No service answers")
        with simulated_service(settings(), **place) as service:
            counted(service)
            await you.sees("rig √ ready", "200 cells")
            assert "No service answers" not in you.screen
            await you.does("r", "1 of 50")
        await you.sees("SERVICE LOST")
        await you.does("d", "Not saved", "200 cells", "1 of 50")
        with simulated_service(settings(), **place):
            await you.sees("rig √ ready")
            await you.does("d", "196 cells", "1 edit saved")


async def test_a_slow_service_does_not_hold_up_the_keys(service):
    counted(service, "A")
    counted(service, "B")
    async with at_terminal(service.socket) as you:
        await you.sees("►1 A")
        with service.store._database.transaction():  # every operation waits for this
            await you.does("down", "►2 B")
            await you.does("question_mark", "Keys: Bench")


async def test_the_mouse_chooses_rows_and_presses_keys(service):
    counted(service, "A")
    counted(service, "B", graded_count(30))
    async with at_terminal(service.socket) as you:
        await you.sees("►1 A")
        await you.pilot.click(offset=(8, 4))
        await you.sees("►2 B", "120 cells")
        await you.pilot.click(offset=(you.screen.splitlines()[-1].index("Review"), 23))
        await you.sees("1 of 30")
        await you.pilot.click(offset=(40, 16))
        await you.sees("5 of 30")
