"""A ridge regression for each lead, refitted every day on the room's own past. Unlike trees, it extrapolates.

It corrects the forecast that is its last input: the network's or the heat balance's. The coefficients are
(X'WX + penalty * diag(var X))^-1 X'Wy, where W discounts old days and large errors.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from heatbench.model.forecast.direct.online.trials import Trials

_HALF_LIFE_DAYS = 15  # follows the season, and still sees several weekends
_PENALTY = 5.0  # as strong as five trials in which the network was right
_LEAST_VARIANCE = 0.02  # so that an input that has not yet varied is penalised too
_SMOOTHING_K = 0.2  # errors well above this count by their size, not their square


@dataclass(frozen=True)
class DailyRidge:
    """`coefficients[n]` is (leads, inputs), fitted on the trials that had ended by the position `fitted_at[n]`."""

    fitted_at: np.ndarray
    coefficients: np.ndarray
    trial_change_k: np.ndarray

    @classmethod
    def fit(cls, trials: Trials, inputs: np.ndarray, days: np.ndarray, strength: float = _PENALTY) -> Self:
        _, leads, width = inputs.shape
        squares, products, count = np.zeros((leads, width, width)), np.zeros((leads, width)), np.zeros(leads)
        ends, forecast_k = trials.origins[:, None] + trials.leads, np.zeros(inputs.shape[:2], np.float32)
        firsts = np.flatnonzero(np.diff(days, prepend=-1) > 0)
        fitted_at, coefficients, discount = [-1], [np.zeros((leads, width))], 0.5 ** (1 / _HALF_LIFE_DAYS)
        for first, after in pairwise([*firsts, len(days)]):
            now = trials.origins[first]
            new = slice(np.searchsorted(trials.origins, fitted_at[-1] - trials.leads[-1]), first)
            change_k = trials.change_k[new] - inputs[new, :, -1]
            counted = (ends[new] > fitted_at[-1]) & (ends[new] <= now) & ~np.isnan(change_k)
            change_k = np.where(counted, change_k, 0)
            # Large errors weigh less, which brings least squares close to least absolute error.
            weights = counted / np.sqrt(1 + ((change_k - forecast_k[new]) / _SMOOTHING_K) ** 2)
            rows = inputs[new].transpose(1, 0, 2).astype(float)
            weighted = (rows * weights.T[:, :, None]).transpose(0, 2, 1)
            squares = discount * squares + weighted @ rows
            products = discount * products + (weighted @ change_k.T[:, :, None])[..., 0]
            count = discount * count + weights.sum(axis=0)
            variances = np.einsum("lii->li", squares) / np.maximum(count, 1e-9)[:, None]
            penalty = strength * (variances + _LEAST_VARIANCE)[:, :, None] * np.eye(width)
            coefficients.append(np.linalg.solve(squares + penalty, products[..., None])[..., 0])
            fitted_at.append(now)
            forecast_k[first:after] = np.einsum("oli,li->ol", inputs[first:after], coefficients[-1])
        return cls(np.array(fitted_at), np.array(coefficients, np.float32), inputs[..., -1] + forecast_k)

    @classmethod
    def as_it_stands(cls, coefficients: np.ndarray, earlier_k: np.ndarray, new_inputs: np.ndarray) -> Self:
        """The last day's fit, with its forecasts of further trials of that day."""
        new_k = new_inputs[..., -1] + np.einsum("oli,li->ol", new_inputs, coefficients)
        return cls(np.array([-1]), coefficients[None], np.concatenate([earlier_k, new_k]))

    def at(self, origins: np.ndarray) -> np.ndarray:
        return self.coefficients[np.searchsorted(self.fitted_at, origins, side="right") - 1]
