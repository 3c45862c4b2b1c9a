"""The hourly trial forecasts of a room's past, from which `direct` keeps learning after its fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.signal import lfilter
from scipy.special import softmax

from heatbench.model.forecast.direct.features.timeline import Timeline

_TRIAL_LEADS_H = (0.5, 1, 2, 3, 4, 6, 8, 12, 16, 20, 24)
_FEW_ORIGINS, _FORGOTTEN_HALF_LIVES = 8, 40
_LEAST_ERROR_K = 0.01  # keeps regret finite in a room that never moves


@dataclass(frozen=True)
class Memory:
    """How regret is counted: discounted, in units of the best candidate's mean error, times `learning_rate`.

    A long memory has a `cap`. Without one, a candidate that did badly for weeks could not regain weight for months.
    """

    half_life_h: float
    learning_rate: float
    cap: float = np.inf


@dataclass(frozen=True)
class Trials:
    """Origins on the hour and a few leads, with the change that followed: NaN where it was never read."""

    origins: np.ndarray
    leads: np.ndarray
    change_k: np.ndarray
    per_hour: float

    @classmethod
    def of(cls, line: Timeline, until: int) -> Self:
        room_c, step_s = line.values("room_c"), line.step.total_seconds()
        origins = np.flatnonzero((line.clock.wall_s[: until + 1] % 3600 < step_s) & ~np.isnan(room_c[: until + 1]))
        leads = np.unique(np.minimum([1, line.ahead, *map(line.steps, _TRIAL_LEADS_H)], line.ahead))
        return cls(origins, leads, room_c[origins[:, None] + leads] - room_c[origins, None], min(1, 3600 / step_s))

    def settled(self, origins: np.ndarray, column: int | np.integer) -> np.ndarray:
        """How many trials of one lead had ended by each origin. Only these may inform its forecast."""
        return np.searchsorted(self.origins + self.leads[column], origins, side="right")

    def settled_by_lead(self, origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The index that picks, from running sums over the trials, what is known at (origins, leads)."""
        return np.searchsorted(self.origins, origins[:, None] - self.leads, side="right"), np.arange(len(self.leads))

    def discounted_sum(self, values: np.ndarray, half_life_h: float) -> np.ndarray:
        """Row n is the sum of the first n trials' values, discounted by their age. NaN counts as 0."""
        sums = lfilter([1], [1, -(0.5 ** (1 / (half_life_h * self.per_hour)))], np.nan_to_num(values), axis=0)
        return np.concatenate([np.zeros((1, *values.shape[1:])), sums])

    def regret(self, errors_k: np.ndarray, settled: np.ndarray, memory: Memory) -> np.ndarray:
        """(origins, candidates): each one's discounted sum of absolute errors, less the best one's."""
        sums_k = self._discounted_sums_at(errors_k, memory.half_life_h, settled)
        count = self._discounted_sums_at(~np.isnan(errors_k[:, :1]) * 1.0, memory.half_life_h, settled)
        best_k = sums_k.min(axis=1, keepdims=True)
        return np.minimum(
            memory.learning_rate * (sums_k - best_k) / (best_k / np.maximum(count, 1) + _LEAST_ERROR_K), memory.cap
        )

    def _discounted_sums_at(self, values: np.ndarray, half_life_h: float, rows: np.ndarray) -> np.ndarray:
        if len(rows) > _FEW_ORIGINS:
            return self.discounted_sum(values, half_life_h)[rows]
        # A running model asks for a few rows, and a product of matrices finds those sooner than the whole recursion.
        read = np.flatnonzero(~np.isnan(values[:, 0]))
        ages = (rows[:, None] - 1 - read) / (half_life_h * self.per_hour)
        remembered = (ages >= 0) & (ages < _FORGOTTEN_HALF_LIVES)
        used = remembered.any(axis=0)
        return (np.exp2(-np.abs(ages[:, used])) * remembered[:, used]) @ np.nan_to_num(values[read[used]], copy=False)

    def spread_over(self, leads: np.ndarray) -> np.ndarray:
        """The matrix that interpolates values at the trials' leads to `leads`."""
        return np.array([np.interp(leads, self.leads, unit) for unit in np.eye(len(self.leads))], np.float32).T


def exponential_weights(regret: np.ndarray) -> np.ndarray:
    """The exponentially weighted average forecaster of online learning: in each row, w = exp(-regret), normalised."""
    return softmax(-regret, axis=-1)
