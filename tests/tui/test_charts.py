from itertools import pairwise

from coenocount.tui.history.plots import AXIS, class_mix, growth_curve
from coenocount.tui.widgets.charts import class_bars, focus_meter, tally
from tests.counting.loads import make_count
from tests.store.bench import Bench


def columns(lines):
    """Those of a chart that hold a bar, each from the top."""
    rows = [line.plain[AXIS:] for line in lines[:-2]]
    return [text for column in zip(*rows, strict=True) if (text := "".join(column)).strip(" ·:")]


def test_doublings_climb_evenly_and_small_counts_have_longer_intervals(tmp_path):
    bench = Bench(tmp_path)
    revisions = [bench.sample(number, after_h=24) for number in (25, 50, 100, 200)]
    bars = columns(growth_curve(revisions, [], "", 60, 42))
    rises = [first.index("─") - second.index("─") for first, second in pairwise(bars)]
    lengths = [len(bar.strip()) for bar in bars]
    assert len(rises) == 3 and min(rises) > 5 and max(rises) - min(rises) <= 1
    assert lengths == sorted(lengths, reverse=True) and lengths[0] > 2 * lengths[-1]


def test_the_class_mix_reads_without_colour(tmp_path):
    bench, revisions = Bench(tmp_path), []
    for by_cells in ({1: 50, 2: 50}, {2: 20, 4: 70, 16: 10}):
        bench.clock.advance(86400)
        revisions.append(bench.store.loadings.add_hand_count(bench.open(), by_cells))
    assert columns(class_mix(revisions, "", 60, 12)) == ["2222211111", "S444444422"]


def test_bars_are_in_proportion_and_a_rare_class_still_shows():
    lines = class_bars({"1": 100, "2": 200, "4": 0, "8": 1, "16": 0}, 37)
    assert [line.plain.count("■") for line in lines[1:]] == [10, 20, 0, 1]


def test_the_tally_signs_a_bubble_an_exclusion_and_an_unseen_square():
    squares = make_count([], bubbles=[1]).with_square(2, excluded=True).squares[:4]
    lines = tally(zip(squares, [31, 5, 9, 120], strict=True))
    assert lines[1].plain.split() == ["1", "31", "o5", "x", "120", "·"]


def test_the_focus_meter_says_in_words_when_the_best_was_passed():
    assert "best so far" in focus_meter(40, 41, 30)[0].plain
    words, bar = focus_meter(20, 40, 30)
    assert ("best was 40.0" in words.plain, bar.plain.count("█"), bar.cell_len) == (True, 13, 30)
