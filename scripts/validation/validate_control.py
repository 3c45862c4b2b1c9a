"""Run the controllers in closed loop, and print the tables of docs/validation/control.md. It resumes where it stopped.

Usage: python scripts/validation/validate_control.py RESULTS_FOLDER [--tuning] [--seeds 31 32] [--weather-dir FOLDER]

The held-out rooms need only the engine's own weather. The tuning rooms need the CSWD files of the paper's cities.
"""

import argparse
from pathlib import Path

import pandas as pd

import heatbench
from heatbench.experiments.control.tables import by_controller
from scripts.common.markdown_table import print_markdown

HELD_OUT = {"Newark": "USA_NJ_Newark.Intl.AP.725020_TMY3", "Denver": "USA_CO_Denver-Aurora-Buckley.AFB.724695_TMY3"}
TUNING = {
    "Harbin": "CHN_Heilongjiang.Harbin.509530_CSWD",
    "Beijing": "CHN_Beijing.Beijing.545110_CSWD",
    "Shanghai": "CHN_Shanghai.Shanghai.583620_CSWD",
}
TIMERS = [{"kind": "timer", "lead": lead} for lead in ("1h", "90min", "2h", "3h", "5h")]
MARGINS = [{"kind": "adaptive", "margin": margin} for margin in ("0min", "10min", "20min", "30min")]
SCENARIOS = [{"kind": kind} for kind in ("cold_snap", "outage", "capacity_loss", "open_window", "stuck")]
HEADINGS = {
    "energy_kwh_m2": "Energy [kWh/m²]",
    "discomfort_k_h": "Discomfort [K h]",
    "on_time_pct": "On time [%]",
    "oracle_saving_pct": "Of the oracle's saving [%]",
}


def show(scores: pd.DataFrame, heading: str) -> None:
    table = by_controller(scores)
    formats = dict(zip(HEADINGS.values(), (".3f", ".2f", ".0f", ".0f"), strict=True))
    print_markdown(
        table[list(HEADINGS)].rename(columns=HEADINGS), formats, f"{heading}: {table['mornings'].max()} mornings"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the rooms on which the settings were chosen")
    parser.add_argument("--seeds", type=int, nargs="+", default=[31, 32, 33])
    parser.add_argument("--weather-dir", type=Path, action="append", default=[])
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()

    def run(name: str, climates: dict[str, str], table: dict[str, object]) -> pd.DataFrame:
        study = {"climates": climates, "control": table}
        return heatbench.control(study, given.results / name, jobs=given.jobs, weather_dirs=given.weather_dir)

    normal = {"weeks": ["winter", "summer"], "scenarios": []}
    if given.tuning:
        controllers = [*TIMERS, *MARGINS, "direct", "oracle"]
        show(run("tuning", TUNING, normal | {"days": 12, "seeds": [0, 1], "controllers": controllers}), "Tuning")
        return
    rivals = ["adaptive", "paper", "direct", "oracle"]
    scores = run("normal", HELD_OUT, normal | {"days": 12, "seeds": given.seeds, "controllers": [*TIMERS, *rivals]})
    show(scores, "Normal weeks")
    for duty, rows in scores.groupby("duty", sort=False):
        show(rows, str(duty).capitalize())
    stressed = run(
        "scenarios",
        HELD_OUT,
        {"scenarios": SCENARIOS, "seeds": given.seeds[:1], "days": 5, "controllers": ["timer", *rivals]},
    )
    for column in ("discomfort_k_h", "energy_kwh_m2", "on_time_pct"):
        print_markdown(stressed.pivot_table(column, "scenario", "controller", sort=False), heading=HEADINGS[column])


if __name__ == "__main__":
    main()
