"""Mixing the corrected heat balance with `direct`, which knows a room's habits better but reads no plan.

    forecast = share * corrected balance + (1 - share) * (`direct` + the effect of departing from the usual day)

The heat balance gives that effect, for the HVAC and for the weather. `direct` has seen the room through its ordinary
departures, so those count only as far as they have helped; what goes beyond them counts in full. Every weight comes
from trials that have ended and none is negative, so the forecast never falls as the HVAC's effect rises.
The constants were chosen on the training parts of nine measured rooms.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from heatbench.model.forecast.direct.online.trials import Memory, Trials, exponential_weights

# The balance's share, then how far ordinary departures count: the HVAC's, and the weather's.
_CHOICES = np.array(list(product((0, 0.25, 0.5, 0.75, 1), (0.1, 0.5, 1), (0, 0.5, 1))))
_MIXES = np.column_stack([_CHOICES[:, 0], (1 - _CHOICES[:, :1]) * _CHOICES[:, 1:]])
_PRIOR_REGRET = ((_CHOICES - (0.5, 1, 0.5)) ** 2).sum(axis=1)
_MEMORIES = (Memory(240, 0.05, cap=4), Memory(24, 0.2))
# Short leads settle first, so all leads heed them when the room changes its ways.
_SHARED_MEMORY, _SHARED_LEADS = Memory(3, 0.5), slice(4)
_ORDINARY_HALF_LIFE_H = 240
_ORDINARY_IN_RMS = 3.0  # more gains little, and would blunt the answer to a plan that is really new


class Rivals(NamedTuple):
    """Changes from the last reading, as (forecasts, leads). `departures_k` has a last axis: HVAC, weather."""

    balance_k: np.ndarray
    blind_k: np.ndarray
    departures_k: np.ndarray

    def terms_k(self, ordinary_k: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The forecast is the first, plus the sum of the second's last axis times the weights of a mix."""
        within_k = self.departures_k.clip(-ordinary_k, ordinary_k)
        beyond_k = self.departures_k - within_k
        blind_k = self.blind_k + beyond_k[..., 0] + beyond_k[..., 1]
        return blind_k, np.dstack([self.balance_k - blind_k, within_k])


class Mix(NamedTuple):
    """At (origins, leads): `weights` as in `_MIXES`, and the largest ordinary departure of each kind."""

    weights: np.ndarray
    ordinary_k: np.ndarray

    @property
    def balance_share(self) -> np.ndarray:
        return self.weights[..., 0]

    def departures_k(self, rivals: Rivals) -> np.ndarray:
        """What the departures add to the forecast."""
        within_k = rivals.departures_k.clip(-self.ordinary_k, self.ordinary_k)
        return self.weights[..., 1:] * within_k + (1 - self.weights[..., :1]) * (rivals.departures_k - within_k)

    def change_k(self, rivals: Rivals) -> np.ndarray:
        unweighted_k, weighted_k = rivals.terms_k(self.ordinary_k)
        return unweighted_k + np.einsum("...w,...w->...", self.weights, weighted_k)


@dataclass(frozen=True)
class Blend:
    """Row n of each array is what the first n trials say, at each lead. A regret has a last axis as `_MIXES`.

    The regrets begin with the row `first`.
    """

    trials: Trials
    ordinary_k: np.ndarray
    regret: np.ndarray
    shared_regret: np.ndarray
    first: int

    @classmethod
    def of(cls, trials: Trials, rivals: Rivals, skipped: int) -> Self:
        """It serves no origin among the first trials, of which `skipped` is the number."""
        squares, counts = (
            trials.discounted_sum(values, _ORDINARY_HALF_LIFE_H)
            for values in (rivals.departures_k**2, np.ones(rivals.departures_k.shape))
        )
        ordinary_k = _ORDINARY_IN_RMS * np.sqrt(squares / (counts + 1))
        first = max(0, skipped - int(trials.leads[-1]))  # no more trials than steps can be under way
        every = np.arange(first, len(squares))
        regret = np.empty((len(every), len(trials.leads), len(_MIXES)))
        shared_regret = np.empty_like(regret[:, _SHARED_LEADS])
        unweighted_k, weighted_k = rivals.terms_k(ordinary_k[trials.settled_by_lead(trials.origins)])
        terms_k = np.dstack([weighted_k, unweighted_k - trials.change_k]).astype(np.float32)
        for column in range(len(trials.leads)):
            errors_k = np.abs(terms_k[:, column] @ np.c_[_MIXES, np.ones(len(_MIXES))].T.astype(np.float32))
            regret[:, column] = _PRIOR_REGRET + sum(trials.regret(errors_k, every, memory) for memory in _MEMORIES)
            if column < shared_regret.shape[1]:
                shared_regret[:, column] = trials.regret(errors_k, every, _SHARED_MEMORY)
        return cls(trials, ordinary_k, regret, shared_regret, first)

    def at(self, origins: np.ndarray) -> Mix:
        """At the trials' leads."""
        rows, columns = self.trials.settled_by_lead(origins)
        shared = self.shared_regret[rows[:, _SHARED_LEADS] - self.first, columns[_SHARED_LEADS]].mean(
            axis=1, keepdims=True
        )
        weights = exponential_weights(self.regret[rows - self.first, columns] + shared) @ _MIXES
        return Mix(weights, self.ordinary_k[rows, columns])
