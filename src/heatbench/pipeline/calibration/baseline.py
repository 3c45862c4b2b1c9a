"""`baseline`: the use to expect of a calibrated building in other weather, and so the savings since a change."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from heatbench.base.errors import InputError, check_between, suggest
from heatbench.base.files import PathLike, refuse_overwrite
from heatbench.base.progress import progress
from heatbench.model.calibration.baseline import outlook
from heatbench.model.calibration.calibrate import days_of
from heatbench.model.calibration.explanations import unit_caution
from heatbench.model.calibration.forward import in_season
from heatbench.model.calibration.meters.cleaning import Zeros, given_readings, usable_readings
from heatbench.model.calibration.meters.readings import Readings, as_dates, day_numbers
from heatbench.model.calibration.meters.table import MeteredBuilding, MeterOptions
from heatbench.model.calibration.posterior import Posterior
from heatbench.pipeline.calibration.portfolio import MeterSource, meter_sources, read_portfolio
from heatbench.pipeline.calibration.result import CalibrationSource, load_calibration, refuse_own_file
from heatbench.pipeline.calibration.weather import ClimateSource, chosen_days
from heatbench.tables.names import words
from heatbench.tables.writer import write_csv
from heatbench.weather.climate import load_as_given
from heatbench.weather.period import WeatherPeriod
from heatbench.weather.year import Weather

_LABELS = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y", "total": "all"}


def baseline(
    calibration: CalibrationSource,
    out: PathLike | None = None,
    *,
    climate: ClimateSource,
    latitude: float | None = None,
    longitude: float | None = None,
    timezone: str | None = None,
    by: Literal["day", "month", "year", "total"] = "day",
    start: str | date | None = None,
    end: str | date | None = None,
    level: float = 0.9,
    meter: MeterSource | None = None,
    heating: str | Sequence[str] | None = None,
    heating_unit: str | None = None,
    ignore: str | Sequence[str] = (),
    day_first: bool | None = None,
    zeros: Zeros = "auto",
    weather_dirs: Sequence[PathLike] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """The use that the meter should show in a climate, with its interval, if the building stays as calibrated.

    A table of weather is taken to be at the calibration's site unless `latitude` and `longitude` say otherwise.
    With a `meter` from after a change, the rows cover its readings and add the savings. `attrs["account"]` has the
    totals, whose intervals are narrower than the sums of the rows'.
    """
    if by not in _LABELS:
        raise InputError(f"--by: {by!r} is not known. {suggest(by, _LABELS)}")
    check_between("level", level, 0.01, 0.995)
    if out is not None:
        refuse_overwrite(out, climate, *(() if meter is None else meter_sources(meter)))
        refuse_own_file(out, calibration)
    fitted = load_calibration(calibration)
    table_keys = {"latitude": latitude, "longitude": longitude, "timezone": timezone, "day_first": day_first}
    weather = load_as_given(climate, table_keys, weather_dirs=weather_dirs, usual_site=fitted.posteriors[0].site)
    account = [f"{weather.source}: {note}" for note in weather.notes]
    metered: dict[str, MeteredBuilding] = {}
    if meter is not None:
        if start or end:
            raise InputError("--start and --end: the meter's readings set the period. Remove them, or --meter.")
        found, lines = read_portfolio(meter, MeterOptions(heating, heating_unit, ignore, day_first, timezone))
        account += lines
        metered = _by_posterior(found, fitted.posteriors)
    else:
        days = chosen_days(weather, start, end)

    def rows(posterior: Posterior) -> pd.DataFrame:
        if meter is None:
            readings, own_days = _every_day(days), days
            notes: list[str] = []
        else:
            readings, own_days, notes = _later_readings(posterior, metered[posterior.name], weather, zeros)
        if posterior.likely_unit:
            notes.append(unit_caution(posterior.likely_unit))
        if meter is not None and own_days.is_typical:
            notes.append("A typical year stands in for the metered weather, so the saving includes the weather's.")
        table, total = _tables(posterior, readings, own_days, by, level, seed)
        account.extend(fitted.about(posterior, text) for text in [*notes, _total_line(total, own_days, level)])
        advance()
        return table

    with progress("Running the baseline", len(metered or fitted.posteriors)) as advance:
        result = fitted.joined(rows, only=metered)
    result.attrs["account"] = account
    if out is not None:
        write_csv(result, out)
    return result


def _by_posterior(found: Sequence[MeteredBuilding], posteriors: Sequence[Posterior]) -> dict[str, MeteredBuilding]:
    names = [posterior.name for posterior in posteriors]
    if len(found) == len(names) == 1:
        return {names[0]: found[0]}
    by_name: dict[str, MeteredBuilding] = {}
    for building in found:
        undated = _undated(building.name, building.readings)
        alike = [p.name for p in posteriors if _undated(p.name, p.readings) == undated]
        if building.name not in names and len(alike) != 1:
            raise InputError(f"--meter: {building.name!r} was not calibrated. {suggest(building.name, names)}")
        name = building.name if building.name in names else alike[0]
        if name in by_name:
            raise InputError(f"--meter: {by_name[name].name} and {building.name} are one building. Join their files.")
        by_name[name] = building
    return by_name


def _undated(name: str, readings: Readings) -> list[str]:
    """The words of a name but for the years of its own readings, so that b4_2019.csv finds b4_2018."""
    years = set(as_dates(readings.days).year.astype(str))
    return [word for word in words(name) if word not in years]


def _every_day(weather: WeatherPeriod) -> Readings:
    days = day_numbers(weather.days)
    return Readings(days, days, np.full(len(days), np.nan))


def _later_readings(
    posterior: Posterior, metered: MeteredBuilding, climate: Weather | WeatherPeriod, zeros: Zeros
) -> tuple[Readings, WeatherPeriod, list[str]]:
    readings, notes = given_readings(metered)
    days, building = days_of(readings, climate, posterior.holidays), posterior.prior.building
    readings, more_notes = usable_readings(
        readings, days, zeros, in_season=in_season(posterior.inputs, days), from_short_steps=metered.from_short_steps
    )
    if metered.is_intensity:
        readings = replace(readings, kwh=readings.kwh * building.floor_area_m2)
    return readings, days_of(readings, climate, posterior.holidays).weather, notes + more_notes


def _tables(
    posterior: Posterior, readings: Readings, weather: WeatherPeriod, by: str, level: float, seed: int
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows, and the total. A reading counts in the period of its middle day."""
    expected = outlook(posterior, weather, seed)

    def table(period: str) -> pd.DataFrame:
        groups = pd.factorize(as_dates((readings.first + readings.last) // 2).strftime(_LABELS[period]))[0]
        grouping = sparse.csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
        firsts = readings.first[np.unique(groups, return_index=True)[1]]
        rows = pd.DataFrame({"time": as_dates(firsts)} | expected.totals(grouping @ readings.summing(), level))
        if not np.isnan(readings.kwh).all():
            rows["days"], rows["metered_kwh"] = (grouping @ readings.lengths_d).astype(int), grouping @ readings.kwh
            for end in ("", "_low", "_high"):
                rows[f"saving{end}_kwh"] = rows[f"expected{end}_kwh"] - rows["metered_kwh"]
        return rows.round(dict.fromkeys(rows.select_dtypes("float"), 3))

    return table(by), table("total").iloc[0]


def _total_line(total: pd.Series, weather: WeatherPeriod, level: float) -> str:
    def figure(stem: str) -> str:
        middle, low, high = (total[f"{stem}{end}_kwh"] for end in ("", "_low", "_high"))
        return f"{middle:,.0f} kWh ({100 * level:g} % interval {low:,.0f} to {high:,.0f})"

    line = f"From {weather.dates}{', in a typical year' * weather.is_typical}, expect {figure('expected')}."
    if "metered_kwh" not in total:
        return line
    return f"{line} The meter shows {total['metered_kwh']:,.0f}, a saving of {figure('saving')}."
