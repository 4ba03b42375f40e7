"""The shipped models, and the reading of model files."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.vision.objects import Model
from coenocount.vision.paper import PaperModel

PROFILES = ("scenedesmus", "single-cells")
MAX_MODEL_MB = 50


def shipped_path(profile: str) -> Path:
    if profile not in PROFILES:
        raise UsageError(f"There is no profile {profile!r}. Choose {' or '.join(PROFILES)}.")
    return Path(__file__).with_name(f"{profile}.onnx")


def load_model(profile: str, path: str | os.PathLike[str] | None = None) -> Model:
    """The profile's shipped model, or the one at `path`. An unchanged file is read only once."""
    shipped = shipped_path(profile)
    model: Model = _load(Model.from_onnx, profile, shipped if path is None else Path(path))
    return model


def load_recipe(
    recipe: str, profile: str, path: str | os.PathLike[str] | None = None
) -> Model | PaperModel:
    """As `load_model`, for either image path."""
    if recipe == "fast":
        return load_model(profile, path)
    if recipe != "paper":
        raise UsageError(f"There is no recipe {recipe!r}. Choose fast or paper.")
    if profile != "scenedesmus":
        raise UsageError("The paper recipe counts only the scenedesmus profile.")
    file = Path(__file__).with_name("scenedesmus-paper.onnx") if path is None else Path(path)
    model: PaperModel = _load(PaperModel.from_onnx, profile, file)
    return model


def _load(parse: Callable[[bytes, str], Any], profile: str, file: Path) -> Any:
    name = printable(file.name)
    try:
        status = file.stat()
        if not file.is_file() or status.st_size > MAX_MODEL_MB * 1_000_000:
            raise UsageError(f"{name} is not a model file of at most {MAX_MODEL_MB} MB.")
        model = _read(parse, file.resolve(), status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise UsageError(f"The model {name} cannot be read: {error.strerror}.") from error
    if model.profile != profile:
        raise UsageError(
            f"{name} is a model for the {model.profile} profile. Choose that profile to use it."
        )
    return model


@lru_cache(maxsize=4)
def _read(
    parse: Callable[[bytes, str], Any], file: Path, _modified_ns: int, _size_bytes: int
) -> Any:
    return parse(file.read_bytes(), printable(file.name))
