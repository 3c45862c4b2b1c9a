"""What a model's fit has seen. Beyond it a plan's effect is unknown, and past errors say nothing of the interval."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.model.forecast.protocol import FUTURE_INPUTS
from heatbench.model.forecast.series.names import SETPOINTS

_DUTIES = ("heating", "cooling")
# Our assumptions: how far past the range of the fit a reading may be without remark, and the least change that teaches.
_MARGINS_K = {"room_c": 1.0, **dict.fromkeys(SETPOINTS, 1.0), "outdoor_c": 5.0}
_LEAST_CHANGE = 0.25
_LEAST_HISTORY = pd.Timedelta(days=7)


@dataclass(frozen=True)
class Familiar:
    """The lowest and highest value of each reading, and the modes. Its fields are JSON values."""

    ranges: Mapping[str, Sequence[float]]
    modes: Sequence[str]

    @classmethod
    def of(cls, rooms: Iterable[pd.DataFrame]) -> Self:
        readings = pd.concat(map(_without_last_day, rooms), ignore_index=True)
        numbers = [column for column in ("room_c", *FUTURE_INPUTS) if column != "mode" and column in readings]
        ranges = {
            name: [float(readings[name].min()), float(readings[name].max())]
            for name in numbers
            if readings[name].count()
        }
        return cls(ranges, sorted(readings["mode"].dropna().unique()) if "mode" in readings else [])

    def check_plan(self, room: str, plan: pd.DataFrame) -> None:
        """Refuse a plan that changes an input which never changed in the fit."""
        for column in plan.columns:
            planned = plan[column].dropna()
            if column == "mode":
                usual = " or ".join(self.modes)
                new = planned[~planned.isin(self.modes) & (planned.isin(_DUTIES) | (len(self.modes) == 1))]
                new = new[new != "off"] if self._varied("hvac_on") else new
            else:
                low, high = self.ranges.get(column, (0, 0))
                usual = f"{low:g}"
                new = planned[((planned - low).abs() >= _LEAST_CHANGE) & (high - low < _LEAST_CHANGE)]
            if len(new):
                raise InputError(
                    f"{room}: the plan sets {column} to {new.iloc[0]}, but it was always {usual} in the fit, so its "
                    "effect cannot be learnt. Fit on readings in which it changes, or leave it out of the plan."
                )

    def warnings(self, readings: pd.DataFrame, plan: pd.DataFrame | None) -> list[str]:
        """How the latest readings and the plan lie outside the fit."""
        found, latest = {}, readings.iloc[-1:]
        for table in [latest] if plan is None else [plan, latest]:
            for column, outside in self.outside(table).items():
                if outside.any():
                    found[column] = f"unfamiliar: {self.describe(column, table[column].iloc[outside.argmax()])}"
        if "hvac_on" in self.ranges and "hvac_on" in latest and not self._varied("hvac_on"):
            always_on = self.ranges["hvac_on"][0]
            if latest["hvac_on"].iloc[0] == 1 - always_on:
                found["hvac_on"] = f"unfamiliar: the HVAC is {'off' if always_on else 'on'}, and never was in the fit"
        return list(found.values())

    def outside(self, readings: pd.DataFrame) -> dict[str, np.ndarray]:
        """For each temperature, the rows in which it is well outside its range."""
        return {
            column: (readings[column].to_numpy() < self.ranges[column][0] - margin_k)
            | (readings[column].to_numpy() > self.ranges[column][1] + margin_k)
            for column, margin_k in _MARGINS_K.items()
            if column in self.ranges and column in readings
        }

    def describe(self, column: str, value: float) -> str:
        low, high = self.ranges[column]
        return f"{column} is {value:.1f}, and was {low:.1f} to {high:.1f} in the fit"

    def _varied(self, column: str) -> bool:
        low, high = self.ranges.get(column, (0, 0))
        return high - low >= _LEAST_CHANGE


def _without_last_day(readings: pd.DataFrame) -> pd.DataFrame:
    """Where a model is fitted up to the origin, a room that has only just left its range is still a new case."""
    times = readings.index
    if times[-1] - times[0] < _LEAST_HISTORY:
        return readings
    return readings.assign(room_c=readings["room_c"].where(times <= times[-1] - pd.Timedelta(days=1)))
