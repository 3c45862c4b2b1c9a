"""Score `direct` and `direct-planned` on nine measured rooms, against another release and against Chronos-2.

Usage: python scripts/validation/validate_plans.py ROOMS_FOLDER CACHE_FOLDER [--released SRC_FOLDER] [--chronos ORIGINS]

Forecasts are kept in CACHE_FOLDER, so a run resumes. Delete those of the present release to score it again.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench.model.forecast.backtest import Backtest, rolling_forecasts, training_and_origins
from heatbench.model.forecast.registry import make_forecaster
from heatbench.model.forecast.scores import score
from heatbench.model.forecast.series import Room, read_room
from scripts.common.markdown_table import print_markdown
from scripts.common.measured_rooms import measured_rooms

OURS = ["direct", "direct-planned"]
TRAIN_SHARE = 0.7
GOLDEN_SECTION = (5**0.5 - 1) / 2
RELEASED_BACKTEST = f"""
import sys
from heatbench import forecast
forecast.backtest(sys.argv[1], models={OURS}).forecasts.to_parquet(sys.argv[2])
"""


def our_forecasts(room: Room, cache: Path) -> pd.DataFrame:
    if not (path := cache / f"{room.name}.parquet").exists():
        Backtest.run([room], [make_forecaster(name) for name in OURS], TRAIN_SHARE, "1h").forecasts.to_parquet(path)
    return pd.read_parquet(path)


def released_forecasts(file: Path, cache: Path, source: Path) -> pd.DataFrame:
    if not (path := cache / f"{file.stem}.released.parquet").exists():
        environment = os.environ | {"PYTHONPATH": str(source)}
        subprocess.run([sys.executable, "-c", RELEASED_BACKTEST, file, path], env=environment, check=True)
    return pd.read_parquet(path).assign(model=lambda rows: rows["model"] + ", released")


def rival_forecasts(name: str, room: Room, cache: Path, count: int) -> pd.DataFrame:
    """From `count` origins. Multiples of the golden section spread them evenly, and in step with no daily cycle."""
    training, origins = training_and_origins(room, TRAIN_SHARE)
    origins = origins[np.unique((np.arange(1, count + 1) * GOLDEN_SECTION % 1 * len(origins)).astype(int))]
    times, path = room.readings.index[origins], cache / f"{room.name}.{name}.parquet"
    known = pd.read_parquet(path) if path.exists() else None
    missing = origins if known is None else origins[~times.isin(known["origin"])]
    if len(missing):
        pd.concat([known, rolling_forecasts(make_forecaster(name).fit([training]), room, missing)]).to_parquet(path)
    return pd.read_parquet(path).loc[lambda rows: rows["origin"].isin(times)]


def labelled(room: Room, parts: list[pd.DataFrame]) -> pd.DataFrame:
    """Origins become positions, since the rooms' clocks differ."""
    table = pd.concat(parts, ignore_index=True)
    hvac_on = room.readings.reindex(columns=["hvac_on"])["hvac_on"]
    origins = room.readings.index.get_indexer(table["origin"])
    return table.assign(room=room.name, origin=origins, hvac_on=table["time"].map(hvac_on) == 1).drop(columns="time")


def by_room(forecasts: pd.DataFrame, column: str = "mae_k") -> pd.DataFrame:
    table = score(forecasts, ["room", "model"]).pivot_table(column, "room", "model", sort=False)
    table.loc["Mean"] = table.mean()
    return table


def against(forecasts: pd.DataFrame, ours: str, rival: str) -> None:
    """Print the errors on the rival's origins, and a 90 % range of their ratio from resampling each room's origins."""
    pair = forecasts[forecasts["model"].isin([ours, rival])]
    size_k = (pair["predicted_c"] - pair["actual_c"]).abs().groupby([pair["room"], pair["origin"], pair["model"]])
    by_origin_k = size_k.mean().unstack()[[ours, rival]].dropna()
    table = by_origin_k.groupby("room").mean().assign(Ratio=lambda rows: rows[ours] / rows[rival])
    table.loc["Geometric mean"] = np.exp(np.log(table).mean())
    print_markdown(table, dict.fromkeys(table, ".3f"), "MAE [K]")
    random, log_ratios = np.random.default_rng(0), []
    for _, rows in by_origin_k.groupby("room"):
        drawn_k = random.choice(rows.to_numpy(), (2000, len(rows))).mean(axis=1)
        log_ratios.append(np.log(drawn_k[:, 0] / drawn_k[:, 1]))
    low, high = np.exp(np.quantile(np.mean(log_ratios, axis=0), [0.05, 0.95]))
    print(f"The mean ratio lies between {low:.2f} and {high:.2f}.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--released", type=Path, help="The src folder of the release to compare with.")
    parser.add_argument("--chronos", type=int, default=0, help="How many origins of each room Chronos-2 forecasts.")
    given = parser.parse_args()
    given.cache.mkdir(parents=True, exist_ok=True)

    def forecasts_of(room: Room, rivals: list[str]) -> list[pd.DataFrame]:
        of_rivals = [rival_forecasts(name, room, given.cache, given.chronos) for name in rivals if given.chronos]
        return [our_forecasts(room, given.cache), *of_rivals]

    tables = []
    for file in sorted(given.rooms.glob("ideal_*.csv")):
        room = read_room(file)
        released = [released_forecasts(file, given.cache, given.released)] if given.released else []
        tables.append(labelled(room, forecasts_of(room, ["chronos-2", "chronos-2-planned"]) + released))
    radiators = pd.concat(tables, ignore_index=True)
    tables = [labelled(room, forecasts_of(room, ["chronos-2"])) for room in measured_rooms(given.rooms).values()]
    others = pd.concat(tables, ignore_index=True)

    for rooms, forecasts in {
        "Radiators": radiators,
        "Heating on": radiators.query("hvac_on"),
        "Others": others,
    }.items():
        ours = forecasts[~forecasts["model"].str.startswith("chronos")]
        print_markdown(table := by_room(ours), dict.fromkeys(table, ".3f"), f"{rooms}: MAE [K]")
        print_markdown(by_room(ours, "coverage_90_pct"), heading=f"{rooms}: held [%]")
    planned = score(radiators[radiators["model"] == "direct-planned"], ["situation"]).set_index("situation")
    print_markdown(planned[["mae_k", "coverage_90_pct", "width_k"]], heading="Radiators: direct-planned")
    if given.chronos:
        against(radiators, "direct-planned", "chronos-2-planned")
        against(pd.concat([radiators, others], ignore_index=True), "direct", "chronos-2")


if __name__ == "__main__":
    main()
