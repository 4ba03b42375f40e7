"""What the bench asks before a chamber is taken for a sample."""

from coenocount.lab.sample import Sample
from coenocount.tui.look import day_and_time
from coenocount.tui.result import name_of
from coenocount.tui.widgets.dialogs import Choice, Menu


def same_sample(sample: Sample) -> Menu[bool]:
    """Or today's chamber would be pooled with an old sample. False asks for a new one."""
    intro = (
        f"The sample drawn {day_and_time(sample.sampled_at)} is "
        f"{'finished' if sample.state == 'finished' else 'still open'}. "
        "A fresh draw must not be counted as part of it."
    )
    choices = [
        Choice("This is a fresh draw: start a new sample", False),
        Choice("The chamber holds more of that same sample", True, "y"),
    ]
    return Menu(name_of(sample), choices, intro)


def blank() -> Menu[bool]:
    intro = "A blank shows what dirt and medium alone add to a count."
    return Menu("Blank", [Choice("The chamber is filled with clean medium", True)], intro)
