from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
import pytest

from coenocount.counting.notes import Note
from coenocount.errors import Refusal
from coenocount.lab.edits import SetObject
from coenocount.service.simulated import simulated_service
from tests.tui.driving import at_terminal, counted, graded_count, settings

pytestmark = pytest.mark.asyncio


@asynccontextmanager
async def reviewing(service, **terminal):
    async with at_terminal(service.socket, **terminal) as you:
        await you.sees("Review")
        await you.does("r", "all objects")
        yield you


def saved(service, revision):
    return service.store.reviews.get(revision.sample.id, revision.sample.loadings[0].id).count


async def test_quick_keys_land_on_the_least_certain_objects_in_turn(service):
    revision = counted(service)
    async with reviewing(service) as you:
        you.burst(*"210df8")
        await you.sees("6 edits saved", "203 cells", "7 of 50")
        await you.does("home r", "205 cells")
        await you.does("n", "Number of cells")
        await you.does("1 2 down 3 enter", "clump of 12")
    objects = saved(service, revision).objects
    labels = ["4", "clump", "16", "debris", "foreign", "8", "4"]
    assert [item.label for item in objects[:7]] == labels
    assert (objects[0].corrected, objects[1].coenobia) == (False, 3)


async def test_marked_objects_change_and_come_back_together(service):
    counted(service)
    async with reviewing(service) as you:
        await you.does("space right space", "2 marked", "[*] 4 cells")
        await you.does("d", "192 cells", "1 edit saved")
        await you.does("end u", "200 cells", ": 1 of 50")  # the cursor shows what was undone
        await you.does("y", "192 cells")
        await you.does("y", "nothing to redo")


async def test_filters_by_class_reason_and_square(service):
    counted(service)
    async with reviewing(service) as you:
        await you.does("2 d d", "3 edits saved")
        await you.does("tab", "2 cells: 1 of 1")
        await you.does("tab tab", "debris: 1 of 2")
        await you.does("slash", "square A1")
        await you.does("end enter", "square E5: 1 of 2")
        assert you.page.gallery.order == [24, 49]


async def test_a_review_resumes_after_a_crash_and_publishes_once(service):
    revision = counted(service)
    async with reviewing(service) as you:
        await you.does("8 8", "2 edits saved")
    async with at_terminal(service.socket) as you:
        await you.sees("Enter resumes the saved review", "without your corrections", "200 cells")
        await you.does("f", "corrections are not published")
        await you.does("enter", "208 cells", "2 edits saved")
        assert you.page.gallery.chosen == 2
        await you.does("a", "Was     2,000,000", "Now     2,080,000")
        await you.does("k", "accepted as revision")
    head = service.store.samples.get(revision.sample.id)
    assert (head.number, head.sample.accepted, head.sample.state) == (
        revision.number + 1,
        True,
        "open",
    )


async def test_a_loading_that_arrives_during_the_review_is_not_accepted_unseen(service):
    sample = counted(service).sample
    async with reviewing(service) as you:
        counted(service, sample_id=sample.id)
        await you.does("a", "changed during the review")
    assert not service.store.samples.get(sample.id).sample.accepted


async def test_a_count_that_changes_behind_the_question_is_not_accepted(service):
    sample = counted(service).sample
    async with reviewing(service) as you:
        await you.does("a", "Now     2,000,000")
        service.store.reviews.edit(sample.id, sample.loadings[0].id, [SetObject(3, 16)])
        await you.does("f", "changed from elsewhere")
        assert not service.store.samples.get(sample.id).sample.accepted
        await you.does("a", "Now     2,120,000")


async def test_a_flagged_count_is_not_accepted_by_repeated_keys(service):
    flagged = replace(graded_count(), flags=(Note("x", "Too dark.", "Add light."),))
    sample = counted(service, count=flagged).sample
    async with reviewing(service) as you:
        await you.until(lambda: you.page.gallery.seen)
        await you.does("a", "Seen    6 of 50 objects", "undiluted", "! Too dark.")
        await you.does("a a enter", "1 of 50")
        assert not service.store.samples.get(sample.id).sample.accepted
        await you.does("a", "Accept despite the flag")
        await you.does("f", "Reviewed and accepted")


async def test_keys_typed_ahead_of_a_dialog_correct_nothing(service):
    revision = counted(service)
    async with reviewing(service) as you:
        with service.store._database.transaction():  # so the question is slow to come
            await you.press("a", "f", "8")
        await you.sees("Accept A")
    assert not any(item.corrected for item in saved(service, revision).objects)


@pytest.mark.parametrize("key", ["ctrl+q", "ctrl+c"])
async def test_quitting_waits_for_the_corrections_typed_before_it(service, key):
    revision = counted(service)
    async with reviewing(service) as you:
        you.burst(*"8888", key)
        await you.until(lambda: you.app.return_code == 0)
    assert saved(service, revision).cells == 216


async def test_the_cursor_goes_back_to_the_first_correction_that_was_lost(service, monkeypatch):
    def fail(*_):
        raise Refusal("disk-full", "The disk is full.")

    counted(service)
    async with reviewing(service) as you:
        await you.does("8", "1 edit saved")
        monkeypatch.setattr(service.store.reviews, "_log", fail)
        you.burst(*"22", "escape")
        await you.sees("Not saved", "The disk is full", "2 of 50")
        await you.does("space space d", "Not saved", "2 marked", "2 of 50")


async def test_an_undo_out_of_sight_says_what_it_did(service):
    counted(service)
    async with reviewing(service) as you:
        await you.does("end 8", "That was the last object", "1 edit saved")
        await you.does("s", "Square E5")
        await you.does("x enter", "2 edits saved", "Square A1")
        await you.does("u", "Square E5 is counted again")
        await you.does("u", "went from 8 cells to 4 cells")


async def test_a_squares_photo_comes_once_the_service_is_back(tmp_path):
    place = {"folder": tmp_path / "store", "socket": tmp_path / "s"}
    async with at_terminal(place["socket"]) as you:
        with simulated_service(settings(), **place) as service:
            counted(service)
            await you.sees("200 cells")
            await you.does("r", "1 of 50")
        await you.sees("SERVICE LOST")
        await you.does("s", "Square A1")
        await you.does("8", "Not saved")
        with simulated_service(settings(), **place):
            await you.sees("At the cross: 4 cells")
            await you.does("8", "1 edit saved", "204 cells")


async def test_edits_from_another_terminal_show_with_the_next_key(service):
    sample = counted(service).sample
    async with reviewing(service) as you:
        service.store.reviews.edit(sample.id, sample.loadings[0].id, [SetObject(3, 16)])
        await you.does("2", "210 cells", "16 cells √")


async def test_a_missed_coenobium_is_added_once_where_the_cross_is(service):
    revision = counted(service)
    async with reviewing(service) as you:
        await you.does("s", "Square A1 8 cells", "At the cross: 4 cells")
        await you.does("enter", "Square B1", "nothing counted")
        await you.until(lambda: you.page.picture.pixels is not None)
        await you.does("plus right right down", "×2")
        you.burst(*"22")
        await you.sees("2 edits saved", "Square B1 10 cells", "At the cross: 2 cells")
        [added] = saved(service, revision).objects[50:]
        assert added.centre_um == pytest.approx((305.75, 102.875))
        await you.does("escape", "of 51")
        await you.does("end u u", "0 edits saved", "of 50")


async def test_a_click_points_at_what_the_picture_shows_there(service):
    revision = counted(service)
    async with reviewing(service, size=(160, 50)) as you:
        await you.does("s", "Square A1")
        await you.does("enter v", "Square B1", "nothing counted")
        picture = you.page.picture
        await you.until(lambda: picture.pixels is not None)
        blue, green, red = np.moveaxis(picture.pixels.astype(int), 2, 0)
        y, x = np.argwhere((green - blue > 60) & (green > red))[0].tolist()
        await you.pilot.click(picture, offset=(x, y // 2 + 1))
        await you.does("8", "1 edit saved", "Square B1 12 cells")
    assert len(saved(service, revision).objects) == 50


async def test_an_excluded_square_leaves_the_count_with_its_volume(service):
    counted(service)
    async with reviewing(service) as you:
        await you.does("s", "Square A1")
        await you.does("x", "excluded", "192 cells", "2,000,000 cells/mL")
        await you.does("escape", "of 48")
        await you.does("u", "of 50")
