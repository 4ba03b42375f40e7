"""Every topic of a rig."""

from dataclasses import dataclass
from urllib.parse import quote

ROOT = "coenocount"


@dataclass(frozen=True)
class Topics:
    rig: str  # "+" makes filters for every rig

    @property
    def status(self) -> str:
        return f"{ROOT}/{self.rig}/status"

    @property
    def command(self) -> str:
        return f"{ROOT}/{self.rig}/command"

    @property
    def reply(self) -> str:
        return f"{ROOT}/{self.rig}/reply"

    @property
    def all_counts(self) -> str:
        return f"{ROOT}/{self.rig}/cultures/+/count"

    @property
    def all_dilutions(self) -> str:
        return f"{ROOT}/{self.rig}/cultures/+/dilutions"

    @property
    def everything(self) -> str:
        return f"{ROOT}/{self.rig}/#"

    def count(self, culture: str) -> str:
        """Percent-encoding can be undone, so no two names share a topic."""
        return f"{ROOT}/{self.rig}/cultures/{quote(culture, safe='')}/count"
