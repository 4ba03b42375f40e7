"""The camera, stage and lamp. Every hardware fault is a Refusal, and the next call tries afresh."""

from coenocount.rig.records import Check, Exposure, View

__all__ = ["Check", "Exposure", "View"]
