"""`rebuild`: a shipped model from its seed."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount_training.cli.outputs import check_model_path


def rebuild(
    profile: Annotated[str, Argument(help="scenedesmus or single-cells.")],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="In place of the shipped model's file."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="Of every simulated scene.")] = 0,
) -> None:
    """Build a shipped model and its card again, from simulated scenes alone."""
    from coenocount.models import shipped_path
    from coenocount_training.shipped import PLANS, build_model

    shipped = shipped_path(profile)
    check_model_path(path := output or shipped)
    if not find_spec("torch"):
        raise UsageError("The finder needs PyTorch: pip install 'coenocount[train-finder]'.")
    model = build_model(path, profile, seed, PLANS[profile])
    print(f"Wrote {model.version} to {printable(path)}, and its card beside it.")
