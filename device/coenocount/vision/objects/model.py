"""A model: one ONNX file that holds the SVM, and in its metadata the finder it was fitted with."""

import base64
import hashlib
import json
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.errors import UsageError
from coenocount.vision.objects.features import DESCRIPTOR_VERSION
from coenocount.vision.objects.finder import Finder

# Besides these, a class is named by its number of cells.
OTHER = "other"  # one coenobium with a cell number that has no class
CLUMP = "clump"
DEBRIS = "debris"
FOREIGN = "foreign"

CARD_KEY, FINDER_KEY = "coenocount", "coenocount.finder"


@dataclass(frozen=True, eq=False)
class Model:
    profile: str
    version: str  # the profile and a digest of the file
    classes: tuple[str, ...]
    finder: Finder
    classifier: Any  # an onnxruntime.InferenceSession

    @classmethod
    def from_onnx(cls, content: bytes, name: str) -> Self:
        try:
            classifier = open_session(content)
            metadata = classifier.get_modelmeta().custom_metadata_map
            card = json.loads(metadata[CARD_KEY])
            profile, classes, made_for = card["profile"], card["classes"], card["descriptors"]
            finder = open_finder(base64.b64decode(metadata[FINDER_KEY]))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise UsageError(
                f"{name} is not a coenocount model, or it is damaged. "
                "Give a file that coenocount-train wrote."
            ) from error
        if made_for != DESCRIPTOR_VERSION:
            raise UsageError(
                f"{name} was fitted to descriptor version {made_for}, and this coenocount computes "
                f"version {DESCRIPTOR_VERSION}. Train the model again."
            )
        version = f"{profile}-{hashlib.sha256(content).hexdigest()[:8]}"
        return cls(profile, version, tuple(classes), finder, classifier)

    def classify(self, features: Floats) -> tuple[Ints, Floats, Mask]:
        """Each row's class, its probability, and whether the row is unlike the training data."""
        probabilities, novelty = self.classifier.run(
            ["probabilities", "novelty"], {"features": features}
        )
        labels = np.array(self.classes)[probabilities.argmax(axis=1)]
        return labels, probabilities.max(axis=1), novelty.ravel() > 1


def open_finder(content: bytes) -> Finder:
    return Finder(open_session(content), content)


def open_session(content: bytes) -> Any:
    import onnxruntime  # slow to load, and not needed to read a stored count

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # idle workers spin, and `batch` fills the cores itself
    options.enable_mem_pattern = False  # every sheet has another size
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
