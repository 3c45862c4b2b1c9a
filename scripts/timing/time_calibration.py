"""Time `calibrate` as a command: twelve bills, a year of daily readings, and a portfolio of bills.

    python scripts/timing/time_calibration.py METERS [BUILDINGS]

METERS is the folder that scripts/validation/validate_meters.py takes. The portfolio has 100 buildings by default.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from scripts.common.command_cost import command_cost


def timed(label: str, meter: pd.DataFrame, weather_file: Path, folder: Path) -> float:
    meter.to_csv(folder / f"{label}.csv", index=False)
    site = ["--climate", str(weather_file), "--latitude", "52.23", "--longitude", "-0.46"]
    wall_s, peak_mb = command_cost("calibrate", folder / f"{label}.csv", "-o", folder / label, *site)
    print(f"{label}: {wall_s:.1f} s, {peak_mb:.0f} MB", flush=True)
    return wall_s


def main() -> None:
    meters, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 100
    buildings = pd.read_csv(meters / "buildings.csv", index_col=0)

    def readings(name: str, step: str) -> pd.DataFrame:
        hours = pd.read_csv(meters / f"{name}_2018.csv", index_col=0, parse_dates=True)
        area_m2, storeys, _ = buildings.loc[name]
        return hours.resample(step).sum().reset_index().assign(floor_area_m2=area_m2, storeys=int(storeys))

    names = [buildings.index[number % len(buildings)] for number in range(count)]
    portfolio = pd.concat(readings(name, "MS").assign(building=f"{name}-{at}") for at, name in enumerate(names))
    with TemporaryDirectory() as scratch:
        place = meters / "bedford_2018.csv", Path(scratch)
        timed("first-use", readings("b74", "MS"), *place)  # which may compile the physics model
        one_s = timed("bills", readings("b74", "MS"), *place)
        timed("daily", readings("b74", "D"), *place)
        print(f"{count} buildings take {timed('portfolio', portfolio, *place) / one_s:.0f} times as long as one")


if __name__ == "__main__":
    main()
