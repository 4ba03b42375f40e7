"""A model of the paper recipe: one ONNX file, from the 215 descriptors to classes."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.errors import UsageError
from coenocount.vision.objects.model import open_session
from coenocount.vision.paper.features import DESCRIPTOR_VERSION

CARD_KEY = "coenocount.paper"


@dataclass(frozen=True, eq=False)
class PaperModel:
    profile: str
    version: str  # the recipe and a digest of the file
    classes: tuple[str, ...]
    classifier: Any  # an onnxruntime.InferenceSession

    @classmethod
    def from_onnx(cls, content: bytes, name: str) -> Self:
        try:
            classifier = open_session(content)
            card = json.loads(classifier.get_modelmeta().custom_metadata_map[CARD_KEY])
            profile, classes, made_for = card["profile"], card["classes"], card["descriptors"]
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise UsageError(
                f"{name} is not a model of the paper recipe, or it is damaged. "
                "Give a file that `coenocount-train paper-model` wrote."
            ) from error
        if made_for != DESCRIPTOR_VERSION:
            raise UsageError(f"{name} was fitted to other descriptors. Train the model again.")
        version = f"paper-{hashlib.sha256(content).hexdigest()[:8]}"
        return cls(profile, version, tuple(classes), classifier)

    def classify(self, features: Floats) -> tuple[Ints, Floats, Mask]:
        """Each row's class, its probability, and whether the row is unlike the training data."""
        shares, novelty = self.classifier.run(["probabilities", "novelty"], {"features": features})
        return np.array(self.classes)[shares.argmax(axis=1)], shares.max(axis=1), novelty[:, 0] > 1
