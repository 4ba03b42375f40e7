"""Tell the rig of doses, or it would doubt the next count and misjudge the growth."""

import json
import math
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from pioreactor_coenocount.journal import open_journal

LISTED = 100


class Notices:
    """`payload` is for the broker to retain on `topic`, so that a rig that is away misses none."""

    def __init__(self, rig: str, culture: str, path: Path) -> None:
        self.topic = f"coenocount/{rig}/cultures/{quote(culture, safe='')}/dilutions"
        self._path = path

    def add(self, dose_ml: float, volume_ml: float, at: float) -> None:
        with open_journal(self._path) as journal:
            journal.add_dilution(self.topic, at, math.exp(dose_ml / volume_ml))

    def payload(self) -> str:
        with open_journal(self._path) as journal:
            latest = journal.dilutions(self.topic, LISTED)
        return json.dumps(
            [{"at": datetime.fromtimestamp(at, UTC).isoformat(), "factor": f} for at, f in latest]
        )
