"""Time stamps in any common spelling, as wall-clock times and UTC offsets."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from dateutil import parser
from pyarrow import compute

from heatbench.base.errors import InputError
from heatbench.tables.columns import cell_place, parse_numbers

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"^(?P<date>.*?)(?:[\s_,T]*(?P<clock>{_CLOCK})\s*(?P<zone>.*))?$"
# Rare spellings, each with the usual one. They are applied in turn.
_RESPELLINGS = (
    ("[\u00a0\u2009\u202f]", " "),  # browsers and spreadsheets put a narrow space before AM and PM
    (r"[Aa]\.? [Mm]\.|上午|午前|오전", "AM"),
    (r"[Pp]\.? [Mm]\.|下午|午後|오후", "PM"),
    (r"(?:^|\s|(日))([AP]M) ?(\d\d?:[\d:]+)", r"\1 \3 \2"),  # PM 2:30
    (r"^(\d{8})[T _](\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),  # 20240131T143000
    (r"^(\D+\d\d?) (\d\d:.*) (\d{4})$", r"\1 \3 \2"),  # Wed Jan 31 14:30:00 2024
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日.]?|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_MONTH_NAME = re.compile(r"(?=.{6,40}$).*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_OFFSET = re.compile(r"(?:Z|UTC|GMT|(?:UTC|GMT)? ?([+-])([01]?\d):?([0-5]\d)?)(?: ?[A-Z]{3,4}|\[.*\])?", re.IGNORECASE)
_YEARS = range(1900, 2200)
_SPREADSHEET_DAYS = (25_569, 80_000)
_UNIX_SECONDS = (3e8, 7e9)
_SAMPLE_ROWS = 50
_MOST_OFFSETS_OF_A_ZONE = 2
_MOST_YEARS_OF_BILLS = 12


def stamp_parts(cells: pd.Series) -> set[str]:
    """Which of "date" and "clock" the first cells of a column hold; "number" for times as numbers."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        cells = cells.dropna().dt.tz_localize(None)
        return {"date"} if (cells == cells.dt.normalize()).all() else {"date", "clock"}
    text = cells.dropna().head(_SAMPLE_ROWS).astype("str").str.strip()
    if text.empty:
        return set()
    parts = _split(text)
    is_date = [
        any(form.match(date) for form in (_YEAR_LAST, _MONTH_NAME)) or bool(_YEAR_FIRST.fullmatch(date))
        for date in parts["date"]
    ]
    shares = {"date": np.mean(is_date), "clock": (parts["clock"] != "").mean()}
    found = {part for part, share in shares.items() if share > 0.5}
    if "date" in found and (parts["clock"].str.strip("0:") == "").all() and parts["date"].duplicated().any():
        return {"date"}
    if not found and _from_numbers(parse_numbers(text.to_frame("t"), "t", small=True))["wall"].notna().mean() > 0.5:
        return {"number"}
    return found


def read_stamps(table: pd.DataFrame, columns: Sequence[str], day_first: bool | None) -> pd.DataFrame:
    """`wall` (NaT if unreadable) and `offset_min` (NaN if unstated), from times or from dates and clocks."""
    cells = table[columns[0]]
    if len(columns) == 1 and pd.api.types.is_datetime64_any_dtype(cells):
        wall = cells.dt.tz_localize(None)
        offset = (wall - cells.dt.tz_convert(None)).dt.total_seconds() / 60 if cells.dt.tz else np.nan
        return pd.DataFrame({"wall": wall.dt.round("s").dt.as_unit("us"), "offset_min": offset})
    if len(columns) == 1 and stamp_parts(cells) == {"number"}:
        return _from_numbers(parse_numbers(table, columns[0], small=True))
    parts = _split(cells.astype("str").str.strip())
    if len(columns) == 2:
        clock = _split(table[columns[1]].astype("str").str.strip())
        parts = clock.assign(date=parts["date"].where(clock["clock"] != "", ""))
    if _are_spans(parts):
        parts["zone"] = ""
    order = _date_order(table, columns[0], parts, day_first)
    days = _each_distinct(parts["date"], lambda date: _day(date, order), "datetime64[us]")
    seconds = _each_distinct(parts["clock"], _seconds, "timedelta64[s]")
    offsets = _each_distinct(parts["zone"], _offset_min, "float64")
    return pd.DataFrame({"wall": days + seconds, "offset_min": offsets}, index=table.index)


def _split(text: pd.Series) -> pd.DataFrame:
    sample = text.head(_SAMPLE_ROWS).dropna()
    # The first rows may all be of one morning, so any rare spelling among them calls for every rule.
    if any(re.search(rare, cell) for rare, _ in _RESPELLINGS for cell in sample):
        for rare, usual in _RESPELLINGS:
            text = text.str.replace(rare, usual, regex=True)
    found = compute.extract_regex(pa.array(text.fillna("")), _STAMP)
    parts = {part: compute.struct_field(found, part).to_pandas() for part in ("date", "clock", "zone")}
    return pd.DataFrame(parts).fillna("").set_axis(text.index)


def _are_spans(parts: pd.DataFrame) -> bool:
    """Whether what follows the clock is the end of an interval, as in 01:00-02:00, and not an offset from UTC."""
    if (ends := parts["zone"].nunique()) <= _MOST_OFFSETS_OF_A_ZONE:
        return False
    # An end goes with one start, except at a clock change. An offset goes with any time of day.
    pairs = len(parts[["clock", "zone"]].drop_duplicates())
    return bool(min(ends, parts["clock"].nunique()) > pairs / 2)


def _each_distinct(text: pd.Series, parse: Callable[[str], Any], dtype: str) -> np.ndarray:
    # Ten years of stamps hold only a few thousand dates and a few hundred clock times.
    codes, distinct = pd.factorize(text)
    return np.array([parse(value) for value in distinct], dtype=dtype)[codes]


def _date_order(table: pd.DataFrame, column: str, parts: pd.DataFrame, day_first: bool | None) -> str:
    """How to read dates such as 01/02/24: "dmy", "mdy" or "ymd"."""
    if day_first is not None:
        return "dmy" if day_first else "mdy"
    dates = parts["date"]
    found = [match for date in dates.unique() if (match := _YEAR_LAST.fullmatch(date))]
    first, second, third = ({int(match[group]) for match in found} for group in (1, 3, 4))
    if not found:
        return "ymd"
    # The day changes most often, except in a few readings that are taken on the same days each year.
    is_log = parts["clock"].nunique() > 1 or len(third) > _MOST_YEARS_OF_BILLS
    if is_log and max(third) <= 31 and len(third) > max(len(first), len(second)):
        return "ymd"
    if max(first) > 12 >= max(second) or (found[0][2] == "." and max(second) <= 12):
        return "dmy"
    if max(second) > 12 >= max(first):
        return "mdy"
    raise InputError(
        f"{cell_place(table, column, dates == found[0][0])} could have the day or the month first. "
        "Add --day-first or --month-first."
    )


def _day(text: str, order: str) -> datetime | None:
    try:
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day = map(int, filter(None, match.groups()))
        elif match := _YEAR_LAST.fullmatch(text):
            year, month, day = (int(match[(1, 3, 4)[order.index(part)]]) for part in "ymd")
            if year < 100:
                year += 2000 if year < 70 else 1900
        elif _MONTH_NAME.match(text):
            # The default's year is out of range, so a date without a year is not given one.
            year, month, day = parser.parse(text, default=datetime(4, 1, 1), ignoretz=True).timetuple()[:3]
        else:
            return None
        return datetime(year, month, day) if year in _YEARS else None
    except (ValueError, OverflowError):
        return None


def _seconds(clock: str) -> int | None:
    numbers = [float(part.replace(",", ".")) for part in re.findall(r"\d+(?:[.,]\d+)?", clock)]
    hours, minutes, seconds = [*numbers, 0, 0, 0][:3]
    if "m" in clock.lower() and hours <= 12:
        hours = hours % 12 + 12 * ("p" in clock.lower())
    total = round(hours * 3600 + minutes * 60 + seconds)
    return total if total <= 86400 and minutes < 60 and seconds < 61 else None


def _offset_min(zone: str) -> float:
    # Abbreviations such as CST name several zones, so they count as no offset.
    if not (match := _OFFSET.fullmatch(zone.replace("\u2212", "-"))):
        return np.nan
    return (int(match[2] or 0) * 60 + int(match[3] or 0)) * (-1 if match[1] == "-" else 1)


def _from_numbers(values: pd.Series) -> pd.DataFrame:
    """Spreadsheet day numbers, 202401311200, or Unix time in seconds to nanoseconds."""
    typical = values.median() if values.notna().any() else 0
    for digits, spelling in ((10, "%Y%m%d%H"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
        if 1.99 < typical / 10 ** (digits - 1) < 2.1:
            text = values.where(values.between(0, 1e15)).round().astype("Int64").astype("str")
            wall = pd.to_datetime(text, format=spelling, errors="coerce").dt.as_unit("us")
            if wall.count() > 0.9 * values.count():
                return pd.DataFrame({"wall": wall, "offset_min": np.nan})
    if _SPREADSHEET_DAYS[0] < typical < _SPREADSHEET_DAYS[1]:
        seconds, offset = (values - _SPREADSHEET_DAYS[0]) * 86400, np.nan
    else:
        seconds, offset = values / next((n for n in (1, 1e3, 1e6) if typical / n < _UNIX_SECONDS[1]), 1e9), 0
    wall = pd.to_datetime(seconds.where(seconds.between(*_UNIX_SECONDS)).round(), unit="s")
    return pd.DataFrame({"wall": wall.dt.as_unit("us"), "offset_min": offset})
