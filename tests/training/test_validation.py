import json

import numpy as np
import pytest

from coenocount import batch
from coenocount.spreadsheet import ENCODING
from coenocount_training.validation.agreement import agreement_of
from coenocount_training.validation.dilutions import judge_series

FRACTIONS = np.repeat([1, 0.75, 0.5, 0.25], 9)
TUBES = np.arange(36) // 3


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def series(rng, loss=0.0, coenobia=600):
    """Counts of 3 readings of 3 tubes at 4 dilutions, which lose `loss` at the highest density."""
    pipetted = FRACTIONS * rng.normal(1, 0.01, 12)[TUBES]
    return 1e4 * rng.poisson(coenobia * pipetted * (1 - loss * FRACTIONS))


def test_agreement_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        levels = np.geomspace(1e5, 1e7, 8)
        hand, ours = levels * np.exp(rng.normal(0, 0.1 / 2**0.5, (2, 8)))
        result = agreement_of(1.05 * ours, hand)
        truths = [0.05, *1.05 * np.exp([-0.196, 0.196]) - 1, 0]
        estimates = result.bias, result.lower_limit, result.upper_limit, result.trend
        covered.append([*map(holds, estimates, truths)])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.035)


def test_a_sound_series_passes_and_its_intervals_cover():
    rng = np.random.default_rng(0)
    results = [judge_series(FRACTIONS, series(rng), TUBES, 0.1) for _ in range(200)]
    verdicts = [result.verdict for result in results]
    assert verdicts.count("proportional") > 150 and verdicts.count("not proportional") < 3
    covered = [
        [holds(r.stock_per_ml, 6e6), *(holds(k.departure, 0) for k in r.levels)] for r in results
    ]
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.05)
    assert np.mean([r.levels[0].cv for r in results]) == pytest.approx(600**-0.5, rel=0.1)


def test_crowding_fails_and_few_cells_decide_nothing():
    rng = np.random.default_rng(0)
    assert judge_series(FRACTIONS, series(rng, loss=0.3), TUBES, 0.1).verdict == "not proportional"
    assert judge_series(FRACTIONS, series(rng, coenobia=10), TUBES, 0.1).verdict == "undecided"


@pytest.fixture
def table(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text, ENCODING)
        return tmp_path / name

    return write


def test_agreement_of_one_table(train, table):
    path = table("Load;Instrument (cells/mL);Hand count\na;110;100\nb;220;200\nc;550;500\nd;0;0")
    result = json.loads(train("agreement", path, "--json").stdout)
    assert result["bias"] == pytest.approx({"value": 0.1, "low": 0.1, "high": 0.1})
    assert (result["outside_limits"], result["left_out"]) == ([], ["d: both counts are 0"])
    shown = train("agreement", path).stdout
    assert "+10.0%" in shown and "reads higher" in shown


def test_a_batch_table_is_paired_with_hand_counts_by_name(train, table):
    rows = [
        {"load": n, "status": "ok", "cells_per_ml": v}
        for n, v in zip("abcd", (90, 180, 270, 5), strict=True)
    ]
    ours = table(batch.table([*rows, {"load": "e", "status": "refused"}]), "batch.csv")
    hand = table("load,cells/mL\nC,300\nA,100\nB,200\nz,7")
    result = json.loads(train("agreement", ours, hand, "--json").stdout)
    assert (result["pairs"], result["bias"]["value"]) == (3, pytest.approx(-0.1))
    assert result["left_out"] == ["e: refused", "d: no hand count", "z: only a hand count"]


def test_an_export_is_paired_by_short_ids_and_never_with_its_own_hand_count(train, table):
    rows = (f"{d * 32},{'hand' * (d == 'd')},{110 * k}" for k, d in enumerate("abcd", 1))
    ours = table("\n".join(["sample,unfit_reason,cells_per_ml", *rows]), "samples.csv")
    hand = table("sample,cells/mL\nAAAA,100\nbbbbbbbb,200\ncccc,300\ndddd,440")
    result = json.loads(train("agreement", ours, hand, "--json").stdout)
    assert (result["pairs"], result["bias"]["value"]) == (3, pytest.approx(0.1))
    assert "includes a hand count" in result["left_out"][0]
    hand = table("sample,cells/mL\nFlask 1,100\nFlask 2,200\nFlask 3,300")
    assert "Flask 3: only a hand count" in train("agreement", ours, hand).stderr


def test_dilution_and_fraction_describe_the_same_series(train, table):
    counts = list(zip(FRACTIONS, TUBES % 3, series(np.random.default_rng(1)), strict=True))
    by_fraction = "fraction,tube,cells_per_ml\n" + "".join(f"{f},{t},{c}\n" for f, t, c in counts)
    by_dilution = "dilution,tube,cells_per_ml\n" + "".join(
        f"{1 / f},{t},{c / f}\n" for f, t, c in counts
    )
    shown = train("dilutions", table(by_fraction)).stdout
    assert shown == train("dilutions", table(by_dilution)).stdout and "Proportional" in shown
    result = json.loads(train("dilutions", table(by_dilution), "--json").stdout)
    assert [(level["tubes"], level["counts"]) for level in result["levels"]] == [(3, 9)] * 4
    assert result["stock_per_ml"]["value"] == pytest.approx(6e6, rel=0.03)


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        ("agreement", "instrument,hand\n1,1\n2,2", "At least 3 pairs"),
        ("agreement", "instrument,hand\n1,1\n0,2\n3,3\n4,4", "line 3: one count is 0"),
        ("agreement", "instrument,hand\n1,-1", "no count can be"),
        ("agreement", "instrument,hand 1,hand 2\n1,1,1", "both hand_1 and hand_2"),
        ("dilutions", "dilution,cells_per_ml\n1:2,5", "different ways"),
        ("dilutions", "dilution,cells_per_ml\n1,800\n2,410\n4,190", "not to be multiplied"),
        ("dilutions", "fraction,cells_per_ml\n1,800\n0.5,410\n0.25,190", "3 dilutions in 3 tubes"),
        ("dilutions", "fraction,cells_per_ml\n0,0", "above 0"),
        ("dilutions", "fraction,cells_per_ml\n100,8\n25,2", "line 2: a fraction is at most 1"),
        ("dilutions", "tube,cells_per_ml\n1,5", "named dilution"),
    ],
)
def test_a_table_that_cannot_be_judged_is_told_why(train, table, command, text, cause):
    result = train(command, table(text))
    assert result.exit_code == 2 and cause in result.stderr
