"""What each row of a table stands for: which building, where, and in which year. Bills are refused."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from heatbench.base.errors import InputError
from heatbench.model.rating.sheet import Sheet
from heatbench.tables.names import Vocabulary, name_key
from heatbench.tables.reader import place

_IDENTITY_WORDS = Vocabulary(
    {
        "identity": "id, identifier, identification, uprn, bbl, bin, ref, reference, name, address, "
        "编号, 编码, 代码, 名称, 地址",
        "building": "building, bldg, property, site, premises, facility, asset, 建筑, 楼, 项目",
        "": "number, no, nr, key, code",
    }
)
# More rows than a building has years. A value that so many share names an owner, a district or a default.
_MOST_ROWS = 30

_COORDINATE_NAMES = {"latitude": ("latitude", "lat", "纬度"), "longitude": ("longitude", "lon", "long", "lng", "经度")}

_PERIOD_WORDS = Vocabulary(
    {
        "month": "month, mon, quarter, qtr, week, 月份, 月, 年月, 季度",
        "time": "date, period, time, timestamp, day, 日期, 时间, 账期",
        "start": "start, from, begin, 开始, 起始",
        "end": "end, to, until, ending, 结束, 截止",
        "building": "name, address, building, property, site, premises, 名称, 地址, 建筑",
        "": "bill, billing, billed, read, reading, meter, service, invoice, of, no, number, id, calendar",
    }
)
_DATE = r"(?:\d{4}[-/.年]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?/\d{4}|[A-Za-z]{3,9}[- ]\d\d(?:\d\d)?$).*"
_YEAR = r"((?:19|20)\d\d)"
_YEAR_NAMES = "year, data year, reporting year, report year, calendar year, financial year, year ending, 年份, 年度"
_YEAR_COLUMNS = {name_key(name) for name in _YEAR_NAMES.split(",")}
# Twelve bills seldom make exactly 365 days.
_DAYS_IN_A_YEAR = (330, 400)
_REMEDY = "Give one row for each building, with its total for a whole year. If each row is one, give --ignore"


def building_numbers(sheet: Sheet, facts: pd.DataFrame) -> pd.Series:
    """A number for each row, shared by rows that have an ID, a name, an address, or all their `facts`, in common.

    Taking two buildings for one costs little, while taking one for two would let it be its own peer. So any
    match joins rows. The number follows from the facts, so neither meters nor other buildings move it to another fold.
    """
    fact_hashes = pd.util.hash_pandas_object(facts, index=False)
    rows = groups = np.arange(len(facts))
    for key in (*_identifying_columns(sheet), fact_hashes):
        codes = pd.factorize(key)[0]
        is_telling = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] <= _MOST_ROWS)
        links = (groups[is_telling], len(rows) + codes[is_telling])
        graph = coo_array((np.ones(is_telling.sum()), links), shape=(2 * len(rows), 2 * len(rows)))
        joined = pd.factorize(connected_components(graph, directed=False)[1][groups])[0]
        # Names and codes that cut across each other can chain a whole town together.
        groups = np.where(np.bincount(joined)[joined] <= 4 * _MOST_ROWS, len(rows) + joined, groups)
        groups = pd.factorize(groups)[0]
    lowest = fact_hashes.groupby(groups).transform("min")
    # Buildings with the same facts, such as the blocks of one estate, get different numbers.
    twins = pd.Series(groups, index=facts.index).groupby(lowest).rank(method="dense")
    return pd.util.hash_pandas_object(pd.DataFrame({"facts": lowest, "twin": twins}), index=False)


def _identifying_columns(sheet: Sheet) -> Iterator[pd.Series]:
    for column in sheet.table:
        reading = _IDENTITY_WORDS.read(column)
        is_identity = "identity" in reading.meanings or (reading.meanings and not reading.unknown)
        if is_identity and column not in sheet.account.used:
            yield sheet.text(column).str.casefold()


def coordinate_columns(sheet: Sheet) -> dict[str, str]:
    """The columns of latitude and longitude, if there are both."""
    found = {name: column for name, names in _COORDINATE_NAMES.items() if (column := sheet.source(None, *names))}
    return found if len(found) == len(_COORDINATE_NAMES) else {}


def refuse_bills(sheet: Sheet, area_m2: pd.Series) -> None:
    """Stop if the rows are months or bills, and reject those whose dates span no year."""
    free = sheet.account.free(sheet.table)
    readings = {column: _PERIOD_WORDS.read(column) for column in free if sheet.table[column].notna().any()}
    plain = {column: reading.meanings for column, reading in readings.items() if not reading.unknown}
    building = [area_m2, *(sheet.text(column) for column, meanings in plain.items() if meanings == {"building"})]
    for column, reading in readings.items():
        is_timely = reading.meanings - {"building"} or sheet.table[column].head(20).astype("str").str.match(_DATE).all()
        if plain.get(column) == {"month"} or (is_timely and _varies_within_years(sheet.text(column), building)):
            raise InputError(f"{place(sheet.table)}: {column}: each row is only part of a year. {_REMEDY} {column!r}.")
    starts, ends = ([c for c, meanings in plain.items() if meanings - {"time"} == {side}] for side in ("start", "end"))
    if starts and ends:
        start, end = (
            pd.to_datetime(sheet.text(column), format="mixed", errors="coerce", utc=True)
            for column in (starts[0], ends[0])
        )
        days = (end - start).dt.days
        # Read month first, 01/04/2023 to 31/03/2024 would be 15 months.
        day_first = pd.to_datetime(sheet.text(starts[0]), format="mixed", errors="coerce", utc=True, dayfirst=True)
        is_year = days.between(*_DAYS_IN_A_YEAR) | (end - day_first).dt.days.between(*_DAYS_IN_A_YEAR)
        sheet.reject(days.notna() & ~is_year, f"{starts[0]} to {ends[0]} is not a year. Give a whole year's total.")


def year_column(sheet: Sheet) -> str | None:
    """The column that says which year each row's readings are for."""
    free = (column for column in sheet.table if column not in sheet.account.used and column not in sheet.ignored)
    return next((column for column in free if name_key(column) in _YEAR_COLUMNS), None)


def metered_years(sheet: Sheet) -> pd.Series:
    if column := year_column(sheet):
        return sheet.text(column).str.extract(_YEAR)[0]
    return pd.Series(None, index=sheet.table.index, dtype="str")


def _varies_within_years(times: pd.Series, building: list[pd.Series]) -> bool:
    """Whether most rows are of a building that has more times than years."""
    cells = pd.DataFrame({"time": times, "year": times.str.extract(_YEAR)[0]})
    counts = cells.groupby(building, dropna=False).transform("nunique")
    return bool((counts["time"] > counts["year"].clip(lower=1)).mean() > 0.5)
