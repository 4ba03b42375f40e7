from dataclasses import replace

import numpy as np

from coenocount.counting.notes import Note
from coenocount.lab.policy import LabPolicy
from coenocount.telemetry.link import Link
from tests.counting.loads import make_count, make_object
from tests.store.bench import Bench
from tests.telemetry.closed_loop import run_loop, share_within_15_percent

SIZES, SHARES = np.array([1, 2, 4, 8]), np.array([0.1, 0.35, 0.5, 0.05])
CHAMBER_ML, METHOD_ERROR = 1e-4, 0.03
BUBBLE = Note("bubble", "A bubble lies in the chamber.", "Load it again.")


def test_the_loop_holds_a_growing_culture_near_its_target(tmp_path, broker):
    """Each sample is one loading of randomly drawn coenobia. The benchmark renders photos."""
    bench = Bench(tmp_path / "store", LabPolicy(trust_simulated=True))
    rng = bench.rng

    def count(sample_id, cells_per_ml, spoil):
        # A spoilt sample reads double, so acting on it would show.
        cells = cells_per_ml * CHAMBER_ML * rng.normal(1, METHOD_ERROR) * (2 if spoil else 1)
        sizes = rng.choice(SIZES, rng.poisson(cells / (SIZES @ SHARES)), p=SHARES).tolist()
        objects = [make_object(*rng.uniform(0, 1000, 2).tolist(), size) for size in sizes]
        counted = replace(make_count(objects), flags=(BUBBLE,) if spoil else ())
        bench.load(sample_id, counted, "simulator", finish=True)

    with bench.store, Link(broker.settings(), "rig-1", bench.store, bench.folder, None):
        bench.prove_model("simulator")
        trace, unfit = run_loop(broker, bench.store, bench.clock, tmp_path, count, hours=240)
    print(f"{share_within_15_percent(trace):.1%} of the time within 15%; {unfit:.1%} unfit")
    assert 0.1 <= unfit < 0.15
    assert share_within_15_percent(trace) >= 0.95
