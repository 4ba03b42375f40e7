"""The room that is left on the disk."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from coenocount.lab.policy import StoragePolicy
from coenocount.store.faults import disk_faults

MB = 1_000_000


@dataclass(frozen=True)
class Space:
    free_mb: int
    level: Literal["ok", "low", "full"]
    message: str  # empty when the level is ok


def free_space(folder: Path, policy: StoragePolicy) -> Space:
    with disk_faults():
        free_mb = shutil.disk_usage(folder).free // MB
    remedy = "Free some space, or back up and set keep_photos_days."
    if free_mb < policy.min_free_mb:
        return Space(free_mb, "full", f"Only {free_mb} MB are free: no new photos. {remedy}")
    if free_mb < policy.warn_free_mb:
        return Space(free_mb, "low", f"Only {free_mb} MB are free. {remedy}")
    return Space(free_mb, "ok", "")
