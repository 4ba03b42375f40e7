"""The two ways in which a request fails."""


class Refusal(Exception):
    """No number can be given. `reason` is a stable code; `message` has the cause and the remedy."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


class UsageError(ValueError):
    """An option, a setting or a model file is wrong."""
