"""A controller's list of its latest doses, without which the next count would be doubted.

It is retained and sent whole each time, so a rig that was away catches up.
"""

import logging
from typing import Annotated
from urllib.parse import unquote

from pydantic import AwareDatetime, ConfigDict, Field, TypeAdapter, ValidationError

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.store.cultures import Cultures
from coenocount.telemetry.record import Message

MAX_DILUTIONS = 100
MAX_BYTES = 16_384
NOTE = "Reported over MQTT"

log = logging.getLogger(__name__)


class Dilution(Message):
    model_config = ConfigDict(strict=True)

    at: AwareDatetime
    factor: float = Field(ge=1)  # cells/mL before over cells/mL after


_LIST = TypeAdapter(Annotated[list[Dilution], Field(max_length=MAX_DILUTIONS)])


def log_dilutions(cultures: Cultures, topic: str, payload: bytes) -> None:
    """Nobody waits for an answer, so what is wrong goes to the log."""
    try:
        dilutions = _LIST.validate_json(payload or b"[]")  # an empty one clears the topic
    except ValidationError as error:
        log.warning("The list on %s is ignored: %s.", printable(topic), error.errors()[0]["msg"])
        return
    culture, faults = unquote(topic.split("/")[3]), set()
    for each in dilutions:
        try:
            cultures.log_dilution_once(culture, each.factor, each.at, NOTE)
        except UsageError as error:
            faults.add(str(error))
    for fault in faults:
        log.warning("A dilution on %s is ignored. %s", printable(topic), fault)
