import pytest
from gpiozero import LED

from coenocount.rig.assembly import open_rig
from coenocount.rig.lamp import GpioLamp
from coenocount.settings import LampSettings, Settings
from tests.rig.helpers import refused


@pytest.mark.parametrize("active_high", [True, False])
def test_the_lamp_is_lit_only_while_the_rig_works(pins, hardware, tmp_path, active_high):
    lamp = LampSettings(pin=17, active_high=active_high, settle_s=0)
    rig, pin = open_rig(Settings(lamp=lamp), tmp_path), pins.pin(17)
    rig.capture()
    assert pin.state == active_high
    rig.rest()
    assert pin.state != active_high
    rig.preview()
    assert pin.state == active_high
    rig.close()
    assert pin.state != active_high


def test_a_pin_in_use_is_refused_until_it_is_free(pins):
    lamp = GpioLamp(LampSettings(pin=17, settle_s=0))
    with LED(17), refused("lamp-fault", "GPIO 17"):
        lamp.switch(True)
    lamp.switch(True)
    assert pins.pin(17).state
    lamp.close()
