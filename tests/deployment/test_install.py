"""install.sh in a scratch root. Its PATH holds only file tools and stand-ins for the system's."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FILE_TOOLS = "chmod cmp cp dirname grep install ln mkdir mktemp mv rm"
STAND_INS = {
    "apt-get": "",
    "chgrp": "",
    "systemctl": "",
    "systemd-sysusers": "",
    "usermod": "",
    "dpkg": 'echo "${ARCHITECTURE:-arm64}"',
    "id": 'echo "${USER_ID:-0}"',
    "pip": 'exit "${PIP_STATUS:-0}"',
    "python3": f"""
        case "$*" in
        *"-m venv"*) mkdir "$4/bin"; cp "$PATH/pip" "$4/bin"; cp "$0" "$4/bin/python" ;;
        *numpy.__version__*) echo 1.24.2 ;;
        *picamera2*) exit "${{IMPORT_STATUS:-0}}" ;;
        *coenocount.settings*) [ -z "$REALLY_CHECK" ] || exec "{sys.executable}" "$@" ;;
        esac""",
}
STOCK_CONFIG = "camera_auto_detect=1\n[pi5]\ndtoverlay=nospi10"


class Pi:
    def __init__(self, folder):
        self.root, self.tools, self.log = folder / "root", folder / "tools", folder / "log"
        self.config = self.root / "boot/firmware/config.txt"
        self.settings = self.root / "etc/coenocount/settings.toml"
        self.current = self.root / "opt/coenocount/current"
        for needed in (self.tools, self.config.parent, self.root / "usr/bin"):
            needed.mkdir(parents=True)
        self.config.write_text(STOCK_CONFIG)
        for tool in FILE_TOOLS.split():
            (self.tools / tool).symlink_to(shutil.which(tool))
        for name, body in STAND_INS.items():
            (self.tools / name).write_text(f'#!/bin/sh\necho "{name} $*" >>"$LOG"\n{body}\n')
            (self.tools / name).chmod(0o755)
        shutil.copy(self.tools / "python3", self.root / "usr/bin")

    def install(self, *options, **environment):
        self.log.write_text("")
        environment |= {"PATH": self.tools, "LOG": self.log, "COENOCOUNT_INSTALL_ROOT": self.root}
        command = [shutil.which("bash"), ROOT / "install.sh", *options]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def environments(self):
        return list(self.current.parent.glob("venv-*"))


@pytest.fixture
def pi(tmp_path):
    return Pi(tmp_path)


def test_it_installs_the_service_beside_the_systems_numpy(pi):
    done = pi.install(SUDO_USER="pi", REALLY_CHECK="yes")
    assert done.returncode == 0, done.stderr
    log = pi.log.read_text()
    for call in ("--system-site-packages", "numpy==1.24.2", "coenocount pi", "systemctl restart"):
        assert call in log
    unit = (pi.root / "etc/systemd/system/coenocount.service").read_text()
    program = (pi.root / "usr/local/bin/coenocount").readlink().relative_to(pi.root)
    assert f"ExecStart=/{program} serve" in unit
    assert f"=/{pi.settings.relative_to(pi.root)}\n" in unit
    assert pi.settings.stat().st_mode & 0o777 == 0o640
    assert pi.config.read_text() == STOCK_CONFIG


def test_a_second_run_keeps_the_settings_and_repeats_nothing(pi):
    assert "reboot" in pi.install("--camera", "hq", "--lamp").stdout
    pi.settings.write_text('rig.id = "mine"')
    config, first = pi.config.read_text(), pi.current.resolve()
    again = pi.install("--camera", "hq", "--lamp")
    assert again.returncode == 0 and "reboot" not in again.stdout
    assert pi.settings.read_text() == 'rig.id = "mine"'
    assert pi.config.read_text() == config
    assert pi.environments() == [pi.current.resolve()] != [first]


def test_another_camera_replaces_the_first_outside_any_board_filter(pi):
    pi.install("--camera", "hq")
    pi.install("--camera", "v3")
    assert pi.config.read_text() == STOCK_CONFIG + "\n[all]\ninclude coenocount-camera.txt\n"
    assert "dtoverlay=imx708" in pi.config.with_name("coenocount-camera.txt").read_text()


@pytest.mark.parametrize("fault", ["PIP_STATUS", "IMPORT_STATUS", "REALLY_CHECK"])
def test_a_failed_update_leaves_the_running_version(pi, fault):
    pi.install()
    running = pi.current.resolve()
    pi.settings.write_text("no_such_key = 1")
    assert pi.install(**{fault: "1"}).returncode == 1
    assert pi.environments() == [pi.current.resolve()] == [running]
    assert "systemctl" not in pi.log.read_text()


@pytest.mark.parametrize(
    ("options", "environment", "message"),
    [
        ((), {"ARCHITECTURE": "armhf"}, "32-bit"),
        ((), {"USER_ID": "1000"}, "sudo"),
        (("--camera", "v9"), {}, "Usage"),
        (("--camera",), {}, "Usage"),
        (("--lmap",), {}, "Usage"),
    ],
)
def test_it_refuses_before_changing_anything(pi, options, environment, message):
    before = set(pi.root.rglob("*"))
    done = pi.install(*options, **environment)
    assert done.returncode and message in done.stderr
    assert set(pi.root.rglob("*")) == before and "apt-get" not in pi.log.read_text()


def test_it_refuses_a_computer_that_is_no_pi(pi):
    pi.config.unlink()
    assert "Raspberry Pi OS" in pi.install().stderr
    assert not pi.log.read_text()
