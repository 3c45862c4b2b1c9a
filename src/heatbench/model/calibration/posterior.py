"""A calibrated building: its draws, and what is needed to carry the model's error to other days."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from heatbench.model.calibration.forward import Days
from heatbench.model.calibration.inference.discrepancy import Discrepancy
from heatbench.model.calibration.inference.season import Season
from heatbench.model.calibration.meters.readings import Readings
from heatbench.model.calibration.priors import BuildingPrior
from heatbench.weather.period import WeatherPeriod
from heatbench.weather.year import Site

# Within about 150 km, and a year's natural swing, weather is that of the same place.
_SAME_SITE_DEG = 1.5
MEDIAN_AND_ENDS = [0.5, 0.05, 0.95]


@dataclass(frozen=True)
class Convergence:
    """The worst over the inputs of ArviZ's R-hat and bulk effective sample size.

    `emulator_error` is the emulator's error at the final draws over the readings' own, as root mean squares.
    """

    r_hat: float
    effective_draws: float
    emulator_error: float
    physics_runs: int


@dataclass(frozen=True, eq=False)
class Posterior:
    """`readings` are in the meter's terms, which are `meter_per_kwh_m2` times the model's.

    `quantiles` are each input's at MEDIAN_AND_ENDS, from the whole chains, since the draws give a long tail roughly.
    `fitted` has the physics model's value for each draw and reading, `scale` the discrepancy's scale on each day of
    the readings, and `outlier_variances` what was added to each reading's; all in the meter's terms.
    `likely_unit` is set if the meter cannot be in the unit that it claims.
    """

    name: str
    prior: BuildingPrior
    draws: dict[str, np.ndarray]
    quantiles: dict[str, list[float]]
    season: Season
    readings: Readings
    meter_per_kwh_m2: float
    fitted: np.ndarray
    discrepancy: Discrepancy
    scale: np.ndarray
    outlier_variances: np.ndarray
    convergence: Convergence
    site: Site
    ground_air_c: list[float]
    holidays: str | None
    typical_weather: bool
    likely_unit: str
    notes: list[str]
    warnings: list[str]

    @property
    def inputs(self) -> dict[str, Any]:
        """Every input: an array of draws, or its one value."""
        return self.prior.centre | self.draws

    @property
    def daily_mean(self) -> float:
        return float(self.readings.kwh.sum() / self.readings.lengths_d.sum())

    def is_at_home(self, weather: WeatherPeriod) -> bool:
        here, there = self.site, weather.site
        apart_deg = np.hypot(here.latitude_deg - there.latitude_deg, here.longitude_deg - there.longitude_deg)
        return bool(apart_deg < _SAME_SITE_DEG)

    def days_in(self, weather: WeatherPeriod) -> Days:
        """The ground follows many years, so at the same site it stays as it was in the fit."""
        keeps_ground = self.is_at_home(weather) and not weather.is_typical
        return Days(weather, self.holidays, self.ground_air_c if keeps_ground else weather.monthly_mean_c)

    def table(self) -> pd.DataFrame:
        """A row for each draw, and a column for each input that was calibrated."""
        return pd.DataFrame({"draw": np.arange(len(self.fitted))} | self.draws)
