from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coenocount.cli import options
from coenocount.cli.exits import print_json


def identify(
    photo: Annotated[Path, Argument(metavar="PHOTO", readable=False)],
    um_per_px: Annotated[float, Option(metavar="X", help="The photo's scale, in µm a pixel.")],
    profile: options.Profile = "scenedesmus",
    model: options.ModelFile = None,
    recipe: options.Recipe = "fast",
    as_json: options.AsJson = False,
) -> None:
    """List the objects in a photo that has no ruling."""
    from coenocount import api

    result = api.identify(photo, um_per_px=um_per_px, profile=profile, model=model, recipe=recipe)
    if as_json:
        print_json(result.to_json())
    else:
        from coenocount.cli.display import show_identification

        show_identification(result)
