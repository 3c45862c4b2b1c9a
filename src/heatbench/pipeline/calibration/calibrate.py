"""`calibrate`: fitting the physics model to real buildings' meters."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.keywords import as_list
from heatbench.base.progress import progress
from heatbench.base.results.provenance import producing
from heatbench.base.threads import one_blas_thread
from heatbench.base.validation import read_toml
from heatbench.building.catalog import Catalog, built_in_catalog
from heatbench.model.calibration.calibrate import SharedSettings, calibrate_building
from heatbench.model.calibration.meters.cleaning import Zeros
from heatbench.model.calibration.meters.readings import as_dates
from heatbench.model.calibration.meters.table import MeteredBuilding, MeterOptions
from heatbench.model.calibration.posterior import Posterior
from heatbench.model.calibration.priors import named_inputs
from heatbench.pipeline.calibration.portfolio import MeterSource, described, meter_sources, read_portfolio, stated_once
from heatbench.pipeline.calibration.result import FILES, KIND, Calibration, StoredYear
from heatbench.pipeline.calibration.weather import ClimateSource, one_year
from heatbench.tables.columns import find_column
from heatbench.tables.reader import TableSource, read_table
from heatbench.tables.writer import write_csv
from heatbench.weather.climate import load_as_given

# A value, or its 90 % range.
Stated: TypeAlias = float | str | tuple[float, float]

_BUILDINGS_PER_PROCESS = 3  # fewer are done before another process has started


def calibrate(
    meter: MeterSource,
    out: PathLike | None = None,
    *,
    climate: ClimateSource,
    latitude: float | None = None,
    longitude: float | None = None,
    timezone: str | None = None,
    holidays: str | None = None,
    buildings: TableSource | None = None,
    include: PathLike | None = None,
    heating: str | Sequence[str] | None = None,
    heating_unit: str | None = None,
    ignore: str | Sequence[str] = (),
    day_first: bool | None = None,
    zeros: Zeros = "auto",
    weather_dirs: Sequence[PathLike] = (),
    seed: int = 0,
    jobs: int | None = None,
    floor_area_m2: float | None = None,
    storeys: int | None = None,
    function: str | None = None,
    envelope: str | None = None,
    **inputs: Stated,
) -> Calibration:
    """The posterior of a building, or of each in a portfolio, given its bills or its daily or hourly readings.

    `climate` is a table of measured hours at `latitude` and `longitude`, or a typical year that stands in for them.
    Any building input, `plant_efficiency` and `hot_water_kwh_m2` are keywords: a value narrows its prior, and a pair
    gives its 90 % range. `buildings` is a table of inputs with a row for each building, and `include` a TOML file of
    your own programs and envelopes. With `out`, the tables, the page
    and what `baseline` and `retrofit` need are written into that folder.
    """
    usual = {"floor_area_m2": floor_area_m2, "storeys": storeys, "function": function, "envelope": envelope}
    shared = named_inputs(usual | inputs)
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs: {jobs} is below 1. Leave it out to use every core.")
    ignored = as_list(ignore)
    with producing(out, KIND, FILES, inputs=[*meter_sources(meter), buildings, include, climate]):
        listed = pd.DataFrame() if buildings is None else read_table(buildings, as_text=True)
        in_list = [name for name in ignored if find_column(listed, name)]
        in_meter = [name for name in ignored if name not in in_list]
        metered, account = read_portfolio(meter, MeterOptions(heating, heating_unit, in_meter, day_first, timezone))
        if buildings is not None:
            metered, lines = described(metered, listed, in_list)
            account += [f"Buildings: {line}" for line in lines]
        metered = [replace(building, inputs=stated_once(building.inputs, shared)) for building in metered]
        table_keys = {"latitude": latitude, "longitude": longitude, "timezone": timezone, "day_first": day_first}
        weather = load_as_given(climate, table_keys, weather_dirs=weather_dirs)
        account += [f"{weather.source}: {note}" for note in weather.notes]
        settings = SharedSettings(weather, holidays, zeros, bool(heating_unit), seed, _catalog(include))
        posteriors, failures = _fitted(metered, settings, jobs)
        last_day = max(as_dates(posterior.readings.last)[-1] for posterior in posteriors)
        year = one_year(weather, last_day)
        calibration = Calibration(posteriors, account, None if year is None else StoredYear.of(year), failures)
        if out is not None:
            _write(calibration, home_expanded(out))
    return calibration


def _catalog(include: PathLike | None) -> Catalog | None:
    if include is None:
        return None
    path = home_expanded(include)
    return built_in_catalog().extended(read_toml(path), f"{path}: ")


def _fitted(
    metered: Sequence[MeteredBuilding], settings: SharedSettings, jobs: int | None
) -> tuple[list[Posterior], dict[str, str]]:
    """One building's fault stops no other, unless all have one."""
    processes = max(min(jobs or cpu_count(), len(metered) // _BUILDINGS_PER_PROCESS), 1)
    outcomes = Parallel(processes, return_as="generator")(delayed(_attempt)(each, settings) for each in metered)
    posteriors, failures = [], {}
    with progress("Calibrating", len(metered)) as advance:
        for building, outcome in zip(metered, outcomes, strict=True):
            if isinstance(outcome, Posterior):
                posteriors.append(outcome)
            else:
                failures[building.name] = outcome
            advance()
    if not posteriors:
        raise InputError("{}: {}".format(*next(iter(failures.items()))))
    return posteriors, failures


def _attempt(building: MeteredBuilding, settings: SharedSettings) -> Posterior | str:
    try:
        with one_blas_thread():
            return calibrate_building(building, settings)
    except InputError as error:
        return str(error.args[0])


def _write(calibration: Calibration, folder: Path) -> None:
    from heatbench.report.page import REPORT_FILE, write_page

    calibration.save(folder)
    tables = {
        "posterior": calibration.draws,
        "inputs": calibration.inputs,
        "fit": calibration.fit,
        "summary": calibration.summary,
    }
    for name, table in tables.items():
        write_csv(table.round(dict.fromkeys(table.select_dtypes("float"), 4)), folder / f"{name}.csv")
    count = len(calibration.posteriors) + len(calibration.failures)
    subject = f"{count:,} buildings" if calibration.is_portfolio else calibration.posteriors[0].name
    write_page(folder / REPORT_FILE, f"Calibration: {subject}", calibration._sections())
