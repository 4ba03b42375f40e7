"""Where a command writes its model."""

from pathlib import Path
from typing import Annotated

from typer import Option

from coenocount.errors import UsageError
from coenocount.files import check_output, printable

Output = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The ONNX file to write.")]


def check_model_path(output: Path, *inputs: Path) -> None:
    check_output(output, inputs)
    if output.suffix.lower() != ".onnx":
        raise UsageError(f"{printable(output)} is not a model's name. End it in .onnx.")
