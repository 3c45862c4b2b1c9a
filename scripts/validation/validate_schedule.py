"""Check scheduled starts against the real warm-ups of the four IDEAL rooms, for docs/validation/control.md.

Usage: python scripts/validation/validate_schedule.py FOLDER_WITH_THE_ROOMS

A real warm-up shows that one start gave one temperature an hour later. The scheduler is asked for that temperature
at that time, from the evening before. More heat never cools a room, so a start no later than the real one is on time.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench.model.control.hours import Use
from heatbench.model.control.schedule import Request, schedule_room
from heatbench.model.forecast.periods import before, rows, split_time
from heatbench.model.forecast.planned.kept import Replays
from heatbench.model.forecast.protocol import Settings
from heatbench.model.forecast.registry import make_forecaster
from heatbench.model.forecast.series import Room, read_room
from scripts.common.markdown_table import print_markdown

TRAIN_SHARE = 0.7
WARM_UP, SHORTEST_OFF, LONGEST_NOTICE = pd.Timedelta("1h"), pd.Timedelta("4h"), pd.Timedelta("13h")


def warm_ups(room: Room, after: pd.Timestamp) -> list[tuple[int, int]]:
    """The step from which to ask, and the step of the real start."""
    on, read = room.readings["hvac_on"].to_numpy(), room.readings["room_c"].notna().to_numpy()
    found, warm_up = [], WARM_UP // room.step
    for start in np.flatnonzero(np.diff(on) == 1) + 1:
        asked = max(np.flatnonzero(on[:start] != 0).max(initial=0) + 1, start - LONGEST_NOTICE // room.step)
        whole = on[start : start + warm_up].sum() == warm_up and read[asked : start + warm_up + 1].all()
        if whole and (start - asked) * room.step >= SHORTEST_OFF and room.readings.index[asked] >= after:
            found.append((asked, start))
    return [pair for pair in found if pair[1] + warm_up < len(on)]


def minutes_early(room: Room) -> pd.DataFrame:
    cut, times, results = split_time(room, TRAIN_SHARE), room.readings.index, []
    fitted = make_forecaster("direct-planned", Settings(pd.Timedelta("24h"))).fit([before(room, cut)])
    replays = Replays()
    for asked, start in warm_ups(room, cut):
        past, by = rows(room, None, asked + 1), times[start] + WARM_UP
        request = Request(room.readings["room_c"][by], None, 0.9, "heating", None)
        summary = schedule_room(
            past, fitted.outlook(past, replays=replays), [Use(by.tz_localize(None), None, goes_on=True)], request, None
        ).summary
        early_min = (times[start] - pd.Timestamp(summary["start"] or by)) / pd.Timedelta("1min")
        results.append({"early_min": early_min, "reached": summary["reached"]})
    return pd.DataFrame(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path)
    found = {
        path.stem: minutes_early(read_room(path)) for path in sorted(parser.parse_args().rooms.glob("ideal_*.csv"))
    }
    found["All"] = pd.concat(found.values())
    table = pd.DataFrame(
        {
            "Warm-ups": len(each),
            "On time [%]": 100 * (each["early_min"] >= 0).mean(),
            "Median early [min]": each["early_min"].median(),
            "Latest [min late]": max(0, -each["early_min"].min()),
            "Not promised [%]": 100 * (~each["reached"]).mean(),
        }
        for each in found.values()
    )
    print_markdown(table.set_axis(list(found)).astype(float), dict.fromkeys(table, ".0f"), "Room")


if __name__ == "__main__":
    main()
