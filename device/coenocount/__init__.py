"""Count Scenedesmus in a Neubauer chamber from microscope photos."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from coenocount.errors import Refusal, UsageError

__all__ = ["Count", "Identification", "Refusal", "UsageError", "count", "identify"]

# onnxruntime reports to its makers unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from coenocount.api import count, identify
    from coenocount.result import Count, Identification
else:

    def __getattr__(name: str) -> Any:
        """The image libraries load on first use, so that `coenocount --help` is quick."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("coenocount.api"), name)
