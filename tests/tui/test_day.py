"""Whole pieces of work, by keys alone, on rendered photos and with the real analysis."""

import pytest

from coenocount.rig.simulated import SimulatedRig
from coenocount.service.simulated import simulated_service
from tests.tui.driving import at_terminal, clock_from_now, settings

pytestmark = pytest.mark.asyncio


async def test_a_days_work_ends_with_the_revised_count_at_the_broker(broker):
    inbox, rig = broker.listen(), SimulatedRig(seed=3)
    with simulated_service(
        settings(mqtt=broker.settings()), clock=clock_from_now(), rig=rig, coenobia=lambda _: 100
    ) as service:
        service.store.cultures.add("R1")
        async with at_terminal(service.socket) as you:
            await you.sees("R1", "broker √ up", "rig √ ready")
            await you.does("enter", "New sample of R1")
            await you.does("down 3", "Dilution ×4")
            await you.press("enter")
            await you.photographs()
            await you.sees("coenobia, 1 loading")
            await you.press("l")
            await you.photographs()
            await you.sees("2 loadings")
            [before] = service.store.samples.history()

            await you.does("r", "loading 1 of 2")
            first = you.page.draft.count.objects[you.page.gallery.chosen]
            await you.does("9 7", "2 edits saved")
            await you.does("u", "1 edit saved")
            await you.does("a", "loading 2 of 2", "Check this loading too")
            second = you.page.draft.count.objects[you.page.gallery.chosen]
            await you.does("d", "1 edit saved")
            assert service.store.samples.get(before.sample.id) == before  # nothing published yet
            await you.does("a", "Accept R1")
            await you.does("f", "accepted as revision", "outbox 0")

    cells = before.verdict.result.cells + 9 - first.cells - second.cells
    one, two, accepted = inbox.records(3)
    assert [each["fit"] for each in (one, two, accepted)] == [False, False, True]
    assert accepted["revision"] == two["revision"] + 1
    assert accepted["cells_per_ml"]["value"] == pytest.approx(cells * 4 / 2e-4)


async def test_a_routine_sample_takes_five_keys():
    rig = SimulatedRig(seed=1)
    with simulated_service(
        settings(), clock=clock_from_now(), rig=rig, coenobia=lambda _: 40
    ) as service:
        for number in range(1, 13):
            service.store.cultures.add(f"Flask {number}")
        async with at_terminal(service.socket) as you:
            await you.sees(*(f"Flask {number} " for number in range(1, 13)))
            await you.does("7", "New sample of Flask 7")
            await you.press("enter")
            await you.photographs()
            await you.sees("95%", "coenobia, 1 loading")
            await you.does("f", "finished as revision", "►8 Flask 8")
            assert you.presses == 5
        [revision] = service.store.samples.history("Flask 7")
        assert revision.sample.state == "finished"
        assert revision.verdict.result.cells > 0


async def test_a_new_instrument_is_guided_to_its_first_load(service):
    async with at_terminal(service.socket) as you:
        await you.sees("Welcome", "► 1  Exposure")
        await you.does("enter", "Focus ─")
        await you.does("enter", "ms at gain", "► 2  A blank")
        await you.press("enter")
        await you.photographs()
        await you.sees("► 3  A first load")
        await you.does("enter", "New culture")
        await you.type("R1")
        await you.does("enter", "New sample of R1")
        await you.does("ctrl+n", "Mix, fill the chamber")
    first, blank = service.store.samples.history()
    assert (blank.sample.culture, blank.sample.state) == (None, "finished")
    assert first.sample.culture == "R1"
