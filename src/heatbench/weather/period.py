"""Weather on a real calendar: whole days, from any date and of any length."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.weather.year import HOURS, Site, Weather

LONGEST_FILLED_GAP_DAYS = 3

_DAY = pd.Timedelta(days=1)
_DAYS_THAT_MAKE_A_YEAR = (362, 367)


@dataclass(frozen=True, eq=False)
class WeatherPeriod:
    """`hourly` has the columns and conventions of `Weather.hourly`, on consecutive whole days in standard time.

    `monthly_mean_c` has all twelve months, for the ground. `is_typical` says that a typical year stands in for these
    dates. `gap_days` are those that lie in a gap too long to be filled. `earlier_daily_c` are the mean temperatures of
    the days before the first, as far as they are known.
    """

    site: Site
    hourly: pd.DataFrame = field(repr=False)
    source: str
    monthly_mean_c: tuple[float, ...] = field(repr=False)
    is_typical: bool = False
    gap_days: pd.DatetimeIndex = field(default_factory=lambda: pd.DatetimeIndex([]), repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    earlier_daily_c: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)

    @classmethod
    def of_year(cls, weather: Weather, first: pd.Timestamp, last: pd.Timestamp) -> Self:
        """A year's weather on these dates, each day by its month and day. 29 February repeats the 28th."""
        hours = pd.date_range(first, last + _DAY, freq="h", inclusive="left", name="time")
        hourly = weather.hourly.iloc[24 * day_of_common_year(hours) + hours.hour].set_axis(hours)
        is_typical = not first.year == last.year == weather.calendar_year
        period = cls(weather.site, hourly, weather.source, weather.monthly_mean_c, is_typical, notes=weather.notes)
        daily_c = weather.hourly["dry_bulb_c"].to_numpy().reshape(-1, 24).mean(axis=1)
        return replace(period, earlier_daily_c=np.roll(daily_c, -day_of_common_year(hours)[0]))

    @property
    def days(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.hourly.index[::24])

    @property
    def daily_mean_c(self) -> np.ndarray:
        return self.hourly["dry_bulb_c"].to_numpy().reshape(-1, 24).mean(axis=1)

    @property
    def dates(self) -> str:
        return f"{self.days[0]:%Y-%m-%d} to {self.days[-1]:%Y-%m-%d}"

    def between(self, first: pd.Timestamp, last: pd.Timestamp) -> Self:
        if first < self.days[0] or last > self.days[-1]:
            raise InputError(
                f"{self.source}: its weather runs from {self.dates}, and {first:%Y-%m-%d} to {last:%Y-%m-%d} is "
                "needed. Give weather for those days, or a typical year."
            )
        gap_days = self.gap_days[(self.gap_days >= first) & (self.gap_days <= last)]
        hourly = self.hourly.loc[first : last + _DAY - pd.Timedelta(hours=1)]
        earlier_daily_c = np.r_[self.earlier_daily_c, self.daily_mean_c[self.days < first]]
        return replace(self, hourly=hourly, gap_days=gap_days, earlier_daily_c=earlier_daily_c)

    def refuse_gaps(self) -> None:
        if len(self.gap_days):
            raise InputError(
                f"{self.source}: the temperature is missing for {len(self.gap_days)} days, from "
                f"{self.gap_days[0]:%Y-%m-%d} on, and over {LONGEST_FILLED_GAP_DAYS} in a row cannot be estimated. "
                "Fill them in from a station nearby."
            )

    def as_year(self) -> Weather:
        """The simulated year, which starts on a Sunday, with each day's weather on its real weekday.

        Each simulated day takes the measured day of the same weekday that is nearest in the calendar.
        """
        days, simulated = self.days, HOURS[::24]
        if len(days) < _DAYS_THAT_MAKE_A_YEAR[0]:
            raise InputError(
                f"{self.source}: {self.dates} is less than the whole year that is simulated. Give a year of hours. "
                "Only `calibrate` and `baseline` take any period."
            )
        if len(days) > _DAYS_THAT_MAKE_A_YEAR[1]:
            raise InputError(
                f"{self.source}: {self.dates} is more than the one year that is simulated. Keep one year in the "
                f"file, or choose it in the climate's entry with year = {days[len(days) // 2].year}."
            )
        self.refuse_gaps()
        apart = np.abs(np.arange(365)[:, None] - day_of_common_year(days))
        other_weekday = simulated.day_of_week.to_numpy()[:, None] != days.day_of_week.to_numpy()
        apart = np.where(other_weekday, 365, np.minimum(apart, 365 - apart))
        hourly = self.hourly.iloc[(24 * apart.argmin(axis=1)[:, None] + np.arange(24)).ravel()]
        notes = self.notes
        if moved_days := int(np.median(apart.min(axis=1))):
            notes += (
                f"The simulated year starts on a Sunday and has no holidays. To keep each day's weather on its real "
                f"weekday, it is moved by {moved_days} day{'s' * (moved_days > 1)}, and so are monthly and hourly "
                "results.",
            )
        return Weather(self.site, hourly, self.source, synthetic=False, notes=notes)


def day_of_common_year(times: pd.DatetimeIndex) -> np.ndarray:
    """From 0 to 364. 29 February counts as the 28th."""
    day = times.day_of_year.to_numpy() - 1
    return day - (np.asarray(times.is_leap_year) & (day >= 59))
