"""Readings that `direct` does not believe. Each test reads only the past."""

import numpy as np
import pandas as pd

from heatbench.model.forecast.arrays import latest_marked, trailing_quantile
from heatbench.model.forecast.days import DAY, HOUR, steps_in

_LEAST_FAULT_K = 1.5  # more than a coarse sensor's step of 1 K
_SPIKE_OVER_USUAL = 1.5  # of a usual day's largest jump, which may be the heating starting
_LEAST_STUCK = 3 * HOUR  # a well-controlled room can stand still for less
_DAYS_COMPARED, _FEWEST_DAYS = 14, 3


def believed(readings_c: np.ndarray, step: pd.Timedelta, like_day: np.ndarray) -> np.ndarray:
    """A spike gives way to the median of three readings, and a stuck sensor's readings become NaN.

    A sensor is stuck once it has stood still for longer than it does on most days, through hours in which the
    room moved on the last day of the same kind. `like_day` has the position of each step on that day.
    """
    steps, day = np.arange(len(readings_c)), steps_in(DAY, step)

    def daily_most(values: np.ndarray, quantile: float) -> np.ndarray:
        usual = trailing_quantile(np.fmax.reduceat(values, steps[::day]), _DAYS_COMPARED, _FEWEST_DAYS, quantile)
        return np.r_[np.nan, usual].repeat(day)[: len(steps)]

    earlier_c = np.r_[np.nan, np.nan, readings_c]
    before_c, last_c = earlier_c[:-2], earlier_c[1:-1]
    median_c = np.clip(readings_c, np.minimum(before_c, last_c), np.maximum(before_c, last_c))
    jump_k = np.abs(readings_c - median_c)
    spike = jump_k > np.maximum(_LEAST_FAULT_K, _SPIKE_OVER_USUAL * daily_most(jump_k, 0.5))

    moved_at = latest_marked(readings_c != last_c)
    still = steps - moved_at
    usually_still = daily_most(np.where(np.isnan(readings_c), np.nan, still), 0.9)
    too_long = still > np.maximum(_LEAST_STUCK / step, usually_still)
    moved_k = np.abs(readings_c[np.maximum(like_day, 0)] - readings_c[np.maximum(like_day - still, 0)])
    stuck = latest_marked(too_long & (moved_k > _LEAST_FAULT_K)) >= moved_at
    return np.where(stuck, np.nan, np.where(spike, median_c, readings_c))
