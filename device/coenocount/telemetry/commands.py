"""What a controller may ask of the rig, and the answers."""

import logging
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, ConfigDict, Field, TypeAdapter, ValidationError

from coenocount.errors import Refusal, UsageError
from coenocount.files import printable, write_whole
from coenocount.lab.entries import MAX_NAME
from coenocount.lab.revision import Revision
from coenocount.lab.sample import Sample
from coenocount.store.store import Store
from coenocount.telemetry.record import Message

MAX_BYTES = 2048
MAX_LIFE = timedelta(hours=1)
REMEMBERED = 1000
FILE_NAME = "commands.json"

CountNow = Callable[[str], Revision]

log = logging.getLogger(__name__)


class _Addressed(Message):
    id: str = Field(pattern=r"^[A-Za-z0-9_.:-]{1,64}$")


class Command(_Addressed):
    model_config = ConfigDict(extra="forbid", strict=True)

    action: Literal["count", "status"]
    expires_at: AwareDatetime
    culture: str | None = Field(default=None, max_length=MAX_NAME)


class Reply(Message):
    id: str | None  # None where the command had no usable one
    ok: bool
    reason: str | None = None
    message: str | None = None
    result: dict[str, Any] | None = None


_REPLIES = TypeAdapter(dict[str, Reply])


class Commands:
    def __init__(
        self, store: Store, folder: Path, count_now: CountNow, state: Callable[[], str]
    ) -> None:
        self._store = store
        self._file = folder / FILE_NAME
        self._count_now = count_now
        self._state = state

    def answer(self, payload: bytes) -> Reply | None:
        """Carry out a command. One that has expired gets no answer."""
        if len(payload) > MAX_BYTES:
            return _no(None, "too-large", f"A command may have {MAX_BYTES} bytes at most.")
        try:
            command = Command.model_validate_json(payload)
        except ValidationError as error:
            return _invalid(payload, error)
        life = command.expires_at - self._store.clock.now().utc
        if life <= timedelta(0):
            log.warning("Command %s has expired, and is ignored.", command.id)
            return None
        if life > MAX_LIFE:
            message = "expires_at is over an hour ahead of the rig's clock."
            return _no(command.id, "invalid", message)
        try:
            return self._status(command) if command.action == "status" else self._once(command)
        except (Refusal, UsageError) as error:
            return _refused(command, error)

    def _status(self, command: Command) -> Reply:
        outbox = self._store.outbox.state()
        samples = [item.revision.sample for item in self._store.samples.worklist()]
        result = {
            "state": self._state(),
            "clock_synchronised": self._store.clock.now().synchronised,
            "waiting": outbox.waiting,
            "parked": outbox.parked,
            "open_samples": [
                {"id": each.id, "culture": each.culture, "sampled_at": each.sampled_at}
                for each in samples
                if each.state == "open"
            ],
        }
        return Reply(id=command.id, ok=True, result=result)

    def _once(self, command: Command) -> Reply:
        replies = self._recall()
        if command.id not in replies:
            # Noted first, so that a repeat after a crash cannot count the next sample.
            message = "The command was interrupted. Ask for the status, and use a new id."
            replies[command.id] = _no(command.id, "interrupted", message)
            self._remember(replies)
            try:
                replies[command.id] = self._count(command)
            except (Refusal, UsageError) as error:
                replies[command.id] = _refused(command, error)
            self._remember(replies)
        return replies[command.id]

    def _count(self, command: Command) -> Reply:
        revision = self._count_now(self._sample_in_chamber(command.culture).id)
        result = {"sample": revision.sample.id, "revision": revision.number}
        if failure := revision.verdict.failure:
            return Reply(
                id=command.id, ok=False, reason=failure.code, message=failure.message, result=result
            )
        return Reply(id=command.id, ok=True, result=result)

    def _sample_in_chamber(self, culture: str | None) -> Sample:
        """Nothing tells the rig which slide it holds, so only one may be possible."""
        items = [i for i in self._store.samples.worklist() if i.revision.sample.state == "open"]
        if len(items) > 1:
            raise Refusal("ambiguous", "Several samples are open; any may be in the chamber.")
        if not items or items[0].revision.sample.pooled:
            raise Refusal("no-sample", "No registered sample is waiting to be counted.")
        sample = items[0].revision.sample
        if culture is not None and self._store.cultures.get(culture).name != sample.culture:
            raise Refusal("other-culture", "The registered sample is not of that culture.")
        if left_s := items[0].settling_left_s:
            raise Refusal("settling", f"The cells need {left_s:.0f} s more to settle.")
        return sample

    def _recall(self) -> dict[str, Reply]:
        try:
            return _REPLIES.validate_json(self._file.read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValidationError):
            message = f"The rig's {FILE_NAME} cannot be read, so repeats cannot be told. Delete it."
            raise Refusal("disk-error", message) from None

    def _remember(self, replies: dict[str, Reply]) -> None:
        write_whole(self._file, _REPLIES.dump_json(dict(list(replies.items())[-REMEMBERED:])))


def _no(command_id: str | None, reason: str, message: str) -> Reply:
    return Reply(id=command_id, ok=False, reason=reason, message=message)


def _refused(command: Command, error: Refusal | UsageError) -> Reply:
    return _no(command.id, error.reason if isinstance(error, Refusal) else "refused", str(error))


def _invalid(payload: bytes, error: ValidationError) -> Reply:
    faults = [": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors()]
    return _no(_id_of(payload), "invalid", printable("; ".join(faults)))


def _id_of(payload: bytes) -> str | None:
    try:
        return _Addressed.model_validate_json(payload).id
    except ValidationError:
        return None
