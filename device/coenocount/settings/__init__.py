"""The instrument's one settings file. This imports pydantic, so keep it out of a plain count."""

from coenocount.settings.loading import load_settings, settings_path
from coenocount.settings.schema import (
    DIRECTIONS,
    CameraSettings,
    CountingSettings,
    LampSettings,
    RigSettings,
    Settings,
    StageSettings,
)
from coenocount.settings.section import Section, SettingsPath

__all__ = [
    "DIRECTIONS",
    "CameraSettings",
    "CountingSettings",
    "LampSettings",
    "RigSettings",
    "Section",
    "Settings",
    "SettingsPath",
    "StageSettings",
    "load_settings",
    "settings_path",
]
