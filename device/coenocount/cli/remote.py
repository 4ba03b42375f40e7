"""What the commands that talk to the service share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

from typer import Argument, Exit, Option

from coenocount.cli.exits import REFUSED
from coenocount.errors import UsageError

if TYPE_CHECKING:
    from coenocount.lab.revision import Revision
    from coenocount.service.operations import Operations

SampleId = Annotated[str, Argument(metavar="SAMPLE", help="Its id, or the first few characters.")]
CultureName = Annotated[str, Argument(metavar="CULTURE")]
OnlyCulture = Annotated[str | None, Option("--culture", metavar="NAME", help="Only this culture.")]
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for the record.")]


def service() -> "Operations":
    from coenocount.service.client import connect

    return connect()


def find_sample(start: str) -> tuple["Operations", str]:
    operations = service()
    return operations, operations.samples.find(start)


def print_record(record: object, kind: Any = None) -> None:
    from pydantic import TypeAdapter

    print(TypeAdapter(kind or type(record)).dump_json(record).decode())


def show(revision: "Revision", as_json: bool) -> None:
    if as_json:
        print_record(revision)
    else:
        from coenocount.cli.records import show_sample

        show_sample(revision)


def show_loading(revision: "Revision", as_json: bool) -> None:
    """A loading that gave no number is on record, and still ends the command as refused."""
    show(revision, as_json)
    if revision.cause == "failure":
        raise Exit(REFUSED)


@contextmanager
def output_file(path: Path, suffix: str) -> Iterator[BinaryIO]:
    """The suffix keeps a slip from replacing a photo. No zip is replaced: it may be a backup."""
    from coenocount.files import check_output, printable, writing_whole

    check_output(path)
    if path.suffix.lower() != suffix:
        raise UsageError(f"{printable(path)} must end in {suffix}.")
    if suffix == ".zip" and path.exists():
        raise UsageError(f"{printable(path)} exists already. Choose a new name.")
    with writing_whole(path) as file:
        yield file


def input_file(path: Path) -> BinaryIO:
    from coenocount.files import printable

    try:
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise UsageError(f"{printable(path)} is not an ordinary file.")
        return path.open("rb")
    except OSError as error:
        raise UsageError(f"{printable(path)} cannot be read: {error.strerror}.") from None
