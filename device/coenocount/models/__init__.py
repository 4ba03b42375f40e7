"""The shipped models, and the reading of model files."""

import os
from functools import lru_cache
from pathlib import Path

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.vision.objects import Model

PROFILES = ("scenedesmus", "single-cells")
MAX_MODEL_MB = 50


def shipped_path(profile: str) -> Path:
    if profile not in PROFILES:
        raise UsageError(f"There is no profile {profile!r}. Choose {' or '.join(PROFILES)}.")
    return Path(__file__).with_name(f"{profile}.onnx")


def load_model(profile: str, path: str | os.PathLike[str] | None = None) -> Model:
    """The profile's shipped model, or the one at `path`. An unchanged file is read only once."""
    shipped = shipped_path(profile)
    file = shipped if path is None else Path(path)
    name = printable(file.name)
    try:
        status = file.stat()
        if not file.is_file() or status.st_size > MAX_MODEL_MB * 1_000_000:
            raise UsageError(f"{name} is not a model file of at most {MAX_MODEL_MB} MB.")
        model = _read(file.resolve(), status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise UsageError(f"The model {name} cannot be read: {error.strerror}.") from error
    if model.profile != profile:
        raise UsageError(
            f"{name} is a model for the {model.profile} profile. Choose that profile to use it."
        )
    return model


@lru_cache(maxsize=4)
def _read(file: Path, _modified_ns: int, _size_bytes: int) -> Model:
    return Model.from_onnx(file.read_bytes(), printable(file.name))
