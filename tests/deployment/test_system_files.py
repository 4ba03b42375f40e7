"""Mistakes that systemd-analyze passes and that would show only on a Pi."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    "fragment", sorted((ROOT / "firmware_config/boot").iterdir()), ids=lambda path: path.stem
)
def test_a_boot_fragment_applies_to_every_board_and_is_not_cut(fragment):
    lines = fragment.read_text(encoding="ascii").splitlines()
    assert lines[0] == lines[-1] == "[all]"
    assert max(map(len, lines)) <= 98


def test_the_hardening_leaves_the_rig_its_devices():
    lines = (ROOT / "systemd/coenocount.service").read_text().splitlines()
    unit = dict(line.split("=", 1) for line in lines if "=" in line and line[0] != "#")
    assert not unit.keys() & {"PrivateDevices", "DeviceAllow", "DevicePolicy", "ProtectClock"}
    assert {"video", "gpio", "dialout"} <= set(unit["SupplementaryGroups"].split())
    assert "AF_NETLINK" in unit["RestrictAddressFamilies"]
    assert "clock_adjtime" in unit["SystemCallFilter"]
    assert unit["PrivateTmp"] == "yes"
    assert unit["WorkingDirectory"] == f"/var/lib/{unit['StateDirectory']}"
