"""Tell the rig of a dose, or it would doubt the next count and misjudge the growth."""

import json
import math
import uuid
from datetime import UTC, datetime

LIFE_S = 300.0  # the rig dates the dilution when it hears of it, so a late one is best dropped


def command_topic(rig: str) -> str:
    return f"coenocount/{rig}/command"


def dilution_command(culture: str, dose_ml: float, volume_ml: float, now: float) -> str:
    return json.dumps(
        {
            "id": f"dose-{uuid.uuid4().hex}",
            "action": "dilution",
            "expires_at": datetime.fromtimestamp(now + LIFE_S, UTC).isoformat(),
            "culture": culture,
            "factor": math.exp(dose_ml / volume_ml),
        }
    )
