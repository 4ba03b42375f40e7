"""Options that name a recipe and change its stages."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coenocount.errors import UsageError
from coenocount_training.stages.recipes import CHOICES, RECIPES, Recipe

RECIPE_HELP = (
    f"One of {', '.join(RECIPES)}, or changes to one, as in best,selection=gain,keep=30. Stages: "
    + "; ".join(f"{stage} = {' | '.join(choices)}" for stage, choices in CHOICES.items())
)

Source = Annotated[
    Path,
    Argument(
        metavar="SOURCE",
        help="A CSV table of descriptors, or a folder with a subfolder of photos for each class.",
    ),
]
Label = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The table's class column; else label, class, species or cells."),
]


def parse_recipe(text: str) -> Recipe:
    parts = [part.strip() for part in text.split(",")]
    name = "best" if "=" in parts[0] else parts.pop(0)
    if name not in RECIPES:
        raise UsageError(f"There is no recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    for stage, _, choice in (part.partition("=") for part in parts):
        if stage == "keep" and choice.isdecimal():
            recipe = replace(recipe, keep=int(choice))
        elif stage in CHOICES:
            recipe = replace(recipe, **{stage: choice})  # type: ignore[arg-type]
        else:
            known = ", ".join(CHOICES)
            raise UsageError(f"Cannot set {stage!r} to {choice!r}. Set keep=NUMBER, or: {known}.")
    if "keep=" in text and recipe.selection not in ("forward", "gain"):
        raise UsageError("keep needs selection=forward or selection=gain.")
    return recipe
