"""Exports and reports. They are written here, with the technician's rights, not by the service."""

import os
import re
import tempfile
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from coenocount.errors import UsageError
from coenocount.files import check_output, printable, write_whole
from coenocount.lab.sample import Sample
from coenocount.service.operations import Operations
from coenocount.tui.result import name_of
from coenocount.tui.session import ask
from coenocount.tui.widgets.dialogs import Choice
from coenocount.tui.widgets.form import Entry, Form, Values


def file_form(title: str, stem: str, suffix: str, content: Callable[[], bytes]) -> Form[str]:
    """Gives a sentence that says where the file went. No file is ever replaced."""

    def write(typed: str) -> str:
        if not typed.strip():
            raise UsageError("Type a name for the file.")
        path = Path(os.path.expanduser(typed.strip())).absolute()  # noqa: PTH111 (it never raises)
        check_output(path)
        if os.path.lexists(path):
            raise UsageError(f"{printable(path)} exists already. Choose another name.")
        write_whole(path, content())
        return f"Saved as {printable(path)}"

    async def save(values: Values) -> str:
        return await ask(write, values["file"])

    stem = re.sub(r"[^\w]+", "-", stem).strip("-")[:40] or "culture"
    entries = [Entry("file", "File", f"{stem}-{datetime.now():%Y%m%d-%H%M%S}{suffix}")]
    folder = f"In {printable(Path.cwd())}, unless you type a folder too."
    return Form(title, entries, {"enter": ("Save", save)}, intro=folder)


def report_form(operations: Operations, sample: Sample) -> Form[str]:
    def content() -> bytes:
        return operations.archive.report(sample.id).encode()

    return file_form("Report", name_of(sample), ".html", content)


def exports(
    operations: Operations, culture: str | None, sample: Sample | None
) -> list[Choice[Callable[[], Form[str]]]]:
    """Of one culture, or of all."""
    stem, export = culture or "all", operations.archive.export
    files = {
        "c": ("Samples as CSV", ".csv", partial(export, "csv", culture)),
        "l": ("Loadings as CSV", "-loadings.csv", partial(export, "loadings-csv", culture)),
        "j": ("Samples as JSON", ".json", partial(export, "json", culture)),
        "t": (
            "Reviewed objects as a training set",
            ".zip",
            partial(_training_set, operations, culture),
        ),
    }
    choices: list[Choice[Callable[[], Form[str]]]] = [
        Choice(words, partial(file_form, words, stem, suffix, content), key)
        for key, (words, suffix, content) in files.items()
    ]
    if sample is not None:
        choices.insert(
            0, Choice("Report on this sample", partial(report_form, operations, sample), "p")
        )
    return choices


def _training_set(operations: Operations, culture: str | None) -> bytes:
    with tempfile.TemporaryFile() as file:
        operations.archive.training_set(file, culture)
        file.seek(0)
        return file.read()
