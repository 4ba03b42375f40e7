"""A whole instrument without hardware."""

import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from coenocount.clock import Clock, SystemClock
from coenocount.lab.policy import LabPolicy
from coenocount.lab.sample import Sample
from coenocount.rig.simulated import MAX_COENOBIA, SimulatedRig
from coenocount.service.instrument import Service
from coenocount.service.places import SOCKET
from coenocount.settings import Settings

CULTURE_COENOBIA = 300  # in the central area, undiluted
QUICK_SETTINGS = Settings(lab=LabPolicy(settling_s=3))  # for trying it out


def steady_culture(sample: Sample) -> float:
    return 0 if sample.culture is None else CULTURE_COENOBIA / sample.dilution.factor


@contextmanager
def simulated_service(
    settings: Settings | None = None,
    *,
    folder: Path | None = None,
    socket: Path | None = None,
    clock: Clock | None = None,
    rig: SimulatedRig | None = None,
    coenobia: Callable[[Sample], float] | None = steady_culture,
    settings_file: Path | None = None,
    heartbeat: Callable[[], object] = lambda: None,
) -> Iterator[Service]:
    """Without a folder its records are thrown away at the end.

    Each loading gets a new slide with a mean of `coenobia(sample)` in the central area. With None
    the slide stays until `rig.load_slide`.
    """
    settings = settings or Settings()
    # A fixed seed would show a kept store the slides of its last run again.
    microscope = rig or SimulatedRig(secrets.randbits(32), settings.counting.profile)

    def fill_chamber(sample: Sample) -> None:
        if coenobia is not None:
            microscope.load_slide(min(coenobia(sample), MAX_COENOBIA))

    with (
        tempfile.TemporaryDirectory(prefix="coenocount-") as scratch,
        Service(
            settings,
            folder or Path(scratch),
            socket or Path(scratch, SOCKET),
            microscope,
            clock or SystemClock(),
            settings_file=settings_file,
            heartbeat=heartbeat,
            on_load=fill_chamber,
        ) as service,
    ):
        yield service
