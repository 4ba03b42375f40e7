"""The finder: a U-Net small enough for a Pi, which works at half resolution and below."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coenocount.vision.objects.finder import Maps

_START_LOG_ODDS = (-1.0, -2.0, -2.5, -5.0, -4.0, -2.0)  # in the order of Maps
_WIDTHS = 32, 64, 64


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
        self.halves = _layer(3 * 4, fine)
        self.quarters = nn.Sequential(
            _layer(fine, middle, 3, 2), _Residual(middle), _Residual(middle)
        )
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
        """Like the sheet, the maps are at half size, each as the four pixels of a 2×2 block."""
        halves = self.halves(sheet)
        quarters = self.quarters(halves)
        quarters = self.back_to_quarters(quarters + _doubled(self.eighths(quarters)))
        maps: Tensor = self.head(self.back_to_halves(halves + _doubled(quarters)))
        return maps


def _doubled(planes: Tensor) -> Tensor:
    """By copying whole pixels, which onnxruntime does to bytes far faster than it resizes them."""
    _, channels, height, width = planes.shape
    pixels = planes.permute(0, 2, 3, 1).reshape(-1, 1, width, 1, channels)
    doubled = pixels.expand(-1, 2, -1, 2, -1).reshape(-1, 2 * height, 2 * width, channels)
    return doubled.permute(0, 3, 1, 2)
