"""Write a file so that neither a failure nor a mistyped name destroys another."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from coenocount.errors import UsageError

DRAFT = ".part"


def printable(name: str | os.PathLike[str]) -> str:
    """A name that stays on one line and cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in os.fspath(name))


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a place that cannot be written, before the work that would fill it."""
    name = printable(path)
    # os.path answers False where pathlib raises, as for a name that is too long.
    if os.path.exists(path):  # noqa: PTH110
        if not path.is_file():
            raise UsageError(f"{name} is not an ordinary file. Name a file to write.")
        if any(os.path.exists(other) and path.samefile(other) for other in inputs):  # noqa: PTH110
            raise UsageError(f"{name} is one of the inputs. Choose another name to write.")
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise UsageError(f"{name} cannot be written: its folder is missing or read-only.")


def write_whole(path: Path, content: bytes) -> None:
    with writing_whole(path) as file:
        file.write(content)


@contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """Afterwards the file holds either all that was written or what it held before."""
    # Not hidden, so that what a kill leaves of a large backup is seen.
    draft = path.with_name(f"{path.name[:40]}.{uuid.uuid4().hex[:8]}{DRAFT}")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UsageError(f"{printable(path)} cannot be written: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()
