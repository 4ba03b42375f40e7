"""The finder's training loop."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.lr_scheduler import LambdaLR

from coenocount.vision.objects.finder import Maps, network_input
from coenocount_training.finder.export import export_finder
from coenocount_training.finder.lessons import Lesson, Mark
from coenocount_training.finder.network import Network
from coenocount_training.progress import shown

_PATCH_PX = 64
_BATCH = 24
_BORDER_PX = 3  # a patch's edge hides what decides the pixels next to it
_KERNEL_RATE, _OTHER_RATE = 0.02, 6e-3
_DECAY = 0.012
_WARM_UP_STEPS = 50
_AIMED_SHARE = 0.7
_DENSITY = Maps._fields.index("density")
_OBJECT_IDS = 256
_COUNT_WEIGHT = 10


def fit_finder(
    rounds: Iterable[Sequence[Lesson]], round_count: int, steps_a_round: int, seed: int
) -> bytes:
    """The ONNX graph."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Network()
    network.to(memory_format=torch.channels_last)
    descend = _descent(network, round_count * steps_a_round)
    half_precision = torch.cpu._is_avx512_bf16_supported()  # slower than float32 without it
    for number, lessons in enumerate(rounds, 1):
        sizes = np.sqrt([lesson.marks.size for lesson in lessons])
        batches = rng.choice(len(lessons), (steps_a_round, _BATCH), p=sizes / sizes.sum())
        for picks in shown(batches, steps_a_round, f"Learning round {number} of {round_count}"):
            patches = [_patch(lessons[pick], rng) for pick in picks]
            planes, *truth = (torch.from_numpy(np.stack(p)) for p in zip(*patches, strict=True))
            with torch.autocast("cpu", torch.bfloat16, enabled=half_precision):
                phases = network(planes.contiguous(memory_format=torch.channels_last))
            descend(_loss(phases, *truth))
    samples = [_patch(lesson, rng)[0] for lesson in lessons]
    return export_finder(network, samples)


def _descent(network: Network, steps: int) -> Callable[[Tensor], None]:
    """One step down a loss. Muon needs far fewer steps than Adam, but takes only matrices."""
    kernels = [p for p in network.parameters() if p.dim() == 4 and p is not network.head.weight]
    matrices = [_as_matrix(kernel.detach()) for kernel in kernels]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = (
        torch.optim.Muon(matrices, _KERNEL_RATE, weight_decay=_DECAY, momentum=0.9),
        torch.optim.AdamW(others, _OTHER_RATE, weight_decay=0, fused=True),
    )
    schedules = [
        LambdaLR(each, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / steps))
        for each in optimisers
    ]

    def descend(loss: Tensor) -> None:
        network.zero_grad()
        loss.backward()
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        for each in (*optimisers, *schedules):
            each.step()

    return descend


def _as_matrix(kernel: Tensor) -> Tensor:
    """A view of a channels-last kernel, so that a step on it changes the kernel."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _patch(lesson: Lesson, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A random square of the sheet, turned and mirrored at random."""
    aimed = len(lesson.aims) and rng.random() < _AIMED_SHARE
    middle = rng.choice(lesson.aims) if aimed else rng.integers(lesson.marks.shape)
    corner = middle - rng.integers(_PATCH_PX // 4, 3 * _PATCH_PX // 4, 2)
    top, left = np.maximum(np.minimum(corner, np.subtract(lesson.marks.shape, _PATCH_PX)), 0)
    turns, mirror = int(rng.integers(4)), rng.random() < 0.5

    def cut(image: np.ndarray) -> np.ndarray:
        part = image[top : top + _PATCH_PX, left : left + _PATCH_PX]
        patch = np.zeros((_PATCH_PX, _PATCH_PX), image.dtype)
        patch[: part.shape[0], : part.shape[1]] = part
        return np.rot90(patch.T if mirror else patch, turns)

    # The typical contrast depends on what else is in the photo, so it must not matter much.
    contrast = lesson.contrast * float(np.exp(rng.normal(0, 0.2)))
    absorbance, lines = (cut(i).astype(np.float32) for i in (lesson.absorbance, lesson.lines))
    marks, inner = np.zeros((_PATCH_PX, _PATCH_PX), np.uint8), np.s_[_BORDER_PX:-_BORDER_PX]
    marks[inner, inner] = cut(lesson.marks)[inner, inner]
    planes = network_input(absorbance, lines, contrast)
    return planes, marks, cut(lesson.density), cut(lesson.objects)


def _tables() -> tuple[Tensor, Tensor]:
    """For each byte of marks, the target of each map and its weight in the loss."""
    targets, weights = [], []
    for marks in map(Mark, range(2 ** len(Mark))):
        body, crowded = Mark.BODY in marks, Mark.CROWDED in marks
        named = (Mark.BODY, Mark.BACKBONE, Mark.CORE, None, Mark.LITTER, Mark.FOREIGN)
        targets.append([float(mark is not None and mark in marks) for mark in named])
        # Cells in litter are free, so that doubt about a whole object does not lower its count.
        in_cells = (0, 0) if Mark.LITTER in marks else (3 if crowded else 2, 8)
        weight = [
            1 + (Mark.LITTER in marks),
            6 if crowded else 1.5,
            *in_cells,
            0.7,
            0.5 if body else 0,
        ]
        weights.append([w * (Mark.OWNED in marks) for w in weight])
    return torch.tensor(targets), torch.tensor(weights)


_TARGETS, _WEIGHTS = _tables()


def _loss(phases: Tensor, marks: Tensor, density: Tensor, objects: Tensor) -> Tensor:
    def blocks(image: Tensor) -> Tensor:
        return functional.pixel_unshuffle(image[:, None], 2).permute(0, 2, 3, 1).reshape(-1, 4)

    marks, density, objects = blocks(marks), blocks(density), blocks(objects)
    patch_of = torch.arange(len(marks)) // (_PATCH_PX // 2) ** 2
    owned = (marks[:, 0] & Mark.OWNED.value).nonzero()[:, 0]
    marks, density = marks[owned].long(), density[owned].float()
    log_odds = phases.permute(0, 2, 3, 1).flatten(0, 2).index_select(0, owned).float()
    log_odds = log_odds.view(len(owned), -1, 4).transpose(1, 2)

    targets, weights = _TARGETS[marks], _WEIGHTS[marks]
    targets[..., _DENSITY] = density
    pixel_loss = functional.binary_cross_entropy_with_logits(
        log_odds, targets, weights, reduction="sum"
    )
    # What counts in the end is the sum over each object, so that is trained for its own sake.
    excess = (log_odds[..., _DENSITY].sigmoid() - density) * (weights[..., _DENSITY] > 0)
    slots = patch_of[owned, None] * _OBJECT_IDS + objects[owned]
    errors = torch.zeros(_BATCH * _OBJECT_IDS).index_add(0, slots.ravel(), excess.ravel())
    count_loss = functional.smooth_l1_loss(errors, torch.zeros_like(errors), reduction="sum")
    return (pixel_loss + _COUNT_WEIGHT * count_loss) / (_BATCH * _PATCH_PX**2)
