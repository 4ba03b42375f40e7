"""Reasons to doubt a count, each with its remedy. Advice leaves a count `ok`."""

import math
from collections.abc import Iterable, Iterator, Sequence

from coenocount.counting import limits, signs
from coenocount.counting.load import Load
from coenocount.counting.notes import Note
from coenocount.counting.records import CountedObject, CountedSquare, Field

RULED = Note(
    "ruled",
    "The photo shows a ruling, whose lines may be taken for cells.",
    "Use `coenocount count`, which removes them and finds the scale.",
)
_DILUTIONS = (2, 3, 5, 10, 20)


def flags_for(load: Load) -> tuple[Note, ...]:
    return (
        *_exposure(load.fields),
        *_focus(load),
        *object_flags(load.counted, max(field.um_per_px for field in load.fields)),
        *_density(load),
        *_spread(load),
        *_obstacles(load),
        *_views(load),
    )


def object_flags(objects: Sequence[CountedObject], um_per_px: float) -> tuple[Note, ...]:
    """The flags that need no chamber."""
    return (*_scale(objects, um_per_px), *_classes(objects))


def advice_for(load: Load) -> tuple[Note, ...]:
    concentrate = "Concentrate the sample, or pool more loadings."
    if not load.cells:
        below = f"below {load.cells_per_ml.high:.2g} cells/mL"
        return (Note("none-found", f"Nothing was found: the sample is {below}.", concentrate),)
    if load.coenobia >= limits.FEW_COENOBIA:
        return ()
    # Precision improves with the root of the volume counted.
    loadings = max(2, math.ceil((load.cells_per_ml.precision / limits.ADVISED_PRECISION) ** 2))
    if loadings <= limits.MAX_ADVISED_LOADINGS:
        remedy = f"Pool {loadings} such loadings for ±{limits.ADVISED_PRECISION:.0%} or better."
    else:
        remedy = "Dilute less." if load.dilution > 1 else concentrate
    message = f"The count rests on few objects ({load.coenobia}), so its interval is wide."
    return (Note("few-objects", message, remedy),)


def _names(fields: Iterable[Field]) -> str:
    names = [field.photo for field in fields]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def _exposure(fields: Sequence[Field]) -> Iterator[Note]:
    if names := _names(f for f in fields if f.quality.clipped > limits.MAX_CLIPPED):
        yield Note(
            "clipped",
            f"The background is burnt out in {names}, so faint cells may be lost.",
            "Dim the lamp or shorten the exposure.",
        )
    if names := _names(f for f in fields if f.quality.light < limits.MIN_LIGHT):
        yield Note(
            "dark",
            f"There is too little light in {names}.",
            "Turn up the lamp or lengthen the exposure.",
        )
    if names := _names(f for f in fields if f.quality.noise > limits.MAX_NOISE):
        yield Note(
            "noisy",
            f"The background is grainy in {names}, so cells may be missed or invented.",
            "Use more light and less camera gain.",
        )


def _focus(load: Load) -> Iterator[Note]:
    """Photo by photo, since a sharp one would hide a blurred one in the median of the load."""
    width_um = signs.cell_width_um(load.counted)

    def is_blurred(index: int, field: Field) -> bool:
        blur_um = signs.blur_um([item for item in load.counted if item.field == index])
        borne_um = limits.MAX_LINE_BLUR_PER_CELL_WIDTH * (width_um or 0)
        if field.quality.line_blur_um > max(limits.MAX_LINE_BLUR_UM, borne_um):
            return True
        return bool(blur_um and width_um and blur_um > limits.MAX_BLUR_PER_CELL_WIDTH * width_um)

    if names := _names(field for k, field in enumerate(load.fields) if is_blurred(k, field)):
        yield Note(
            "out-of-focus",
            f"The view is blurred in {names}, so cells cannot be told apart.",
            "Let the cells settle, focus on them and photograph again.",
        )


def _scale(objects: Sequence[CountedObject], um_per_px: float) -> Iterator[Note]:
    width_um = signs.cell_width_um(objects)
    if width_um and width_um / um_per_px < limits.MIN_PX_PER_CELL_WIDTH:
        yield Note(
            "too-coarse",
            f"A cell is only {width_um / um_per_px:.1f} pixels wide, too few to class it.",
            "Use a stronger objective, or the camera's full resolution.",
        )


def _classes(objects: Sequence[CountedObject]) -> Iterator[Note]:
    if (share := signs.foreign_share(objects)) > limits.MAX_FOREIGN:
        yield Note(
            "unfamiliar",
            f"{share:.0%} of the organisms are unlike those that the model was trained on.",
            "Check the profile and look for contamination. For a new strain, train a model on it.",
        )
    doubt, cells = signs.doubt_cells(objects), sum(item.cells for item in objects)
    if doubt > limits.MAX_DOUBT * cells + limits.DOUBT_ALLOWANCE_CELLS:
        yield Note(
            "doubtful",
            f"The model counts {cells} cells, and expects to have misjudged {doubt:.0f} or more.",
            "Review the least certain objects, or focus and photograph again.",
        )


def _density(load: Load) -> Iterator[Note]:
    cover, unexplained = signs.cover(load), signs.unexplained_cover(load)
    allowed = limits.MAX_UNEXPLAINED * signs.organism_cover(load) + limits.UNEXPLAINED_ALLOWANCE
    if cover > limits.MAX_COVER:
        fold = min(_DILUTIONS, key=lambda fold: abs(math.log(cover / fold / limits.TARGET_COVER)))
        yield Note(
            "too-dense",
            f"Objects cover {cover:.0%} of the squares and hide each other: the count reads low.",
            f"Mix 1 part of this suspension with {fold - 1} of medium, load again, "
            f"and give the dilution as {fold * load.dilution:g}.",
        )
    elif unexplained > allowed:
        yield Note(
            "uncounted-matter",
            f"{unexplained / cover:.0%} of what lies on the squares was not counted as cells.",
            "Look at the overlay. Clean a dirty chamber; if cells were missed, check the profile "
            "and the focus, or dilute.",
        )


def _spread(load: Load) -> Iterator[Note]:
    if load.tally.dispersion > 1:
        yield Note(
            "uneven",
            "The squares differ by more than chance explains. The interval is widened for it.",
            "Mix the sample, fill the chamber in one go and keep it level.",
        )
    touching, chance = signs.touching_share(load), signs.chance_of_touching(load)
    in_clumps = signs.clumped_share(load)
    reshake = "Shake or pipette the sample to part them, and load again."
    if in_clumps > limits.MAX_CELLS_IN_CLUMPS:
        message = f"{in_clumps:.0%} of the cells lie in clumps, where they are only estimated."
        yield Note("clumped", message, reshake)
    elif touching - chance > limits.MAX_TOUCHING_BEYOND_CHANCE * (1 - chance):
        message = f"{touching:.0%} of the organisms touch another, where chance gives {chance:.0%}."
        yield Note("clumped", message, reshake)


def _obstacles(load: Load) -> Iterator[Note]:
    if bubbles := [square for square in load.counted_squares if square.bubble]:
        yield Note(
            "bubble",
            f"A bubble lies on {_places(bubbles)}.",
            "Load again, or exclude those squares in review.",
        )
    if signs.hidden_share(load) > limits.MAX_HIDDEN:
        hidden = [square for square in load.counted_squares if square.hidden > limits.MAX_HIDDEN]
        yield Note(
            "hidden",
            f"The ruling is lost or displaced in {_places(hidden)}, and so the cells may be.",
            "Look for glare, a smear or a damaged file. Photograph again, or exclude them.",
        )


def _places(squares: Sequence[CountedSquare]) -> str:
    places = "; ".join(f"row {s.row + 1}, column {s.column + 1}" for s in squares[:4])
    return f"{len(squares)} of the squares ({places}{'; ...' if len(squares) > 4 else ''})"


def _views(load: Load) -> Iterator[Note]:
    if names := _names(field for field in load.fields if field.repeated):
        yield Note(
            "repeated-view",
            f"The view in {names} was given twice, and is counted once.",
            "Move the stage between photos, or check that you gave the right files.",
        )
    if load.drift_um > limits.MAX_DRIFT_UM:
        yield Note(
            "drift",
            f"The cells moved {load.drift_um:.0f} µm between photos, so some may count twice.",
            "Let the chamber settle, check that it is not drying, and photograph again.",
        )
