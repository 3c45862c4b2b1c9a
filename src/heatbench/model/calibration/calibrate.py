"""From one building's readings and what is known of it to its posterior."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.building.catalog import Catalog
from heatbench.model.calibration.explanations import Explanations
from heatbench.model.calibration.forward import Days, in_season
from heatbench.model.calibration.inference.fit import Inference
from heatbench.model.calibration.meters.cleaning import Zeros, given_readings, usable_readings
from heatbench.model.calibration.meters.readings import Readings, as_dates
from heatbench.model.calibration.meters.table import MeteredBuilding
from heatbench.model.calibration.posterior import MEDIAN_AND_ENDS, Convergence, Posterior
from heatbench.model.calibration.priors import WEATHER_FACTOR, BuildingPrior, prior_of
from heatbench.weather.period import WeatherPeriod
from heatbench.weather.year import Weather
from heatbench.weather.zones import climate_zone

MOST_DAYS = 3660
LARGEST_R_HAT, FEWEST_EFFECTIVE_DRAWS, LARGEST_EMULATOR_ERROR = 1.05, 400, 1.0

_FEWEST_DAYS = 28
_MOST_READINGS = 1100  # the cost of the error's covariance grows as the cube


@dataclass(frozen=True)
class SharedSettings:
    """What the buildings of one calibration share."""

    climate: Weather | WeatherPeriod
    holidays: str | None = None
    zeros: Zeros = "auto"
    unit_is_stated: bool = False
    seed: int = 0
    catalog: Catalog | None = None


def weather_on(climate: Weather | WeatherPeriod, first: pd.Timestamp, last: pd.Timestamp) -> WeatherPeriod:
    if (last - first).days >= MOST_DAYS:
        raise InputError(f"{first:%Y-%m-%d} to {last:%Y-%m-%d} is over the limit of ten years. Give a shorter period.")
    return (
        climate.between(first, last)
        if isinstance(climate, WeatherPeriod)
        else WeatherPeriod.of_year(climate, first, last)
    )


def days_of(readings: Readings, climate: Weather | WeatherPeriod, holidays: str | None) -> Days:
    weather = weather_on(climate, *as_dates(np.array([readings.first[0], readings.last[-1]])))
    return Days(weather, holidays, weather.monthly_mean_c)


def calibrate_building(metered: MeteredBuilding, settings: SharedSettings) -> Posterior:
    random, zone = np.random.default_rng(settings.seed), climate_zone(settings.climate)
    readings, notes = _readings(metered, prior_of(metered.inputs, metered.carrier, zone, settings.catalog), settings)
    days = days_of(readings, settings.climate, settings.holidays)
    start = Explanations(metered, readings, days, zone, settings.catalog, random).best(settings.unit_is_stated)
    inference, runs, meter_per_kwh_m2 = start.inference, start.inference.runs, start.meter_per_kwh_m2
    chains = inference.run()
    daily_kwh_m2 = runs.latest_metered_kwh_m2(inference.share_on)
    convergence = _convergence(inference, chains, daily_kwh_m2 @ inference.summing.T)
    fitted = daily_kwh_m2 @ readings.summing().T
    discrepancy, outliers = inference.error_of_readings(fitted)
    draws = runs.prior.inputs(runs.points[-1])
    draws.pop(WEATHER_FACTOR, None)
    sampled = runs.prior.inputs(np.concatenate(chains))
    return Posterior(
        name=metered.name,
        prior=replace(runs.prior, unknowns=[u for u in runs.prior.unknowns if u.name != WEATHER_FACTOR]),
        draws=draws,
        quantiles={name: np.quantile(sampled[name], MEDIAN_AND_ENDS).tolist() for name in draws},
        season=inference.season,
        readings=start.readings,
        meter_per_kwh_m2=meter_per_kwh_m2,
        fitted=(fitted * meter_per_kwh_m2).astype(np.float32),
        discrepancy=discrepancy,
        scale=inference.scale * meter_per_kwh_m2,
        outlier_variances=outliers * meter_per_kwh_m2**2,
        convergence=convergence,
        site=days.weather.site,
        ground_air_c=list(days.ground_air_c),
        holidays=settings.holidays,
        typical_weather=days.weather.is_typical,
        likely_unit=start.likely_unit,
        notes=[*notes, *_assumptions(runs.prior, metered.inputs), *_outlier_notes(readings, outliers)],
        warnings=[*start.cautions, *_fit_warnings(days, convergence)],
    )


def _readings(metered: MeteredBuilding, prior: BuildingPrior, settings: SharedSettings) -> tuple[Readings, list[str]]:
    readings, notes = given_readings(metered)
    days = days_of(readings, settings.climate, settings.holidays)
    readings, more_notes = usable_readings(
        readings,
        days,
        settings.zeros,
        in_season=in_season(prior.centre, days),
        from_short_steps=metered.from_short_steps,
    )
    notes += more_notes
    if (metered_d := readings.lengths_d.sum()) < _FEWEST_DAYS:
        raise InputError(f"the readings cover {metered_d} days. Give at least {_FEWEST_DAYS}, some in cold weather.")
    dates = as_dates(readings.first)
    if days.weather.is_typical and np.median(readings.lengths_d) < 14:
        notes.append("The readings are summed to months, since a typical year's days are not the metered ones.")
        readings = readings.merged(dates.month.to_numpy())
    elif len(readings) > _MOST_READINGS:
        notes.append(f"Over {_MOST_READINGS:,} readings are summed to weeks.")
        readings = readings.merged(readings.first // 7)
    return readings, notes


def _assumptions(prior: BuildingPrior, stated: Mapping[str, Any]) -> list[str]:
    usual = {
        "function": "a use between an office's and a home's (--function)",
        "envelope": f"an envelope in a wide range round {prior.building.envelope} (--envelope)",
        "storeys": f"{prior.building.storeys} storey{'s' * (prior.building.storeys > 1)} (--storeys)",
    }
    assumed = [text for name, text in usual.items() if name not in stated]
    return [f"Assumed: {'; '.join(assumed)}."] if assumed else []


def _outlier_notes(readings: Readings, variances: np.ndarray) -> list[str]:
    if not variances.any():
        return []
    worst = as_dates(readings.first)[np.argmax(variances)]
    others = f" and {count - 1} more" if (count := np.count_nonzero(variances)) > 1 else ""
    return [f"Out of line, and given less weight: the reading of {worst:%Y-%m-%d}{others}."]


def _fit_warnings(days: Days, convergence: Convergence) -> list[str]:
    cautions = []
    if days.weather.is_typical:
        cautions.append(
            f"The typical year of {days.weather.source} stands in for the metered weather, so the intervals are wider. "
            "Measured hours would narrow them."
        )
    if convergence.r_hat > LARGEST_R_HAT or convergence.effective_draws < FEWEST_EFFECTIVE_DRAWS:
        cautions.append(
            f"The chains have not converged (R-hat {convergence.r_hat:.2f}, {convergence.effective_draws:.0f} "
            "effective draws), so the intervals are rough. State more of the building, or compare with another --seed."
        )
    if convergence.emulator_error > LARGEST_EMULATOR_ERROR:
        cautions.append(
            "The emulator follows the physics poorly here, so the draws are rough. State more of the building."
        )
    return cautions


def _convergence(inference: Inference, chains: np.ndarray, fitted: np.ndarray) -> Convergence:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # ArviZ 0.23 announces its successor
        import arviz

    by_input = np.moveaxis(chains, -1, 0)
    errors = inference.emulated(inference.runs.points[-1]) - fitted
    return Convergence(
        r_hat=max(float(arviz.rhat(draws)) for draws in by_input),
        effective_draws=min(float(arviz.ess(draws)) for draws in by_input),
        emulator_error=float(np.sqrt(np.mean(errors**2) / inference.covariance.diagonal().mean())),
        physics_runs=sum(map(len, inference.runs.points)),
    )
