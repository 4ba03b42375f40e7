import pytest

from coenocount.errors import UsageError
from coenocount.spreadsheet import ENCODING, to_csv
from coenocount_training.tables import read_features, read_table

CLEAN = "load,cells_per_ml\nµ1,1234567\nb,0.5\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("sep=;\nLoad;Cells/mL\nµ1;1.234.567;\nb;0,5;\n", "utf-8"),
        ('Counts,,\nDate,2024,\n,,\n,Load, Cells per mL\n,µ1,"1,234,567"\n,,\n,b,.5\n', "utf-8"),
        ("load;cells_per_ml\nµ1;1\u202f234\u202f567\nload;cells_per_ml\nb;5,0E-01\n", "utf-8"),
        ("load,cells_per_ml\nµ1,1.234567 × 10⁶\nb,5x10^-1\nTotal,1234567.5\n", "utf-8"),
        ("load;cells_per_ml\nµ1;1'234'567\nb;50%", "utf-8"),
    ],
)
def test_every_way_of_saving_gives_the_same_table(saved, text, encoding):
    table = read_table(saved(text, encoding))
    assert table.texts("load") == ["µ1", "b"]
    assert table.numbers("cells_per_ml") == pytest.approx([1234567, 0.5])


def test_our_own_tables_come_back_as_written(saved):
    table = read_table(saved(to_csv(["load", "n"], [["=a;b", 1], ['c,"d"\ne', 2.5]]), ENCODING))
    assert table.texts("load") == ["=a;b", 'c,"d"\ne']
    assert table.numbers("n").tolist() == [1, 2.5]


@pytest.mark.parametrize(
    ("text", "value"),
    [("a;b\n1,234;0,5", 1.234), ("a;b\n1.234;0,5", 1234), ("a,b\n1.234,5", 1.234)],
)
def test_the_rest_of_the_table_settles_the_decimal_mark(saved, text, value):
    assert read_table(saved(text)).numbers("a").tolist() == [value]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\n1,234;5", "line 2.*could mean 1234 or 1.234"),
        ("a;b\n1.234;5", "could mean 1.234 or 1234"),
        ("a;b\n0,5;1\n0.5;1", "line 3.*not a number"),
        ("a,b\n1,2\n\n#DIV/0!,2", "line 4.*#DIV/0!"),
        ("a,b\nnan,2", "not a number"),
        ("a,b\n1e999,2", "not a number"),
        ("a,b\n,2\n1,2", "a is empty"),
        ("a,b\n1,2\n1,234,2", "line 3.*beyond the last named column"),
        ("a,A\n1,2", "two columns"),
        ("x,b\n1,2", "no column 'a'"),
        ("1,2\n3,4", "row of column names"),
        ("a,b\n", "row of column names"),
        ("", "row of column names"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_what_cannot_be_read_safely_names_its_cause(saved, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_table(saved(text)).numbers("a")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"lost\.csv cannot be read"):
        read_table(tmp_path / "lost.csv")


def test_features_leave_out_names_and_join_spellings(saved):
    text = "ID;Sample;Class;hu 1;Remarks\n1;s;4,0;0,5;checked\n2;S;4;1\n3;t;Debris;2\n4;t;debris;3"
    table = read_features(saved(text))
    assert (table.names, table.features.ravel().tolist()) == (("hu_1",), [0.5, 1, 2, 3])
    assert table.labels.tolist() == ["4", "4", "Debris", "Debris"]
    assert table.samples.tolist() == ["s", "s", "t", "t"]


def test_a_running_number_is_no_descriptor(saved):
    rows = "".join(f"{2 * k + 1},{k // 6},{k * 7 % 12}\n" for k in range(12))
    assert read_features(saved(f"No.,class,area\n{rows}")).names == ("area",)
