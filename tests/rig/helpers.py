from contextlib import contextmanager

import pytest

from coenocount.errors import Refusal
from coenocount.rig.simulated import SimulatedRig
from coenocount.simulator import Optics


def quick_rig(coenobia=40, rotation_deg=1.2, **options):
    optics = Optics(um_per_px=1.0, level=180, rotation_deg=rotation_deg)
    return SimulatedRig(coenobia=coenobia, optics=optics, **options)


@contextmanager
def refused(reason, match=None):
    with pytest.raises(Refusal, match=match) as raised:
        yield
    assert raised.value.reason == reason
