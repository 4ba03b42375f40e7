from pathlib import Path
from typing import Annotated

from typer import Argument

from coenocount.cli import options
from coenocount.cli.exits import print_json


def count(
    photos: Annotated[
        list[Path],
        Argument(metavar="PHOTO", readable=False, help="Usually the upper and the lower half."),
    ],
    dilution: options.Dilution = 1.0,
    profile: options.Profile = "scenedesmus",
    model: options.ModelFile = None,
    recipe: options.Recipe = "fast",
    rule: options.Rule = "centroid",
    separate: options.Separate = False,
    depth_um: options.Depth = 100.0,
    overlay: options.Overlay = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the photos of one load, given in any order."""
    from coenocount import api
    from coenocount.photos import read_colour

    if overlay:
        from coenocount.overlay import check_overlay_path, save_overlay

        check_overlay_path(overlay, photos)
    result = api.count(
        photos,
        dilution=dilution,
        profile=profile,
        model=model,
        recipe=recipe,
        rule=rule,
        separate=separate,
        depth_um=depth_um,
    )
    if overlay:
        save_overlay(overlay, result, map(read_colour, photos))
    if as_json:
        print_json(result.to_json())
    else:
        from coenocount.cli.display import show_count

        show_count(result)
