"""The clock and the calendar of a series."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd

from heatbench.base import calendar
from heatbench.base.errors import placed

HOUR, DAY = pd.Timedelta(hours=1), pd.Timedelta(days=1)
DAY_S = 86400


def steps_in(duration: pd.Timedelta, step: pd.Timedelta) -> int:
    return max(1, round(duration / step))


def wall_seconds(times: pd.DatetimeIndex) -> np.ndarray:
    """Seconds since 1970 as the room's own clock shows them."""
    return times.tz_localize(None).as_unit("s").asi8


def holiday_calendar(code: str) -> None:
    """Refuse a country or region whose days off are not known."""
    with placed("--holidays: "):
        calendar.holiday_calendar(code)


@dataclass(frozen=True)
class Clock:
    """The local time of each step of a series, and of `ahead` steps after its end."""

    times: pd.DatetimeIndex
    wall_s: np.ndarray
    day_off: np.ndarray

    @classmethod
    def of(cls, known: pd.DatetimeIndex, step: pd.Timedelta, ahead: int, holidays: str | None) -> Self:
        return cls._from(known[0], str(known.tz), len(known) + ahead, step, holidays)

    @classmethod
    @lru_cache(maxsize=8)
    def _from(cls, first: pd.Timestamp, zone: str, count: int, step: pd.Timedelta, holidays: str | None) -> Self:
        """The rooms of one table share their clocks. `zone` is in the key because equal instants may differ in it."""
        times = pd.date_range(first, periods=count, freq=step)
        wall_s = wall_seconds(times)
        days, day_of_step = np.unique(wall_s // DAY_S, return_inverse=True)
        day_off = np.array(calendar.days_off(list(pd.to_datetime(days, unit="D").date), holidays))
        return cls(times, wall_s, day_off[day_of_step])

    @cached_property
    def like_day(self) -> np.ndarray:
        """`last_day_of_its_kind` of every step."""
        return self.last_day_of_its_kind(np.arange(len(self.times)))

    @cached_property
    def _never_back_s(self) -> np.ndarray:
        return np.maximum.accumulate(self.wall_s)  # an hour repeats when summer time ends

    def hour(self, positions: Any) -> np.ndarray:
        return self.wall_s[positions] % DAY_S / 3600

    def day(self, positions: Any) -> np.ndarray:
        return self.wall_s[positions] // DAY_S

    def weekday(self, positions: Any) -> np.ndarray:
        return (self.day(positions) + 3) % 7  # 1970 began on a Thursday

    def days_earlier(self, positions: np.ndarray, days: Any) -> np.ndarray:
        """The positions at which the clock showed the same time `days` earlier; -1 before the series began."""
        return np.searchsorted(self._never_back_s, self.wall_s[positions] - days * DAY_S, side="right") - 1

    def last_day_of_its_kind(self, positions: np.ndarray) -> np.ndarray:
        """The same time on the latest earlier working day, or day off; yesterday if the last week had none."""
        found = self.days_earlier(positions, 1)
        for days in range(7, 0, -1):
            earlier = self.days_earlier(positions, days)
            found = np.where((earlier >= 0) & (self.day_off[earlier] == self.day_off[positions]), earlier, found)
        return found
