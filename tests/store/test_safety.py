"""Migrations, backups, retention and the disk."""

import io
import sqlite3
import threading
import uuid
import zipfile

import pytest

from coenocount.clock import SimulatedClock
from coenocount.errors import UsageError
from coenocount.lab.edits import SetObject
from coenocount.lab.policy import StoragePolicy
from coenocount.store.database import FILE_NAME, Database
from coenocount.store.photos import PhotoFile
from coenocount.store.rescue import rescue
from coenocount.store.schema import MIGRATIONS
from coenocount.store.store import Store
from tests.rig.helpers import refused
from tests.store.bench import HOUR_S, NO_WAIT, Bench

DAY_S = 24 * HOUR_S


def test_a_migration_takes_a_snapshot_and_the_older_program_then_refuses_the_store(tmp_path):
    with Bench(tmp_path).store:
        pass
    Database(tmp_path, (*MIGRATIONS, "DELETE FROM cultures")).close()
    before = (tmp_path / FILE_NAME).read_bytes()
    with refused("store-newer"):
        Database(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before
    with (tmp_path / f"snapshots/version-{len(MIGRATIONS)}-1.zip").open("rb") as snapshot:
        rescue(tmp_path, snapshot, SimulatedClock(), NO_WAIT)
    with Store(tmp_path, SimulatedClock()) as store:
        assert len(store.cultures.all()) == 2


def test_a_migration_that_fails_changes_nothing(bench):
    bench.store.close()
    with pytest.raises(sqlite3.OperationalError):
        Database(bench.folder, (*MIGRATIONS, "DELETE FROM cultures; SELECT * FROM nothing_here"))
    bench.restart()
    assert len(bench.store.cultures.all()) == 2


@pytest.mark.parametrize("sql", ["UPDATE revisions SET record = ''", "DELETE FROM analyses"])
def test_the_past_cannot_be_overwritten(bench, sql):
    bench.sample()
    with pytest.raises(sqlite3.IntegrityError, match="never overwritten"):
        bench.store._database.rows(sql)


def test_a_result_is_not_stored_without_its_message(bench):
    sample, database = bench.open(), bench.store._database
    database.rows("CREATE TRIGGER t BEFORE INSERT ON outbox BEGIN SELECT RAISE(ABORT, 'no'); END")
    with pytest.raises(sqlite3.IntegrityError):
        bench.load(sample)
    assert bench.store.samples.get(sample).sample.loadings == ()
    assert len(bench.store.loadings.unanalysed()) == 1


def test_a_backup_brings_everything_to_a_new_card(bench, tmp_path):
    revision = bench.sample()
    loading = revision.sample.id, revision.sample.loadings[0].id
    bench.store.reviews.edit(*loading, [SetObject(0, 8)])
    (settings := tmp_path / "mine.toml").write_text("[lamp]\npin = 17\n")
    (model := tmp_path / "mine.onnx").write_bytes(b"weights")
    backup = bench.backup(settings=settings, models=[model])
    restored = rescue(tmp_path / "new", backup, bench.clock, NO_WAIT)
    assert restored.settings.read_text() == settings.read_text()
    assert [path.read_bytes() for path in restored.models] == [b"weights"]
    with Store(tmp_path / "new", bench.clock) as store:
        assert (store.problems(), store.samples.history()) == ([], [revision])
        assert store.reviews.get(*loading) == bench.store.reviews.get(*loading)
        assert store.outbox.pending() == bench.store.outbox.pending()
        assert store.photos.of(loading[1])[0].path.is_relative_to(tmp_path / "new")


def test_backups_taken_while_counting_goes_on_are_whole(bench, tmp_path):
    counting = threading.Thread(target=lambda: [bench.sample(10) for _ in range(20)])
    counting.start()
    backups = [bench.backup() for _ in range(4)]
    counting.join()
    for number, backup in enumerate(backups):
        restored = rescue(tmp_path / str(number), backup, bench.clock, NO_WAIT)
        assert restored.contents.missing_photos == 0


@pytest.mark.parametrize("damage", ["cut", "flipped", "other zip", "no database"])
def test_a_damaged_backup_changes_nothing(bench, damage):
    content, file = bytearray(bench.backup().getvalue()), io.BytesIO()
    kept = bench.sample()
    if damage == "cut":
        file.write(content[:-30])
    elif damage == "flipped":
        content[len(content) // 2] ^= 1
        file.write(content)
    else:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("notes.txt" if damage == "other zip" else FILE_NAME, "text" * 500)
    with refused("bad-backup"):
        bench.store.restore(file)
    assert bench.store.samples.history() == [kept]


def test_no_name_in_a_backup_or_an_import_leaves_the_stores_folder(bench, tmp_path):
    photo = PhotoFile("../../outside.jpg", b"pixels")
    bench.store.loadings.save_photos(bench.open(), [photo], "import")
    backup = bench.backup()
    with zipfile.ZipFile(backup, "a") as archive:
        for name in ("photos/../../outside", "models/../../outside", "../outside"):
            archive.writestr(name, "text")
    bench.store.restore(backup)
    assert list(tmp_path.iterdir()) == [bench.folder]


def test_photos_are_kept_for_ever_by_default(bench):
    bench.sample()
    bench.clock.advance(3650 * DAY_S)
    assert bench.store.photos.apply_retention() == 0


def test_retention_deletes_only_old_photos_of_closed_work(tmp_path):
    bench = Bench(tmp_path, storage=StoragePolicy(0, 0, keep_photos_days=30))
    old, in_review, still_open = bench.sample(), bench.sample(), bench.load(bench.open())
    bench.store.reviews.edit(
        in_review.sample.id, in_review.sample.loadings[0].id, [SetObject(0, 8)]
    )
    bench.clock.advance(31 * DAY_S)
    recent = bench.sample()
    bench.clock.synchronised = False
    assert bench.store.photos.apply_retention() == 0
    bench.clock.synchronised = True
    assert bench.store.photos.apply_retention() == 1
    with refused("no-photos"):
        bench.store.photos.of(old.sample.loadings[0].id)
    assert all(
        bench.store.photos.of(r.sample.loadings[0].id) for r in (in_review, still_open, recent)
    )
    assert (bench.store.problems(), bench.store.samples.get(old.sample.id)) == ([], old)
    bench.store.close()


def test_a_short_id_must_name_one_sample(bench, monkeypatch):
    ids = iter(["abcd0" + "0" * 27, "abcdf" + "f" * 27])
    monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(next(ids)))
    bench.open()
    second = bench.open()
    assert bench.store.samples.find(" ABCDF ") == bench.store.samples.find(second) == second
    with pytest.raises(UsageError, match="Several"):
        bench.store.samples.find("abcd")
