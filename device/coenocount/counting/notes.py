"""Flags and advice. The service's clients read these, so nothing here imports numpy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """A flag or a piece of advice. `code` is stable; the sentences are for people."""

    code: str
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"
