"""Score the alarms on simulated events, and list those of the measured rooms, for docs/validation/faults.md.

Usage: python scripts/validation/validate_faults.py [--simulate RESULTS_FOLDER --weather-dir FOLDER] [--rooms FOLDER]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import heatbench
from heatbench import forecast
from heatbench.model.forecast.days import DAY, HOUR
from heatbench.model.forecast.faults.episodes import faults_of
from heatbench.model.forecast.periods import as_room, before, history
from heatbench.model.forecast.planned.forecaster import Planned
from heatbench.model.forecast.protocol import Settings
from heatbench.model.forecast.series import read_room
from scripts.common.markdown_table import print_markdown
from scripts.common.measured_rooms import measured_rooms

# The alarms' constants were chosen in Harbin, Shanghai and Beijing, with other seeds.
CLIMATES = {
    "Shenyang": "CHN_Liaoning.Shenyang.543420_CSWD",
    "Xian": "CHN_Shaanxi.Xian.570360_CSWD",
    "Wuhan": "CHN_Hubei.Wuhan.574940_CSWD",
}
SEEDS = [200, 201]
MORNINGS, AFTERNOONS, NIGHTS = (
    ["01-17 10:00", "07-18 10:00"],
    ["01-19 14:00", "07-20 14:00"],
    ["01-18 03:00", "07-19 03:00"],
)
SCENARIOS = [
    *({"kind": kind, "start": MORNINGS + AFTERNOONS + NIGHTS} for kind in ("outage", "stuck")),
    *({"kind": kind, "start": MORNINGS} for kind in ("capacity_loss", "open_window", "dropout", "drift")),
]
SHOWS_K = 1.0  # an event first shows when its readings are this far from its twin's
MONTH = 30 * DAY
RIGHT_KINDS = {
    "outage": ("failed_plant", "weak_plant"),
    "capacity_loss": ("failed_plant", "weak_plant"),
    "open_window": ("open_window",),
    "stuck": ("stuck_sensor",),
    "dropout": ("silent_sensor",),
    "drift": ("drifting_sensor",),
}


def simulated(folder: Path, weather_dirs: list[Path]) -> None:
    stress = {"seeds": SEEDS, "recovery": "1d", "scenarios": SCENARIOS}
    study = {"climates": CLIMATES, "traces": {"days": 3}, "stress": stress}
    heatbench.traces(study, folder, jobs=1, weather_dirs=weather_dirs)
    events, false_alarms, watched, watched_after_fit = [], [], pd.Timedelta(0), pd.Timedelta(0)
    for path in sorted(folder.glob("traces/*.twin_*.parquet")):
        setting, _, monday = path.stem.rpartition(".twin_")
        twin = pd.read_parquet(path)
        room = as_room(twin)
        balance = Planned("direct-planned", Settings()).fit_balance(before(room, monday))
        alarms = faults_of(room, balance, None)
        false_alarms.append(alarms.assign(after_fit=alarms["detected"] >= monday))
        watched += history(room)
        watched_after_fit += history(room) - history(before(room, monday))
        for kind in RIGHT_KINDS:
            for trace in map(pd.read_parquet, folder.glob(f"traces/{setting}.{kind}_*.parquet")):
                if trace["time"].iloc[0] == twin["time"].iloc[0]:
                    events.append(scored(kind, trace, twin, faults_of(as_room(trace), balance, None)))
    table = pd.DataFrame(events)
    shown = table[table["Showed"]]
    counts = shown.groupby("kind", sort=False)[["Showed", "Any alarm", "Right kind", "Within 3 h"]].sum()
    counts.insert(0, "Events", table.groupby("kind").size())
    counts["Median delay [h]"] = shown.groupby("kind")["delay_h"].median()
    print_markdown(counts, dict.fromkeys(counts, ".0f") | {"Median delay [h]": ".1f"}, "Event")
    print(
        "Late or missed:", shown[shown["kind"].isin(["outage", "stuck"]) & ~shown["Within 3 h"]].to_string(), sep="\n"
    )
    alarms = pd.concat(false_alarms)
    print(f"On the twins: {alarms['kind'].value_counts().to_dict()} in {watched / MONTH:.1f} room-months;")
    print(f"{alarms['after_fit'].sum()} of them in the {watched_after_fit / MONTH:.1f} after the fit\n")


def scored(kind: str, trace: pd.DataFrame, twin: pd.DataFrame, alarms: pd.DataFrame) -> dict[str, object]:
    during = trace[trace["event"] == kind]
    showing = during[~((trace["room_c"] - twin["room_c"]).abs() < SHOWS_K)[during.index]]
    alarms = alarms[alarms["detected"].between(*during["time"].iloc[[0, -1]])]
    named = alarms[alarms["kind"].isin(RIGHT_KINDS[kind])]
    delay = delay_h(named, showing["time"].min())
    return {
        "kind": kind,
        "start": during["time"].iloc[0],
        "Showed": len(showing) > 0,
        "Any alarm": len(alarms) > 0,
        "Right kind": len(named) > 0,
        "Within 3 h": delay <= 3,
        "delay_h": delay,
        "delay_from_running_h": delay_h(named, showing["time"][showing["hvac_on"] > 0].min()),
    }


def delay_h(found: pd.DataFrame, shown: pd.Timestamp) -> float:
    return (found["detected"].min() - shown) / HOUR if len(found) else np.nan


def measured(folder: Path) -> None:
    rooms = measured_rooms(folder) | {file.stem: read_room(file) for file in sorted(folder.glob("ideal_*.csv"))}
    found = pd.concat(forecast.faults(room.readings.reset_index()).assign(room=name) for name, room in rooms.items())
    counts = found.groupby(["room", "kind"], sort=False).size().unstack().reindex(list(rooms)).fillna(0).astype(int)
    counts.insert(0, "Months", [history(room) / MONTH for room in rooms.values()])
    print_markdown(counts, dict.fromkeys(counts, ".0f") | {"Months": ".1f"}, "Alarms")
    print(found[found["kind"] != "silent_sensor"].to_csv(index=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulate", type=Path)
    parser.add_argument("--weather-dir", type=Path, action="append", default=[])
    parser.add_argument("--rooms", type=Path)
    given = parser.parse_args()
    if given.simulate:
        simulated(given.simulate, given.weather_dir)
    if given.rooms:
        measured(given.rooms)


if __name__ == "__main__":
    main()
