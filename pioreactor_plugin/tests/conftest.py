"""A one-unit Pioreactor cluster in a temporary folder, on a broker of its own.

The pioreactor package reads its configuration when it is imported, so all of this comes first.
"""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.telemetry.mosquitto import HOST, Broker

CONFIG = """
[cluster.topology]
leader_hostname=pio1
leader_address={host}
[mqtt]
broker_address={host}
broker_port={port}
use_tls=0
username=pioreactor
password=test
[ui]
port={port}
[storage]
database={home}/leader.sqlite
temporary_cache={home}/temporary.sqlite
persistent_cache={home}/persistent.sqlite
[logging]
log_file={home}/pioreactor.log
ui_log_file={home}/ui.log
[od_config.photodiode_channel]
1=REF
2=90
[leds]
A=IR
[od_reading.config]
samples_per_second=0.2
[stirring.config]
initial_target_rpm=500
[PWM]
1=media
2=waste
[dosing_automation.config]
pause_between_subdoses_seconds=0
[coenocount.units]
pio1=rig-1/flask a 5% CO2
"""

parts = ExitStack()
HOME = Path(parts.enter_context(TemporaryDirectory()))
BROKER = parts.enter_context(Broker(HOME / "broker"))


def stay_on_this_machine(event, arguments):
    """The package's defaults name other hosts, and none may be contacted."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        assert arguments[0] == HOST
    elif event == "socket.connect":
        assert arguments[1][0] == HOST


def pytest_configure():
    (HOME / "config.ini").write_text(CONFIG.format(host=HOST, port=BROKER.port, home=HOME))
    (pwm := HOME / "hardware/hats/1.2/pwm.yaml").parent.mkdir(parents=True)
    pwm.write_text("controller: rpi_gpio\nheater_pwm_channel: 5\npwm_to_pin: {1: 17, 2: 13}\n")
    os.environ.update(
        TESTING="1",  # gives mock GPIO pins
        DOT_PIOREACTOR=str(HOME),
        RUN_PIOREACTOR=str(HOME),
        GLOBAL_CONFIG=str(HOME / "config.ini"),
        LOCAL_CONFIG=str(HOME / "unit_config.ini"),
        PIO_EXECUTABLE="/bin/false",
        PIOS_EXECUTABLE="/bin/false",
        HOSTNAME="pio1",
        HARDWARE="1.2",
        MODEL_NAME="pioreactor_20ml",
        MODEL_VERSION="1.1",
    )
    sys.addaudithook(stay_on_this_machine)


def pytest_unconfigure():
    parts.close()


@pytest.fixture(scope="session")
def home():
    return HOME


@pytest.fixture(scope="session")
def broker():
    return BROKER
