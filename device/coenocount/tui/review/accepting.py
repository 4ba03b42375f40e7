"""The question at the end of a review."""

from typing import Literal

from rich.text import Text

from coenocount.errors import UsageError
from coenocount.figures import concentration
from coenocount.lab.revision import Revision, Verdict
from coenocount.tui.look import FAINT, STRONG, WARN, day_and_time, plural, plus_minus
from coenocount.tui.page import Page
from coenocount.tui.result import dilution_words, name_of
from coenocount.tui.review.draft import Draft
from coenocount.tui.session import ask
from coenocount.tui.widgets.dialogs import Choice, Menu

Ending = Literal["finish", "keep", "publish"]
MAX_FLAGS = 3  # more would push the choices off a small screen


async def conclude(
    page: Page, head: Revision, draft: Draft, seen: int, objects: int
) -> Revision | None:
    """Nothing is accepted or published but the number that the question showed."""
    await draft.refetch()
    shown, reviews = draft.review.preview, page.operations.reviews
    if (ending := await page.show(_question(head, shown, seen, objects))) is None:
        return None
    await draft.refetch()
    if draft.review.preview.result != shown.result:
        raise UsageError("The count was changed from elsewhere meanwhile. Press a to see it.")
    if ending == "publish":
        return await ask(reviews.publish, head.sample.id)
    return await ask(reviews.accept, head.sample.id, ending == "finish", head.number)


def _question(head: Revision, preview: Verdict, seen: int, objects: int) -> Menu[Ending | None]:
    """Neither a repeat of the key that asks, nor Enter on a flagged count, accepts anything."""
    sample, flags = head.sample, [flag.message for flag in preview.flags]
    accept = f"Accept despite the flag{'s' * (len(flags) > 1)}" if flags else "Accept"
    choices: list[Choice[Ending | None]] = [Choice("Back to the review", None)] if flags else []
    choices.append(Choice(f"{accept}, and finish the sample", "finish", "f"))
    if sample.state == "open":
        choices.append(Choice(f"{accept}, and keep it open for another loading", "keep", "k"))
    choices.append(Choice("Publish the corrections without accepting", "publish", "p"))
    lines = [
        Text.assemble(
            (f"{when:<8}", FAINT),
            (concentration(found.cells_per_ml, "cells"), STRONG),
            f" {plus_minus(found.cells_per_ml)}",
        )
        for when, verdict in (("Was", head.verdict), ("Now", preview))
        if (found := verdict.result)
    ]
    drawn = f"{day_and_time(sample.sampled_at)}, {dilution_words(sample.dilution)}"
    lines.append(Text.assemble((f"{'Drawn':<8}", FAINT), drawn))
    lines.append(Text.assemble((f"{'Seen':<8}", FAINT), f"{seen:,} of {plural(objects, 'object')}"))
    if len(flags) > MAX_FLAGS:
        flags[MAX_FLAGS - 1 :] = [f"And {len(flags) - MAX_FLAGS + 1} more flags: see the bench."]
    lines += [Text(f"! {words}", WARN) for words in flags]
    lines.append(Text("A controller may act on an accepted count once it is finished."))
    return Menu(f"Accept {name_of(sample)}", choices, Text("\n").join(lines))
