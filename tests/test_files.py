import os

import pytest

from coenocount import UsageError
from coenocount.files import check_output, write_whole


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_under_another_name(tmp_path, link):
    photo, alias = tmp_path / "upper.jpg", tmp_path / "alias.jpg"
    photo.touch()
    link(photo, alias)
    with pytest.raises(UsageError, match="one of the inputs"):
        check_output(alias, [tmp_path / "absent.jpg", photo])


@pytest.mark.parametrize("name", [".", "absent/counts.csv"])
def test_a_place_that_cannot_hold_a_file_is_refused(tmp_path, name):
    with pytest.raises(UsageError):
        check_output(tmp_path / name)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "counts.csv"
    write_whole(path, b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UsageError, match="No space"):
        write_whole(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
