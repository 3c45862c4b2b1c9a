"""The Bayesian regression of measured heating on what a table says of its buildings: its terms, and its fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

_CATEGORIES = ("program", "property_type", "climate", "metered_year", "has_district_heat")
_MOST_LEVELS = 80
_USUAL_ELECTRICITY_KWH_M2 = 80
# A larger column has a wider prior: the level may be far from the simulations', and so may the slope.
_LEVEL_SCALE, _SLOPE_SCALE = 10, 3

_STEPS = 12
_DEGREES_OF_FREEDOM = 4
# Of each term's standard deviation before any data, and how many coefficients that guess is worth.
_PRIOR_SD, _PRIOR_WEIGHT = 0.1, 0.5
_LEAST_NOISE_SD = 0.02
# A column that no row raises above this is left out, for speed.
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Regression:
    """y = X w + e, with w_j ~ Normal(0, s_k^2) for each column j of term k, and e ~ Student-t.

    The posterior of w is normal, given the variances and the errors' weights. Those are found in turn, the variances
    by maximising the evidence. So a term that explains nothing shrinks away, and a rare type stays near its function.
    """

    coefficients: np.ndarray
    # What to add to each row's error to get that of the fit without the row.
    optimism: np.ndarray

    @classmethod
    def fit(cls, columns_by_term: Sequence[np.ndarray], response: np.ndarray, *, heavy_tails: bool) -> Self:
        design = np.hstack(columns_by_term)
        terms = np.repeat(np.arange(len(columns_by_term)), [columns.shape[1] for columns in columns_by_term])
        is_used = abs(design).max(axis=0) > _NEGLIGIBLE
        design, terms = design[:, is_used], terms[is_used]
        prior_variance = np.full(terms.max() + 1, 9 * _PRIOR_SD**2)
        noise_variance = max(response.var(), _LEAST_NOISE_SD**2)
        weights = np.ones(len(response))
        for _ in range(_STEPS):
            precision = weights / noise_variance
            scaled = design * np.sqrt(precision)[:, None]
            covariance = np.linalg.inv(scaled.T @ scaled + np.diag(1 / prior_variance[terms]))
            mean = covariance @ (design.T @ (precision * response))
            errors = response - design @ mean
            # How far the data, and not the prior, determine each coefficient.
            determined = 1 - covariance.diagonal() / prior_variance[terms]
            squares = np.bincount(terms, mean**2) + _PRIOR_WEIGHT * _PRIOR_SD**2
            prior_variance = squares / (np.bincount(terms, determined) + _PRIOR_WEIGHT)
            noise_variance = max(weights @ errors**2 / (len(errors) - determined.sum()), _LEAST_NOISE_SD**2)
            if heavy_tails:
                weights = (_DEGREES_OF_FREEDOM + 1) / (_DEGREES_OF_FREEDOM + errors**2 / noise_variance)
        leverage = ((scaled @ covariance) * scaled).sum(axis=1)
        coefficients = np.zeros(len(is_used))
        coefficients[is_used] = mean
        return cls(coefficients, errors * leverage / (1 - leverage))

    def predict(self, columns_by_term: Sequence[np.ndarray]) -> np.ndarray:
        return np.hstack(columns_by_term) @ self.coefficients


@dataclass(frozen=True)
class RegressionTerms:
    # The commonest values of each category. Rarer ones get no coefficient.
    levels: dict[str, list[object]]
    usual_log_simulated: float

    @classmethod
    def of(cls, facts: pd.DataFrame) -> Self:
        counts = {name: facts[name].value_counts().sort_index().nlargest(_MOST_LEVELS) for name in _CATEGORIES}
        return cls({name: list(count.index) for name, count in counts.items()}, facts["log_simulated"].median())

    def main_effects(self, facts: pd.DataFrame) -> list[np.ndarray]:
        return [
            np.full((len(facts), 1), _LEVEL_SCALE),
            _SLOPE_SCALE * (facts[["log_simulated"]].to_numpy() - self.usual_log_simulated),
            _log_electricity(facts),
            *(self._indicators(facts, name) for name in _CATEGORIES),
            *_curves(facts),
        ]

    def interactions(self, facts: pd.DataFrame) -> list[np.ndarray]:
        """Each program's own curves, and each type's own slope with electricity."""
        programs, electricity = self._indicators(facts, "program"), _log_electricity(facts)
        by_program = [*_curves(facts), electricity, self._indicators(facts, "has_district_heat")]
        crossed = [(programs[:, :, None] * term[:, None, :]).reshape(len(facts), -1) for term in by_program]
        return [*crossed, self._indicators(facts, "property_type") * electricity]

    def _indicators(self, facts: pd.DataFrame, name: str) -> np.ndarray:
        positions = pd.Index(self.levels[name], dtype=object).get_indexer(pd.Index(facts[name], dtype=object))
        return (positions[:, None] == np.arange(len(self.levels[name]))).astype(float)


def _log_electricity(facts: pd.DataFrame) -> np.ndarray:
    ratio = facts[["electricity_kwh_m2"]].to_numpy(float) / _USUAL_ELECTRICITY_KWH_M2
    return np.nan_to_num(np.log(ratio.clip(1 / 8, 12)))


def _curves(facts: pd.DataFrame) -> list[np.ndarray]:
    def logs(name: str) -> np.ndarray:
        return np.log(facts[name].to_numpy(float))

    return [
        _bumps(logs("floor_area_m2"), np.log(np.geomspace(150, 300_000, 8))),
        _bumps(facts["year_built"].to_numpy(float), np.linspace(1890, 2030, 12)),
        _bumps(logs("storeys"), np.log(np.geomspace(1, 50, 6))),
        _bumps(logs("electricity_kwh_m2"), np.log(np.geomspace(12, 700, 8))),
    ]


def _bumps(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Gaussian basis functions, whose sum is a smooth curve that is level past the ends; and a column for blanks."""
    distances = (values.clip(centres[0], centres[-1])[:, None] - centres) / (centres[1] - centres[0])
    return np.column_stack([np.nan_to_num(np.exp(-(distances**2) / 2)), np.isnan(values)])
