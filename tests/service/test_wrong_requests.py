"""Whatever is asked, the service answers, and keeps what it had."""

import json

import numpy as np

from coenocount.service import wire
from tests.damage import damaged
from tests.service.test_socket import OPERATIONS, ask

ODD = (
    *(None, True, 0, 1, -1, 3, 0.5, 1e308, -1e308, 1e-320, 2**63, 10**30, float("nan")),
    *("", " ", "\0", "x" * 2000, "A", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"),
    *([], [0], [-1, 10**9], [1, 2], [1e308, float("nan")], [[]], {}, {"0": 0}, {"4": 2**70}),
    [{"kind": "add", "centre_um": [float("nan"), 1e308], "cells": 4}],
    [{"kind": "add", "centre_um": [300, 300], "cells": -1}],
    [{"kind": "set", "index": 0, "cells": 2, "coenobia": 9}],
    [{"kind": "square", "index": index, "excluded": True} for index in range(25)],
    [{"kind": "square", "index": -1, "excluded": True}],
    [{"name": "../a.jpg", "content": ""}],
    {"sample_ml": 1e-6, "diluent_ml": 1e6},
)


def usual_arguments(sample_id, loading_id):
    return {
        **{"sample_id": sample_id, "loading_id": loading_id, "start": sample_id[:6]},
        **{"name": "B", "culture": "A", "model_version": "m", "kind": "dilution", "factor": 2},
        **{"event_id": 1, "by_cells": {"4": 100}, "indexes": [0], "size_px": [8, 8]},
        **{"centre_um": [500, 500], "width_um": 200},
        "edits": [{"kind": "set", "index": 0, "cells": 2}],
        "photos": [{"name": "a.jpg", "content": "AAAA"}],
    }


def requests(name, usual, rng):
    """Each argument in turn takes each odd value, and then the bytes themselves are damaged."""
    parameters = wire.contract(name).signature.parameters
    arguments = {key: value for key, value in usual.items() if key in parameters}
    for key in parameters:
        for value in ODD:
            yield f"{name}\n{json.dumps(arguments | {key: value})}".encode()
    whole = f"{name}\n{json.dumps(arguments)}".encode()
    yield from (damaged(whole, rng, len(whole)) for _ in range(10))


def test_no_request_fails_inside_the_service_or_loses_a_record(instrument):
    rng, store = np.random.default_rng(0), instrument.store
    store._database.rows("PRAGMA synchronous = OFF")
    failures = []
    for name in OPERATIONS:
        sample = instrument.photograph(instrument.open()).sample
        before = store.samples.revisions(sample.id)
        for request in requests(name, usual_arguments(sample.id, sample.loadings[0].id), rng):
            if ask(instrument.socket, request)[1].get("reason") == "internal":
                failures.append(request[:300])
        assert store.samples.revisions(sample.id)[: len(before)] == before
        instrument.ops.samples.worklist()  # what was let in can be read back
    assert failures == []
    assert store.problems() == [] and instrument.ops.archive.export("json")
