import pytest

from coenocount.counting.intervals import Estimate
from coenocount.figures import concentration, rounded


@pytest.mark.parametrize(
    ("value", "text"), [(8_664_999, "8,660,000"), (999_600, "1,000,000"), (3.689, "3.69"), (0, "0")]
)
def test_three_figures_are_shown_without_an_exponent(value, text):
    assert rounded(value) == text


def test_finding_none_reads_as_an_upper_limit():
    assert concentration(Estimate(0, 0, 590_221), "cells") == "below 590,000 cells/mL"
