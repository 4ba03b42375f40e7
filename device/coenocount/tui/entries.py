"""From what is typed in a form to values. Pure."""

import re
from datetime import datetime, timedelta

from coenocount.errors import UsageError

TIME_HINT = "now, 09:30 or 2026-03-02 09:30"
_NUMBER = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.IGNORECASE)
_TIME = re.compile(r"(?:(\d{4})-(\d\d?)-(\d\d?)[ T]+)?(\d\d?)[:.](\d\d)")
LONGEST_NIGHT = timedelta(hours=12)


def number(text: str, what: str, empty: float | None = None) -> float:
    """A decimal comma is fine, unless it could as well separate thousands."""
    text = text.strip()
    if not text and empty is not None:
        return empty
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise UsageError(f"{what}: {text} could mean {either}. Type one of those.")
    if not _NUMBER.fullmatch(text):
        raise UsageError(f"{what}: type a number, such as 0.5.")
    return float(text.replace(",", "."))


def whole_number(text: str, what: str, empty: int | None = None) -> int:
    text = text.strip()
    if not text and empty is not None:
        return empty
    if not re.fullmatch(r"\d{1,9}", text):
        raise UsageError(f"{what}: type a whole number.")
    return int(text)


def local_time(text: str, what: str, now: datetime) -> datetime | None:
    """None means now, by the rig's clock. Just after midnight, 23:50 means yesterday's."""
    if text.strip().lower() in ("", "now"):
        return None
    wrong = UsageError(f"{what}: type {TIME_HINT}.")
    if not (found := _TIME.fullmatch(text.strip())):
        raise wrong
    now = now.astimezone().replace(tzinfo=None)
    year, month, day = map(int, found.groups()[:3]) if found[1] else now.timetuple()[:3]
    try:
        at = datetime(year, month, day, int(found[4]), int(found[5]))
        if not found[1] and at - now > LONGEST_NIGHT:
            at -= timedelta(days=1)
        return at.astimezone()
    except (ValueError, OverflowError):
        raise wrong from None


def time_text(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"
