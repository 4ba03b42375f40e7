"""Labelled examples for a recipe, from a table or from a folder of photos."""

from pathlib import Path

from coenocount_training.leaves.photos import describe_photos, labelled_photos
from coenocount_training.stages.fitting import check_classes
from coenocount_training.stages.recipes import Recipe
from coenocount_training.tables import FeatureTable, read_features


def read_source(source: Path, recipe: Recipe, label: str | None) -> FeatureTable:
    """The descriptors of photos have no names."""
    if source.is_dir():
        paths, labels = labelled_photos(source)
        table = FeatureTable((), describe_photos(paths, recipe), labels)
    else:
        table = read_features(source, label)
    check_classes(table.features, table.labels)
    return table
