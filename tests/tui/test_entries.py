import time
from datetime import UTC, datetime

import pytest

from coenocount.errors import UsageError
from coenocount.tui.entries import local_time, number, time_text


@pytest.fixture
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "value"), [(" 0.5 ", 0.5), ("0,5", 0.5), ("0,125", 0.125), (".5", 0.5), ("1e3", 1000)]
)
def test_numbers_as_people_type_them(text, value):
    assert number(text, "Volume") == value


@pytest.mark.parametrize(
    "text", ["", "1,000", "1:10", "nan", "inf", "-1", "1.000,5", "1_0", "5 µL"]
)
def test_a_doubtful_number_is_refused_by_name(text):
    with pytest.raises(UsageError, match="Volume"):
        number(text, "Volume")


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("0:05", "2026-03-01 23:05"),
        ("23.50", "2026-03-01 22:50"),  # ten minutes before midnight, so yesterday
        ("2025-07-01 09:30", "2025-07-01 07:30"),  # in summer time
    ],
)
def test_times_are_local(berlin, text, utc):
    at = local_time(text, "Drawn", datetime(2026, 3, 1, 23, 10, tzinfo=UTC))
    assert f"{at.astimezone(UTC):%Y-%m-%d %H:%M}" == utc
    assert local_time(time_text(at), "Drawn", datetime.now()) == at


@pytest.mark.parametrize("text", ["25:00", "3/2/26 9:00", "2026-02-30 09:00", "0001-01-01 00:00"])
def test_an_impossible_time_is_refused_by_name(berlin, text):
    with pytest.raises(UsageError, match="Drawn"):
        local_time(text, "Drawn", datetime.now())
