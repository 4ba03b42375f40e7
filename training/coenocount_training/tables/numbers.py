"""Numbers as spreadsheets show them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable

POINT, COMMA = ".", ","

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−–", "0123456789---")
_POWER = re.compile(r"\s*[x×*·]\s*10(?:\^|(?=[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]))")
_FORMS = {
    mark: re.compile(
        rf"[+-]?(?:\d+|[1-9]\d{{0,2}}(?:[{other}\s'’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
        rf"|(?=[{mark}]\d))(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, other in ((POINT, COMMA), (COMMA, POINT))
}
_PLAIN = {
    mark: str.maketrans({mark: ".", **dict.fromkeys(f"{other} '’\u00a0\u202f\u2009")})
    for mark, other in ((POINT, COMMA), (COMMA, POINT))
}


def parse_number(text: str, decimal_mark: str) -> float | None:
    """None where the text is no finite number with that decimal mark. 25% is 0.25."""
    if not text.isascii() or "^" in text:
        text = _POWER.sub("e", text).translate(_SUPERSCRIPTS)
    divisor = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    if not _FORMS[decimal_mark].fullmatch(text):
        return None
    try:
        value = float(text.translate(_PLAIN[decimal_mark])) / divisor
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def shown_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read in only one way."""
    for text in texts:
        marks = [mark for mark in (POINT, COMMA) if parse_number(text, mark) is not None]
        if len(marks) == 1:
            return marks[0]
    return None
