"""The hourly trial forecasts of a room's past, from which `direct` keeps learning after its fit."""

from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np
from scipy.special import softmax

from heatbench.model.forecast.arrays import compiled
from heatbench.model.forecast.direct.features.timeline import Timeline

_TRIAL_LEADS_H = (0.5, 1, 2, 3, 4, 6, 8, 12, 16, 20, 24)
_FORGOTTEN_HALF_LIVES = 40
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
        columns = np.array(values, float).reshape(len(values), prod(values.shape[1:]))
        return _discounted_sums(columns, 0.5 ** (1 / (half_life_h * self.per_hour))).reshape(-1, *values.shape[1:])

    def regret(self, errors_k: np.ndarray, settled: np.ndarray, memory: Memory) -> np.ndarray:
        """(origins, candidates): each one's discounted sum of absolute errors, less the best one's."""
        errors_k, half_life = np.ascontiguousarray(errors_k, np.float32), memory.half_life_h * self.per_hour
        return np.minimum(memory.learning_rate * _regret(errors_k, settled, settled.argsort(), half_life), memory.cap)

    def spread_over(self, leads: np.ndarray) -> np.ndarray:
        """The matrix that interpolates values at the trials' leads to `leads`."""
        return np.array([np.interp(leads, self.leads, unit) for unit in np.eye(len(self.leads))], np.float32).T


@compiled
def _discounted_sums(values: np.ndarray, kept: float) -> np.ndarray:
    sums = np.zeros((len(values) + 1, values.shape[1]))
    for row in range(len(values)):
        for column in range(values.shape[1]):
            value = values[row, column]
            sums[row + 1, column] = kept * sums[row, column] + (0 if np.isnan(value) else value)
    return sums


@compiled
def _regret(errors_k: np.ndarray, settled: np.ndarray, order: np.ndarray, half_life: float) -> np.ndarray:
    """In units of the best candidate's mean error. `order` sorts `settled`, so that one pass serves all origins."""
    candidates, kept = errors_k.shape[1], 0.5 ** (1 / half_life)
    regret, sums_k, count, summed = np.empty((len(settled), candidates)), np.zeros(candidates), 0.0, 0
    for origin in order:
        if summed == 0:
            summed = max(0, settled[origin] - int(_FORGOTTEN_HALF_LIVES * half_life))
        for trial in range(summed, settled[origin]):
            read = not np.isnan(errors_k[trial, 0])
            count = kept * count + read
            for candidate in range(candidates):
                sums_k[candidate] = kept * sums_k[candidate] + (errors_k[trial, candidate] if read else 0)
        summed, best_k = settled[origin], sums_k.min()
        for candidate in range(candidates):
            regret[origin, candidate] = (sums_k[candidate] - best_k) / (best_k / max(count, 1) + _LEAST_ERROR_K)
    return regret


def exponential_weights(regret: np.ndarray) -> np.ndarray:
    """The exponentially weighted average forecaster of online learning: in each row, w = exp(-regret), normalised."""
    return softmax(-regret, axis=-1)
