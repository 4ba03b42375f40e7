"""What a subscriber believes after a restore."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from coenocount.errors import UsageError
from coenocount.lab.sample import Dilution
from coenocount.store.database import FILE_NAME
from coenocount.store.rescue import rescue
from coenocount.store.store import Store
from coenocount.telemetry.record import CountRecord
from tests.store.bench import HOUR_S, NO_WAIT


class Subscriber:
    """Holds each sample's highest revision, on each culture's topic."""

    def __init__(self, bench):
        self.bench, self.latest, self.heard = bench, {}, {}

    def listen(self):
        news = [CountRecord.of(revision, "rig") for revision in self.bench.drain()]
        for record in news:
            assert self.heard.setdefault((record.id, record.revision), record) == record
            known = self.latest.get((record.id, record.culture))
            assert known is None or record.revision > known.revision
            self.latest[record.id, record.culture] = record
        return news

    def agrees(self):
        heads = (r for r in self.bench.store.samples.history() if r.sample.loadings)
        records = (CountRecord.of(head, "rig") for head in heads)
        stored = {r.model_dump_json() for r in records if r.status != "retracted"}
        return stored == {
            r.model_dump_json() for r in self.latest.values() if r.status != "retracted"
        }


def test_later_counts_are_retracted_and_changed_ones_need_a_person(bench):
    bench.prove_model()
    kept, corrected, voided = (bench.sample(after_h=1) for _ in range(3))
    backup, subscriber = bench.backup(), Subscriber(bench)
    bench.store.samples.correct(corrected.sample.id, dilution=Dilution(10, 1))
    bench.store.samples.void(voided.sample.id)
    bench.store.cultures.add("C")
    later = bench.sample(culture="C")
    subscriber.listen()
    since = bench.store.restore(backup).superseded
    assert (since.retracted, since.reopened) == (1, 2)
    assert [(r.id, r.cause, r.unfit_reason.code) for r in subscriber.listen()] == [
        (corrected.sample.id, "restored", "open"),
        (voided.sample.id, "restored", "open"),
        (later.sample.id, "restored", "retracted"),
    ]
    assert subscriber.agrees() and bench.store.samples.get(kept.sample.id) == kept
    assert bench.store.samples.finish(corrected.sample.id).verdict.result.dilution == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_subscriber_ends_up_with_the_records_after_any_restores(bench, seed):
    rng, subscriber, store = random.Random(seed), Subscriber(bench), bench.store
    ids, backups = [bench.open()], [bench.backup()]
    steps = (
        lambda: ids.append(bench.open(rng.choice("AB"))),
        lambda: bench.load(rng.choice(ids), rng.choice((20, 200)), finish=rng.random() < 0.5),
        lambda: bench.load(ids[-1], 20),
        lambda: store.reviews.accept(rng.choice(ids), finish=True),
        lambda: store.samples.correct(rng.choice(ids), culture=rng.choice("AB")),
        lambda: store.samples.void(rng.choice(ids)),
        lambda: store.cultures.log_event("A", "dilution", 2),
        lambda: backups.append(bench.backup()),
        lambda: store.restore(rng.choice(backups)),
        subscriber.listen,
    )
    for _ in range(80):
        bench.clock.advance(60)
        with suppress(UsageError):
            rng.choice(steps)()
    subscriber.listen()
    assert subscriber.agrees() and store.problems() == []


def test_dilutions_outlast_a_restore_under_their_own_numbers(bench):
    cultures = bench.store.cultures
    mistaken = cultures.log_event("A", "harvest", None)
    backup = bench.backup()
    cultures.void_event(mistaken.id)
    twins = [cultures.log_event("A", "dilution", 2) for _ in range(2)]
    for _ in range(2):
        bench.store.restore(backup)
        assert cultures.events("A") == twins


def test_the_snapshot_undoes_a_restore(bench):
    backup, lost = bench.backup(), bench.sample()
    with bench.store.restore(backup).snapshot.open("rb") as snapshot:
        bench.store.restore(snapshot)
    assert bench.store.samples.get(lost.sample.id).sample == lost.sample
    assert bench.store.reviews.published_count(lost.sample.id, lost.sample.loadings[0].id).cells
    assert bench.store.problems() == []


def test_a_damaged_store_still_tells_what_was_published(bench):
    backup, later = bench.backup(), bench.sample()
    bench.store.close()
    with closing(sqlite3.connect(bench.folder / FILE_NAME)) as database:
        sql = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?"
        page, size = database.execute(sql, ["analyses"]).fetchone()
    with (bench.folder / FILE_NAME).open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert rescue(bench.folder, backup, bench.clock, NO_WAIT).snapshot.is_dir()
    bench.restart()
    [retraction] = bench.drain()
    assert (retraction.verdict.status, retraction.number) == ("retracted", later.number + 1)


def test_one_backup_on_card_after_card_repeats_no_revision_number(bench, tmp_path):
    sample, numbers = bench.sample().sample.id, []
    backup = bench.backup()
    for card in ("second", "third"):
        bench.clock.advance(HOUR_S)
        rescue(tmp_path / card, backup, bench.clock, NO_WAIT)
        with Store(tmp_path / card, bench.clock) as store:
            numbers += [store.samples.correct(sample, note=note).number for note in "ab"]
    assert numbers == sorted(set(numbers))
