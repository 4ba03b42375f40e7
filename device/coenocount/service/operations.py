"""Everything that a front can ask. Each public method of each group is one operation.

Any thread may call them. Wrong input raises UsageError, a fault raises Refusal, and whatever an
operation has changed is on the disk when it returns.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coenocount.service.archive import ArchiveOperations
    from coenocount.service.loadings import LoadingOperations
    from coenocount.service.monitor import MonitorOperations
    from coenocount.service.pictures import PictureOperations
    from coenocount.service.rig import RigOperations
    from coenocount.store.cultures import Cultures
    from coenocount.store.reviews import Reviews
    from coenocount.store.samples import Samples

# By name, so that a command imports only the groups that it calls.
GROUPS = {
    "cultures": "coenocount.store.cultures:Cultures",
    "samples": "coenocount.store.samples:Samples",
    "rig": "coenocount.service.rig:RigOperations",
    "loadings": "coenocount.service.loadings:LoadingOperations",
    "reviews": "coenocount.store.reviews:Reviews",
    "pictures": "coenocount.service.pictures:PictureOperations",
    "archive": "coenocount.service.archive:ArchiveOperations",
    "monitor": "coenocount.service.monitor:MonitorOperations",
}


@dataclass(frozen=True)
class Operations:
    cultures: Cultures
    samples: Samples
    rig: RigOperations
    loadings: LoadingOperations
    reviews: Reviews
    pictures: PictureOperations
    archive: ArchiveOperations
    monitor: MonitorOperations
