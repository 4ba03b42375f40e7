"""Loadings that a person has accepted, as a zip file to train a model on.

    training-set.json               the schema, and an `Entry` for each loading
    SAMPLE/LOADING/count.json       `Count.to_json`, with the person's labels
    SAMPLE/LOADING/0.jpg, 1.jpg...  the untouched photos, in the order of the count's fields

The person answers for the objects in counted squares: those that `Count.is_counted` passes.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, Literal

from pydantic import TypeAdapter

from coenocount.errors import Refusal, UsageError
from coenocount.files import printable
from coenocount.lab.sample import Source
from coenocount.result import Count
from coenocount.store.faults import disk_faults
from coenocount.store.store import Store

INDEX = "training-set.json"


@dataclass(frozen=True)
class Entry:
    sample: str  # split by this, since the loadings of a sample are alike
    loading: str
    culture: str | None  # None for a blank
    strain: str | None
    fixative: str
    source: Source
    count: str  # the names of members of the zip file
    photos: tuple[str, ...]


@dataclass(frozen=True)
class _Index:
    schema: Literal[1]
    loadings: list[Entry]


@dataclass(frozen=True)
class TrainingSetSize:
    samples: int
    loadings: int
    objects: int
    without_photos: int  # loadings that were left out, because their photos are gone


@dataclass(frozen=True)
class ReviewedLoading:
    entry: Entry
    count: Count
    photos: tuple[bytes, ...]  # encoded, for `count.fields`


def write_training_set(
    store: Store,
    file: BinaryIO,
    culture: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> TrainingSetSize:
    strains = {each.name: each.strain for each in store.cultures.all()}
    samples = [revision.sample for revision in store.samples.history(culture, since, until)[::-1]]
    reviewed = [
        (sample, loading)
        for sample in samples
        for loading in sample.pooled
        if sample.state != "void" and loading.reviewed and loading.analysis is not None
    ]
    if not reviewed:
        raise UsageError("No loading has been reviewed and accepted yet. Accept some first.")
    entries, objects = [], 0
    with disk_faults(), zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
        for sample, loading in reviewed:
            try:
                photos = store.photos.of(loading.id)
            except Refusal:
                continue
            folder = f"{sample.id}/{loading.id}"
            entry = Entry(
                sample=sample.id,
                loading=loading.id,
                culture=sample.culture,
                strain=sample.culture and strains[sample.culture],
                fixative=sample.fixative,
                source=loading.source,
                count=f"{folder}/count.json",
                photos=tuple(f"{folder}/{k}{photo.path.suffix}" for k, photo in enumerate(photos)),
            )
            count = store.reviews.published_count(sample.id, loading.id)
            archive.writestr(entry.count, json.dumps(count.to_json()), zipfile.ZIP_DEFLATED)
            for photo, name in zip(photos, entry.photos, strict=True):
                archive.write(photo.path, name)
            entries.append(entry)
            objects += len(count.counted)
        archive.writestr(INDEX, TypeAdapter(_Index).dump_json(_Index(1, entries), indent=1))
    sample_ids = {entry.sample for entry in entries}
    return TrainingSetSize(len(sample_ids), len(entries), objects, len(reviewed) - len(entries))


def read_training_set(path: Path) -> Iterator[ReviewedLoading]:
    """One loading in memory at a time."""
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in TypeAdapter(_Index).validate_json(archive.read(INDEX)).loadings:
                count = Count.from_json(json.loads(archive.read(entry.count)))
                yield ReviewedLoading(entry, count, tuple(map(archive.read, entry.photos)))
    except OSError as error:
        raise UsageError(f"{printable(path)} cannot be read: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
        message = f"{printable(path)} is not a whole training set. Export it again."
        raise UsageError(message) from None
