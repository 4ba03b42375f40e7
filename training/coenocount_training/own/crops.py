"""Pictures of single objects, in a folder for each class: FOLDER/CLASS/SAMPLE/PICTURE."""

from functools import partial
from pathlib import Path

import numpy as np

from coenocount.analysis import flatten_crop
from coenocount.files import printable
from coenocount.photos import read_photo
from coenocount.vision.objects.survey import survey
from coenocount_training.examples import finder_of
from coenocount_training.folders import class_pictures
from coenocount_training.own.labels import parse_class
from coenocount_training.own.specimens import (
    Mark,
    Specimens,
    describe_marks,
    picture_at,
    positions_for,
)
from coenocount_training.progress import run_all

_MIDDLE_SHARE = 0.2  # of a picture's side; an object further out must be larger to be its subject
_NEIGHBOUR_SHARE = 0.3  # and one beyond this never is


def read_crops(folder: Path, um_per_px: float, finder_onnx: bytes) -> list[Specimens]:
    names = class_pictures(folder)
    for name in names:
        parse_class(name.parts[0], printable(folder))
    work = partial(_specimen, folder, um_per_px, finder_onnx, positions_for(len(names)))
    return run_all(work, names, "Reading pictures")


def sample_of(name: Path) -> str:
    """Its subfolder, or else its name up to the last underscore: flask3_017.png is of flask3."""
    return (name.parts[1] if len(name.parts) > 2 else name.stem.rpartition("_")[0]).casefold()


def _specimen(
    folder: Path, um_per_px: float, finder_onnx: bytes, positions: int, name: Path
) -> Specimens:
    photo, finder = read_photo(folder / name), finder_of(finder_onnx)
    flat = flatten_crop(photo, um_per_px)
    size_px = np.array(photo.grey.shape[::-1])
    centre_um, area_um2 = size_px * um_per_px / 2, 0.0
    if seen := survey(flat, finder):
        centres_um, areas_um2 = flat.to_um(seen.centres_px), seen.measures.area_um2
        off_middle = np.hypot(*((centres_um - centre_um) / (2 * centre_um)).T)
        subject = np.argmax(np.log(areas_um2) - (off_middle / _MIDDLE_SHARE) ** 2)
        if off_middle[subject] < _NEIGHBOUR_SHARE:
            centre_um, area_um2 = centres_um[subject], areas_um2[subject]
    picture = picture_at(photo.grey, size_px / 2, size_px.max())
    mark = Mark(centre_um, area_um2, *parse_class(name.parts[0], ""), printable(name), picture)
    return describe_marks(flat, [mark], sample_of(name), finder, positions)
