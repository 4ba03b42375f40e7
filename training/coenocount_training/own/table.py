"""The device's descriptors as a CSV table, for a lab to relabel, filter or merge."""

from pathlib import Path

import numpy as np

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.spreadsheet import to_csv
from coenocount.vision.objects.features import feature_names
from coenocount_training.examples import Examples
from coenocount_training.own.labels import class_name, parse_class
from coenocount_training.own.specimens import Specimens
from coenocount_training.tables.features import SAMPLE_COLUMN, read_features

_LARGEST = 500  # descriptors stay below about 30


def read_descriptors(path: Path) -> Specimens:
    table, name = read_features(path), printable(path.name)
    if missing := [column for column in feature_names() if column not in table.names]:
        raise UsageError(
            f"{name} lacks {len(missing)} of the descriptors that the instrument computes, such as "
            f"{missing[0]}. Start from a table that --save-table wrote; for other descriptors, "
            "use coenocount-train fit."
        )
    features = table.features[:, [table.names.index(column) for column in feature_names()]]
    for row, column in np.argwhere(np.abs(features) > _LARGEST)[:1]:
        raise UsageError(
            f"{name}, object {row + 1}: {feature_names()[column]} is {features[row, column]:g}, "
            "far beyond what the instrument computes. Check the decimal marks."
        )
    labels, cells = zip(*(parse_class(text, name) for text in table.labels.tolist()), strict=True)
    rows = len(features)
    samples = np.full(rows, "") if table.samples is None else table.samples
    return Specimens(
        Examples(features.astype(np.float32), np.array(labels), np.array(cells), samples),
        np.arange(rows),
        tuple(f"{name}, object {row + 1}" for row in range(rows)),
        (b"",) * rows,
    )


def descriptors_csv(specimens: Specimens) -> str:
    objects = specimens.objects
    classes = map(class_name, objects.labels.tolist(), objects.cells.tolist())
    rows = zip(objects.samples.tolist(), classes, objects.features.tolist(), strict=True)
    return to_csv(
        (SAMPLE_COLUMN, "class", *feature_names()),
        ((sample, name, *(round(v, 6) for v in values)) for sample, name, values in rows),
    )
