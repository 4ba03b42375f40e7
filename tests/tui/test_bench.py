import time
from dataclasses import replace

import pytest

from coenocount.clock import SimulatedClock
from coenocount.counting.records import Note
from coenocount.errors import Refusal
from coenocount.lab.sample import Dilution
from coenocount.rig.simulated import SimulatedRig
from coenocount.service.simulated import simulated_service
from coenocount.tui.bench.live import IDLE_S
from tests.tui.driving import at_terminal, counted, graded_count, settings

pytestmark = pytest.mark.asyncio


async def test_timers_run_side_by_side_and_outlive_the_terminal():
    clock = SimulatedClock()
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
        clock.advance(118.5)
        async with at_terminal(service.socket) as you:
            await you.sees("wait 2:0")
            await you.sees("» photos", "A has settled")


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


async def test_a_flag_shows_with_its_remedy_and_leads_to_the_review(service):
    counted(service, count=replace(graded_count(), flags=(Note("x", "Too dark.", "Add light."),)))
    async with at_terminal(service.socket) as you:
        await you.sees("! review", "! flagged", "! Too dark. Add light.")
        await you.does("enter", "all objects: 1 of 50")


async def test_failed_photos_are_retaken_without_a_new_wait_and_motors_take_every_view():
    rig = SimulatedRig(seed=2, coenobia=30, motorised=True)
    with simulated_service(settings(settling_s=240), rig=rig, coenobia=None) as service:
        service.store.cultures.add("A")
        sample_id = service.store.samples.open("A").sample.id
        service.store.loadings.record_failure(sample_id, Refusal("x", "No overlap."), "simulator")
        async with at_terminal(service.socket) as you:
            await you.sees("x refill", "Failed No overlap.", "p Retake")
            await you.does("p", "Focus on the algae", "Focus up")
            await you.does("plus", "Focus on")
            await you.until(lambda: rig.bench.focus_um == pytest.approx(2))
            await you.sees("Focus on")
            await you.does("enter", "Cells in loading 2")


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
        await you.does("l", "A is finished")
        await you.does("enter", "New sample")
    assert service.store.samples.get(sample_id).sample.state == "finished"


async def test_a_lost_service_shows_and_comes_back(tmp_path):
    place = {"folder": tmp_path / "store", "socket": tmp_path / "s"}
    async with at_terminal(place["socket"]) as you:
        await you.sees("SERVICE LOST", "No service answers")
        with simulated_service(settings(), **place) as service:
            counted(service)
            await you.sees("rig √ ready", "200 cells")
            await you.does("r", "1 of 50")
        await you.sees("SERVICE LOST")
        await you.does("d", "The last key was not saved", "200 cells")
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
