"""Savings after calibrating to twelve bills, against EnergyPlus as the hidden truth: the method of BESTEST-EX.

    python scripts/validation/validate_retrofits.py OUT [--first 40] [--buildings 40] [--typical]

Results are kept in OUT, so the script resumes; delete savings-*.csv there after a change to the model. The bills carry
3 % of noise. With --typical, the calibration is not told that the weather file is the metered weather.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from hidden_buildings import AS_BUILT, PACKAGE, HiddenBuilding, hidden_building, true_months_kwh

import heatbench
from heatbench.base.calendar import YEAR
from heatbench.weather.period import WeatherPeriod

NOISE = 0.03


def predicted(building: HiddenBuilding, months_kwh: pd.Series, *, typical: bool) -> pd.DataFrame:
    starts = pd.date_range(f"{YEAR}-01-01", periods=12, freq="MS")
    noisy_kwh = months_kwh.to_numpy() * np.random.default_rng(building.number).normal(1, NOISE, 12)
    bills = pd.DataFrame({"start": starts, "end": starts + pd.offsets.MonthEnd(), "heat_kwh": noisy_kwh.round()})
    climate = heatbench.weather.load(building.weather_file)
    if not typical:
        year = WeatherPeriod.of_year(climate, starts[0], bills["end"].iloc[-1])
        climate = WeatherPeriod(year.site, year.hourly, year.source, year.monthly_mean_c)
    fitted = heatbench.calibrate(bills, climate=climate, **building.known)
    return heatbench.retrofit(fitted, measures=building.measures).assign(r_hat=fitted.summary["r_hat"].iloc[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--first", type=int, default=40, help="those before 40 were used in choosing the defaults")
    parser.add_argument("--buildings", type=int, default=40)
    parser.add_argument("--typical", action="store_true")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    tables = []
    for building in map(hidden_building, range(options.first, options.first + options.buildings)):
        truth = true_months_kwh(building, options.out, options.jobs)
        kept = options.out / f"savings-{building.number}{'-typical' * options.typical}.csv"
        if not kept.is_file():
            predicted(building, truth[AS_BUILT], typical=options.typical).to_csv(kept, index=False)
        table = pd.read_csv(kept)
        tables.append(table.assign(true_kwh=truth[AS_BUILT].sum() - table["measure"].map(truth.sum())))
    rows = pd.concat(tables, ignore_index=True)
    rows["error_pct"] = 100 * (rows["saving_kwh"] / rows["true_kwh"] - 1)
    rows["held_pct"] = 100 * rows["true_kwh"].between(rows["saving_low_kwh"], rows["saving_high_kwh"])
    rows = pd.concat([rows, rows[rows["measure"] != PACKAGE].assign(measure="all single measures")])
    summary = rows.groupby("measure").agg(
        count=("error_pct", "size"),
        median_error_pct=("error_pct", lambda errors: errors.abs().median()),
        median_bias_pct=("error_pct", "median"),
        held_pct=("held_pct", "mean"),
        largest_r_hat=("r_hat", "max"),
    )
    print(summary.round(2).to_string())


if __name__ == "__main__":
    main()
