"""What it takes to be let in by a broker, read from the files that the settings name."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from coenocount.errors import UsageError
from coenocount.files import printable
from coenocount.settings.mqtt import MqttSettings

CREDENTIAL = "mqtt_password"
MAX_PASSWORD = 4096


@dataclass(frozen=True)
class Access:
    host: str
    port: int
    protocol: str
    username: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None

    @classmethod
    def read(cls, settings: MqttSettings) -> Self:
        if settings.host is None:
            raise UsageError("No broker is named. Set host under [mqtt] in the settings.")
        return cls(
            settings.host,
            settings.tcp_port,
            settings.protocol,
            settings.username,
            _password(settings) if settings.username else None,
            _tls(settings) if settings.tls else None,
        )

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def _password(settings: MqttSettings) -> str | None:
    path = settings.password_file
    if path is None:
        folder = os.environ.get("CREDENTIALS_DIRECTORY")
        if not folder or not Path(folder, CREDENTIAL).exists():
            return None
        path = Path(folder, CREDENTIAL)
    what = f"The password file {printable(path)}"
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_PASSWORD + 1)
    except OSError as error:
        raise UsageError(f"{what} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{what} is not UTF-8 text. Save it again as UTF-8.") from None
    password = text.strip("\n")
    if not password or len(text) > MAX_PASSWORD or not password.isprintable():
        raise UsageError(f"{what} must hold the password alone, on one line.")
    return password


def _tls(settings: MqttSettings) -> ssl.SSLContext:
    # This checks the chain and the host name. From Python 3.13, create_default_context would
    # also turn down the home-made CAs that most labs have.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if settings.ca_file:
            context.load_verify_locations(settings.ca_file)
        else:
            context.load_default_certs()
    except OSError as error:
        raise _unusable("ca_file", error, "It must be a certificate in PEM form.") from None
    if settings.certificate_file:
        try:
            # With no password at all, OpenSSL would wait at a prompt for an encrypted key.
            context.load_cert_chain(settings.certificate_file, settings.key_file, password="")
        except OSError as error:
            remedy = "They must be a matching pair in PEM form, with the key not encrypted."
            raise _unusable("certificate_file or key_file", error, remedy) from None
    return context


def _unusable(keys: str, error: OSError, remedy: str) -> UsageError:
    return UsageError(f"mqtt.{keys} cannot be used: {error.strerror}. {remedy}")
