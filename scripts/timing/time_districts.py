"""`predict` on a survey and on ten copies of it side by side; and a typical footprint's run against its box's.

python scripts/timing/time_districts.py FOOTPRINTS.geojson WEATHER.epw [--copies 10] [--runs 5]
"""

import argparse
import resource
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
import shapely
from shapely import affinity

from heatbench.building.catalog import resolve_building
from heatbench.building.description import SITE_NAMES, Building
from heatbench.building.input_columns import FAULT, account_of, read_inputs
from heatbench.sim.corpus.case_job import CaseJob, generator_fingerprint
from heatbench.sim.energyplus.engine import find_engine
from heatbench.sim.runner.job import EngineWeather
from heatbench.tables.geojson import GEOMETRY, longitudes_and_latitudes
from heatbench.tables.reader import read_table
from heatbench.tables.writer import write_table
from heatbench.templates.fidelity import STANDARD
from heatbench.weather import load
from scripts.common.command_cost import command_cost


def side_by_side(table: pd.DataFrame, copies: int) -> pd.DataFrame:
    footprints = longitudes_and_latitudes(table)
    west, _, east, _ = shapely.total_bounds(footprints)
    moved = ([affinity.translate(one, copy * (east - west)).wkt for one in footprints] for copy in range(copies))
    return pd.concat([table.assign(**{GEOMETRY: texts}) for texts in moved], ignore_index=True)


def time_predict(footprints: Path, weather: Path, out: Path) -> None:
    wall_s, peak_mb = command_cost("predict", footprints, "--climate", weather, "-o", out)
    heating = pd.read_csv(out)["heating_kwh_m2"]
    print(f"{len(heating):,} footprints, {heating.count():,} answered: {wall_s:.1f} s, {peak_mb:.0f} MB")


def engine_cpu_s(building: Building, weather: EngineWeather) -> float:
    engine = find_engine()
    with TemporaryDirectory() as folder:
        CaseJob(building, weather, STANDARD, generator_fingerprint()).write_inputs(Path(folder))
        before_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        engine.run(Path(folder), 3600)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before_s


def time_engine(table: pd.DataFrame, weather: EngineWeather, runs: int) -> None:
    inputs, ratios = read_inputs(table, account_of(table)), []
    usual = inputs[inputs["floor_area_m2"].between(*inputs["floor_area_m2"].quantile([0.1, 0.9]))]
    for _, row in usual.drop(columns=FAULT).sample(runs, random_state=0).iterrows():
        surveyed, box = resolve_building(row.to_dict()), resolve_building(row.drop(list(SITE_NAMES)).to_dict())
        ratios.append(engine_cpu_s(surveyed, weather) / engine_cpu_s(box, weather))
    print(f"Engine time over the box's, {runs} footprints: median {median(ratios):.2f}, most {max(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("footprints", type=Path)
    parser.add_argument("weather", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    table = read_table(options.footprints)
    with TemporaryDirectory() as name:
        city, out = Path(name, "city.geojson"), Path(name, "out.csv")
        time_predict(options.footprints, options.weather, out)
        if options.copies > 1:
            write_table(side_by_side(table, options.copies), city)
            time_predict(city, options.weather, out)
    if options.runs:
        time_engine(table, EngineWeather.of(load(options.weather)), options.runs)


if __name__ == "__main__":
    main()
