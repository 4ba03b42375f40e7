"""A class as a person names it, in a folder's name or a table's column."""

import re

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.vision.objects.model import CLUMP, DEBRIS, FOREIGN
from coenocount_training.examples import coenobium_class

_NAME = re.compile(rf"(?:({CLUMP})[ _-]*)?0*([1-9]\d{{0,2}})(?:[ _-]*cells?)?", re.ASCII)


def parse_class(name: str, where: str) -> tuple[str, int]:
    """The model's class and the number of cells."""
    plain = name.strip().casefold()
    if plain in (DEBRIS, "0"):
        return DEBRIS, 0
    if plain == FOREIGN:
        return FOREIGN, 1
    if not (match := _NAME.fullmatch(plain)):
        raise UsageError(
            f"{where}: '{printable(name)}' is not a class. Use a number of cells such as 4, "
            f"{DEBRIS}, {FOREIGN}, or {CLUMP} with its number of cells, as in {CLUMP}-6."
        )
    cells = int(match[2])
    return CLUMP if match[1] else coenobium_class(cells), cells


def class_name(label: str, cells: int) -> str:
    """The name that `parse_class` reads back."""
    return {DEBRIS: DEBRIS, FOREIGN: FOREIGN, CLUMP: f"{CLUMP}-{cells}"}.get(label, str(cells))
