"""Checks on what a person types."""

import unicodedata
from datetime import UTC, datetime

from coenocount.clock import JUMP_S, Moment
from coenocount.errors import UsageError

MAX_NAME = 80
MAX_NOTE = 1000
YEARS = range(1970, 2200)


def clean_text(text: str, what: str, limit: int = MAX_NAME) -> str:
    """One line in one Unicode form, so that names which look the same are the same."""
    text = " ".join(unicodedata.normalize("NFC", text.replace("\ufeff", "")).split())
    if len(text) > limit:
        raise UsageError(f"The {what} is longer than {limit} characters. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise UsageError(f"The {what} holds a control character. Type it again.")
    return text


def clean_note(text: str) -> str:
    return clean_text(text, "note", MAX_NOTE)


def clean_past_time(at: datetime | None, now: Moment, what: str) -> datetime:
    """None means now. A time in the future would keep a sample looking fresh."""
    if at is None:
        return now.utc
    at = clean_time(at, what)
    if now.synchronised and (at - now.utc).total_seconds() > JUMP_S:
        raise UsageError(f"The {what} is in the future. Check the date and the time zone.")
    return at


def clean_time(at: datetime, what: str) -> datetime:
    if at.utcoffset() is None:
        raise UsageError(f"The {what} has no time zone. Add one, as in 2026-03-02T09:00+01:00.")
    if at.year not in YEARS:
        raise UsageError(f"The {what} is in the year {at.year}. Check the date.")
    return at.astimezone(UTC)


def check_position(position_um: float) -> None:
    check_range(position_um, -1e5, 1e5, "position in µm")


def check_range(value: float, low: float, high: float, what: str) -> None:
    if not low <= value <= high:  # NaN fails this too
        raise UsageError(f"The {what} must be between {low:g} and {high:g}, not {value:g}.")
