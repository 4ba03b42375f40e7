"""What every model file is: an ONNX classifier with a card in its metadata, and a digest last."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.errors import UsageError

DIGEST_CHARACTERS = 64


class Verdicts(NamedTuple):
    """One for each row of features."""

    labels: Ints
    probabilities: Floats  # of those labels
    novel: Mask  # unlike the training data
    shares: Floats  # the probability of each class


@dataclass(frozen=True, eq=False)
class ModelFile:
    profile: str
    classes: tuple[str, ...]
    digest: str
    session: Any  # an onnxruntime.InferenceSession

    @classmethod
    def read(cls, content: bytes, name: str, card_key: str, descriptor_version: int) -> Self:
        digest = digest_of(content)
        # A flipped bit on a worn card would still load, and count wrongly.
        if not content.endswith(digest.encode()):
            raise UsageError(
                f"{name} is not a coenocount model, or it is damaged. "
                "Give a file that coenocount-train wrote."
            )
        session = open_session(content)
        metadata = session.get_modelmeta().custom_metadata_map
        if card_key not in metadata:
            raise UsageError(f"{name} is a model for another recipe. Check --recipe.")
        card = json.loads(metadata[card_key])
        if card["descriptors"] != descriptor_version:
            raise UsageError(
                f"{name} was fitted to descriptor version {card['descriptors']}, and this "
                f"coenocount computes version {descriptor_version}. Train the model again."
            )
        return cls(card["profile"], tuple(card["classes"]), digest[:8], session)

    def classify(self, features: Floats) -> Verdicts:
        shares, novelty = self.session.run(["probabilities", "novelty"], {"features": features})
        labels = np.array(self.classes)[shares.argmax(axis=1)]
        return Verdicts(labels, shares.max(axis=1), novelty[:, 0] > 1, shares)


def digest_of(content: bytes) -> str:
    """Of all but the place of the digest itself."""
    return hashlib.sha256(memoryview(content)[:-DIGEST_CHARACTERS]).hexdigest()


def open_session(content: bytes) -> Any:
    import onnxruntime  # slow to load, and not needed to read a stored count

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # idle workers spin, and `batch` fills the cores itself
    options.enable_mem_pattern = False  # every sheet has another size
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
