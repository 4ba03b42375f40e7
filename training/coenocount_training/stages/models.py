"""A recipe's model file: fitted to a folder of photos or to a table, and then applied to more."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from coenocount.arrays import Floats
from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.models import MAX_MODEL_MB
from coenocount.vision.model_file import digest_of, open_session
from coenocount_training.stages.recipes import Recipe

CARD_KEY = "coenocount.recipe"
SPECIMEN_VERSION = 1  # raise this with any change to the descriptors of a photo

_DOUBTFUL_PROBABILITY = 0.6


@dataclass(frozen=True)
class Prediction:
    name: str
    label: str
    probability: float
    doubt: str  # empty, "doubtful" or "unfamiliar"


def card_for(recipe: Recipe, columns: tuple[str, ...]) -> dict[str, Any]:
    """`columns` is empty for a model of photos."""
    return {"recipe": asdict(recipe), "columns": columns, "descriptors": SPECIMEN_VERSION}


@dataclass(frozen=True, eq=False)
class RecipeModel:
    recipe: Recipe
    columns: tuple[str, ...]
    classes: tuple[str, ...]
    session: Any

    @classmethod
    def read(cls, path: Path) -> Self:
        name = printable(path.name)
        if not path.is_file():
            raise UsageError(f"There is no model file {printable(path)}. Check the name.")
        if path.stat().st_size > MAX_MODEL_MB * 1_000_000:
            raise UsageError(f"{name} is larger than a model, at most {MAX_MODEL_MB} MB.")
        try:
            content = path.read_bytes()
            session = open_session(content)
            card = json.loads(session.get_modelmeta().custom_metadata_map[CARD_KEY])
            model = cls(Recipe(**card["recipe"]), (*card["columns"],), (*card["classes"],), session)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise UsageError(
                f"{name} is not a model that `coenocount-train fit` wrote. One from `own` is for "
                "`coenocount count --model`."
            ) from error
        if not content.endswith(digest_of(content).encode()):
            raise UsageError(f"{name} is damaged. Copy it again, or fit the model again.")
        if not model.columns and card["descriptors"] != SPECIMEN_VERSION:
            raise UsageError(f"{name} was fitted to other descriptors. Fit the model again.")
        return model

    def predict(self, names: list[str], features: Floats) -> list[Prediction]:
        rows = {"features": features.astype(np.float32)}
        shares, novelties = self.session.run(["probabilities", "novelty"], rows)
        return [
            Prediction(
                name, self.classes[row.argmax()], float(row.max()), _doubt(row.max(), novelty)
            )
            for name, row, novelty in zip(names, shares, novelties.ravel(), strict=True)
        ]


def _doubt(probability: float, novelty: float) -> str:
    if not novelty <= 1:
        return "unfamiliar"
    return "" if probability >= _DOUBTFUL_PROBABILITY else "doubtful"
