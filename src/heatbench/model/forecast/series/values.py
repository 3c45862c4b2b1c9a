"""A sensor's cells as values in the product's units, with a note of each thing that was done to them."""

from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.constants import KELVIN
from heatbench.base.errors import InputError
from heatbench.model.forecast.series_options import SeriesOptions
from heatbench.tables.columns import cell_place, labels, parse_numbers
from heatbench.tables.number_text import is_missing
from heatbench.tables.reader import place
from heatbench.tables.units import read_heading

STATES = ("hvac_on", "mode", "setpoint_c", "occupied")

# Wide enough for any building; narrow enough to catch the codes for "no reading": -99, 85, 999.
_POSSIBLE = {
    "room_c": (-30, 70),
    "outdoor_c": (-70, 60),
    "setpoint_c": (1, 45),
    "room_rh_pct": (0, 105),
    "outdoor_rh_pct": (0, 105),
    "sun_w_m2": (-20, 1600),
}
_UNIT_NAMES = {"C": "Celsius", "F": "Fahrenheit", "K": "kelvin"}
_UNIT_IN_CELL = r"\s*(?:[°º]\s*[CF]?|[℃℉CFK]|deg ?[CF]|%\s*RH|%|k?Wh?)$"
_HIGHEST_USUAL_C, _HIGHEST_USUAL_F = 45, 150
_STANDBY_SHARE_OF_RANGE = 0.1

_MODES = {
    "heating": "heat|heating|warm|winter|制热",
    "cooling": "cool|cooling|cold|summer|制冷",
    "off": "off|idle|standby|stop|stopped|关|关闭|关机|停止",
    "other": "auto|automatic|heat.?cool|fan|fan.?only|vent|ventilation|ventilating|dry|drying|dehumidify",
}
_ON_WORDS = (
    "on|true|yes|y|run|running|active|enabled|open|occupied|present|home|detected|low|medium|high|ein|an"
    "|开|开启|开机|运行|有人"
)
_ON = "|".join([_ON_WORDS, _MODES["heating"], _MODES["cooling"], _MODES["other"]])
_OFF = f"false|no|n|inactive|disabled|closed|unoccupied|vacant|absent|away|not_home|clear|aus|无人|{_MODES['off']}"


def temperature_unit(
    table: pd.DataFrame, column: str, given: str | None, room_unit: str | None = None, *, apart: bool = False
) -> str:
    """C, F or K: as given, else from the column's name, else from the size of its values.

    Low outdoor values can be either Celsius or Fahrenheit. They follow `room_unit`, unless they come `apart`.
    """
    if given:
        if (unit := given.strip().upper().removeprefix("°")[:1]) not in _UNIT_NAMES:
            raise InputError(f"--unit: {given!r} is not a temperature unit. Use C, F or K.")
        return unit
    values = _numbers(table, column)
    plausible = values[(values >= -70) & (values <= 400) & (values != 0)]
    typical = np.median(plausible) if len(plausible) else np.nan
    by_size = "K" if typical > _HIGHEST_USUAL_F else "F" if typical > _HIGHEST_USUAL_C else "C"
    stated = read_heading(column).unit
    if stated and (unit := stated.symbols[0].name if stated.symbols else "") in _UNIT_NAMES:
        # "room_F" may be the sixth room, so a bare letter must agree with an indoor temperature's size.
        return unit if room_unit or unit == by_size or stated.certain else by_size
    if (room_unit, by_size) != ("F", "C"):
        return by_size
    if apart and pd.Series(values).quantile(0.99) <= _HIGHEST_USUAL_C:
        raise InputError(
            f"{place(table)}: {column} could be in Celsius, or in Fahrenheit as the room is. "
            "If it is in Fahrenheit, give --unit F; if not, end its heading with (C)."
        )
    return "F"


def read_values(
    table: pd.DataFrame, column: str, quantity: str, unit: str, options: SeriesOptions
) -> tuple[pd.Series, list[str]]:
    """The values of the cells that are not empty, NaN where they are unusable; and the notes."""
    cells = table[column]
    given = cells.notna() if pd.api.types.is_numeric_dtype(cells) else ~is_missing(cells.astype("str").str.strip())
    if not given.to_numpy().all():
        table = table.loc[given, [column]]
    notes: list[str] = []
    values: Any
    if quantity == "mode":
        values, expected = _words(table[column], _MODES).array, "heating, cooling or off"
    elif quantity in STATES and quantity not in _POSSIBLE:
        above = options.hvac_above if quantity == "hvac_on" else 0
        values, expected = _switch(table, column, above, notes), "on, off or a number"
    else:
        values, expected = _numbers(table, column), "a number"
    if (unread := pd.isna(values)).any():
        first = cell_place(table, column, pd.Series(unread))
        if unread.mean() > 0.5:
            raise InputError(f"{first} is not {expected}. Check the column.")
        notes.append(f"dropped {unread.sum():,} that are not {expected} ({first})")
    if quantity in _POSSIBLE:
        values = _possible(table, column, _converted(values, quantity, unit, notes), quantity, notes)
    return pd.Series(values, table.index, name=column), notes


def _numbers(table: pd.DataFrame, column: str, small: bool = True) -> np.ndarray:
    """An array, since a running model reads a few rows of many rooms, and pandas' cost per call would be most of it."""
    cells = table[column]
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    bare = cells.astype("str").str.replace(_UNIT_IN_CELL, "", regex=True)
    return parse_numbers(table[[column]].assign(**{column: bare}), column, small=small).to_numpy()


def _words(cells: pd.Series, patterns: dict[str, str]) -> pd.Series:
    text = labels(cells).str.lower().str.rstrip(".")
    meanings = pd.Series(None, index=cells.index, dtype="str")
    for meaning, pattern in patterns.items():
        meanings = meanings.mask(text.str.fullmatch(f"(?:{pattern})"), meaning)
    return meanings


def _switch(table: pd.DataFrame, column: str, above: float | None, notes: list[str]) -> np.ndarray:
    """1 for on and 0 for off, from words, a power, or a meter's running total."""
    numbers = _numbers(table, column, small=not above)
    known = ~np.isnan(numbers)
    power, state = numbers[known], np.full(len(numbers), np.nan)
    if (np.diff(power) >= 0).all() and len(np.unique(power)) > 10:
        notes.append("taken as a meter's running total")
        power = np.diff(power, prepend=power[0])
    is_binary = ((power == 0) | (power == 1)).all()
    if above is None:
        low, high = (0, 0) if is_binary else np.quantile(power, [0.01, 0.99])
        # A meter that never reads zero shows standby power, if its lowest is far below its highest.
        above = low + _STANDBY_SHARE_OF_RANGE * (high - low) if 0 < low <= high / 2 else 0
    if not is_binary:
        notes.append(f"on when above {above:.3g}")
    if not known.all():
        state[:] = _words(table[column], {"1": _ON, "0": _OFF}).astype(float)
    state[known] = power > above
    return state


def _converted(values: np.ndarray, quantity: str, unit: str, notes: list[str]) -> np.ndarray:
    if quantity.endswith("_pct"):
        if pd.Series(values).quantile(0.9) <= 1:
            notes.append("converted from fractions")
            return values * 100
        return values
    if unit != "C":
        notes.append(f"converted from {_UNIT_NAMES[unit]}")
    return {"C": values, "F": (values - 32) / 1.8, "K": values - KELVIN}[unit]


def _possible(table: pd.DataFrame, column: str, values: np.ndarray, quantity: str, notes: list[str]) -> np.ndarray:
    low, high = _POSSIBLE[quantity]
    impossible, zero = (values < low) | (values > high), (values == 0) | (values == -32 / 1.8)
    if quantity == "room_c" and zero.any():
        # Loggers write 0 when a sensor is silent, and no room cools to that in one step.
        impossible |= zero & (pd.Series(values).mask(zero | impossible).ffill().bfill().to_numpy() > 8)
    if impossible.any():
        first = cell_place(table, column, pd.Series(impossible))
        # A set point of 0 is how many controllers say "off", so it may well be the usual value.
        if impossible.mean() > (0.99 if quantity == "setpoint_c" else 0.5):
            remedy = "Check the column, or give --unit." if quantity.endswith("_c") else "Check the column."
            raise InputError(f"{first} is not a possible {quantity}. {remedy}")
        notes.append(f"dropped {impossible.sum():,} impossible ({first})")
    return np.where(impossible, np.nan, values).clip(max=100 if quantity.endswith("_pct") else np.inf)
