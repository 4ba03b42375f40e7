"""The message for one revision of a sample. `python -m coenocount.telemetry.record` prints its
JSON Schema.

Its parts are spelt out here, so that a change to the lab's own records cannot alter the format.
"""

import json
from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from coenocount.lab.revision import Revision


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        from_attributes=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )

    def payload(self) -> bytes:
        return self.model_dump_json(by_alias=True).encode()


class Interval(Message):
    """A value with its 95% limits."""

    value: float = Field(ge=0)
    low: float = Field(ge=0)
    high: float = Field(ge=0)


class Remark(Message):
    """The code is stable; the sentences are for people."""

    code: str
    message: str
    remedy: str


class GrowthRate(Message):
    """The specific growth rate with its 95% limits. It allows for dilutions logged on the rig."""

    per_day: float
    low_per_day: float
    high_per_day: float
    doubling_h: float | None
    """Null unless the rate is above zero."""
    samples: int
    """How many samples the rate was fitted to."""


class CountRecord(Message):
    """One revision of a sample. Keys may be added without a change of `schema`."""

    version: Literal[1] = Field(default=1, alias="schema")
    id: str
    """The sample. With `revision`, it identifies a message that arrives twice."""
    revision: int = Field(ge=0)
    """A higher one replaces a lower one. Numbers may be skipped."""
    cause: str
    """What made this revision, such as loading, finished, corrected or voided."""
    rig: str
    culture: str
    status: Literal["ok", "flagged", "failed", "retracted"]
    fit: bool
    """Whether a controller may act on it. The controller still has to check its age."""
    unfit_reason: Remark | None
    """Null if it is fit."""
    sampled_at: AwareDatetime
    """When the sample left the culture, in UTC."""
    analysed_at: AwareDatetime
    """When its latest loading was counted, in UTC."""
    clock_synchronised: bool
    cells_per_ml: Interval | None
    """In the culture, with sampling and method error. Null if failed or retracted."""
    cells: int | None
    coenobia: int | None
    by_class: dict[str, int] | None
    """Coenobia of each number of cells."""
    volume_ml: float | None
    """The volume counted: cells_per_ml.value = cells × dilution / volume_ml."""
    dilution: float
    loadings: int
    """How many loadings were pooled."""
    growth: GrowthRate | None
    flags: tuple[Remark, ...]
    """Reasons to doubt the number."""
    failure: Remark | None
    """Why the latest loading gave no number."""
    review: Literal["open", "finished", "accepted", "void"]
    """Accepted: a person has reviewed the count."""
    source: Literal["camera", "import", "hand", "simulator"]
    """Camera only if every pooled loading came from it."""
    model_versions: tuple[str, ...]
    """Of the pooled loadings. Empty for a hand count."""

    @classmethod
    def of(cls, revision: Revision, rig: str) -> Self:
        """For a sample of a culture with a loading. Others are never published."""
        sample, verdict, result = revision.sample, revision.verdict, revision.verdict.result
        figures = ("cells_per_ml", "cells", "coenobia", "by_class", "volume_ml")
        return cls.model_validate(
            {
                "id": sample.id,
                "revision": revision.number,
                "cause": revision.cause,
                "rig": rig,
                "culture": sample.culture,
                "status": verdict.status,
                "fit": verdict.fit,
                "unfit_reason": verdict.unfit,
                "sampled_at": sample.sampled_at,
                "analysed_at": verdict.analysed_at,
                "clock_synchronised": verdict.clock_synchronised,
                **{name: getattr(result, name) if result else None for name in figures},
                "dilution": sample.dilution.factor,
                "loadings": result.loadings if result else 0,
                "growth": verdict.growth,
                "flags": verdict.flags,
                "failure": verdict.failure,
                "review": "accepted" if sample.is_vouched_for else sample.state,
                "source": verdict.source,
                "model_versions": verdict.model_versions,
            }
        )


def json_schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | CountRecord.model_json_schema(mode="serialization")


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
