import sys
from types import SimpleNamespace

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from tests.rig.fake_picamera2 import Hardware, make_picamera2


@pytest.fixture
def hardware(monkeypatch):
    hardware = Hardware()
    monkeypatch.setitem(
        sys.modules, "picamera2", SimpleNamespace(Picamera2=make_picamera2(hardware))
    )
    return hardware


@pytest.fixture
def pins(monkeypatch):
    with MockFactory() as factory:
        monkeypatch.setattr(Device, "pin_factory", factory)
        yield factory
        factory.reset()
