"""Time the backtest of one and of ten years, and the paper's model against predicting row by row.

Usage: python scripts/timing/time_forecasts.py [YEARS]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xgboost
from scipy.signal import lfilter

from heatbench.model.forecast.backtest import training_and_origins
from heatbench.model.forecast.paper.forecaster import Paper
from heatbench.model.forecast.paper.grid import Trees
from heatbench.model.forecast.periods import as_room
from heatbench.model.forecast.protocol import Settings
from scripts.common.command_cost import command_cost
from scripts.common.markdown_table import print_markdown

ORIGINS_ROW_BY_ROW = 10


def readings(days: int) -> pd.DataFrame:
    """An invented office at 10 minutes."""
    times, random = pd.date_range("2015-01-01", periods=days * 144, freq="10min"), np.random.default_rng(0)
    hour = times.hour + times.minute / 60
    outdoor_c = 10 - 10 * np.cos(times.day_of_year / 58) + 4 * np.sin((hour - 9) * np.pi / 12)
    outdoor_c += lfilter([1], [1, -0.995], random.normal(0, 0.3, len(times)))
    on = (hour >= 8 + random.normal(0, 0.5, days).repeat(144)) & (hour < 18) & (times.day_of_week < 5)
    pulled_to_c = np.where(on, 22, 15 + 0.3 * outdoor_c) + random.normal(0, 1, len(times))
    room_c = 20 + lfilter([0.08], [1, -0.92], pulled_to_c - 20)
    return pd.DataFrame(
        {"time": times, "room_c": room_c.round(1), "outdoor_c": np.round(outdoor_c, 1), "hvac_on": on * 1}
    )


def backtest_cost(days: int, folder: Path) -> dict[str, float]:
    readings(days).to_csv(folder / "room.csv", index=False)
    wall_s, peak_mb = command_cost("forecast", "backtest", folder / "room.csv", "-o", folder / "out")
    return {"Wall [s]": wall_s, "Peak memory [MB]": peak_mb}


def paper_costs() -> dict[str, float]:
    """One model, the same origins. Row by row is timed on a few of them and scaled."""
    room = as_room(readings(365))
    training, origins = training_and_origins(room, 0.7)
    paper = Paper("paper", Settings(), trees=Trees("forest")).fit([training])
    started = time.perf_counter()
    together_c = paper.forecast(room, origins).predicted_c
    together_s = time.perf_counter() - started

    regressor, inputs = xgboost.XGBRegressor(), paper.one_step_inputs(room)
    regressor.load_model(paper.booster.save_raw())
    started = time.perf_counter()
    for origin, expected_c in zip(origins[:ORIGINS_ROW_BY_ROW], together_c, strict=False):
        path_c = list(room.readings["room_c"].iloc[origin - 5 : origin + 1])
        for step in range(origin + 1, origin + 1 + paper.steps):
            inputs[step, -1] = np.mean(path_c[-6:])
            path_c.append(float(regressor.predict(inputs[[step]])[0]))
        np.testing.assert_allclose(path_c[6:], expected_c, atol=1e-3)
    singly_s = (time.perf_counter() - started) * len(origins) / ORIGINS_ROW_BY_ROW
    return {"All origins at once [s]": together_s, "Row by row [s]": singly_s, "Ratio": singly_s / together_s}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        years = int(sys.argv[1]) if sys.argv[1:] else 10
        spans = {"20 days (may compile)": 20, "1 year": 365, f"{years} years": 365 * years}
        costs = {name: backtest_cost(days, Path(scratch)) for name, days in spans.items()}
    print_markdown(pd.DataFrame(costs).T, dict.fromkeys(costs["1 year"], ".1f"), "forecast backtest")
    print_markdown(pd.DataFrame([paper_costs()], ["paper, 1 year"]))
