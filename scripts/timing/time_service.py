"""Time a running model that gets an hour's new readings of 30 invented rooms.

Usage: python scripts/timing/time_service.py [ROOMS]
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from heatbench import forecast

TIMES = pd.date_range("2024-01-08", periods=56 * 96, freq="15min")
NEW_ROWS, ROUNDS = 4, 4


def invented_room(number: int) -> pd.DataFrame:
    random, on = np.random.default_rng(number), (TIMES.hour >= 7) & (TIMES.hour < 18) & (TIMES.day_of_week < 5)
    outdoor_c = 3 + 4 * np.sin(np.arange(len(TIMES)) / 150)
    room_c = pd.Series(np.where(on, 22, 14 + 0.3 * outdoor_c)).shift(fill_value=15).ewm(span=10 + number % 5).mean()
    columns = {"room_c": room_c + random.normal(0, 0.05, len(TIMES)), "outdoor_c": outdoor_c, "hvac_on": on * 1}
    return pd.DataFrame({"time": TIMES, "room": f"room {number}"} | columns)


def timed(work: Callable[[], object]) -> np.ndarray:
    """Wall time and CPU time [s]."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    readings = pd.concat(map(invented_room, range(count)), ignore_index=True)
    fitted_until = len(TIMES) - 24 - ROUNDS * NEW_ROWS
    model = forecast.fit(readings[readings["time"] < TIMES[fitted_until]], effort="quick")
    print(f"{count} rooms. The first round replays their past.")
    for first in range(fitted_until, fitted_until + ROUNDS * NEW_ROWS, NEW_ROWS):
        new = readings[readings["time"].isin(TIMES[first : first + NEW_ROWS])]
        times_s = {
            "predict": timed(partial(model.predict, new, remember=True)),
            "schedule": timed(partial(forecast.schedule, new, model=model, reach=20, by="08:00", until="13:00")),
        }
        times_s["both"] = times_s["predict"] + times_s["schedule"]
        print(", ".join(f"{name} {wall_s:.2f} s (CPU {cpu_s:.2f})" for name, (wall_s, cpu_s) in times_s.items()))


if __name__ == "__main__":
    main()
