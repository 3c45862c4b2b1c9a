"""A room's readings as arrays, with look-ups that cannot see past an origin."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from heatbench.model.forecast.arrays import held_on, trailing_mean
from heatbench.model.forecast.days import HOUR, Clock
from heatbench.model.forecast.direct.features.screening import believed
from heatbench.model.forecast.periods import padded
from heatbench.model.forecast.series import Room
from heatbench.model.forecast.series.names import DUTY_SETPOINTS

_MODE_SIGNS = {"heating": 1.0, "cooling": -1.0, "off": 0.0}


class Timeline:
    """Every array is indexed by step, is NaN past the series' end, and reads NaN at the position -1.

    `room_c` holds the readings that are believed, and `last_c` the latest of them. `read_c` has them all.
    """

    def __init__(self, room: Room, ahead: int, holidays: str | None) -> None:
        self.step, self.ahead, self.length = room.step, ahead, len(room.readings)
        self._steps_per_h = HOUR / room.step
        self.clock = Clock.of(room.readings.index, room.step, ahead, holidays)
        self.readings, self._derived = room.readings, set[object]()
        self._columns = set(room.readings.columns)
        self.like_day = self.clock.like_day
        self.read_c = room.readings["room_c"].to_numpy()
        room_c = believed(self.read_c, room.step, self.like_day[: self.length])
        self._arrays: dict[tuple[Any, ...], np.ndarray] = {("room_c",): self._stored(room_c)}
        self.last_c = padded(held_on(room_c), ahead)
        self.actual_c = self._stored(np.where(np.isnan(room_c), np.nan, room.actual_c))

    def steps(self, hours: float) -> int:
        return max(1, round(hours * self._steps_per_h))

    def values(self, column: str) -> np.ndarray:
        """A sensor's readings, all NaN if the room has no such sensor. `mode` is 1 for heating, -1 for cooling."""
        if (column,) not in self._arrays:
            readings: Any = self.readings[column] if self.has(column) else np.full(self.length, np.nan)
            if column == "mode" and self.has(column):
                codes, modes = pd.factorize(readings)
                readings = np.array([*(_MODE_SIGNS.get(mode, np.nan) for mode in modes), np.nan])[codes]
            self._arrays[column,] = self._stored(readings)
        return self._arrays[column,]

    def has(self, *columns: str) -> bool:
        return self._columns.issuperset(columns)

    @property
    def serves_both_duties(self) -> bool:
        """With a set point for each duty and no mode, heating and cooling each start at their own."""
        return self.has(*DUTY_SETPOINTS) and not self.has("mode")

    def derive(self, columns: Callable[["Timeline"], Mapping[str, np.ndarray]]) -> None:
        """Add the columns that a function makes, unless it has already made them."""
        if columns not in self._derived:
            self._arrays |= {(name,): self._stored(values) for name, values in columns(self).items()}
            self._derived.add(columns)

    def trailing(self, column: str, hours: float, statistic: str = "mean") -> np.ndarray:
        """A statistic of the readings of the `hours` that end at each step."""
        if (key := (column, hours, statistic)) not in self._arrays:
            values, steps = self.values(column)[: self.length], self.steps(hours)
            if statistic == "mean":
                self._arrays[key] = self._stored(trailing_mean(values, steps))
            else:
                self._arrays[key] = self._stored(pd.Series(values).rolling(steps, min_periods=1).agg(statistic))
        return self._arrays[key]

    def totals(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """The running sum and count of a sensor's readings, from which any span's mean is two look-ups."""
        if (column, "sum") not in self._arrays:
            values = self.values(column)
            self._arrays[column, "sum"] = np.nancumsum(values, dtype=float)
            self._arrays[column, "count"] = np.cumsum(~np.isnan(values), dtype=float)
        return self._arrays[column, "sum"], self._arrays[column, "count"]

    def mean_between(self, column: str, after: np.ndarray, until: np.ndarray) -> np.ndarray:
        sums, counts = self.totals(column)
        count = counts[until] - counts[after]
        return (sums[until] - sums[after]) / np.where((count > 0) & (after >= 0) & (until >= 0), count, np.nan)

    def hours_unchanged(self, column: str) -> np.ndarray:
        if (key := (column, "unchanged")) not in self._arrays:
            values = self.values(column)
            positions = np.arange(len(values))
            changed_at = np.maximum.accumulate(np.where(values != np.roll(values, 1), positions, 0))
            self._arrays[key] = np.where(np.isnan(values), np.nan, (positions - changed_at) * (self.step / HOUR))
        return self._arrays[key]

    def back(self, positions: np.ndarray, hours: float) -> np.ndarray:
        return np.maximum(positions - self.steps(hours), -1)

    def _stored(self, values: Any) -> np.ndarray:
        return padded(values, self.ahead, np.float32)
