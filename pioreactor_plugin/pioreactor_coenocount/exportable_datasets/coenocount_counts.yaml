dataset_name: coenocount_counts
display_name: Cell counts (coenocount)
description: Every revision of every count. The highest revision of an id replaces the others.
source: pioreactor-coenocount
table: coenocount_counts
has_experiment: true
has_unit: true
default_order_by: timestamp
timestamp_columns: [timestamp]
