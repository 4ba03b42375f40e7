import csv
import io

import pytest

from coenocount.spreadsheet import to_csv


def read_back(*cells):
    return list(csv.reader(io.StringIO(to_csv(["a"] * len(cells), [cells]), newline="")))[1]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-A1", "@SUM(A1)", "  =1", "\t1", "＝1"])
def test_a_formula_stays_text(text):
    assert read_back(text) == [f"'{text}"]


def test_ordinary_values_come_back_unchanged():
    assert read_back('a "b", c\nµ', -0.5, 3, None) == ['a "b", c\nµ', "-0.5", "3", ""]
