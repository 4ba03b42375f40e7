"""A model of the paper recipe: one ONNX file, from the 215 descriptors to classes."""

from typing import Self

from coenocount.vision.model_file import ModelFile
from coenocount.vision.paper.features import DESCRIPTOR_VERSION

CARD_KEY = "coenocount.paper"


class PaperModel(ModelFile):
    @classmethod
    def from_onnx(cls, content: bytes, name: str) -> Self:
        return cls.read(content, name, CARD_KEY, DESCRIPTOR_VERSION)

    @property
    def version(self) -> str:
        return f"paper-{self.digest}"
