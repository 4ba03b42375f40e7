import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, prompt

from coenocount.cli import options, remote
from coenocount.errors import Refusal, UsageError

if TYPE_CHECKING:
    from coenocount.lab.edits import Edit
    from coenocount.lab.revision import Revision
    from coenocount.service.operations import Operations

Number = Annotated[int, Argument(metavar="LOADING", help="Its number in `sample show`.")]
Finish = Annotated[bool, Option("--finish", help="Finish the sample with this loading.")]


def count(sample: remote.SampleId, finish: Finish = False, as_json: options.AsJson = False) -> None:
    """Photograph and count the chamber on the stage, once its timer has run out.

    A manual stage is guided view by view.
    """
    operations, sample_id = remote.find_sample(sample)
    status = operations.monitor.status()
    if status.space.level == "low":
        print(f"Warning: {status.space.message}", file=sys.stderr)
    _await_timer(operations, sample_id)
    if status.unattended:
        revision = operations.rig.count(sample_id, finish)
    else:
        revision = _guided(operations, sample_id, finish)
    remote.show_loading(revision, as_json)


def import_(
    sample: remote.SampleId,
    photos: Annotated[list[Path], Argument(metavar="PHOTO", readable=False)],
    separate: options.Separate = False,
    finish: Finish = False,
    as_json: options.AsJson = False,
) -> None:
    """Count the photos of one loading from files, and keep them."""
    from coenocount.files import printable
    from coenocount.photos import check_header
    from coenocount.service.wire import MAX_PHOTOS_MB, too_large
    from coenocount.store.photos import PhotoFile
    from coenocount.store.space import MB

    for path in photos:
        check_header(path)  # a mistyped name is no failed count
    if sum(path.stat().st_size for path in photos) > MAX_PHOTOS_MB * MB:
        raise too_large()
    operations, sample_id = remote.find_sample(sample)
    files = [PhotoFile(printable(path.name), path.read_bytes()) for path in photos]
    revision = operations.loadings.import_photos(sample_id, files, separate, finish)
    remote.show_loading(revision, as_json)


def hand_count(
    sample: remote.SampleId,
    tallies: Annotated[
        list[str], Argument(metavar="CELLS=COENOBIA", help="4=139 is 139 coenobia of 4 cells.")
    ],
    squares: Annotated[int, Option(metavar="N", help="How many 0.2 mm squares were counted.")] = 25,
    as_json: options.AsJson = False,
) -> None:
    """Enter a count made by eye. It goes through the same statistics."""
    by_cells: dict[int, int] = {}
    for tally in tallies:
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*=\s*(\d{1,9})\s*", tally)):
            raise UsageError(f"{tally!r} is no tally. Write 4=139 for 139 coenobia of 4 cells.")
        cells, coenobia = map(int, match.groups())
        if cells in by_cells:
            raise UsageError(f"Coenobia of {cells} cells are given twice. Give their sum.")
        by_cells[cells] = coenobia
    operations, sample_id = remote.find_sample(sample)
    remote.show(operations.loadings.hand_count(sample_id, by_cells, squares), as_json)


def objects(sample: remote.SampleId, number: Number) -> None:
    """List the objects in the counted squares, least certain first."""
    from coenocount.cli.rows import show_rows

    operations, sample_id, loading_id = _find(sample, number)
    found = operations.reviews.draft_count(sample_id, loading_id)
    rows = (
        (index, item.label, item.cells, f"{item.probability:.2f}", photo, f"{x:.0f}, {y:.0f}")
        for index, item in sorted(enumerate(found.objects), key=lambda pair: pair[1].probability)
        if found.is_counted(item)
        for photo, (x, y) in [(found.fields[item.field].photo, item.centre_px)]
    )
    show_rows(("Object", "Class", "Cells", "Probability", "Photo", "x, y"), rows, "None was found.")


def set_object(
    sample: remote.SampleId,
    number: Number,
    index: Annotated[int, Argument(metavar="OBJECT", help="Its number in `loading objects`.")],
    cells: Annotated[int, Argument(help="0 rejects it.")],
    reason: remote.Reason = "",
    as_json: options.AsJson = False,
) -> None:
    """Correct the number of cells of one coenobium."""
    from coenocount.lab.edits import SetObject

    remote.show(_publish(*_find(sample, number), SetObject(index, cells), reason), as_json)


def exclude_square(
    sample: remote.SampleId,
    number: Number,
    row: Annotated[int, Argument(help="1 to 5, from the top.")],
    column: Annotated[int, Argument(help="1 to 5, from the left.")],
    include: Annotated[bool, Option("--include", help="Take it back in.")] = False,
    reason: remote.Reason = "",
    as_json: options.AsJson = False,
) -> None:
    """Leave a spoiled square out, with its volume."""
    from coenocount.lab.edits import SetSquare

    operations, *ids = _find(sample, number)
    places = [(s.row + 1, s.column + 1) for s in operations.reviews.draft_count(*ids).squares]
    if places.count((row, column)) != 1:
        raise UsageError(f"This loading has no single square at row {row}, column {column}.")
    edit = SetSquare(places.index((row, column)), not include)
    remote.show(_publish(operations, ids[0], ids[1], edit, reason), as_json)


def reanalyse(sample: remote.SampleId, number: Number, as_json: options.AsJson = False) -> None:
    """Count the stored photos with the present model. Corrections are kept."""
    operations, sample_id, loading_id = _find(sample, number)
    remote.show_loading(operations.loadings.reanalyse(sample_id, loading_id), as_json)


def void(
    sample: remote.SampleId,
    number: Number,
    reason: remote.Reason = "",
    as_json: options.AsJson = False,
) -> None:
    """Take a loading out of its sample for good. Its photos stay."""
    operations, sample_id, loading_id = _find(sample, number)
    remote.show(operations.loadings.void(sample_id, loading_id, reason), as_json)


def _find(sample: str, number: int) -> tuple["Operations", str, str]:
    operations, sample_id = remote.find_sample(sample)
    loadings = operations.samples.get(sample_id).sample.loadings
    if not 1 <= number <= len(loadings):
        raise UsageError(f"This sample has no loading {number}. It has {len(loadings)}.")
    return operations, sample_id, loadings[number - 1].id


def _publish(
    operations: "Operations", sample_id: str, loading_id: str, edit: "Edit", reason: str
) -> "Revision":
    from coenocount.lab.entries import clean_note

    reason = clean_note(reason)  # before the edit is saved
    operations.reviews.edit(sample_id, loading_id, [edit])
    return operations.reviews.publish(sample_id, reason)


def _await_timer(operations: "Operations", sample_id: str) -> None:
    for item in operations.samples.worklist():
        if item.revision.sample.id != sample_id:
            continue
        if item.photographed:
            print("Timed as a retake. A new filling needs `sample loaded`.", file=sys.stderr)
        if left_s := item.settling_left_s:
            print(f"Waiting {left_s:.0f} s for the cells to settle.", file=sys.stderr)
            time.sleep(left_s)


def _guided(operations: "Operations", sample_id: str, finish: bool) -> "Revision":
    operations.rig.begin(sample_id)
    try:
        while True:
            live = operations.rig.preview(8)
            view = live.progress and live.progress.view
            if view:
                print(f"The {view.name} view. {view.instruction}", file=sys.stderr)
            print(f"{live.hint} Focus: {live.focus:g}.", file=sys.stderr)
            ready = view is not None and live.on_target is not False
            question = "Enter photographs, and l looks again" if ready else "Enter looks again"
            if prompt(question, "", show_default=False, err=True) or not ready:
                continue
            if revision := operations.rig.capture(sample_id, finish).revision:
                return revision
    finally:
        with suppress(Refusal):
            operations.rig.cancel(sample_id)


COMMANDS = (count, import_, hand_count, objects, set_object, exclude_square, reanalyse, void)
