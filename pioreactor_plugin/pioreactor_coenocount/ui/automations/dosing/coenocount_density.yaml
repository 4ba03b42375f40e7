display_name: Hold cell density (coenocount)
automation_name: coenocount_density
source: pioreactor-coenocount
description: >
  Exchanges medium when a fresh count that is fit to act on lies above the target, at most once
  for each sample.
fields:
  - {key: rig, label: Rig id, default: null, type: string}
  - {key: culture, label: Culture, default: null, type: string}
  - {key: target_cells_per_ml, label: Target density, default: null, unit: cells/mL}
  - {key: max_dose_ml, label: Largest dose, default: 2.5, unit: mL}
  - {key: max_daily_ml, label: Most in 24 hours, default: 25, unit: mL}
  - {key: max_age_minutes, label: Oldest usable sample, default: 30, unit: min}
  - {key: mixing_minutes, label: Mixing time, default: 2, unit: min}
  - {key: silence_hours, label: Alarm after silence of, default: 4, unit: h}
