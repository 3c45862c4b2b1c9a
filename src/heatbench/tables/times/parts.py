"""Dates and clock times that a table gives as numbers, in columns such as year, month, day and hour."""

from typing import NamedTuple

import pandas as pd

from heatbench.tables.columns import find_column, parse_numbers

_NAMES = {
    "year": ("year", "yr"),
    "month": ("month", "mo"),
    "day": ("day", "dy"),
    "hour": ("hour", "hr"),
    "minute": ("minute",),
}


class JoinedParts(NamedTuple):
    columns: list[str]
    text: pd.Series  # such as 2024-1-31, or 14:30


def joined_parts(table: pd.DataFrame) -> dict[str, JoinedParts]:
    """The date and the clock time, where the table has them in parts. Each is named after its columns."""
    columns, numbers = {}, {}
    for part, names in _NAMES.items():
        if (column := find_column(table, *names)) and (values := parse_numbers(table, column)).notna().all():
            columns[part], numbers[part] = column, values
    joined = {}
    if "year" in numbers and "month" in numbers:
        used = [columns[part] for part in ("year", "month", "day") if part in columns]
        day = _text(numbers["day"]) if "day" in numbers else "1"
        text = _text(numbers["year"]) + "-" + _text(numbers["month"]) + "-" + day
        joined[f"date ({', '.join(used)})"] = JoinedParts(used, text)
    if "hour" in numbers and (minutes := _minutes_of_day(numbers["hour"])) is not None:
        used = [columns[part] for part in ("hour", "minute") if part in columns]
        minutes = (minutes + numbers.get("minute", 0)).round()
        text = _text(minutes // 60) + ":" + _text(minutes % 60).str.zfill(2)
        joined[f"time ({', '.join(used)})"] = JoinedParts(used, text)
    return joined


def _minutes_of_day(hours: pd.Series) -> pd.Series | None:
    """From hours such as 14 or 1430. None for anything else, such as the hour of the year."""
    if hours.between(0, 24).all():
        return 60 * hours
    if hours.between(0, 2400).all() and hours.max() >= 100 and (hours % 100 < 60).all():
        return 60 * (hours // 100) + hours % 100
    return None


def _text(numbers: pd.Series) -> pd.Series:
    return numbers.map({number: f"{number:g}" for number in numbers.unique()}).astype("str")
