"""`retrofit`: what measures would save in a calibrated building."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError, check_between
from heatbench.base.files import PathLike, refuse_overwrite
from heatbench.base.progress import progress
from heatbench.base.validation import validated
from heatbench.model.calibration.explanations import unit_caution
from heatbench.model.calibration.measures import Prices, read_measures
from heatbench.model.calibration.posterior import Posterior
from heatbench.model.calibration.retrofit import Savings, savings_table
from heatbench.pipeline.calibration.result import CalibrationSource, load_calibration, refuse_own_file
from heatbench.pipeline.calibration.weather import ClimateSource, one_year
from heatbench.tables.writer import write_csv
from heatbench.weather.climate import load_as_given

_MOST_CHECKED_DRAWS = 32


def retrofit(
    calibration: CalibrationSource,
    out: PathLike | None = None,
    *,
    measures: PathLike | Mapping[str, Any] | None = None,
    climate: ClimateSource | None = None,
    latitude: float | None = None,
    longitude: float | None = None,
    timezone: str | None = None,
    price_per_kwh: float | None = None,
    co2_kg_per_kwh: float | None = None,
    budget: float | None = None,
    level: float = 0.9,
    check: int = 0,
    jobs: int | None = None,
    energyplus: PathLike | None = None,
    weather_dirs: Sequence[PathLike] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each measure and package: a year's saving in the meter's terms, with its interval.

    `measures` is a TOML file, or a dict in its form; by default, a usual set. The year is the calibration's own
    unless `climate` gives another. Prices add money, CO2 and payback, and a `budget` adds the packages that save most
    within it. `check` runs that many posterior draws in EnergyPlus too. `attrs["account"]` has the notes.
    """
    check_between("level", level, 0.01, 0.995)
    check_between("check", check, 0, _MOST_CHECKED_DRAWS)
    if budget is not None and not budget >= 0:
        raise InputError(f"--budget: {budget:g} is below 0. Give the most that may be spent.")
    if out is not None:
        refuse_overwrite(out, measures, climate)
        refuse_own_file(out, calibration)
    listed, file_prices = read_measures(measures)
    prices = validated(Prices, {"price_per_kwh": price_per_kwh, "co2_kg_per_kwh": co2_kg_per_kwh}).over(file_prices)
    fitted = load_calibration(calibration)
    year = fitted.year.period() if fitted.year else None
    if climate is not None:
        table_keys = {"latitude": latitude, "longitude": longitude, "timezone": timezone}
        year = one_year(
            load_as_given(climate, table_keys, weather_dirs=weather_dirs, usual_site=fitted.posteriors[0].site)
        )
    elif latitude is not None or longitude is not None or timezone:
        raise InputError("--latitude, --longitude and --timezone describe a table of weather. Give it with --climate.")
    if year is None:
        raise InputError(
            "Savings are for a whole year, and the weather has none without a gap. Give one with --climate."
        )
    account = [f"{year.source}: {note}" for note in year.notes]
    account.append(f"Savings are for {'the typical year' if year.is_typical else year.dates} in {year.source}.")

    def rows(posterior: Posterior) -> pd.DataFrame:
        if posterior.likely_unit:
            caution = fitted.about(posterior, unit_caution(posterior.likely_unit))
            if prices != Prices():
                raise InputError(f"Prices need true kWh. {caution} Then calibrate again.")
            account.append(caution)
        savings = Savings(posterior, year, seed)
        table, tabled = savings_table(savings, listed, prices, level, budget)
        if budget is not None and table["budget_rank"].isna().all():
            account.append(fitted.about(posterior, f"No measure that saves costs {budget:,.0f} or less."))
        if check:
            from heatbench.pipeline.calibration.engine_check import checked_savings
            from heatbench.sim.runner.parallel import Resources

            resources = Resources(jobs, energyplus=None if energyplus is None else Path(energyplus))
            table = table.join(checked_savings(savings, tabled, check, resources))
        advance()
        return table.round(2)

    with progress("Pricing the measures", len(fitted.posteriors)) as advance:
        result = fitted.joined(rows)
    result.attrs["account"] = account
    if out is not None:
        write_csv(result, out)
    return result
