"""Whether the heating is switched off in summer, and between which dates. The prior is our assumption."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from heatbench.base.calendar import DAYS_BEFORE_MONTH, YEAR
from heatbench.weather.period import WeatherPeriod, day_of_common_year

_MIDDLE = 182  # days are counted so that the warmest has this number
_CHANCE_OF_A_SHUT_OFF = 0.35
# The days from the shut-off to the warmest day, and from then to the restart.
_USUAL_SPAN_D, _SPAN_SD_D, _SHORTEST_SPAN_D = 75, 30, 20
_YEARLY_SHIFT_D = 5  # operators do not keep to the same dates
# They also heed the past month's weather. A spring that is ten days late puts the shut-off back by up to 15 days;
# the restart is mostly by the calendar. Chosen on half of the meters of docs/validation/calibration.md.
_HEEDED_D, _MOST_RESPONSE_OF_SHUT_OFF, _MOST_RESPONSE_OF_RESTART = 30, 1.5, 0.5
_MOST_EARLY_OR_LATE_D = 30


@dataclass(frozen=True, eq=False)
class Season:
    """Equally likely shut-offs. Each is off from `off_from` until the day before `on_from`; none, if they are equal.

    `daily_c` has the mean temperature at which each day of the year was metered, or NaN.
    """

    warmest_day: int
    off_from: np.ndarray
    on_from: np.ndarray
    daily_c: np.ndarray

    @classmethod
    def never_off(cls, count: int) -> Self:
        return cls(0, np.zeros(count, int), np.zeros(count, int), np.full(365, np.nan))

    @classmethod
    def inferred(
        cls,
        weather: WeatherPeriod,
        whitened_heating: np.ndarray,
        whitened_residuals: np.ndarray,
        count: int,
        random: np.random.Generator,
    ) -> Self:
        """Draws from the posterior over every pair of dates.

        `whitened_heating` has what each day's heating adds to each whitened reading, and the residuals are those of
        heating all year.
        """
        warmest_day = warmest_day_of(weather)
        positions = _positions(weather.days, warmest_day)
        by_day = np.zeros((366, len(whitened_residuals)))
        np.add.at(by_day, positions + 1, whitened_heating.T)
        before = by_day.cumsum(axis=0)
        offs, ons = np.arange(_MIDDLE - _SHORTEST_SPAN_D), np.arange(_MIDDLE + _SHORTEST_SPAN_D, 366)
        # Switching off adds before[on] - before[off] to the residuals.
        early, late = before[offs], before[ons] + whitened_residuals
        misfits = (early**2).sum(axis=1)[:, None] - 2 * early @ late.T + (late**2).sum(axis=1)
        off_prior, on_prior = (
            np.exp(-(((abs(days - _MIDDLE) - _USUAL_SPAN_D) / _SPAN_SD_D) ** 2) / 2) for days in (offs, ons)
        )
        prior = _CHANCE_OF_A_SHUT_OFF * np.outer(off_prior / off_prior.sum(), on_prior / on_prior.sum())
        logs = np.log(np.r_[prior.ravel(), 1 - _CHANCE_OF_A_SHUT_OFF])
        logs -= np.r_[misfits.ravel(), whitened_residuals @ whitened_residuals] / 2
        chances = np.exp(logs - logs.max()).cumsum()
        chosen = random.permutation(np.searchsorted(chances, (np.arange(count) + 0.5) / count * chances[-1]))
        is_off = chosen < prior.size
        off_at, on_at = np.divmod(chosen % prior.size, len(ons))
        daily_c = pd.Series(weather.daily_mean_c).groupby(positions).mean().reindex(range(365)).to_numpy()
        return cls(warmest_day, offs[off_at] * is_off, ons[on_at] * is_off, daily_c)

    @property
    def chance(self) -> float:
        return float(np.mean(self.on_from > self.off_from))

    @property
    def usual_dates(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        """The median first day off, and first day on again."""
        is_off = self.on_from > self.off_from
        off, on = (
            int(np.median(days[is_off]) + self.warmest_day - _MIDDLE) % 365 for days in (self.off_from, self.on_from)
        )
        return pd.Timestamp(YEAR, 1, 1) + pd.Timedelta(days=off), pd.Timestamp(YEAR, 1, 1) + pd.Timedelta(days=on)

    def is_on(self, dates: pd.DatetimeIndex) -> np.ndarray:
        """By draw and day, in the metered period."""
        positions = _positions(dates, self.warmest_day)
        return (positions < self.off_from[:, None]) | (positions >= self.on_from[:, None])

    def is_on_in_another_year(self, weather: WeatherPeriod, random: np.random.Generator) -> np.ndarray:
        """By draw and day. Warmer weather than was metered brings the shut-off forward, and puts the restart back."""
        count, positions, warmer_d = (
            len(self.on_from),
            _positions(weather.days, self.warmest_day),
            self._warmer_d(weather),
        )
        by_chance_d = _YEARLY_SHIFT_D * random.standard_normal((2, count, 1))
        off_from = self.off_from[:, None] + by_chance_d[0]
        off_from = off_from - random.uniform(0, _MOST_RESPONSE_OF_SHUT_OFF, (count, 1)) * warmer_d
        on_from = self.on_from[:, None] + by_chance_d[1]
        on_from = on_from + random.uniform(0, _MOST_RESPONSE_OF_RESTART, (count, 1)) * warmer_d
        return (positions < off_from) | (positions >= on_from) | (self.on_from == self.off_from)[:, None]

    def _warmer_d(self, weather: WeatherPeriod) -> np.ndarray:
        """How much warmer each day's past month is than the metered one, in days of the yearly wave's steepest rise."""
        daily_c = np.r_[weather.earlier_daily_c[-_HEEDED_D:], weather.daily_mean_c]
        positions = _positions(pd.date_range(end=weather.days[-1], periods=len(daily_c)), self.warmest_day)
        warmer_k = np.convolve(np.nan_to_num(daily_c - self.daily_c[positions]), np.ones(_HEEDED_D) / _HEEDED_D)
        rise_k_d = abs(_yearly_wave_k(weather)) * 2 * np.pi / 365
        most_k = _MOST_EARLY_OR_LATE_D * rise_k_d
        return np.asarray(warmer_k[: len(daily_c)][-len(weather.days) :].clip(-most_k, most_k) / (rise_k_d or 1))


def warmest_day_of(weather: WeatherPeriod) -> int:
    """The day of the year, from 0, on which the yearly wave of temperature peaks."""
    return round(np.angle(_yearly_wave_k(weather)) * 365 / (2 * np.pi)) % 365


def _yearly_wave_k(weather: WeatherPeriod) -> complex:
    """Its amplitude and phase."""
    month_middles = np.array(DAYS_BEFORE_MONTH) + 15
    return complex(2 * np.mean(np.array(weather.monthly_mean_c) * np.exp(2j * np.pi * month_middles / 365)))


def _positions(dates: pd.DatetimeIndex, warmest_day: int) -> np.ndarray:
    return (day_of_common_year(dates) - warmest_day + _MIDDLE) % 365
