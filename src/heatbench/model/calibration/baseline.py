"""The use to expect of a calibrated building on other days: the physics, plus what is known of its error."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from heatbench.model.calibration.forward import metered_kwh_m2, space_heating_kwh_m2
from heatbench.model.calibration.inference.discrepancy import (
    CALENDAR_PARTS,
    LEVEL_PARTS,
    of_unmetered_seasons,
    scale_of,
)
from heatbench.model.calibration.inference.season import warmest_day_of
from heatbench.model.calibration.posterior import Posterior
from heatbench.weather.period import WeatherPeriod

_ERRORS_PER_DRAW = 8
# Our assumption: the size of the model's error is itself known only so well, and changes from year to year.
_LOG_SIZE_SD = 0.3


@dataclass(frozen=True, eq=False)
class ExpectedUse:
    """In the meter's terms: each day's `expected` use, and `outcomes` that the meter could show, by draw and day."""

    expected: np.ndarray
    outcomes: np.ndarray

    def totals(self, summing: sparse.csr_array, level: float) -> dict[str, np.ndarray]:
        """The expected use and its interval in each period that a row of the matrix sums."""
        expected = summing @ self.expected
        low, high = np.quantile(summing @ self.outcomes.T, [(1 - level) / 2, (1 + level) / 2], axis=1).clip(min=0)
        return {
            "expected_kwh": expected,
            "expected_low_kwh": np.minimum(low, expected),
            "expected_high_kwh": np.maximum(high, expected),
        }


def is_switched_on(posterior: Posterior, weather: WeatherPeriod, random: np.random.Generator) -> np.ndarray:
    """By draw and day. Elsewhere, the summer shut-off lies round that climate's warmest day."""
    season = posterior.season
    if not posterior.is_at_home(weather):
        season = replace(season, warmest_day=warmest_day_of(weather))
    return season.is_on_in_another_year(weather, random)


def outlook(posterior: Posterior, weather: WeatherPeriod, seed: int = 0) -> ExpectedUse:
    random, days, readings = np.random.default_rng(seed), posterior.days_in(weather), posterior.readings
    heating_kwh_m2 = space_heating_kwh_m2(posterior.prior.building, posterior.inputs, days)
    is_on = is_switched_on(posterior, weather, random)
    physics = metered_kwh_m2(heating_kwh_m2, is_on, posterior.inputs, days) * posterior.meter_per_kwh_m2
    scale = scale_of(physics.mean(axis=0), posterior.daily_mean)

    # Each draw's residuals say where its level has drifted to, and what its error is on like days.
    discrepancy, scaled_summing = posterior.discrepancy, readings.summing() * posterior.scale
    lasting = discrepancy.only(*CALENDAR_PARTS, *(LEVEL_PARTS if posterior.is_at_home(weather) else ()))
    covariance = discrepancy.of_readings(readings.days, scaled_summing) + np.diag(posterior.outlier_variances)
    root = linalg.cholesky(covariance, lower=True)
    shared = linalg.solve_triangular(root, scaled_summing @ lasting.between(readings.days, days.numbers), lower=True)
    residuals = linalg.solve_triangular(root, (readings.kwh - posterior.fitted).T, lower=True)
    means = physics + scale * (residuals.T @ shared)

    unexplained = discrepancy.in_other_days().between(days.numbers, days.numbers) - shared.T @ shared
    metered_days = readings.days[readings.summing().sum(axis=0) > 0]
    left = linalg.cholesky(unexplained + of_unmetered_seasons(days.numbers, metered_days))
    count = _ERRORS_PER_DRAW * len(means)
    errors = random.standard_normal((count, len(scale))) @ left * random.lognormal(0, _LOG_SIZE_SD, (count, 1))
    return ExpectedUse(means.mean(axis=0).clip(min=0), np.tile(means, (_ERRORS_PER_DRAW, 1)) + scale * errors)
