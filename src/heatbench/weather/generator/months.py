"""Moving between the hours, days and months of the year, on plain arrays."""

from collections.abc import Callable
from functools import cache

import numpy as np

from heatbench.base.calendar import DAYS_BEFORE_MONTH, DAYS_PER_MONTH, HOURS_PER_YEAR
from heatbench.weather.year import HOURS

DAYS = sum(DAYS_PER_MONTH)
MONTH_OF_DAY = np.repeat(np.arange(12), DAYS_PER_MONTH)
MONTH_OF_HOUR = np.repeat(MONTH_OF_DAY, 24)
# The clock at the end of each hour, which is when an EPW's temperatures and wind hold.
CLOCK_H = np.tile(np.arange(1, 25), DAYS)
IS_WEEKEND = (HOURS.day_of_week.to_numpy()[::24] >= 5).astype(float)

_BISECTIONS = 16


def monthly_sum(values: np.ndarray) -> np.ndarray:
    """Twelve totals of daily or hourly values."""
    return np.add.reduceat(values, np.multiply(DAYS_BEFORE_MONTH, len(values) // DAYS))


def monthly_mean(values: np.ndarray) -> np.ndarray:
    return monthly_sum(values) / np.multiply(DAYS_PER_MONTH, len(values) // DAYS)


def daily_mean(hours: np.ndarray) -> np.ndarray:
    return hours.reshape(DAYS, 24).mean(axis=1)


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, and 0 where there is nothing to divide by, as in the polar night."""
    return np.where(bottom > 1e-9, top / np.maximum(bottom, 1e-9), 0)


def seasonal(monthly: np.ndarray) -> np.ndarray:
    """Daily values with these monthly means and no steps between the months."""
    return _seasonal_weights() @ monthly


@cache
def _seasonal_weights() -> np.ndarray:
    middles = monthly_mean(np.arange(DAYS, dtype=float))
    basis = np.column_stack([np.interp(np.arange(DAYS), middles, unit, period=DAYS) for unit in np.eye(12)])
    means = np.column_stack([monthly_mean(column) for column in basis.T])
    return basis @ np.linalg.inv(means)


def through_days(daily: np.ndarray) -> np.ndarray:
    """Hourly values with these daily means and no steps at midnight."""
    hours = np.zeros(HOURS_PER_YEAR)
    for _ in range(12):
        missing = daily - daily_mean(hours)
        hours += np.interp(np.arange(HOURS_PER_YEAR), np.arange(DAYS) * 24 + 11.5, missing)
    return hours


def within_days(hours: np.ndarray) -> np.ndarray:
    """What is left of hourly values without the course of their daily means."""
    return hours - through_days(daily_mean(hours))


def anomaly(daily: np.ndarray) -> np.ndarray:
    """Each day's departure from the season."""
    return daily - seasonal(monthly_mean(daily))


def spread(departures: np.ndarray) -> np.ndarray:
    return np.sqrt(monthly_mean(departures**2))


def scores(daily: np.ndarray) -> np.ndarray:
    """Anomalies in units of their month's standard deviation."""
    departures = anomaly(daily)
    return ratio(departures, spread(departures)[MONTH_OF_DAY])


def persistence_of(daily_scores: np.ndarray) -> float:
    """The correlation of a day with the day before."""
    return float(np.mean(daily_scores[1:] * daily_scores[:-1]))


def solve_monthly(
    measure: Callable[[np.ndarray], np.ndarray], target: np.ndarray, low: float, high: float
) -> np.ndarray:
    """The twelve settings within the limits at which `measure`, rising with each, comes nearest `target`."""
    setting, step = np.full(12, (low + high) / 2), (high - low) / 4
    for _ in range(_BISECTIONS):
        setting = setting + step * np.sign(target - measure(setting))
        step /= 2
    return setting
