"""A made-up week of one culture, so that a simulated rig has a history to show."""

import math
from datetime import UTC, datetime, timedelta

import numpy as np

from coenocount.service.operations import Operations

NAME = "Example"
PER_DAY = 0.55
LAST_COENOBIA = 260  # a little under what the simulated rig will find today
DAYS_AGO = np.arange(7.25, 0, -0.5).tolist()
HARVEST_DAYS_AGO, HARVEST_FACTOR = 3.0, 3.0


def add_example(operations: Operations) -> None:
    rng, now = np.random.default_rng(1), datetime.now(UTC)
    operations.cultures.add(NAME)
    harvested = now - timedelta(days=HARVEST_DAYS_AGO)
    operations.cultures.log_event(NAME, "harvest", HARVEST_FACTOR, harvested, "made up")
    for days in DAYS_AGO:
        coenobia = LAST_COENOBIA * math.exp(-PER_DAY * (days - DAYS_AGO[-1]))
        coenobia *= HARVEST_FACTOR if days > HARVEST_DAYS_AGO else 1
        fours = 0.47 - 0.04 * days
        shares = {1: 0.1 + 0.02 * days, 2: 0.42 + 0.02 * days, 4: fours, 8: 0.01}
        by_cells = {k: int(rng.poisson(3 * coenobia * share)) for k, share in shares.items()}
        at = now - timedelta(days=days)
        sample_id = operations.samples.open(NAME, sampled_at=at, note="made up").sample.id
        operations.loadings.hand_count(sample_id, by_cells, 75)
        operations.samples.finish(sample_id)
