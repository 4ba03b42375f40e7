"""Times as people type and read them: in this computer's zone unless another is named."""

import re
from datetime import date, datetime, timedelta

from coenocount.errors import UsageError

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_TIME_OF_DAY = re.compile(r"\d?\d:\d\d(:\d\d)?")
_DAY_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")


def moment(text: str | None) -> datetime | None:
    """`09:30` is today."""
    if text is None:
        return None
    text = " ".join(text.split()).upper()
    try:
        if _TIME_OF_DAY.fullmatch(text):
            return _zoned(datetime.fromisoformat(f"{date.today()}T{'0' * (text[1] == ':')}{text}"))
        if _DAY_AND_TIME.fullmatch(text):
            return _zoned(datetime.fromisoformat(text))
    except UsageError:
        raise
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"{text!r} is not a time. Write it as 09:30 or 2026-03-02T09:30.")


def bound(text: str | None, *, is_end: bool) -> datetime | None:
    """One end of a period. A date alone takes in the whole of that day."""
    if text is None or not _DAY.fullmatch(text.strip()):
        return moment(text)
    try:
        return (datetime.fromisoformat(text.strip()) + timedelta(days=is_end)).astimezone()
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a date. Write it as 2026-03-02.") from None


def shown(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def _zoned(at: datetime) -> datetime:
    if at.tzinfo is None and at.astimezone() != at.replace(fold=1).astimezone():
        raise UsageError(
            f"The clocks changed around {at:%Y-%m-%d %H:%M}. Add the zone, as in "
            f"{at:%Y-%m-%dT%H:%M}+01:00."
        )
    return at if at.tzinfo else at.astimezone()
