"""A person's corrections to a count. Indexes are those of `Count.objects` and `Count.squares`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from coenocount.errors import UsageError
from coenocount.lab.entries import check_position, clean_text
from coenocount.result import Count, classed

MERGED = "merged"  # the label of a fragment whose cells went to its neighbour

Action = Literal["do", "undo", "redo"]


@dataclass(frozen=True)
class SetObject:
    """0 cells rejects it, as debris unless `label` says "foreign" or such."""

    index: int
    cells: int
    coenobia: int = 1
    label: str | None = None
    kind: Literal["set"] = "set"


@dataclass(frozen=True)
class RestoreObject:
    """Back to what the model said. One that a person added is rejected."""

    index: int
    kind: Literal["restore"] = "restore"


@dataclass(frozen=True)
class AddObject:
    centre_um: tuple[float, float]  # in the chamber frame
    cells: int
    kind: Literal["add"] = "add"

    def __post_init__(self) -> None:
        for position_um in self.centre_um:
            check_position(position_um)


@dataclass(frozen=True)
class SetSquare:
    index: int
    excluded: bool
    kind: Literal["square"] = "square"


Edit = SetObject | RestoreObject | AddObject | SetSquare
Step = tuple[Edit, ...]  # what one key press did, and one undo takes back


def replay(log: Iterable[tuple[Action, Step]]) -> tuple[list[Step], list[Step]]:
    """The steps in force, and those that can be redone."""
    done: list[Step] = []
    undone: list[Step] = []
    for action, step in log:
        if action == "do":
            done.append(step)
            undone.clear()
        elif action == "undo":
            undone.append(done.pop())
        else:
            done.append(undone.pop())
    return done, undone


def corrected(original: Count, steps: Sequence[Step]) -> Count:
    if not steps:
        return original
    objects, count = list(original.objects), replace(original, objects=())
    for edit in (edit for step in steps for edit in step):
        match edit:
            case SetSquare(index, excluded):
                count = count.with_square(index, excluded=excluded)
            case AddObject(centre_um, cells):
                objects.extend(count.with_added(centre_um, cells).objects)
            case _ if not 0 <= edit.index < len(objects):
                raise UsageError(f"This count has no object {edit.index}.")
            case SetObject(index, cells, coenobia, label):
                label = label and clean_text(label, "label")
                objects[index] = classed(objects[index], cells, coenobia, label)
            case RestoreObject(index) if index < len(original.objects):
                objects[index] = original.objects[index]
            case RestoreObject(index):
                objects[index] = classed(objects[index], 0, 0, None)
    return replace(count, objects=tuple(objects)).checked()


def corrected_share(original: Count, final: Count) -> float:
    """Changes in both directions add up, so that errors which cancel still count."""
    changed = sum(
        abs(after.cells - (before.cells if before else 0))
        for before, after in zip_longest(original.objects, final.objects)
        if final.is_counted(after)
    )
    return changed / max(final.cells, 1)
