"""Operations on a series as an array. In a running model, pandas' cost per call would be most of the time."""

import numpy as np
from numba import njit

compiled = njit(cache=True, nogil=True, error_model="numpy")


def latest_marked(marks: np.ndarray) -> np.ndarray:
    """At each step, the position of the latest mark up to it, or -1."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), -1))


def held_on(values: np.ndarray, otherwise: float | np.ndarray = np.nan) -> np.ndarray:
    """Each NaN replaced by the latest value before it; before the first value, by `otherwise`."""
    held = _filled_forward(np.array(values, float))
    return np.where(np.isnan(held), otherwise, held)


@compiled
def _filled_forward(values: np.ndarray) -> np.ndarray:
    for step in range(1, len(values)):
        if np.isnan(values[step]):
            values[step] = values[step - 1]
    return values


def trailing_mean(values: np.ndarray, steps: int) -> np.ndarray:
    """The mean of the values among the last `steps`, or NaN if there are none."""
    return _trailing_mean(np.array(values, float), steps)


@compiled
def _trailing_mean(values: np.ndarray, steps: int) -> np.ndarray:
    sums, counts, means = np.zeros(len(values) + 1), np.zeros(len(values) + 1), np.empty(len(values))
    for step, value in enumerate(values):
        known, first = not np.isnan(value), max(0, step + 1 - steps)
        sums[step + 1], counts[step + 1] = sums[step] + (value if known else 0), counts[step] + known
        means[step] = (sums[step + 1] - sums[first]) / (counts[step + 1] - counts[first])
    return means


def trailing_quantile(values: np.ndarray, steps: int, fewest: int, quantile: float) -> np.ndarray:
    """As pandas' rolling quantile, which is faster on a long series. This is for a value a day."""
    windows = np.sort(np.lib.stride_tricks.sliding_window_view(np.r_[np.full(steps, np.nan), values], steps)[1:])
    counts, rows = (~np.isnan(windows)).sum(axis=1), np.arange(len(windows))
    place = quantile * (counts - 1).clip(min=0)
    lower, upper = windows[rows, np.floor(place).astype(int)], windows[rows, np.ceil(place).astype(int)]
    return np.where(counts >= fewest, lower + (upper - lower) * (place % 1), np.nan)
