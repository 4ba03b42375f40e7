"""Which photos in a folder belong to one load, told from their names."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.photos import SUFFIXES

HALVES = {"upper": 0, "top": 0, "lower": 1, "bottom": 1}
LETTER = r"[^\W\d_]"
WORD_BREAK = rf"(?:(?<!{LETTER})|(?!{LETTER})|(?<=[a-z])(?=[A-Z]))"  # "flaskUpper" is two words
HALF = re.compile(rf"{WORD_BREAK}(?ai:{'|'.join(HALVES)}){WORD_BREAK}")
GAP = "[ _-]?"
TILE = re.compile(rf"{WORD_BREAK}(?ai:tile{GAP}\d+|r(ow)?{GAP}\d+{GAP}c(ol|olumn)?{GAP}\d+)")


@dataclass(frozen=True)
class Load:
    name: str  # the photos' path within the folder, less the word that tells them apart
    photos: tuple[Path, ...]
    fault: str = ""  # why these photos cannot be taken for one whole load


def find_loads(folder: Path) -> list[Load]:
    """The loads in a folder and those below it, in natural order.

    Photos are one load when their names differ only in upper and lower, top and bottom, the
    number after "tile", or a row and column. Any other photo is a load by itself.
    """
    groups: dict[tuple[Path, str, str], list[Path]] = defaultdict(list)
    for photo in _photos_under(folder):
        marker = _marker(photo)
        if marker is None:
            groups[photo.parent, "alone", photo.name].append(photo)
        else:
            groups[photo.parent, marker.re.pattern, _unmarked(marker).casefold()].append(photo)
    if not groups:
        raise UsageError(f"{printable(folder)} holds no JPEG, PNG, TIFF or BMP photos.")
    loads = (_load(folder, photos) for photos in groups.values())
    return sorted(loads, key=lambda load: _natural(load.name))


def _photos_under(folder: Path) -> list[Path]:
    def unreadable(error: OSError) -> None:
        raise UsageError(f"{printable(error.filename)} cannot be listed: {error.strerror}.")

    photos = []
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        # Hidden names are thumbnails and the "._" twins that macOS leaves on USB sticks.
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        photos += [Path(parent, name) for name in names if not name.startswith(".")]
    photos = [photo for photo in photos if photo.suffix.lower() in SUFFIXES]
    return sorted(photos, key=lambda photo: _natural(str(photo)))


def _marker(photo: Path) -> re.Match[str] | None:
    """The last such word, so that "top-flask-lower" is the lower half of "top-flask"."""
    markers = [*HALF.finditer(photo.stem), *TILE.finditer(photo.stem)]
    return max(markers, key=lambda marker: marker.start(), default=None)


def _unmarked(marker: re.Match[str]) -> str:
    before, after = marker.string[: marker.start()], marker.string[marker.end() :]
    return "-".join(filter(None, (before.rstrip(" _.-"), after.strip(" _.-"))))


def _load(folder: Path, photos: list[Path]) -> Load:
    first = photos[0]
    marker = _marker(first)
    stem = first.name if marker is None else _unmarked(marker)
    name = printable((first.parent.relative_to(folder) / stem).as_posix())
    if name == ".":
        name = printable(folder.resolve().name)
    if marker is None or marker.re is TILE:
        return Load(name, tuple(photos))
    halves = {HALVES[m[0].casefold()]: photo for photo in photos if (m := _marker(photo))}
    if len(halves) == len(photos) == 2:
        return Load(name, (halves[0], halves[1]))
    names = ", ".join(printable(photo.name) for photo in photos)
    return Load(name, tuple(photos), f"A pair is one upper and one lower photo, but found {names}.")


def _natural(text: str) -> list[str | int]:
    """Day 2 before day 10."""
    parts = re.split(r"(\d+)", text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
