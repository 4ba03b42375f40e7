import csv
import math

import pytest

from coenocount.reports.training_set import read_training_set
from coenocount.tui.history.page import BATCH
from tests.tui.driving import at_terminal, counted

pytestmark = pytest.mark.asyncio


def hand_counted(service, culture, numbers, every_h=24):
    service.store.cultures.add(culture)
    for number in numbers:
        service.clock.advance(every_h * 3600)
        sample_id = service.store.samples.open(culture).sample.id
        service.operations.loadings.hand_count(sample_id, {2: number, 4: number})
        service.store.samples.finish(sample_id)


async def test_growth_mix_and_a_logged_harvest(service):
    hand_counted(service, "A", [50, 100, 200])
    hand_counted(service, "B", [10])
    async with at_terminal(service.socket) as you:
        await you.sees("►1 A")
        await you.does(
            "h", f"Growth {math.log(2):.2f}/day", "doubling 24 h", "1.20e7", "Samples: 3"
        )
        await you.does("tab", "Coenobia of", "100%")
        await you.does("h", "Harvest of A")
        await you.does("1 0 0 down 7 5 down 7 5", "Dilutes the culture ×4")
        await you.does("enter", "Logged:")
        [event] = service.store.cultures.events("A")
        assert (event.kind, event.factor) == ("harvest", 4)
        await you.does("l", "harvest ×4")
        await you.does("enter", "Keep it")
        await you.does("v", "Samples: 3")
        assert service.store.cultures.events("A") == []
        await you.does("right", "◄ B ►", "Samples: 1")
        await you.does("right", "All cultures", "Samples: 4")


async def test_older_samples_arrive_as_the_cursor_nears_them(service):
    service.store.cultures.add("A")
    for _ in range(BATCH + 5):
        service.store.samples.void(service.store.samples.open("A").sample.id)
    async with at_terminal(service.socket) as you:
        await you.sees("►1 A")
        await you.does("h", f"Samples: {BATCH} and more")
        await you.does("end", f"Samples: {BATCH + 5} ")


async def test_exports_are_written_here_and_replace_nothing(service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample_id = counted(service, "../A").sample.id
    (tmp_path / "mine.csv").write_text("kept")
    async with at_terminal(service.socket) as you:

        async def export(key, *phrases):
            await you.does("x", "Samples as CSV")
            await you.does(key, "File")
            await you.does("enter", *phrases)

        await you.sees("200 cells")
        await you.does("h", "Samples: 1")
        await export("t", "Accept some first")
        await you.does("escape", "Samples: 1")
        service.store.reviews.accept(sample_id)
        for key in "tcp":
            await export(key, "Saved as")
        await you.does("x", "Samples as CSV")
        await you.does("c", "File")
        await you.type("mine.csv")
        await you.does("enter", "exists")

    [table], [report], [training] = (
        list(tmp_path.glob(f"A-*.{x}")) for x in ("csv", "html", "zip")
    )
    [row] = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert float(row["cells_per_ml"]) == 2e6
    assert "2,000,000" in report.read_text()
    assert [loading.count.cells for loading in read_training_set(training)] == [200]
    assert (tmp_path / "mine.csv").read_text() == "kept"
