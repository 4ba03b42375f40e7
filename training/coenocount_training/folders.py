"""Pictures in a folder for each class."""

from pathlib import Path

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.photos import SUFFIXES


def class_pictures(folder: Path) -> list[Path]:
    """In order, from `folder`, so that the first part of each is its class. None is hidden."""
    names = sorted(
        path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES
    )
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise UsageError(f"{printable(folder)} needs a subfolder of pictures for each class.")
    if stray := next((name for name in names if len(name.parts) < 2), None):
        raise UsageError(
            f"{printable(folder / stray)} lies in no class folder. Move it into one, or name the "
            "folder that holds the class folders."
        )
    return names
