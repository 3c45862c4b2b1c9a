"""What every forecaster is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from heatbench.base.durations import format_duration
from heatbench.base.errors import InputError, suggest
from heatbench.model.forecast.days import holiday_calendar
from heatbench.model.forecast.series import Room
from heatbench.model.forecast.series.names import DUTY_SETPOINTS

EFFORTS = ("quick", "standard", "full")
LONGEST_HORIZON = pd.Timedelta(hours=24)
WEATHER = ("outdoor_c", "outdoor_rh_pct", "sun_w_m2")
COMMANDS = ("hvac_on", "mode", "setpoint_c", *DUTY_SETPOINTS)
FUTURE_INPUTS = (*WEATHER, *COMMANDS)


@dataclass(frozen=True)
class Settings:
    """`holidays` is a country code such as IT or DE-BY. `effort` sets how far the paper's grid is searched."""

    horizon: pd.Timedelta = pd.Timedelta(hours=8)  # noqa: RUF009 (immutable)
    holidays: str | None = None
    effort: str = "standard"
    seed: int = 0
    threads: int | None = None
    level: float = 0.9

    def __post_init__(self) -> None:
        if self.horizon > LONGEST_HORIZON:
            raise InputError(f"--horizon: {format_duration(self.horizon)} is too far ahead. Give at most 24h.")
        if self.effort not in EFFORTS:
            raise InputError(f"--effort: {self.effort!r} is unknown. {suggest(self.effort, EFFORTS)}")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"--seed: {self.seed} is out of range. Give a whole number from 0 to {2**31 - 1}.")
        if not 0.5 <= self.level <= 0.99:
            raise InputError(f"--level: {self.level:g} is not between 0.5 and 0.99. For 90 %, write 0.9.")
        if self.holidays:
            holiday_calendar(self.holidays)


@dataclass(frozen=True)
class Forecast:
    """Arrays with a row for each origin and a column for each step ahead. Bounds are NaN if there are none."""

    predicted_c: np.ndarray
    low_c: np.ndarray
    high_c: np.ndarray

    @classmethod
    def without_interval(cls, predicted_c: np.ndarray) -> Self:
        none = np.broadcast_to(np.nan, predicted_c.shape)
        return cls(predicted_c, none, none)

    def stretched_by(self, shift_k: np.ndarray) -> Self:
        """The same forecast, with an interval that also holds if the room is warmer by `shift_k`."""
        return replace(self, low_c=self.low_c + shift_k.clip(max=0), high_c=self.high_c + shift_k.clip(min=0))


class Forecaster(ABC):
    """Fitted on one or more rooms, it forecasts any series on the same step from many origins at once.

    It reads nothing after an origin, unless `uses_future_inputs`; then it reads the weather and the HVAC's
    commands there, but never the room's temperature.
    """

    uses_future_inputs = False
    step: pd.Timedelta

    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self.settings = name, settings

    @property
    def steps(self) -> int:
        """How many steps the horizon holds."""
        return self.settings.horizon // self.step

    def fit(self, rooms: Sequence[Room]) -> Self:
        self.step = rooms[0].step
        for room in rooms:
            self.check_step(room)
        self.check_horizon(rooms[0])
        self._fit(rooms)
        return self

    def forecast(self, room: Room, origins: np.ndarray | Sequence[int]) -> Forecast:
        """Forecasts from the rows of `room.readings` at the positions `origins`."""
        self.check_step(room)
        if not len(origins):
            return Forecast.without_interval(np.empty((0, self.steps)))
        return self._forecast(room, np.asarray(origins))

    def account(self) -> list[str]:
        """What the fit chose, in sentences."""
        return []

    def check_horizon(self, room: Room) -> None:
        if self.settings.horizon < room.step:
            raise InputError(
                f"--horizon: {format_duration(self.settings.horizon)} is shorter than the step of "
                f"{room.name}, {format_duration(room.step)}. Give a longer one."
            )

    def check_step(self, room: Room) -> None:
        if room.step != self.step:
            raise InputError(
                f"{room.name}: its step is {format_duration(room.step)}, but the model's is "
                f"{format_duration(self.step)}. Give --step {self.step.total_seconds() / 60:g}min."
            )

    def _fit(self, rooms: Sequence[Room]) -> None:  # noqa: B027 (baselines learn nothing)
        pass

    @abstractmethod
    def _forecast(self, room: Room, origins: np.ndarray) -> Forecast: ...
