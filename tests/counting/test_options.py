import json
from dataclasses import asdict

import numpy as np
import pytest

from coenocount.counting.options import CountOptions
from coenocount.errors import UsageError


@pytest.mark.parametrize(
    ("key", "value"),
    [("dilution", bad) for bad in (0, -2, np.nan, np.inf, 10**400, "2", True, None)]
    + [("depth_um", 0.1), ("rule", "left"), ("separate", "no")],
)
def test_a_bad_option_is_named(key, value):
    with pytest.raises(UsageError, match=key):
        CountOptions(**{key: value})


def test_numpy_numbers_become_plain():
    assert json.loads(json.dumps(asdict(CountOptions(dilution=np.int64(4)))))["dilution"] == 4
