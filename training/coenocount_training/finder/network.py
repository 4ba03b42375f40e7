"""The finder: a U-Net small enough for a Pi, which works at half resolution and below."""

import io
import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from coenocount.vision.objects.finder import Maps

_START_LOG_ODDS = (-1.0, -2.0, -2.5, -5.0, -4.0, -2.0)  # in the order of Maps
_WIDTHS = 32, 48, 64


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = _layer(width, width)[:2]

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu(planes + self.change(planes))


class Network(nn.Module):  # type: ignore[misc]
    """Widths are multiples of 16, which is what onnxruntime pads them to."""

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = _WIDTHS
        self.halves = _layer(3, fine, 6, 2)
        self.quarters = nn.Sequential(_layer(fine, middle, 3, 2), _Residual(middle))
        self.eighths = nn.Sequential(
            _layer(middle, coarse, 3, 2),
            *(_Residual(coarse) for _ in range(3)),
            _layer(coarse, middle, 1),
        )
        self.back_to_quarters = nn.Sequential(_Residual(middle), _layer(middle, fine, 1))
        self.back_to_halves = _layer(fine, fine)
        self.head = nn.Conv2d(fine, 4 * len(Maps._fields), 1)
        start = torch.tensor(_START_LOG_ODDS).repeat_interleave(4)
        self.head.bias = nn.Parameter(start)

    def forward(self, sheet: Tensor) -> Tensor:
        return functional.pixel_shuffle(self.phases(sheet), 2)

    def phases(self, sheet: Tensor) -> Tensor:
        """The maps at half resolution, each as the four pixels of a 2×2 block."""
        halves = self.halves(sheet)
        quarters = self.quarters(halves)
        quarters = self.back_to_quarters(quarters + _doubled(self.eighths(quarters)))
        maps: Tensor = self.head(self.back_to_halves(halves + _doubled(quarters)))
        return maps

    def to_onnx(self) -> bytes:
        file = io.BytesIO()
        sizes = {2: "height", 3: "width"}
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            torch.onnx.export(
                self.eval(),
                (torch.zeros(1, 3, 32, 32),),
                file,
                input_names=["sheet"],
                output_names=["maps"],
                dynamic_axes={"sheet": sizes, "maps": sizes},
                opset_version=17,
                dynamo=False,
            )
        return file.getvalue()


def _doubled(planes: Tensor) -> Tensor:
    doubled: Tensor = functional.interpolate(planes, scale_factor=2.0)
    return doubled
