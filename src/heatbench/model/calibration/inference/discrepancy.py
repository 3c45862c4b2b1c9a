"""What the model gets wrong about a real building, as a Gaussian process over days (Kennedy and O'Hagan's form).

A day's error is its `scale` times a sum of parts. Because most parts last for weeks or more, 365 daily readings say
little more about a building's inputs than twelve bills do. The parts' sizes are fitted to each meter.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg, ndimage, optimize, sparse

from heatbench.model.calibration.meters.readings import as_dates

_YEAR_D = 365.25
_SPELL_D, _WEATHER_D, _PASSING_D, _RECURRING_D, _DRIFT_D = 3, 10, 30, 20, 730
# Each part's usual size, from the 2018 meters of docs/validation/calibration.md. One year hardly shows what recurs,
# and those meters gave no sign that much does. `weather` is there only when a typical year stands in for the real one.
_USUAL_SIZES = {
    "daily": 0.06,
    "spell": 0.1,
    "weekday": 0.04,
    "year_end": 0.2,
    "passing": 0.045,
    "recurring": 0.025,
    "drift": 0.09,
    "weather": 0.2,
}
_LOG_SIZE_SD, _SIZE_CORRELATION = 0.8, 0.6
# The physics is no closer than this to any building, however clean its readings.
_LEAST_SIZE = 0.02
# However steady one year's readings, people change how they run a building before the next.
_CHANGE_SIZE = 0.06
# Winter's readings cannot show how a building is run in spring. Sized on January to March against the rest of 2018.
_UNMETERED_SEASON_SIZE = 0.2
_OUTLIER_SD = 3.0

# The parts that come with the building's calendar, and so hold in any climate, and those that move its level.
CALENDAR_PARTS = ("weekday", "year_end")
SEASONAL_PARTS = ("passing", "recurring")
LEVEL_PARTS = (*SEASONAL_PARTS, "drift")


def _correlations(lags_d: np.ndarray) -> dict[str, np.ndarray]:
    """Of the parts that depend only on the time between two days."""
    lags_d = np.abs(lags_d)
    passing, drift = np.exp(-lags_d / _PASSING_D), np.exp(-lags_d / _DRIFT_D)
    return {
        "daily": 1.0 * (lags_d == 0),
        "spell": np.exp(-lags_d / _SPELL_D),
        "weekday": 1.0 * (lags_d % 7 == 0),
        "passing": passing,
        "recurring": np.exp(-_calendar_lags_d(lags_d) / _RECURRING_D),
        "drift": drift,
        "weather": np.exp(-lags_d / _WEATHER_D),
        "change": (passing + drift) / 2,
    }


def _calendar_lags_d(lags_d: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs((lags_d + _YEAR_D / 2) % _YEAR_D - _YEAR_D / 2))


def of_unmetered_seasons(days: np.ndarray, metered_days: np.ndarray) -> np.ndarray:
    """The covariance, before their scales, that days gain from lying at a time of year that no reading covers."""
    gaps_d = _calendar_lags_d(days[:, None] - np.unique(np.round(metered_days % _YEAR_D))).min(axis=1)
    unmetered = 1 - np.exp(-gaps_d / _PASSING_D)
    return np.outer(unmetered, unmetered) * Discrepancy({"passing": _UNMETERED_SEASON_SIZE}).between(days, days)


def _is_year_end(days: np.ndarray) -> np.ndarray:
    """24 December to 1 January, when many buildings close. Unless set apart, that would pass for the latest level."""
    dates = as_dates(days)
    return ((dates.month == 12) & (dates.day >= 24)) | (dates.day_of_year == 1)


def scale_of(expected: np.ndarray, mean: float) -> np.ndarray:
    """Errors grow with the use in the week round a day, though less than in proportion, and do not vanish with it."""
    return mean * (ndimage.uniform_filter1d(expected, 7).clip(min=0) / mean + 0.05) ** 0.75


@dataclass(frozen=True)
class Discrepancy:
    """`sizes` are the parts' standard deviations, as shares of a day's scale."""

    sizes: dict[str, float]

    @classmethod
    def usual(cls, *, typical_weather: bool) -> Self:
        return cls({name: size for name, size in _USUAL_SIZES.items() if typical_weather or name != "weather"})

    def only(self, *parts: str) -> Self:
        return replace(self, sizes={name: size for name, size in self.sizes.items() if name in parts})

    def in_other_days(self) -> Self:
        """The error of a prediction, whose weather is given and whose building may be run otherwise."""
        kept = {name: size for name, size in self.sizes.items() if name != "weather"}
        return replace(self, sizes=kept | {"change": _CHANGE_SIZE})

    def between(self, days: np.ndarray, other_days: np.ndarray) -> np.ndarray:
        """The covariance of two sets of days, before their scales."""
        lags_d = days[:, None] - other_days
        least = lags_d.min()
        correlations = _correlations(np.arange(least, lags_d.max() + 1))
        by_lag = np.sum([self.sizes.get(name, 0.0) ** 2 * values for name, values in correlations.items()], axis=0)
        covariance = by_lag[lags_d - least]
        if "year_end" in self.sizes:
            covariance[np.ix_(_is_year_end(days), _is_year_end(other_days))] += self.sizes["year_end"] ** 2
        return covariance

    def of_readings(self, days: np.ndarray, scaled_summing: sparse.csr_array) -> np.ndarray:
        """The covariance of readings. The matrix sums the days, each times its scale, to readings."""
        return scaled_summing @ (scaled_summing @ self.between(days, days)).T

    def fitted(
        self, days: np.ndarray, scaled_summing: sparse.csr_array, residuals: np.ndarray, other: np.ndarray
    ) -> Self:
        """The most probable sizes, for residuals whose covariance is the discrepancy's plus `other`."""
        names = list(self.sizes)
        parts = np.array([Discrepancy({name: 1.0}).of_readings(days, scaled_summing) for name in names])
        usual = np.log([_USUAL_SIZES[name] for name in names])
        correlation = _SIZE_CORRELATION + (1 - _SIZE_CORRELATION) * np.eye(len(names))
        precision = np.linalg.inv(_LOG_SIZE_SD**2 * correlation)

        def cost_and_slopes(logs: np.ndarray) -> tuple[float, np.ndarray]:
            variances = np.exp(2 * logs)
            root = linalg.cholesky(other + np.tensordot(variances, parts, 1), lower=True)
            inverse = np.tril(linalg.lapack.dpotri(root, lower=True)[0])
            inverse += np.tril(inverse, -1).T
            weights, pull = inverse @ residuals, precision @ (logs - usual)
            cost = (residuals @ weights + (logs - usual) @ pull) / 2 + np.log(root.diagonal()).sum()
            return cost, variances * np.tensordot(parts, inverse - np.outer(weights, weights), 2) + pull

        start, bounds = np.log(list(self.sizes.values())), [(np.log(_LEAST_SIZE), np.log(3))] * len(names)
        best = optimize.minimize(cost_and_slopes, start, jac=True, bounds=bounds, options={"maxfun": 12, "ftol": 1e-4})
        return replace(self, sizes=dict(zip(names, np.exp(best.x).tolist(), strict=True)))


def outlier_variances(residuals: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The variance to add to each reading that the others make most unlikely, so that it cannot rule the fit."""
    added = np.zeros(len(residuals))
    for _ in range(3):
        precision = np.linalg.inv(covariance + np.diag(added))
        left_out = precision @ residuals / precision.diagonal()
        variances = 1 / precision.diagonal() - added
        scores = np.abs(left_out) / np.sqrt(variances)
        # A wild reading makes its neighbours look wrong too, so only the worst of them is blamed in each pass.
        is_worst = scores >= np.maximum(np.r_[0, scores[:-1]], np.r_[scores[1:], 0])
        is_outlier = (scores > _OUTLIER_SD) & (is_worst | (added > 0))
        added = np.where(is_outlier, left_out**2 - _OUTLIER_SD**2 * variances, 0)
        if not added.any():
            break
    return added
