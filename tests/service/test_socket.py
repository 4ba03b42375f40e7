import json
import math
import socket
import stat
import subprocess
import sys

import pytest

from coenocount.errors import UsageError
from coenocount.files import writing_whole
from coenocount.service import client, server, wire
from coenocount.service.instrument import Service
from coenocount.service.operations import GROUPS
from coenocount.store.photos import PhotoFile
from tests.rig.helpers import refused
from tests.service.instrument import SETTINGS, HandRig

OPERATIONS = [name for group in GROUPS for name in wire.methods(group)]


def ask(path, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        line, _, body = connection.makefile("rb").read().partition(b"\n")
    return line.decode(), json.loads(body)


def test_only_the_services_user_and_group_can_open_the_socket(instrument):
    assert stat.S_IMODE(instrument.socket.stat().st_mode) == 0o660


def test_no_operation_takes_a_path():
    for name in OPERATIONS:
        schema = json.dumps(wire.contract(name).arguments.model_json_schema())
        assert '"format": "path"' not in schema


def test_a_client_loads_neither_the_model_runtime_nor_mqtt(instrument):
    code = (
        "import sys; from coenocount.service.client import connect; ops = connect();"
        "ops.samples.history(); ops.monitor.status(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnxruntime", "paho", "scipy", "jinja2"}.intersection(loaded)


def test_the_protocol_can_be_spoken_by_hand(instrument):
    reply = ask(instrument.socket, b'cultures.add\n{"name": "B", "strain": "acutus"}')
    assert reply == ("ok", {"result": {"name": "B", "strain": "acutus"}})


@pytest.mark.parametrize(
    ("request_", "complaint"),
    [
        (b"", "no operation"),
        (b"\xff\xfe", "no operation"),
        (b"samples._retimed\n{}", "no operation"),
        (b'cultures.add\n{"name": "B"', "Invalid JSON"),
        (b'cultures.add\n{"name": "B", "strian": "x"}', "strian"),
        (b'samples.open\n{"culture": "A", "dilution": {"sample_ml": 0}}', "sample volume"),
        (b'cultures.void_event\n{"event_id": 99999999999999999999}', "too large"),
        (b"archive.backup\n{}", "open file"),
    ],
)
def test_a_bad_request_is_explained_and_changes_nothing(instrument, request_, complaint):
    before = instrument.ops.monitor.status().changes
    line, body = ask(instrument.socket, request_)
    assert line == "usage" and complaint in body["message"]
    assert instrument.ops.monitor.status().changes == before


def test_wrong_values_reach_the_caller_as_usage_errors(instrument):
    with pytest.raises(UsageError, match="not nan"):
        instrument.ops.cultures.log_event("A", "dilution", math.nan)
    with pytest.raises(UsageError, match="Unicode"):
        instrument.ops.cultures.add("\udcff")


@pytest.mark.parametrize("side", [client, server])
def test_each_side_refuses_a_request_that_is_too_large(instrument, monkeypatch, side):
    sample = instrument.open()
    monkeypatch.setattr(side, "MAX_REQUEST_BYTES", 1000)
    with pytest.raises(UsageError, match="150 MB"):
        instrument.ops.loadings.import_photos(sample, [PhotoFile("a.jpg", bytes(2000))])


def test_a_client_outlives_a_restart(instrument):
    sample = instrument.open()
    instrument.stop()
    with refused(client.SERVICE_LOST, "No service answers"):
        instrument.ops.samples.worklist()
    instrument.start()
    assert [item.revision.sample.id for item in instrument.ops.samples.worklist()] == [sample]


def test_a_service_that_is_frozen_counts_as_lost(stopped, monkeypatch):
    monkeypatch.setitem(client.PATIENCE_S, "monitor.status", 0.05)
    with socket.socket(socket.AF_UNIX) as frozen:
        frozen.bind(str(stopped.socket))
        frozen.listen()
        with refused(client.SERVICE_LOST):
            stopped.ops.monitor.status()


def test_a_second_service_takes_neither_the_store_nor_the_socket(instrument, tmp_path):
    other_socket = instrument.socket.with_name("other")
    for places in ((instrument.folder, other_socket), (tmp_path / "other", instrument.socket)):
        with refused("already-running"):
            Service(SETTINGS, *places, HandRig(), instrument.clock)
    assert instrument.ops.cultures.all()


def test_drafts_that_a_kill_left_are_removed_at_the_next_start(instrument):
    instrument.photograph(instrument.open())
    instrument.stop()
    photo = next(instrument.folder.glob("photos/*/*"))
    unfinished = [writing_whole(path) for path in (photo, instrument.folder / "commands.json")]
    for writing in unfinished:
        writing.__enter__().close()
    assert len(list(instrument.folder.rglob("*.part"))) == 2
    instrument.start()
    assert not list(instrument.folder.rglob("*.part")) and not instrument.store.problems()


def test_a_file_in_the_sockets_place_is_kept(stopped):
    stopped.socket.write_text("notes")
    with pytest.raises(UsageError, match="cannot be made"):
        stopped.start()
    assert stopped.socket.read_text() == "notes"
