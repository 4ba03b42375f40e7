"""The question at the end of a review."""

from typing import Literal

from rich.text import Text

from coenocount.figures import concentration
from coenocount.lab.revision import Revision, Verdict
from coenocount.tui.look import FAINT, STRONG, WARN, plural
from coenocount.tui.result import name_of
from coenocount.tui.widgets.dialogs import Choice, Menu

Ending = Literal["finish", "keep", "publish"]
MAX_FLAGS = 4  # more would push the choices off a small screen


def acceptance(published: Revision, preview: Verdict, seen: int) -> Menu[Ending]:
    choices: list[Choice[Ending]] = [Choice("Accept, and finish the sample", "finish", "a")]
    if published.sample.state == "open":
        choices.append(Choice("Accept, and keep it open for another loading", "keep", "k"))
    choices.append(Choice("Publish the corrections without accepting", "publish", "p"))
    lines = [
        Text.assemble((f"{when:<8}", FAINT), (concentration(found.cells_per_ml, "cells"), STRONG))
        for when, verdict in (("Was", published.verdict), ("Now", preview))
        if (found := verdict.result)
    ]
    lines.append(Text(f"You have had {plural(seen, 'object')} in view."))
    flags = [flag.message for flag in preview.flags]
    if len(flags) > MAX_FLAGS:
        flags[MAX_FLAGS - 1 :] = [f"And {len(flags) - MAX_FLAGS + 1} more flags: see the bench."]
    lines += [Text(f"! {words}", WARN) for words in flags]
    lines.append(Text("A controller may act on an accepted count once it is finished."))
    return Menu(f"Accept {name_of(published.sample)}", choices, Text("\n").join(lines))
