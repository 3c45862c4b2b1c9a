"""Baselines of the Cambridge University Estates' meters, fitted to 2018 and scored on 2019, beside two peers.

    python scripts/validation/validate_meters.py METERS OUT [--opendsm PYTHON] [--cases daily bills quarter]

METERS holds buildings.csv, bedford_YEAR.csv and each building's bN_YEAR.csv. Results are kept in OUT, so the script
resumes; delete *.heatbench.csv there after a change to the model. With --within-2018, the first quarter is scored on
the rest of that year, and 2019 is never read: use that to choose defaults. With --seeds N, every Nth building is
also fitted with a second seed.
"""

import argparse
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import heatbench
from heatbench.weather.measured.reader import read_measured

LATITUDE, LONGITUDE = 52.23, -0.46
CASES = ("daily", "bills", "quarter")
POINTS = ["middle", "low", "high"]
MEASURES = {"walls": {"wall_u_w_m2k": 0.2}, "sealing": {"infiltration_l_s_m2": {"multiply": 0.5}}}


def hours_of(folder: Path, name: str, years: list[int]) -> pd.DataFrame:
    return pd.concat(pd.read_csv(folder / f"{name}_{year}.csv", index_col=0, parse_dates=True) for year in years)


def readings(days_kwh: pd.Series, case: str) -> pd.DataFrame:
    """The days as they are, or summed to monthly bills: all twelve, or January to March."""
    if case == "daily":
        return days_kwh.rename("heat_kwh").rename_axis("time").reset_index()
    months = days_kwh.resample("MS").sum()[: 3 if case == "quarter" else 12]
    return pd.DataFrame({"start": months.index, "end": months.index + pd.offsets.MonthEnd(), "heat_kwh": months.array})


def degree_day_months(bills: pd.DataFrame, daily_c: pd.Series) -> pd.Series:
    """Use a day = a + b x degree days a day, with a, b >= 0 and the base temperature that fits best."""
    from scipy.optimize import nnls

    fits = []
    for base_c in np.arange(10, 22.1, 0.5):
        months = pd.DataFrame({"days": 1.0, "hdd": (base_c - daily_c).clip(lower=0)}).resample("MS").sum()
        coefficients, misfit = nnls(months.loc[bills["start"]].to_numpy(), bills["heat_kwh"].to_numpy())
        fits.append((misfit, months @ coefficients))
    return min(fits, key=lambda fit: fit[0])[1]


def scores(actual: pd.Series, expected: pd.Series) -> dict[str, float]:
    errors = expected[actual.index] - actual
    return {
        "monthly_cv_rmse_pct": 100 * np.sqrt((errors**2).mean()) / actual.mean(),
        "total_error_pct": 100 * abs(errors.sum()) / actual.sum(),
    }


def estimates(fitted: heatbench.Calibration, months: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The middle and the ends of each input, each month of the baseline, and two savings."""
    savings = heatbench.retrofit(fitted, measures=MEASURES, seed=seed)
    tables = {
        "inputs": fitted.inputs[["median", "low", "high"]],
        "baseline": months[["expected_kwh", "expected_low_kwh", "expected_high_kwh"]],
        "savings": savings[["saving_kwh", "saving_low_kwh", "saving_high_kwh"]],
    }
    return pd.concat({name: table.set_axis(POINTS, axis="columns") for name, table in tables.items()}, names=["of"])


def seed_gaps(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Between two seeds' estimates, as shares of the interval. An input that sits at its limit has no interval."""
    widths = ((first["high"] - first["low"]) + (second["high"] - second["low"])) / 2
    return (first - second).abs().div(widths, axis="index").dropna().reset_index(level="of")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meters", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--opendsm", help="a Python interpreter that has opendsm")
    parser.add_argument("--cases", nargs="*", choices=CASES, default=CASES)
    parser.add_argument("--within-2018", action="store_true")
    parser.add_argument("--seeds", type=int, metavar="N")
    options = parser.parse_args()
    years, cases = ([2018], ["quarter"]) if options.within_2018 else ([2018, 2019], options.cases)
    scored = slice("2018-04", "2018-12") if options.within_2018 else slice("2019-01", "2019-12")
    out = options.out / "within-2018" if options.within_2018 else options.out
    out.mkdir(parents=True, exist_ok=True)
    bedford = hours_of(options.meters, "bedford", years)
    weather, daily_c = (
        read_measured(bedford, latitude=LATITUDE, longitude=LONGITUDE),
        bedford.iloc[:, 0].resample("D").mean(),
    )
    first_year = read_measured(bedford.loc["2018"], latitude=LATITUDE, longitude=LONGITUDE)
    buildings = pd.read_csv(options.meters / "buildings.csv", index_col=0)
    days_kwh = {name: hours_of(options.meters, name, years).iloc[:, 0].resample("D").sum() for name in buildings.index}
    if options.opendsm and not options.within_2018:
        for name, own in days_kwh.items():
            days = pd.DataFrame(
                {"temperature": daily_c * 1.8 + 32, "observed": own, "is_fitted": own.index.year == 2018}
            )
            days.to_csv(out / f"{name}.days.csv", index_label="time")
        subprocess.run([options.opendsm, Path(__file__).with_name("opendsm_peer.py"), out], check=True)

    def predicted(name: str, meter: pd.DataFrame, seed: int) -> tuple[heatbench.Calibration, pd.DataFrame]:
        area_m2, storeys, _ = buildings.loc[name]
        fitted = heatbench.calibrate(meter, climate=first_year, floor_area_m2=area_m2, storeys=int(storeys), seed=seed)
        return fitted, heatbench.baseline(fitted, climate=weather, by="month", start=f"{scored.start}-01", seed=seed)

    rows = []
    for number, name in enumerate(buildings.index):
        actual = days_kwh[name][scored].resample("MS").sum()
        if (peer := out / f"{name}.opendsm.csv").is_file():
            expected = pd.read_csv(peer, index_col=0, parse_dates=True)["predicted"].resample("MS").sum()
            rows.append({"case": "daily", "model": "OpenDSM", "building": name} | scores(actual, expected))
        for case in cases:
            meter, kept = readings(days_kwh[name]["2018"], case), out / f"{name}.{case}.heatbench.csv"
            if not kept.is_file():
                fitted, months = predicted(name, meter, 0)
                if options.seeds and number % options.seeds == 0 and case != "quarter":
                    gaps = seed_gaps(estimates(fitted, months, 0), estimates(*predicted(name, meter, 1), 1))
                    gaps.to_csv(out / f"{name}.{case}.seeds.csv", index=False)
                months.assign(**fitted.summary[["r_hat", "likely_unit", "nmbe_pct"]].iloc[0]).to_csv(kept, index=False)
            months = pd.read_csv(kept, index_col=0, parse_dates=True)
            held = actual.between(months["expected_low_kwh"], months["expected_high_kwh"])
            own = {
                "held_pct": 100 * held.mean(),
                "r_hat": months["r_hat"].max(),
                "unit_doubted": float(months["likely_unit"].notna().any()),
            }
            rows.append(
                {"case": case, "model": "heatbench", "building": name} | scores(actual, months["expected_kwh"]) | own
            )
            if case != "daily":
                rows.append({"case": case, "model": "degree days"} | scores(actual, degree_day_months(meter, daily_c)))
    table = pd.DataFrame(rows)
    table.to_csv(out / "scores.csv", index=False)
    rules = {
        "monthly_cv_rmse_pct": "median",
        "total_error_pct": "median",
        "held_pct": "mean",
        "r_hat": "max",
        "unit_doubted": "sum",
    }
    print(
        table.groupby(["case", "model"])
        .agg({name: rule for name, rule in rules.items() if name in table})
        .round(2)
        .to_string()
    )
    if paths := sorted(out.glob("*.seeds.csv")):
        print(f"The largest gap between two seeds in {len(paths)} fits, as a share of the interval:")
        print(pd.concat(map(pd.read_csv, paths)).groupby("of").max().round(3).to_string())


if __name__ == "__main__":
    main()
