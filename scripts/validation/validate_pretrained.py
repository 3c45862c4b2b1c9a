"""Forecast measured rooms from a few days of history, with and without the pretrained network.

Usage: python scripts/validation/validate_pretrained.py ROOMS_FOLDER [--days 3] [--chronos amazon/chronos-bolt-small]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench.model.forecast.backtest import rolling_forecasts
from heatbench.model.forecast.periods import origins_between, rows
from heatbench.model.forecast.registry import make_forecaster
from heatbench.model.forecast.scores import score
from heatbench.model.forecast.series import Room
from scripts.common.markdown_table import print_markdown
from scripts.common.measured_rooms import measured_rooms

DAY = pd.Timedelta(days=1)
OURS = "direct-pretrained"


def windows(room: Room, days: float, count: int, first_share: float = 0.7) -> Iterator[tuple[Room, Room, np.ndarray]]:
    """Spread over the end of the series: `days` of readings, those and the next day, and that day's origins."""
    known, per_day = np.flatnonzero(room.actual_c.notna()), DAY // room.step
    for at in np.linspace(first_share * len(known), len(known) - per_day, count).astype(int):
        first, cut = known[at - int(days * per_day)], known[at]
        whole, start = rows(room, first, cut + 2 * per_day), room.readings.index[cut]
        yield rows(room, first, cut), whole, origins_between(whole, start, start + DAY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path)
    parser.add_argument("--days", type=float, default=3)
    parser.add_argument("--chronos", metavar="MODEL", help="also score this model from Hugging Face")
    given = parser.parse_args()
    models, errors_k = list(map(make_forecaster, ("persistence", "direct-own", OURS))), {}
    if given.chronos:
        from scripts.validation.chronos_peer import ChronosBolt

        models.insert(2, ChronosBolt(given.chronos))
    for name, room in measured_rooms(given.rooms).items():
        forecasts = pd.concat(
            rolling_forecasts(model.fit([history]), whole, origins)
            for history, whole, origins in windows(room, given.days, 8)
            for model in models
        )
        scores = score(forecasts.reset_index(drop=True), ["model"]).set_index("model")
        errors_k[name] = {**scores["mae_k"], "Its interval held [%]": scores["coverage_90_pct"][OURS]}
    table = pd.DataFrame(errors_k).T
    for model in models[:-1]:
        table[f"Pretrained / {model.name}"] = table[OURS] / table[model.name]
    table.loc["Geometric mean"] = np.exp(np.log(table).mean())
    print_markdown(table, dict.fromkeys(table, ".3f") | {"Its interval held [%]": ".0f"}, "MAE up to 8 h [K]")


if __name__ == "__main__":
    main()
