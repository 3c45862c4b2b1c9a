"""The demo: a study, then a calibration and a heating schedule on what the study simulated.

It needs only an installed heatbench. Options go to `heatbench run`.
"""

import argparse
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from heatbench import load_corpus
from heatbench.base.results.corpus import MONTHS, stored_weather_path

HEATBENCH = [sys.executable, "-m", "heatbench"]
BILLS_FILE, LOG_FILE = "demo-bills.csv", "demo-room.csv"
BOILER_EFFICIENCY, HOT_WATER_KWH_M2 = 0.8, 4
# Three weeks to learn from, ending on a Monday evening.
LOG_ENDS = "2017-01-23 22:00"


def calibration_words(results: Path) -> list[str]:
    """Write the gas bills of one simulated office, and give the command that calibrates a model to them."""
    offices = load_corpus(results).query("climate == 'Beijing' and function == 'office' and floor_area_m2 > 1000")
    office = offices.sort_values(["floor_area_m2", "wwr"]).iloc[0]
    months = pd.period_range("2017-01", periods=12, freq="M")
    heat_kwh_m2 = pd.Series([office[f"heating_{month}_kwh_m2"] + HOT_WATER_KWH_M2 / 12 for month in MONTHS])
    gas_kwh = (heat_kwh_m2 * office["floor_area_m2"] / BOILER_EFFICIENCY).round()
    bills = pd.DataFrame({"start": months.start_time.date, "end": months.end_time.date, "gas_kwh": gas_kwh})
    bills.to_csv(results / BILLS_FILE, index=False)
    return [
        *("calibrate", str(results / BILLS_FILE), "-o", str(results / "calibration")),
        *("--climate", str(stored_weather_path(results, office["weather_sha256"]))),
        *("--floor-area-m2", f"{office['floor_area_m2']:g}", "--function", "office", "--envelope", office["envelope"]),
    ]


def schedule_words(results: Path) -> list[str]:
    """Write the sensor log of one simulated room, and give the command that plans its next morning."""
    trace = pd.read_csv(results / "traces.csv").query("role == 'ordinary'")["file"].iloc[0]
    log = pd.read_parquet(results / trace, columns=["time", "room_c", "outdoor_c", "hvac_on", "setpoint_c"])
    log[log["time"] <= LOG_ENDS].round({"outdoor_c": 1}).to_csv(results / LOG_FILE, index=False)
    return [
        *("forecast", "schedule", str(results / LOG_FILE), "-o", str(results / "schedule.csv")),
        *("--reach", "19", "--by", "08:00"),
    ]


def show(words: list[str]) -> None:
    print(f"\n$ heatbench {shlex.join(words)}", flush=True)


def captured(words: list[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([*HEATBENCH, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("-o", "--out", type=Path, default=Path("results/demo"))
    parser.add_argument("--dry-run", action="store_true")
    options, for_run = parser.parse_known_args()

    study = ["run", "demo", "-o", str(options.out), *for_run, *(["--dry-run"] if options.dry_run else [])]
    show(study)
    status = subprocess.run([*HEATBENCH, *study]).returncode
    if status or options.dry_run:
        sys.exit(status)

    commands = [calibration_words(options.out), schedule_words(options.out)]
    with ThreadPoolExecutor() as side_by_side:
        for words, done in zip(commands, side_by_side.map(captured, commands), strict=True):
            show(words)
            sys.stdout.buffer.write(done.stdout)
            if done.returncode:
                sys.exit(done.returncode)
    print(f"\nOpen {options.out / 'report.html'} and {options.out / 'calibration' / 'report.html'}.")


if __name__ == "__main__":
    main()
