"""Rate Chicago's and Seattle's benchmarking tables, and rewrite the tables of docs/validation/benchmarking.md."""

import argparse
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench.pipeline.benchmark import benchmark
from heatbench.tables.columns import numbers
from heatbench.tables.unit_symbols import KWH_PER_BTU, M_PER_FT

PAGE = Path(__file__).parents[2] / "docs" / "validation" / "benchmarking.md"
FEWEST_SHOWN = 30
# Too little to light a building and heat it as well.
LITTLE_ELECTRICITY_KWH_M2 = 40


@dataclass(frozen=True)
class City:
    table: Path
    weather: Path
    id: str
    year: str
    type: str
    area_ft2: str
    electricity_kbtu: str
    fuels_kbtu: tuple[str, ...]


def cities(folder: Path) -> dict[str, City]:
    engine_weather = Path(find_spec("pyenergyplus").origin).parent / "data" / "weather"
    return {
        "Chicago": City(
            folder / "Chicago_Energy_Benchmarking.csv",
            engine_weather / "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3.epw",
            *("ID", "Data Year", "Primary Property Type", "Gross Floor Area - Buildings (sq ft)"),
            "Electricity Use (kBtu)",
            ("Natural Gas Use (kBtu)", "District Steam Use (kBtu)", "All Other Fuel Use (kBtu)"),
        ),
        "Seattle": City(
            folder / "2016_Building_Energy_Benchmarking.csv",
            folder / "USA_WA_Seattle-Tacoma.Intl.AP.727930_TMYx.2007-2021.epw",
            *("OSEBuildingID", "DataYear", "PrimaryPropertyType", "PropertyGFABuilding(s)"),
            "Electricity(kBtu)",
            ("NaturalGas(kBtu)", "SteamUse(kBtu)"),
        ),
    }


def rated(city: City, model: Path | None, peers: str | None = None) -> pd.DataFrame:
    result = benchmark(city.table, climate=str(city.weather), model=model, peers=peers)
    fuel_kbtu = sum(numbers(result, column).fillna(0) for column in city.fuels_kbtu)
    area_m2 = numbers(result, city.area_ft2) * M_PER_FT**2
    return result.assign(
        building=numbers(result, city.id),
        year=numbers(result, city.year),
        type=result[city.type],
        area_m2=area_m2,
        has_fuel=fuel_kbtu > 0,
        electricity_kwh_m2=1000 * KWH_PER_BTU * numbers(result, city.electricity_kbtu) / area_m2,
        heat=result["rated_heating_kwh_m2"],
    )


def latest(rows: pd.DataFrame) -> pd.DataFrame:
    """Each building's latest year, so that none counts twice."""
    return rows.sort_values("year", kind="stable").drop_duplicates("building", keep="last")


def with_type_medians(rows: pd.DataFrame) -> pd.DataFrame:
    """The rival benchmark: the median of the other buildings of the type, or of all others where it has none."""
    heat, types = rows["heat"].to_numpy(), rows["type"].to_numpy()
    medians = []
    for at in range(len(rows)):
        others = np.arange(len(rows)) != at
        alike = others & (types == types[at])
        medians.append(np.median(heat[alike if alike.any() else others]))
    return rows.assign(type_median=medians)


def percent(share: float) -> str:
    return f"{100 * share:.0f} %"


def inside(rows: pd.DataFrame) -> str:
    return percent(rows["heat"].between(rows["benchmark_low_kwh_m2"], rows["benchmark_high_kwh_m2"]).mean())


def outcomes(rows: pd.DataFrame) -> dict[str, str]:
    fuelled = rows[rows["has_fuel"]]
    is_electric = fuelled["not_rated"].str.contains("heated by electricity")
    return {
        "Rows": f"{len(rows):,}",
        "With fuel": f"{len(fuelled):,}",
        "Of those: rated": percent((fuelled["not_rated"] == "").mean()),
        "Rated with a caution": percent((fuelled["caution"] != "").mean()),
        "Probably electric": percent(is_electric.mean()),
        "Other reasons": percent(((fuelled["not_rated"] != "") & ~is_electric).mean()),
    }


def scores(rows: pd.DataFrame) -> dict[str, str]:
    error, rival = ((rows["heat"] - rows[name]).abs().mean() for name in ("benchmark_kwh_m2", "type_median"))
    tenths = 100 * np.histogram(rows["percentile"], np.linspace(0, 100, 11))[0] / len(rows)
    return {
        "Buildings": f"{len(rows):,}",
        "Error": f"{error:.1f}",
        "Type median's": f"{rival:.1f}",
        "Gain": f"{100 * (1 - error / rival):.1f} %",
        "In the 90 % range": inside(rows),
        "In each tenth": f"{tenths.min():.1f} to {tenths.max():.1f} %",
    }


def levels(rows: pd.DataFrame) -> dict[str, str]:
    doublings = np.log2(rows["area_m2"])
    slopes = [100 * np.expm1(np.polyfit(doublings, np.log(rows[name]), 1)[0]) for name in ("heat", "benchmark_kwh_m2")]
    return {
        "Buildings": f"{len(rows):,}",
        "Measured": f"{rows['heat'].median():.0f}",
        "Benchmark": f"{rows['benchmark_kwh_m2'].median():.0f}",
        "Ratio": f"{(rows['heat'] / rows['benchmark_kwh_m2']).median():.2f}",
        "In the 90 % range": inside(rows),
        "Twice the area [%]": "{:+.0f} / {:+.0f}".format(*slopes),
    }


def markdown(rows: dict[str, dict[str, str]]) -> str:
    headings = list(next(iter(rows.values())))
    lines = [f"| | {' | '.join(headings)} |", f"| --- |{' ---: |' * len(headings)}"]
    return "\n".join(lines + [f"| {name} | {' | '.join(cells.values())} |" for name, cells in rows.items()])


def publish(marker: str, rows: dict[str, dict[str, str]]) -> None:
    """Print the table, and put it after its marker in the page."""
    print(text := markdown(rows), end="\n\n", flush=True)
    page = re.sub(rf"(<!-- {marker} -->\n\n)(\|.*\n)*\n?", rf"\g<1>{text}\n\n", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the two tables and Seattle's weather")
    parser.add_argument("--model", type=Path, help="a fitted model's folder; by default, the shipped model")
    arguments = parser.parse_args()
    places = cities(arguments.folder)
    rows = {name: rated(city, arguments.model) for name, city in places.items()}
    simulated_rows = {name: rated(city, arguments.model, "simulated") for name, city in places.items()}
    runs = rows | {f"{name}, simulated peers only": own for name, own in simulated_rows.items()}
    publish("outcomes", {name: outcomes(own) for name, own in runs.items()})
    measured = {}
    for name, own in rows.items():
        buildings = with_type_medians(latest(own[own["not_rated"] == ""]))
        measured |= {name: scores(buildings), f"{name}, odd IDs": scores(buildings[buildings["building"] % 2 == 1])}
    publish("measured", measured)
    simulated = {}
    for name, own in simulated_rows.items():
        buildings = latest(own[own["not_rated"] == ""])
        fuelled = latest(own[(own["heat"] > 0) & own["benchmark_kwh_m2"].notna()])
        parts = {
            "rated": buildings,
            "rated, odd IDs": buildings[buildings["building"] % 2 == 1],
            "any with fuel": fuelled,
            "little electricity": fuelled[fuelled["electricity_kwh_m2"].between(1, LITTLE_ELECTRICITY_KWH_M2)],
        }
        parts |= dict(list(buildings.groupby(buildings["rated_as"].str.split(", ").str[0])))
        simulated |= {f"{name}, {key}": levels(part) for key, part in parts.items() if len(part) >= FEWEST_SHOWN}
    publish("simulated", simulated)


if __name__ == "__main__":
    main()
