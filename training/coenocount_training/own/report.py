"""One HTML page on a new model: its mistakes, and how it compares with the current one."""

import base64
from collections import Counter
from dataclasses import dataclass

import numpy as np

from coenocount_training.card import TEMPLATES, Card
from coenocount_training.own.comparison import Comparison
from coenocount_training.own.fitting import Outcome
from coenocount_training.own.labels import class_name
from coenocount_training.own.specimens import Specimens
from coenocount_training.scores import cells_in, in_class_order

_MISTAKES_SHOWN = 36


@dataclass(frozen=True)
class Mistake:
    name: str
    picture: str  # a JPEG in base 64, or nothing
    labelled: str
    said: str
    probability: float


def report_html(
    own: Specimens,
    outcome: Outcome,
    card: Card,
    comparison: Comparison,
    version: str | None,
    current_version: str,
) -> str:
    """`version` is None if no model was written."""
    truth = own.objects
    classes = in_class_order(np.concatenate([truth.labels, outcome.labels]))
    cells = cells_in(truth, outcome.labels)
    harm = (np.abs(cells - truth.cells) + 0.5) * outcome.probabilities
    wrong = np.flatnonzero(outcome.labels != truth.labels)
    mistakes = [
        Mistake(
            own.names[k],
            base64.b64encode(own.pictures[k]).decode(),
            class_name(truth.labels[k], truth.cells[k]),
            class_name(outcome.labels[k], cells[k]),
            outcome.probabilities[k],
        )
        for k in wrong[np.argsort(-harm[wrong])][:_MISTAKES_SHOWN]
    ]
    return TEMPLATES.get_template("own-model.html").render(
        card=card,
        version=version,
        current_version=current_version,
        comparison=comparison,
        classes=classes,
        confusion=Counter(zip(truth.labels.tolist(), outcome.labels.tolist(), strict=True)),
        mistakes=mistakes,
        wrong=len(wrong),
    )
