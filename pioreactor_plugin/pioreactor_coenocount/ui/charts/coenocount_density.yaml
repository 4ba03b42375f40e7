# No mqtt_topic: a point drawn live could not be corrected or retracted.
chart_key: coenocount_density
data_source: coenocount_densities
data_source_column: cells_per_ml
title: Cell density
source: pioreactor-coenocount
y_axis_label: million cells/mL
y_transformation: (y) => y / 1e6
fixed_decimals: 2
interpolation: linear
down_sample: false
