import os
import sys
from codecs import BOM_UTF8
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

from typer import Argument, Option, confirm

from coenocount.cli import remote
from coenocount.errors import UsageError

if TYPE_CHECKING:
    from coenocount.store.backup import Restored

Form = Literal["csv", "loadings-csv", "json", "training-set"]
FORMS: dict[str, Form] = {".json": "json", ".zip": "training-set"}


def export(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to the screen.")
    ] = None,
    form: Annotated[
        Form | None, Option("--format", help="By default the output's suffix decides, or csv.")
    ] = None,
    culture: remote.OnlyCulture = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Drawn on or after this.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Drawn up to this.")] = None,
) -> None:
    """Write the records as CSV, JSON or a training set."""
    from coenocount.cli.times import bound

    form = form or FORMS.get(output.suffix.lower() if output else "", "csv")
    period = bound(since, is_end=False), bound(until, is_end=True)
    archive = remote.service().archive
    if form == "training-set":
        if output is None:
            raise UsageError("A training set is a zip file. Name one with --output.")
        with remote.output_file(output, ".zip") as file:
            size = archive.training_set(file, culture, *period)
        print(f"Samples: {size.samples}, loadings: {size.loadings}, objects: {size.objects}.")
        if size.without_photos:
            print(f"Loadings left out, as their photos are gone: {size.without_photos}.")
    elif output is None:
        sys.stdout.buffer.write(archive.export(form, culture, *period).removeprefix(BOM_UTF8))
        sys.stdout.buffer.flush()
    else:
        with remote.output_file(output, ".json" if form == "json" else ".csv") as file:
            file.write(archive.export(form, culture, *period))


def report(
    sample: remote.SampleId,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default SAMPLE.html.")
    ] = None,
) -> None:
    """Write a sample's report as one HTML page."""
    from coenocount.cli.records import SHORT_ID
    from coenocount.files import printable

    operations, sample_id = remote.find_sample(sample)
    output = output or Path(f"{sample_id[:SHORT_ID]}.html")
    with remote.output_file(output, ".html") as file:
        file.write(operations.archive.report(sample_id).encode())
    print(f"Wrote {printable(output)}.")


def backup(path: Annotated[Path, Argument(metavar="FILE.zip", readable=False)]) -> None:
    """Save the records, photos, settings and models. Counting goes on meanwhile."""
    with remote.output_file(path, ".zip") as file:
        os.fchmod(file.fileno(), 0o640)  # like the store itself
        contents = remote.service().archive.backup(file)
    print(f"Samples: {contents.samples}, photos: {contents.photos}.")
    if contents.missing_photos:
        print(f"Photos on record but not on the disk: {contents.missing_photos}.")


def restore(
    path: Annotated[Path, Argument(metavar="FILE.zip", readable=False)],
    photos: Annotated[
        bool, Option("--photos", help="Only photos that are missing or damaged. No record changes.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Go back to a backup. The present records are set aside."""
    from coenocount.service.client import NoService

    archive = remote.service().archive
    with remote.input_file(path) as file:
        if photos:
            print(f"Photos restored: {archive.restore_photos(file)}.")
            return
        if not yes:
            confirm("Samples counted since this backup will be retracted. Go on?", abort=True)
        try:
            restored = archive.restore(file)
        except NoService:
            restored = _rescue(file)
    since = restored.superseded
    print(f"Restored samples: {restored.contents.samples}, photos: {restored.contents.photos}.")
    if since.retracted:
        print(f"Counted since the backup, and retracted: {since.retracted}.")
    if since.reopened:
        print(f"Changed since, and open again: {since.reopened}. See `coenocount sample list`.")
    print(f"The records as they were: {restored.snapshot}")
    for file_path in filter(None, (restored.settings, *restored.models)):
        print(f"Restored, but not put to use: {file_path}")


def _rescue(file: BinaryIO) -> "Restored":
    from coenocount.clock import SystemClock
    from coenocount.service import places
    from coenocount.settings import load_settings
    from coenocount.store.rescue import rescue

    folder, policy = places.records_folder(), load_settings().lab
    _become_owner(folder)
    print(f"No service runs, so the records in {folder} are restored directly.")
    return rescue(folder, file, SystemClock(), policy)


def _become_owner(folder: Path) -> None:
    """The service could not write to files that another user had made."""
    if folder.exists() and (owner := folder.stat()).st_uid != os.geteuid():
        if os.geteuid():
            raise UsageError("The service is stopped, so this needs root. Run it with sudo.")
        os.setgid(owner.st_gid)
        os.setuid(owner.st_uid)
