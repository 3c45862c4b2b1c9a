"""What a replay worked out for each trial. No later reading changes it, so a running model does it only once."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.online.trials import Trials


@dataclass(frozen=True)
class Replayed:
    """Each array has a row for each of the trials at `times`, but `coefficients`, which are the ridge's on `day`."""

    readings: pd.DataFrame
    times: pd.DatetimeIndex
    pieces: tuple[np.ndarray, ...]
    linear_k: np.ndarray
    blended_k: np.ndarray
    forecast_k: np.ndarray
    day: int
    coefficients: np.ndarray

    def rows_for(self, line: Timeline, trials: Trials) -> slice:
        return unchanged_rows(self.times, self.readings, line, trials.origins, 0)


def unchanged_rows(
    times: pd.DatetimeIndex, readings: pd.DataFrame, line: Timeline, origins: np.ndarray, steps_read: int
) -> slice:
    """Of the trials at `times` in an earlier series of `readings`, those that are the first of `origins` in `line`.

    There are none unless the readings, up to `steps_read` after the last of them, are as they were.
    """
    wanted = line.clock.times[origins]
    if not len(wanted) or str(wanted.tz) != str(times.tz):
        return slice(0, 0)
    first = int(times.searchsorted(wanted[0]))
    count = min(len(wanted), len(times) - first)
    if not count or not times[first : first + count].equals(wanted[:count]):
        return slice(0, 0)
    now = line.readings.iloc[origins[0] : origins[count - 1] + steps_read + 1]
    start = readings.index.searchsorted(wanted[0])
    return slice(first, first + count * readings.iloc[start : start + len(now)].equals(now))
