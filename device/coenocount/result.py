"""The result of a count: what is printed, stored and corrected."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from coenocount.counting.checks import advice_for, flags_for
from coenocount.counting.codec import Json, decode, encode
from coenocount.counting.load import Load, tally_of
from coenocount.counting.notes import Note
from coenocount.counting.records import CountedObject
from coenocount.counting.rules import Point, square_at
from coenocount.counting.tally import Tally
from coenocount.errors import UsageError
from coenocount.vision.found import Kind

SCHEMA = 1
MAX_CELLS = 1000  # in one object, as typed by a person


@dataclass(frozen=True)
class Count(Load):
    """A load with its verdict. Each `with_...` gives a corrected copy, tallied and checked anew.

    Corrections never move an object or a square, so an index stays valid across them.
    """

    flags: tuple[Note, ...] = ()
    advice: tuple[Note, ...] = ()

    @property
    def status(self) -> Literal["ok", "flagged"]:
        return "flagged" if self.flags else "ok"

    def checked(self) -> Self:
        return replace(self, flags=flags_for(self), advice=advice_for(self))

    def with_dilution(self, dilution: float) -> Self:
        return replace(self, options=replace(self.options, dilution=dilution)).checked()

    def with_square(self, index: int, *, excluded: bool) -> Self:
        squares = list(self.squares)
        _check_index("square", index, len(squares))
        squares[index] = replace(squares[index], excluded=excluded)
        if all(square.excluded for square in squares):
            raise UsageError("The last square cannot be excluded. Void the loading instead.")
        return replace(self, squares=tuple(squares)).checked()

    def with_object(
        self, index: int, cells: int, *, coenobia: int = 1, label: str | None = None
    ) -> Self:
        """Set an object's cells. 0 rejects it, as "debris" unless `label` gives another reason."""
        objects = list(self.objects)
        _check_index("object", index, len(objects))
        objects[index] = classed(objects[index], cells, coenobia, label)
        return replace(self, objects=tuple(objects)).checked()

    def with_added(self, centre_um: Point, cells: int) -> Self:
        """Append a missed coenobium. `Field.to_chamber` gives its centre from pixels."""
        x, y = map(float, centre_um)
        square = square_at((x, y), [square.box_um for square in self.squares])
        if square is None:
            raise UsageError("That point is outside the squares. Choose one inside a square.")
        field = self.field_at((x, y))
        x_px, y_px = self.fields[field].to_px(np.array([[x, y]]))[0].round(2).tolist()
        missed = CountedObject(field, (x_px, y_px), (x, y), square, "reject", 0, 0, "")
        return replace(self, objects=(*self.objects, missed)).with_object(len(self.objects), cells)

    def to_json(self) -> Json:
        """The public keys, and all that `from_json` needs to give an equal count."""
        tally, record = self.tally, encode(self)
        squares = [
            square | {"index": index, "cells": cells, "coenobia": coenobia}
            for index, (square, (cells, coenobia)) in enumerate(
                zip(record.pop("squares"), self.square_totals, strict=True)
            )
        ]
        for entry, item in zip(record["objects"], self.objects, strict=True):
            entry["counted"] = self.is_counted(item)
        return {
            "schema": SCHEMA,
            "status": self.status,
            "flags": record.pop("flags"),
            "advice": record.pop("advice"),
            "cells": tally.cells,
            "coenobia": tally.coenobia,
            "by_class": tally.by_class,
            "cells_per_ml": encode(tally.cells_per_ml),
            "coenobia_per_ml": encode(tally.coenobia_per_ml),
            "classes_per_ml": {name: encode(e) for name, e in tally.classes_per_ml.items()},
            "cells_per_coenobium": tally.cells_per_coenobium,
            "biovolume_um3_per_ml": self.biovolume_um3_per_ml,
            "volume_ml": tally.volume_ml,
            **record.pop("options"),
            "squares": [square for square in squares if not square["excluded"]],
            "excluded_squares": [square for square in squares if square["excluded"]],
            **record,
        }

    @classmethod
    def from_json(cls, data: Json) -> Self:
        """Flags and advice come back as they were saved; the sums are worked out again."""
        try:
            if data["schema"] != SCHEMA:
                raise ValueError(f"schema {data['schema']}")
            squares = sorted(data["squares"] + data["excluded_squares"], key=lambda s: s["index"])
            return decode(cls, data | {"squares": squares, "options": data})
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"This is not a count of schema {SCHEMA} ({error}).") from error


@dataclass(frozen=True)
class Identification:
    """The objects of a photo without a ruling. Micrometres run from its first pixel."""

    photo: str
    um_per_px: float
    objects: tuple[CountedObject, ...]
    profile: str
    model_version: str
    flags: tuple[Note, ...] = ()

    @property
    def status(self) -> Literal["ok", "flagged"]:
        return "flagged" if self.flags else "ok"

    @property
    def cells(self) -> int:
        return self._tally.cells

    @property
    def coenobia(self) -> int:
        return self._tally.coenobia

    @property
    def by_class(self) -> dict[str, int]:
        return self._tally.by_class

    @property
    def _tally(self) -> Tally:
        return tally_of(self.objects, volume_ml=1.0)  # only its sums are used

    def to_json(self) -> Json:
        return {
            "schema": SCHEMA,
            "status": self.status,
            "flags": [encode(flag) for flag in self.flags],
            "cells": self.cells,
            "coenobia": self.coenobia,
            "by_class": self.by_class,
            "profile": self.profile,
            "model_version": self.model_version,
            "fields": [{"photo": self.photo, "um_per_px": self.um_per_px}],
            "objects": [encode(item) | {"counted": True} for item in self.objects],
        }


def _check_index(name: str, index: int, length: int) -> None:
    if type(index) is not int or not 0 <= index < length:
        raise UsageError(f"This count has no {name} {index!r}.")


def classed(item: CountedObject, cells: int, coenobia: int, label: str | None) -> CountedObject:
    """The object as a person classed it."""
    if type(cells) is not int or not 0 <= cells <= MAX_CELLS:
        raise UsageError(f"cells must be a whole number from 0 to {MAX_CELLS}, not {cells!r}.")
    if cells and (type(coenobia) is not int or not 1 <= coenobia <= cells):
        raise UsageError(f"coenobia must be a whole number from 1 to {cells}, not {coenobia!r}.")
    kind: Kind = "reject" if not cells else "clump" if coenobia > 1 else "coenobium"
    label = label or {"reject": "debris", "clump": "clump", "coenobium": str(cells)}[kind]
    return replace(
        item,
        kind=kind,
        cells=cells,
        coenobia=coenobia if cells else 0,
        label=label,
        probability=1.0,
        doubt_cells=0.0,
        foreign=label == "foreign",
        corrected=True,
    )
