"""Cutting a room's series into the part to learn from and the origins to forecast from."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.durations import parse_duration
from heatbench.base.errors import InputError
from heatbench.model.forecast.days import wall_seconds
from heatbench.model.forecast.series import Room
from heatbench.model.forecast.series.names import COLUMN_OF_OPTION, DUTY_SETPOINTS

FEWEST_READINGS = 24
READINGS = (*COLUMN_OF_OPTION.values(), *DUTY_SETPOINTS)


def as_room(table: pd.DataFrame, name: str = "room", actual: str = "room_c") -> Room:
    """A table that is already regular and has our column names, such as a trace, taken as it is."""
    table = table.set_index("time") if "time" in table else table.rename_axis("time")
    readings = table[[column for column in READINGS if column in table]]
    readings = readings.astype({column: float for column in readings if column != "mode"})
    return Room(name, readings, table[actual].astype(float), table.index[1] - table.index[0], [])


def rows(room: Room, start: int | None, end: int | None) -> Room:
    return replace(room, readings=room.readings.iloc[start:end], actual_c=room.actual_c.iloc[start:end])


def before(room: Room, time: Any) -> Room:
    return rows(room, None, room.readings.index.searchsorted(time))


def split_time(room: Room, share: float) -> pd.Timestamp:
    """The time before which `share` of the readings lie. Gaps count for nothing."""
    known = room.actual_c.dropna().index
    return known[min(int(share * len(known)), len(known) - 1)]


def history(room: Room) -> pd.Timedelta:
    """How much time the room's readings cover, without the gaps."""
    return int(room.actual_c.count()) * room.step


def check_enough(room: Room, purpose: str) -> None:
    if (count := int(room.actual_c.count())) < FEWEST_READINGS:
        raise InputError(
            f"{room.name}: {count} readings {purpose} are too few. Give at least {FEWEST_READINGS}; days are better."
        )


def origins_between(
    room: Room, start: Any = None, end: Any = None, every: str | pd.Timedelta = "1h", need_reading: bool = True
) -> np.ndarray:
    """The position of the first step of every `every` on the clock, from `start` until before `end`."""
    times, room_c = room.readings.index, room.readings["room_c"]
    chosen = wall_seconds(times) % parse_duration(every, "--every").total_seconds() < room.step.total_seconds()
    chosen &= (room_c if need_reading else room_c.ffill()).notna().to_numpy()
    if start is not None:
        chosen &= times >= start
    if end is not None:
        chosen &= times < end
    return np.flatnonzero(chosen)


def padded(values: Any, ahead: int, dtype: type = float) -> np.ndarray:
    """`values` and then NaN, so that steps past the end, and the position -1, read as unknown."""
    stored: np.ndarray = np.full(len(values) + ahead + 1, np.nan, dtype)
    stored[: len(values)] = np.asarray(values)
    return stored


def targets_of(origins: np.ndarray, steps: int) -> np.ndarray:
    return origins[:, None] + np.arange(1, steps + 1)
