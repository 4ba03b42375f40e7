"""CSV tables as spreadsheets save them. What could be read in two ways is refused by its line."""

from coenocount_training.tables.features import FeatureTable, read_features
from coenocount_training.tables.reading import Table, read_table

__all__ = ["FeatureTable", "Table", "read_features", "read_table"]
