"""Options that several commands share. The core checks their values."""

from pathlib import Path
from typing import Annotated

from typer import Option

Dilution = Annotated[
    float, Option(metavar="F", help="Final volume over sample volume: 10 for 1 mL made up to 10.")
]
Profile = Annotated[str, Option(metavar="NAME", help="What to count: scenedesmus or single-cells.")]
ModelFile = Annotated[
    Path | None, Option(metavar="FILE", help="A model of your own, from coenocount-train.")
]
Recipe = Annotated[
    str, Option(metavar="NAME", help="The image path: fast, or paper for the published method.")
]
Rule = Annotated[
    str,
    Option(
        metavar="NAME",
        help="Which objects on a line count: centroid, top-left, top-right, bottom-left or "
        "bottom-right.",
    ),
]
Separate = Annotated[
    bool, Option("--separate", help="The photos show different squares and need not overlap.")
]
Depth = Annotated[float, Option(metavar="UM", help="Depth of the chamber in µm.")]
Overlay = Annotated[
    Path | None,
    Option(metavar="FILE", help="Write the stitched picture, marked up, as PNG, JPEG or TIFF."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
