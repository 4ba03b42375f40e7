import logging
from pathlib import Path

import pytest
import trustme

from coenocount.errors import UsageError
from coenocount.settings import load_settings
from coenocount.telemetry.access import Access
from coenocount.telemetry.check import check_broker
from tests.telemetry.mosquitto import HOST, until

PASSWORD = "s3cret wörd"
EXAMPLE_ACL = (Path(__file__).parents[2] / "examples" / "mosquitto.acl").read_text()


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def delivers(bench, link):
    bench.sample(10)
    with link:
        until(lambda: bench.store.outbox.state().waiting == 0)
    return not bench.store.outbox.parked()


def turned_away(bench, link):
    """Gives the cause, having checked that the count is kept."""
    bench.sample(10)
    with link:
        problem = until(lambda: link.state().problem)
    assert len(bench.store.outbox.pending()) == 1
    return problem


@pytest.mark.parametrize("form", ["{}", "{}\n", "\ufeff{}\r\n\r\n"])
def test_a_password_file_as_editors_save_it(bench, broker, link, tmp_path, form):
    broker.configure(users={"rig-1": PASSWORD})
    file = saved(tmp_path / "password", form.format(PASSWORD))
    assert delivers(bench, link(username="rig-1", password_file=file))


def test_a_systemd_credential(bench, broker, link, tmp_path, monkeypatch):
    broker.configure(users={"rig-1": PASSWORD})
    saved(tmp_path / "mqtt_password", PASSWORD)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert delivers(bench, link(username="rig-1"))
    assert check_broker(broker.settings(username="rig-1"), "rig-1").status == "ok"


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_wrong_password_is_named_but_never_shown(bench, broker, link, tmp_path, caplog, protocol):
    caplog.set_level(logging.DEBUG)
    broker.configure(users={"rig-1": "another"})
    login = {"username": "rig-1", "password_file": saved(tmp_path / "p", PASSWORD)}
    problem = turned_away(bench, link(protocol=protocol, **login))
    check = check_broker(broker.settings(**login), "rig-1")
    assert "password" in problem and problem in caplog.text and check.status == "failed"
    assert PASSWORD not in caplog.text + check.message + repr(Access.read(broker.settings(**login)))


@pytest.mark.parametrize("content", [b"", b"one\ntwo\n", b"x" * 5000, "word".encode("utf-16")])
def test_an_unusable_password_file_stops_the_start(link, tmp_path, content):
    with pytest.raises(UsageError, match="The password file"):
        link(username="rig-1", password_file=saved(tmp_path / "password", content))


@pytest.mark.parametrize("key", ["password_file", "ca_file", "certificate_file"])
def test_a_missing_file_stops_the_start(link, tmp_path, key):
    with pytest.raises(UsageError, match="No such file"):
        link(username="rig-1", tls=True, **{key: tmp_path / "missing"})


@pytest.fixture
def secure(broker, tmp_path):
    """Puts the broker behind TLS with client certificates, and gives the rig's settings."""
    authority = trustme.CA()

    def secure(name=HOST, issuer=authority):
        server, client = issuer.issue_cert(name), authority.issue_cert("rig.example")
        ca_file = saved(tmp_path / "ca.pem", authority.cert_pem.bytes())
        both = saved(tmp_path / "server.pem", server.private_key_and_cert_chain_pem.bytes())
        files = [f"cafile {ca_file}", f"certfile {both}", f"keyfile {both}"]
        broker.configure(lines=[*files, "require_certificate true"])
        return {
            "tls": True,
            "ca_file": ca_file,
            "certificate_file": saved(tmp_path / "rig.pem", client.cert_chain_pems[0].bytes()),
            "key_file": saved(tmp_path / "rig.key", client.private_key_pem.bytes()),
        }

    return secure


def test_tls_with_a_private_ca_and_a_client_certificate(bench, link, secure):
    assert delivers(bench, link(**secure()))


@pytest.mark.parametrize("fault", ["other authority", "other name", "system authorities"])
def test_a_bad_certificate_is_not_trusted(bench, link, secure, fault):
    settings = {
        "other authority": lambda: secure(issuer=trustme.CA()),
        "other name": lambda: secure(name="other.example"),
        "system authorities": lambda: secure() | {"ca_file": None},
    }[fault]()
    assert "certificate that is not trusted" in turned_away(bench, link(**settings))


def test_a_missing_client_certificate_is_suggested(bench, link, secure):
    settings = secure() | {"certificate_file": None, "key_file": None}
    assert "client certificate" in turned_away(bench, link(**settings))


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_the_example_acl_lets_a_rig_work(bench, broker, link, tmp_path, protocol):
    broker.configure(EXAMPLE_ACL, dict.fromkeys(["rig-1", "controller", "homeassistant"], PASSWORD))
    replies = broker.listen("coenocount/+/reply", login=("controller", PASSWORD))
    sensors = broker.listen("homeassistant/#", login=("homeassistant", PASSWORD))
    login = {"username": "rig-1", "password_file": saved(tmp_path / "p", PASSWORD)}
    bench.sample(10)
    with link(protocol=protocol, commands=True, home_assistant=True, **login) as running:
        sensors.wait(1)
        replies.publish("coenocount/rig-1/command", "{}")
        replies.wait(1)
        assert running.state().problem is None
    assert not bench.store.outbox.pending() and not bench.store.outbox.parked()


@pytest.mark.parametrize("user", ["rig-2", "controller"])
def test_the_example_acl_lets_nobody_speak_for_a_rig(bench, broker, link, tmp_path, user):
    broker.configure(EXAMPLE_ACL, {user: PASSWORD})
    assert not delivers(bench, link(username=user, password_file=saved(tmp_path / "p", PASSWORD)))


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ('host = "mqtt://broker.example"', "mqtt.host must be a name or address alone"),
        ('host = "broker.example:1883"', "mqtt.host must be a name or address alone"),
        ("commands = true", "mqtt.host is missing"),
        ('host = "b"\nport = 8883', "mqtt.tls must be true"),
        ('host = "b"\nca_file = "ca.pem"', "mqtt.tls must be true"),
        ('host = "b"\npassword_file = "p"', "mqtt.password_file needs a username"),
        (f'host = "b"\npassword = "{PASSWORD}"', "Did you mean mqtt.password_file"),
        ('host = "b"\nprotocol = "4"', "mqtt.protocol must be '5' or '3.1.1'"),
    ],
)
def test_wrong_settings_are_named(tmp_path, table, fault):
    with pytest.raises(UsageError, match=fault) as error:
        load_settings(saved(tmp_path / "settings.toml", f"[mqtt]\n{table}"))
    assert PASSWORD not in str(error.value)


def test_the_defaults_publish_nothing_and_obey_nobody(tmp_path):
    mqtt = load_settings(saved(tmp_path / "settings.toml", "")).mqtt
    assert (mqtt.host, mqtt.commands, mqtt.home_assistant) == (None, False, False)
    secure = load_settings(saved(tmp_path / "settings.toml", '[mqtt]\nhost = "::1"\ntls = true'))
    assert secure.mqtt.tcp_port == 8883
