from contextlib import asynccontextmanager

import numpy as np
import pytest

from coenocount.lab.edits import SetObject
from tests.tui.driving import at_terminal, counted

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
        await you.sees("Enter resumes the saved review", "200 cells")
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
        await you.does("a", "Accept A")
        await you.does("a", "changed during the review")
    assert not service.store.samples.get(sample.id).sample.accepted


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
