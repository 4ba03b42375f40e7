"""The objects that a person accepted at the bench, from an exported training set."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from coenocount.counting.records import CountedObject
from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.lab.edits import MERGED
from coenocount.photos import read_photo
from coenocount.reports.training_set import ReviewedLoading, read_training_set
from coenocount.vision.flatten import flatten
from coenocount.vision.objects import Model
from coenocount.vision.objects.model import CLUMP, DEBRIS, FOREIGN
from coenocount.vision.ruling import find_ruling
from coenocount_training.examples import coenobium_class, finder_of
from coenocount_training.own.specimens import (
    Mark,
    Specimens,
    describe_marks,
    picture_at,
    positions_for,
)
from coenocount_training.progress import run_all

_FRAGMENT_REACH_UM = 30.0
_PICTURE_UM = 60.0


def read_reviewed(path: Path, current: Model, assumed: bool) -> list[Specimens]:
    name, profile = printable(path), current.profile
    loadings = [each for each in read_training_set(path) if each.count.profile == profile]
    if not loadings:
        raise UsageError(f"{name} holds no loading that was counted as {profile}. Check --profile.")
    # A model that beats the shipped one may still be worse than the lab's last.
    if assumed and (latest := loadings[-1].count.model_version) != current.version:
        raise UsageError(
            f"The latest loading in {name} was counted by {printable(latest)}, not by the shipped "
            "model. Name the model that is in service: --current FILE, or --current shipped."
        )
    positions = positions_for(sum(len(each.count.counted) for each in loadings))
    work = partial(_specimens, current.finder.onnx, positions)
    return run_all(work, loadings, "Reading loadings")


def _specimens(finder_onnx: bytes, positions: int, loading: ReviewedLoading) -> Specimens:
    finder, entry, parts = finder_of(finder_onnx), loading.entry, []
    judged = list(_judged(loading.count.counted))
    with TemporaryDirectory() as folder:
        for index, content in enumerate(loading.photos):
            file = Path(folder, f"photo {index + 1} of a loading")
            file.write_bytes(content)
            grey = read_photo(file).grey
            ruling = find_ruling(grey)
            marks = [
                Mark(
                    ruling.to_um(np.array([item.centre_px]))[0],
                    item.area_um2,
                    _class_of(item),
                    item.cells,
                    f"{entry.culture or 'blank'}, sample {entry.sample[:8]}",
                    picture_at(grey, item.centre_px, _PICTURE_UM / ruling.um_per_px),
                )
                for item in judged
                if item.field == index
            ]
            flat = flatten(grey, ruling)
            parts.append(describe_marks(flat, marks, entry.sample, finder, positions))
    return Specimens.joined(parts)


def _judged(objects: tuple[CountedObject, ...]) -> Iterator[CountedObject]:
    """A fragment gave its cells to a neighbour, so the outline of neither holds its label."""
    fragments_um = np.reshape([o.centre_um for o in objects if o.label == MERGED], (-1, 2))
    for item in objects:
        near = np.hypot(*(fragments_um - item.centre_um).T) < _FRAGMENT_REACH_UM
        if not (item.corrected and near.any()):
            yield item


def _class_of(item: CountedObject) -> str:
    if item.label == FOREIGN:
        return FOREIGN
    return {"reject": DEBRIS, "clump": CLUMP}.get(item.kind) or coenobium_class(item.cells)
