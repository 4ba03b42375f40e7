from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Option

from coenocount.cli import options
from coenocount.cli.exits import print_json
from coenocount.errors import UsageError
from coenocount.files import printable, write_whole

if TYPE_CHECKING:
    from coenocount.simulator import Pair

NAMES = ("upper.jpg", "lower.jpg")


def demo(
    seed: Annotated[int, Option(metavar="N", min=0, help="Each seed gives another load.")] = 1,
    profile: options.Profile = "scenedesmus",
    save: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the two photos in this folder.")
    ] = None,
    overlay: options.Overlay = None,
    as_json: options.AsJson = False,
) -> None:
    """Count a simulated load and show it beside its truth."""
    from coenocount import api
    from coenocount.cli.display import show_count, show_truth
    from coenocount.counting.tally import Tally
    from coenocount.models import load_model
    from coenocount.overlay import check_overlay_path, save_overlay
    from coenocount.photos import read_colour
    from coenocount.simulator import simulate_pair

    load_model(profile)  # a wrong profile is told before anything is rendered or saved
    pair = simulate_pair(seed, profile)
    with TemporaryDirectory() as scratch:
        photos = _save_photos(pair, save or Path(scratch))
        if overlay:
            check_overlay_path(overlay, photos)
        result = api.count(photos, profile=profile)
        if overlay:
            save_overlay(overlay, result, map(read_colour, photos))

    truth = Tally(pair.truth.by_cells, result.volume_ml)
    if as_json:
        known = {"cells": truth.cells, "coenobia": truth.coenobia, "by_class": truth.by_class}
        print_json(result.to_json() | {"truth": known})
    else:
        show_count(result)
        show_truth(result, truth)


def _save_photos(pair: "Pair", folder: Path) -> list[Path]:
    import cv2

    files = {
        folder / name: cv2.imencode(".jpg", shot.colour)[1].tobytes()
        for name, shot in zip(NAMES, pair.shots, strict=True)
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            if path.exists() and not (path.is_file() and path.read_bytes() == content):
                raise UsageError(f"{printable(path)} exists. Save the demo in another folder.")
    except OSError as error:
        raise UsageError(f"{printable(folder)} cannot be written: {error.strerror}.") from None
    for path, content in files.items():
        write_whole(path, content)
    return list(files)
