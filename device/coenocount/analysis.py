"""From the photos of one load to its count."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Points
from coenocount.counting.checks import RULED, object_flags
from coenocount.counting.options import CountOptions, check_range
from coenocount.counting.records import CountedObject, CountedSquare, Field, PlaneMap
from coenocount.counting.rules import Point, counting_point, square_at
from coenocount.errors import Refusal, UsageError
from coenocount.photos import Photo
from coenocount.result import Count, Identification
from coenocount.vision import paper
from coenocount.vision.cover import Cover, measure_cover, organism_contrast
from coenocount.vision.flatten import FlatField, flatten, flatten_plain
from coenocount.vision.found import Found
from coenocount.vision.geometry import Box, Ruling
from coenocount.vision.objects import Model, find_objects
from coenocount.vision.objects.candidates import Wanted
from coenocount.vision.paper import PaperModel
from coenocount.vision.placement import Layout, Placed, check_photo_count, place
from coenocount.vision.quality import Quality, measure_quality
from coenocount.vision.ruling import find_ruling

UM_PER_PX_RANGE = (0.01, 3.0)
MAX_IDENTIFY_MM2 = 4.0  # bounds the memory, since the photo is resampled to a fixed scale
OUTLINE_TOLERANCE_UM = 0.5  # above the steps that pixels leave in an outline


@dataclass(frozen=True, eq=False)
class _View:
    """What is kept of a photo once its pixels are let go."""

    name: str
    size_px: tuple[int, int]
    ruling: Ruling
    flat: FlatField
    quality: Quality


def analyse(photos: Iterable[Photo], model: Model | PaperModel, options: CountOptions) -> Count:
    """Count one load, or raise a Refusal. Given a generator, it holds one photo at a time."""
    views: list[_View] = []
    for view in map(_view_of, photos):
        views.append(view)
        check_photo_count(len(views))
    if not views:
        raise UsageError("No photo was given.")
    flats = [view.flat for view in views]
    with _naming([view.name for view in views]):
        layout = place([view.ruling for view in views], flats, options.separate)
    found = [_find(flat, model, layout.wanted(k)) for k, flat in enumerate(flats)]
    contrast = organism_contrast(flats, found)
    fields = tuple(_field(k, view, layout) for k, view in enumerate(views))
    return Count(
        fields=fields,
        squares=_squares(layout, views, measure_cover(flats, layout, contrast)),
        objects=_objects(layout, views, layout.merge(found), options.rule),
        options=options,
        profile=model.profile,
        model_version=model.version,
        drift_um=float(layout.drift_um),
        contrast=contrast,
    ).checked()


def identify(photo: Photo, um_per_px: float, model: Model | PaperModel) -> Identification:
    """Find and class the objects of a photo that shows no ruling, and so no volume."""
    found = _find(flatten_crop(photo, um_per_px), model)
    placed = [Placed(0, item, item.centre_um, item.outline_um) for item in found]
    objects = tuple(_object(item, np.divide(item.centre_um, um_per_px)) for item in placed)
    flags = object_flags(objects, um_per_px)
    with suppress(Refusal):
        find_ruling(photo.grey)
        flags = (RULED, *flags)
    return Identification(photo.name, um_per_px, objects, model.profile, model.version, flags)


def flatten_crop(photo: Photo, um_per_px: float) -> FlatField:
    """For a scale that a person gave, which may be wrong by any factor."""
    um_per_px = check_range("um_per_px", um_per_px, *UM_PER_PX_RANGE)
    area_mm2 = photo.grey.size * um_per_px**2 / 1e6
    if area_mm2 > MAX_IDENTIFY_MM2:
        raise Refusal(
            "too-large",
            f"{photo.name} would span {area_mm2:.1f} mm² at {um_per_px:g} µm/px, and the limit is "
            f"{MAX_IDENTIFY_MM2:g} mm². Check the scale, or crop the photo.",
        )
    return flatten_plain(photo.grey, um_per_px)


def _find(
    flat: FlatField, model: Model | PaperModel, wanted: Wanted | None = None
) -> tuple[Found, ...]:
    if isinstance(model, PaperModel):
        return paper.find_objects(flat, model, wanted)
    return find_objects(flat, model, wanted)


@contextmanager
def _naming(names: Sequence[str]) -> Iterator[None]:
    """The image path knows no names, and a refusal must say which photo to take again."""
    try:
        yield
    except Refusal as refusal:
        subject = " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"
        raise Refusal(refusal.reason, f"{subject}: {refusal.message}") from None


def _view_of(photo: Photo) -> _View:
    with _naming([photo.name]):
        ruling = find_ruling(photo.grey)
    flat = flatten(photo.grey, ruling)
    height, width = photo.grey.shape
    return _View(
        photo.name, (width, height), ruling, flat, measure_quality(photo.grey, ruling, flat)
    )


def _field(index: int, view: _View, layout: Layout) -> Field:
    """The pose only turns and shifts, so maps of the same degree fit exactly."""
    ruling = view.ruling
    left, top, right, bottom = ruling.central_um
    grid_um = np.mgrid[left:right:8j, top:bottom:8j].reshape(2, -1).T
    grid_px = ruling.to_px(grid_um)
    return Field(
        photo=view.name,
        size_px=view.size_px,
        um_per_px=float(ruling.um_per_px),
        to_px=PlaneMap.fit(layout.to_chamber(index, grid_um), grid_px, ruling.to_px.degree),
        to_chamber=PlaneMap.fit(
            grid_px, layout.to_chamber(index, ruling.to_um(grid_px)), ruling.to_um.degree
        ),
        view_um=_simplified(layout.views_um[index]),
        quality=view.quality,
        repeated=index in layout.repeats,
    )


def _squares(
    layout: Layout, views: Sequence[_View], covers: Sequence[Cover]
) -> tuple[CountedSquare, ...]:
    return tuple(
        CountedSquare(
            row=int(square.row),
            column=int(square.column),
            box_um=Box(*map(float, square.box_um)),
            field=int(square.field),
            centre_px=_point(views[square.field].ruling.to_px(np.array([square.centre_um]))[0]),
            covered_um2=cover.covered_um2,
            bubble=cover.bubble,
            hidden=cover.hidden,
        )
        for square, cover in zip(layout.squares, covers, strict=True)
    )


def _objects(
    layout: Layout, views: Sequence[_View], placed: Sequence[Placed], rule: str
) -> tuple[CountedObject, ...]:
    boxes_um = [square.box_um for square in layout.squares]
    objects = []
    for index, view in enumerate(views):
        if own := [item for item in placed if item.field == index]:
            centres_px = view.ruling.to_px(np.array([item.found.centre_um for item in own]))
            objects += [
                _object(item, centre_px, rule, boxes_um)
                for item, centre_px in zip(own, centres_px, strict=True)
            ]
    return tuple(objects)


def _object(
    item: Placed, centre_px: Points, rule: str = "centroid", boxes_um: Sequence[Box] = ()
) -> CountedObject:
    found, centre_um, outline_um = item.found, _point(item.centre_um), _simplified(item.outline_um)
    return CountedObject(
        field=int(item.field),
        centre_px=_point(centre_px),
        centre_um=centre_um,
        square=square_at(counting_point(rule, centre_um, outline_um), boxes_um),
        kind=found.kind,
        cells=int(found.cells),
        coenobia=int(found.coenobia),
        label=str(found.label),
        probability=round(float(found.probability), 3),
        doubt_cells=round(float(found.doubt_cells), 3),
        outline_um=outline_um,
        area_um2=round(float(found.area_um2), 1),
        cell_width_um=round(float(found.cell_width_um), 2),
        cell_length_um=round(float(found.cell_length_um), 2),
        blur_um=round(float(found.blur_um), 2),
        touching=bool(found.touching),
        foreign=bool(found.foreign),
    )


def _point(point: Point | Points) -> Point:
    return round(float(point[0]), 2), round(float(point[1]), 2)


def _simplified(outline_um: Points) -> tuple[Point, ...]:
    corners = cv2.approxPolyDP(
        np.ascontiguousarray(outline_um, np.float32), OUTLINE_TOLERANCE_UM, True
    )
    return tuple(map(tuple, corners[:, 0].astype(float).round(1).tolist()))
