"""Count from Python. The command line makes these same calls."""

import os
from collections.abc import Iterable

import numpy as np

from coenocount import analysis
from coenocount.counting.options import CountOptions
from coenocount.errors import UsageError
from coenocount.models import load_recipe
from coenocount.photos import Source, check_header, read_photo
from coenocount.result import Count, Identification
from coenocount.threads import use_one_thread
from coenocount.vision.placement import check_photo_count

ModelFile = str | os.PathLike[str] | None


def count(
    photos: Source | Iterable[Source],
    *,
    dilution: float = 1.0,
    profile: str = "scenedesmus",
    model: ModelFile = None,
    recipe: str = "fast",
    rule: str = "centroid",
    separate: bool = False,
    depth_um: float = 100.0,
) -> Count:
    """Count the photos of one load, given in any order as paths or arrays.

    Raises `Refusal` where no number can be given, and `UsageError` for a wrong argument. Check the
    result's `status` before acting on it. OpenCV and BLAS are left set to one thread.
    """
    options = CountOptions(dilution=dilution, rule=rule, depth_um=depth_um, separate=separate)
    sources = _listed(photos)
    check_photo_count(len(sources))
    loaded = load_recipe(recipe, profile, model)
    use_one_thread()
    for source in sources:
        check_header(source)
    read = (read_photo(source, f"array {number}") for number, source in enumerate(sources, 1))
    return analysis.analyse(read, loaded, options)


def identify(
    photo: Source,
    *,
    um_per_px: float,
    profile: str = "scenedesmus",
    model: ModelFile = None,
    recipe: str = "fast",
) -> Identification:
    """The objects in a photo that has no ruling, and so no volume."""
    loaded = load_recipe(recipe, profile, model)
    use_one_thread()
    return analysis.identify(read_photo(photo), um_per_px, loaded)


def _listed(photos: Source | Iterable[Source]) -> list[Source]:
    if isinstance(photos, str | os.PathLike | np.ndarray):
        return [photos]
    if not isinstance(photos, Iterable) or not (sources := list(photos)):
        raise UsageError("Give the photos of one load, as a list of paths or arrays.")
    return sources
