"""A model: one ONNX file that holds the SVM, and in its metadata the finder it was fitted with."""

import base64
from dataclasses import dataclass
from typing import Self

from coenocount.vision.model_file import ModelFile, open_session
from coenocount.vision.objects.features import DESCRIPTOR_VERSION
from coenocount.vision.objects.finder import Finder

# Besides these, a class is named by its number of cells.
OTHER = "other"  # one coenobium with a cell number that has no class
CLUMP = "clump"
DEBRIS = "debris"
FOREIGN = "foreign"

CARD_KEY, FINDER_KEY = "coenocount", "coenocount.finder"


@dataclass(frozen=True, eq=False)
class Model(ModelFile):
    finder: Finder

    @classmethod
    def from_onnx(cls, content: bytes, name: str) -> Self:
        file = ModelFile.read(content, name, CARD_KEY, DESCRIPTOR_VERSION)
        finder = file.session.get_modelmeta().custom_metadata_map[FINDER_KEY]
        return cls(**vars(file), finder=open_finder(base64.b64decode(finder)))

    @property
    def version(self) -> str:
        return f"{self.profile}-{self.digest}"


def open_finder(content: bytes) -> Finder:
    return Finder(open_session(content), content)
