"""The tables of the settings file. Every key has a default."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from coenocount.counting.options import CountOptions
from coenocount.lab.policy import LabPolicy, StoragePolicy
from coenocount.models import PROFILES
from coenocount.settings.identity import default_rig_id
from coenocount.settings.mqtt import MqttSettings
from coenocount.settings.section import Section, SettingsPath

Direction = Literal["right", "left", "down", "up"]
DIRECTIONS = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}


class RigSettings(Section):
    id: str = Field(default_factory=default_rig_id)

    @field_validator("id")
    @classmethod
    def _suits_topics_and_paths(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):
            raise ValueError("must be 1 to 40 of A-Z, a-z, 0-9, - and _, and not begin with - or _")
        return name


class CameraSettings(Section):
    kind: Literal["pi", "replay"] = "pi"
    number: int = Field(default=0, ge=0, le=7)
    min_width_px: int = Field(default=1600, ge=640, le=10_000)
    tuning_file: str | None = None
    timeout_s: float = Field(default=5.0, gt=0, le=20)
    photos: tuple[SettingsPath, ...] = ()

    @model_validator(mode="after")
    def _photos_go_with_replay(self) -> Self:
        if (self.kind == "replay") != bool(self.photos):
            raise ValueError('photos and kind = "replay" go together: give both or neither')
        return self


class StageSettings(Section):
    kind: Literal["manual", "grbl", "sangaboard"] = "manual"
    port: str | None = Field(default=None, min_length=1)
    baud: int = Field(default=115_200, ge=1200, le=2_000_000)
    x_moves: Direction = "right"
    y_moves: Direction = "down"
    travel_um: float = Field(default=2000.0, ge=100, le=50_000)
    focus_travel_um: float = Field(default=100.0, ge=0, le=5000)
    backlash_um: float = Field(default=20.0, ge=0, le=500)
    speed_um_per_s: float | None = Field(default=None, ge=20, le=20_000)
    um_per_step: float = Field(default=0.07, ge=0.001, le=50)
    focus_um_per_step: float = Field(default=0.05, ge=0.001, le=50)
    settle_s: float = Field(default=0.3, ge=0, le=10)
    timeout_s: float = Field(default=5.0, gt=0, le=20)

    @property
    def pace_um_per_s(self) -> float:
        """The speed that was set, or one that suits the kind: a Sangaboard's motors are slow."""
        return self.speed_um_per_s or (50.0 if self.kind == "sangaboard" else 500.0)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.kind == "manual") != (self.port is None):
            raise ValueError('port goes with kind = "grbl" or "sangaboard": give both or neither')
        if abs(DIRECTIONS[self.x_moves][0]) == abs(DIRECTIONS[self.y_moves][0]):
            raise ValueError("x_moves and y_moves must be at right angles")
        return self


class LampSettings(Section):
    pin: int | None = Field(default=None, ge=2, le=27)  # BCM numbering
    active_high: bool = True
    settle_s: float = Field(default=0.2, ge=0, le=10)


class CountingSettings(Section):
    profile: str = "scenedesmus"
    model: SettingsPath | None = None
    rule: str = CountOptions.rule
    depth_um: float = CountOptions.depth_um

    def options(self) -> CountOptions:
        return CountOptions(rule=self.rule, depth_um=self.depth_um)

    @model_validator(mode="after")
    def _can_count(self) -> Self:
        if self.profile not in PROFILES:
            raise ValueError(f"profile must be {' or '.join(PROFILES)}, not {self.profile!r}")
        self.options()
        return self


class Settings(Section):
    rig: RigSettings = Field(default_factory=RigSettings)
    camera: CameraSettings = CameraSettings()
    stage: StageSettings = StageSettings()
    lamp: LampSettings = LampSettings()
    counting: CountingSettings = CountingSettings()
    lab: LabPolicy = LabPolicy()
    storage: StoragePolicy = StoragePolicy()
    mqtt: MqttSettings = MqttSettings()
