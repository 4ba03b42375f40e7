"""A model: one ONNX file that holds the SVM, and in its metadata the finder it was fitted with."""

import base64
import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from coenocount.arrays import Floats
from coenocount.vision.model_file import ModelFile, open_session
from coenocount.vision.objects.features import DESCRIPTOR_VERSION
from coenocount.vision.objects.finder import Finder
from coenocount.vision.objects.shares import for_these_shares

# Besides these, a class is named by its number of cells.
OTHER = "other"  # one coenobium with a cell number that has no class
CLUMP = "clump"
DEBRIS = "debris"
FOREIGN = "foreign"

CARD_KEY, FINDER_KEY = "coenocount", "coenocount.finder"


@dataclass(frozen=True, eq=False)
class Model(ModelFile):
    finder: Finder
    training_shares: Floats  # of each class

    @classmethod
    def from_onnx(cls, content: bytes, name: str) -> Self:
        file = ModelFile.read(content, name, CARD_KEY, DESCRIPTOR_VERSION)
        metadata = file.session.get_modelmeta().custom_metadata_map
        return cls(
            **vars(file),
            finder=open_finder(base64.b64decode(metadata[FINDER_KEY])),
            training_shares=np.array(json.loads(metadata[CARD_KEY])["shares"]),
        )

    def weighed(self, probabilities: Floats) -> Floats:
        return for_these_shares(probabilities, self.training_shares)

    @property
    def version(self) -> str:
        return f"{self.profile}-{self.digest}"


def open_finder(content: bytes) -> Finder:
    return Finder(open_session(content), content)
