"""The camera, stage and lamp. Every hardware fault is a Refusal, and the next call tries afresh."""

from coenocount.rig.assembly import open_rig
from coenocount.rig.camera import Exposure, Frame
from coenocount.rig.checks import Check, check_clock, check_rig
from coenocount.rig.microscope import Preview, Rig
from coenocount.rig.views import Sight, View

__all__ = [
    "Check",
    "Exposure",
    "Frame",
    "Preview",
    "Rig",
    "Sight",
    "View",
    "check_clock",
    "check_rig",
    "open_rig",
]
