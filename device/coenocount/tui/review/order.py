"""Which objects the gallery shows, in which order, and what it calls them. Pure."""

from collections import Counter
from dataclasses import dataclass

from coenocount.counting.records import CountedObject
from coenocount.counting.tally import CLASSES
from coenocount.figures import class_name
from coenocount.result import Count
from coenocount.tui.look import plural, square_name


@dataclass(frozen=True)
class Filter:
    name: str
    group: str | None = None  # see `group_of`
    square: int | None = None
    corrected: bool = False

    def admits(self, count: Count, item: CountedObject) -> bool:
        if self.square is not None:
            return item.square == self.square
        if self.corrected:
            return item.corrected
        return count.is_counted(item) and self.group in (None, group_of(item))


EVERYTHING = Filter("all objects")


def group_of(item: CountedObject) -> str:
    """A key of `by_class`, or the reason for a reject."""
    if item.foreign:
        return "foreign"
    if item.kind == "coenobium":
        return str(item.cells) if str(item.cells) in CLASSES else "other"
    return "unresolved" if item.kind == "clump" else item.label


def describe(item: CountedObject) -> str:
    if item.kind == "reject":
        return item.label
    if item.kind == "clump":
        return f"clump of {item.cells}"
    return plural(item.cells, "cell") + (", odd" if item.foreign else "")


def changed_objects(before: Count, after: Count) -> list[int]:
    pairs = enumerate(zip(before.objects, after.objects, strict=False))
    return [index for index, (old, new) in pairs if old is not new and old != new]


def change_words(before: Count, after: Count) -> str:
    """What one step has done, for when it happened out of sight."""
    for old, new in zip(before.squares, after.squares, strict=True):
        if old.excluded != new.excluded:
            return (
                f"Square {square_name(new)} is {'excluded' if new.excluded else 'counted'} again."
            )
    if added := len(after.objects) - len(before.objects):
        return f"The coenobium that you added is {'back' if added > 0 else 'gone'}."
    match changed_objects(before, after):
        case [index]:
            was, now = (describe(count.objects[index]) for count in (before, after))
            return f"An object out of view went from {was} to {now}."
        case indexes:
            return f"{len(indexes)} objects changed."


def least_certain_first(count: Count, chosen: Filter) -> list[int]:
    """What a person has corrected is certain, so a resumed review starts with the rest."""
    objects = count.objects
    admitted = (index for index, item in enumerate(objects) if chosen.admits(count, item))
    return sorted(admitted, key=lambda i: (objects[i].corrected, objects[i].probability))


def class_filters(count: Count) -> dict[Filter, int]:
    """Those that hold anything, each with its number of objects."""
    groups = Counter(map(group_of, count.counted))
    filters = {EVERYTHING: len(count.counted)}
    filters |= {Filter(class_name(key), key): groups[key] for key in CLASSES if groups[key]}
    filters |= {Filter(key, key): groups[key] for key in sorted(groups.keys() - set(CLASSES))}
    if corrected := sum(item.corrected for item in count.objects):
        filters[Filter("corrected", corrected=True)] = corrected
    return filters


def square_filters(count: Count) -> dict[Filter, int]:
    objects = Counter(item.square for item in count.objects)
    return {
        Filter(f"square {square_name(square)}", square=index): objects[index]
        for index, square in enumerate(count.squares)
    }
