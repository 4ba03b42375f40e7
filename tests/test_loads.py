import pytest

from coenocount import UsageError
from coenocount.loads import find_loads


def loads_of(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    return find_loads(folder)


@pytest.mark.parametrize(
    ("upper", "lower", "name"),
    [
        ("day1_upper.jpg", "day1_lower.jpg", "day1"),
        ("Day1 UPPER.JPG", "Day1 Lower.png", "Day1"),
        ("top-a.tif", "bottom-a.tif", "a"),
        ("flaskUpper2.jpg", "flaskLower2.jpg", "flask-2"),
        ("top-flask-upper.jpg", "top-flask-lower.jpg", "top-flask"),
        ("Kolben ü/upper.jpg", "Kolben ü/lower.jpg", "Kolben ü"),
    ],
)
def test_a_pair_is_found_by_name(tmp_path, upper, lower, name):
    (load,) = loads_of(tmp_path, upper, lower)
    assert (load.name, load.photos, load.fault) == (name, (tmp_path / upper, tmp_path / lower), "")


def test_tiles_are_one_load_and_other_photos_stand_alone(tmp_path):
    names = ["a_tile1.jpg", "a_tile2.jpg", "day10.jpg", "day2.jpg", "flower.jpg", "TOPAZ.jpg"]
    loads = loads_of(tmp_path, *names, "notes.txt", "._day2.jpg", ".thumbnails/day2.jpg")
    assert [(load.name, len(load.photos), load.fault) for load in loads] == [
        ("a", 2, ""),
        ("day2.jpg", 1, ""),
        ("day10.jpg", 1, ""),
        ("flower.jpg", 1, ""),
        ("TOPAZ.jpg", 1, ""),
    ]


@pytest.mark.parametrize("names", [("a_r0c0", "a_R4C1"), ("a row-1-column-2", "a row-2-column-1")])
def test_tiles_may_be_named_by_row_and_column(tmp_path, names):
    loads = loads_of(tmp_path, *(f"{name}.jpg" for name in (*names, "r1c1_upper", "r1c1_lower")))
    assert [(load.name, len(load.photos)) for load in loads] == [("a", 2), ("r1c1", 2)]


@pytest.mark.parametrize(
    "names", [["upper.jpg"], ["upper.jpg", "upper.png"], ["upper.jpg", "lower.jpg", "lower.png"]]
)
def test_a_missing_or_doubled_half_is_a_fault(tmp_path, names):
    (load,) = loads_of(tmp_path, *names)
    assert all(name in load.fault for name in names)


@pytest.mark.parametrize("name", ["", "absent"])
def test_a_folder_without_photos_is_a_usage_error(tmp_path, name):
    with pytest.raises(UsageError):
        find_loads(tmp_path / name)
