"""The [mqtt] table."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from coenocount.settings.section import Section, SettingsPath

PLAIN_PORT, TLS_PORT = 1883, 8883
_NAME_OR_ADDRESS = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|([0-9a-fA-F]*:){2,}[\w.%]*")


class MqttSettings(Section):
    host: str | None = None  # without one, nothing is published
    port: int | None = Field(default=None, ge=1, le=65_535)
    protocol: Literal["5", "3.1.1"] = "5"
    username: str | None = Field(default=None, min_length=1, max_length=256)
    password_file: SettingsPath | None = None
    tls: bool = False
    ca_file: SettingsPath | None = None
    certificate_file: SettingsPath | None = None
    key_file: SettingsPath | None = None
    commands: bool = False
    home_assistant: bool = False

    @property
    def tcp_port(self) -> int:
        return self.port or (TLS_PORT if self.tls else PLAIN_PORT)

    @field_validator("host")
    @classmethod
    def _is_only_a_host(cls, host: str | None) -> str | None:
        if host is not None and not _NAME_OR_ADDRESS.fullmatch(host):
            raise ValueError('must be a name or address alone, such as "leader.local"')
        return host

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.host is None and self.model_dump(exclude_defaults=True):
            raise ValueError("host is missing, so the other keys would do nothing")
        if self.password_file and not self.username:
            raise ValueError("password_file needs a username")
        if self.key_file and not self.certificate_file:
            raise ValueError("key_file needs a certificate_file")
        # Otherwise a password would travel in the clear while its owner thinks that it does not.
        if not self.tls and (self.ca_file or self.certificate_file or self.port == TLS_PORT):
            raise ValueError(f"tls must be true with a CA, a certificate or port {TLS_PORT}")
        return self
