import re
from pathlib import Path

import pytest

from coenocount.errors import UsageError
from coenocount.settings import Settings, identity, load_settings, loading

ROOT = Path(__file__).resolve().parents[2]
TEXT = '[rig]\nid = "bench-1"  # 10 µL\n[counting]\ndepth_um = 20\n[lab]\nsettling_s = 60\n'


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.delenv("COENOCOUNT_SETTINGS", raising=False)
    monkeypatch.setattr(loading, "SYSTEM_FILE", tmp_path / "system.toml")
    return tmp_path / "settings.toml"


def load(file, content):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(file)


def fault(file, content):
    with pytest.raises(UsageError, match=file.name) as raised:
        load(file, content)
    return str(raised.value)


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.strip()])
def test_a_file_is_read_however_it_was_saved(file, text):
    settings = load(file, text)
    assert (settings.rig.id, settings.lab.settling_s) == ("bench-1", 60)
    assert settings.counting.options().depth_um == 20


def test_an_empty_file_or_none_gives_the_defaults(file):
    assert load_settings() == load(file, "") == Settings()


def test_a_named_file_comes_before_the_environments_and_the_systems(file, monkeypatch):
    for name in ("system", "environment", "settings"):
        file.with_stem(name).write_text(f'rig.id = "{name}"')
    assert load_settings().rig.id == "system"
    monkeypatch.setenv("COENOCOUNT_SETTINGS", str(file.with_stem("environment")))
    assert load_settings().rig.id == "environment"
    assert load_settings(file).rig.id == "settings"


def test_a_named_file_must_exist(file):
    with pytest.raises(UsageError, match="No such file"):
        load_settings(file)


def test_paths_count_from_the_file(file):
    settings = load(file, 'camera = {kind = "replay", photos = ["a.jpg", "/b.jpg"]}')
    assert settings.camera.photos == (file.with_name("a.jpg"), Path("/b.jpg"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stage.travl_um = 1", "stage.travl_um is not a setting. Did you mean stage.travel_um?"),
        ("lab.setling_s = 1", "lab.setling_s is not a setting. Did you mean lab.settling_s?"),
        ("rig.depth_um = 20", "Did you mean counting.depth_um?"),
        ("depth_um = 20", "Did you mean counting.depth_um?"),
        ("[Camera]", "Camera is not a setting. Did you mean camera?"),
        ('lamp.pin = "17"', 'lamp.pin must be a whole number, without quotes, not "17".'),
        ("lamp.pin = 40", "lamp.pin must be less than or equal to 27, not 40."),
        ('lab.trust_simulated = "no"', "lab.trust_simulated must be true or false"),
        ("storage.keep_photos_days = true", "storage.keep_photos_days must be a whole number"),
        ("storage.keep_photos_days = 0", "storage.keep_photos_days must be 1 or more"),
        ("lab.method_error = 3", "lab.method_error must be between 0 and 0.5."),
        ("lab.method_error = nan", "lab.method_error must be"),
        ("stage.travel_um = inf", "stage.travel_um must be"),
        ("counting.depth_um = 0.1", "counting.depth_um must be between 10 and 1000"),
        ('counting.rule = "middle"', "counting.rule must be one of centroid"),
        ('counting.profile = "yeast"', "counting.profile must be scenedesmus or"),
        ('stage.kind = "GRBL"', "stage.kind must be 'manual', 'grbl' or 'sangaboard'"),
        ('stage.kind = "grbl"', "stage.port goes with"),
        ('stage.port = "/dev/ttyUSB0"', "stage.port goes with"),
        ('stage.x_moves = "up"', "stage.x_moves and y_moves must be at right angles"),
        ('camera.kind = "replay"', "camera.photos and kind"),
        ('rig.id = "a/#"', "rig.id must be 1 to 40 of"),
        ('rig.id = "a\\n"', "rig.id must be 1 to 40 of"),
        ('counting.model = "a\\u0000"', "counting.model must"),
        ('counting.model = ""', "counting.model must"),
        ("[[lab]]", "lab must be a table"),
        ('"\\u001b[2J" = 1', r"\x1b[2J is not a setting"),
        ("[lab]\nmethod_error = 0,03", "line 2"),
        (TEXT.encode("utf-16"), "Save it again as UTF-8"),
        pytest.param("#" * 100_001, "over 100 kB", id="long"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("a." * 3000 + "a = 1", "not valid TOML", id="deep keys"),
        pytest.param("lamp.pin = " + "9" * 5000, "not valid TOML", id="long number"),
    ],
)
def test_a_fault_is_named_with_its_key(file, text, message):
    assert message in fault(file, text)


def test_all_faults_are_listed_at_once(file):
    assert len(fault(file, "lamp.pin = 1\ncamera.number = -1\nother = 1").splitlines()) == 4


def test_a_misplaced_secret_is_not_echoed(file):
    assert "hunter2" not in fault(file, 'rig.password = "hunter2"')


@pytest.mark.parametrize(
    "example", sorted((ROOT / "firmware_config/settings").iterdir()), ids=lambda path: path.stem
)
def test_each_example_sets_up_what_it_is_named_for(example):
    settings = load_settings(example)
    assert example.stem in (settings.stage.kind, settings.camera.kind)


def test_the_manual_lists_every_key_under_its_table():
    page = (ROOT / "docs/settings.md").read_text()
    tables = dict(re.findall(r"^## \[(\w+)\]\n(.*?)(?=^## |\Z)", page, re.MULTILINE | re.DOTALL))
    keys = [key.split(".") for key in loading._keys(Settings) if key.count(".") == 1]
    assert len(keys) > 30
    assert not [(table, key) for table, key in keys if f"`{key}`" not in tables.get(table, "")]


def test_copies_of_one_card_on_two_boards_get_two_lasting_names(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "BOARD_SERIAL", tmp_path / "serial")
    names = []
    for serial in (b"10000000aa\0", b"10000000ab\0", b"10000000aa\0"):
        identity.BOARD_SERIAL.write_bytes(serial)
        names.append(Settings().rig.id)
    assert names[0] == names[2] != names[1]


def test_computers_without_a_board_serial_get_different_names(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "BOARD_SERIAL", tmp_path / "missing")
    monkeypatch.setattr(identity, "MACHINE_ID", tmp_path / "machine-id")
    names = set()
    for machine in ("", "a1", "b2"):
        identity.MACHINE_ID.write_text(machine)
        names.add(Settings().rig.id)
    assert len(names) == 3
