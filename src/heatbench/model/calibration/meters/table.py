"""Reading a table of bills or of time steps, for one building or several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.building.description import FACTOR_NAMES
from heatbench.building.input_columns import account_of, read_inputs
from heatbench.building.meters import Meter, find_meters, given_unit, named_columns, read_meter
from heatbench.model.calibration.meters.periods import Stamp, from_bills, from_series
from heatbench.model.calibration.meters.readings import Readings
from heatbench.tables.account import TableAccount
from heatbench.tables.columns import cell_place, labels, numbers
from heatbench.tables.names import Vocabulary
from heatbench.tables.reader import TableSource, place, read_table
from heatbench.tables.times.series import read_times, refuse_unread
from heatbench.tables.times.stamps import read_stamps, stamp_parts
from heatbench.tables.units import Unit, read_heading

_WORDS = Vocabulary(
    {
        "start": "start, from, begin, beginning, first, von, beginn, 开始, 起始",
        "end": "end, to, until, ending, through, last, bis, ende, 结束, 截止",
        "building": "building, property, site, premises, facility, name, id, meter, mprn, address, 建筑, 名称, 编号",
        "": "no, number, code",
    }
)
_READING_WORDS = Vocabulary(
    {
        "reading": "read, reading, bill, billed, invoice, statement, 抄表, 账单",
        "date": "date, on, 日期",
        "date of reading": "ablesedatum, rechnungsdatum",
        "dial": "read, reading, dial, register, index, cumulative, zählerstand, 读数, 表底",
    }
)
_MONTH_SPELLINGS = ("%b-%y", "%b %y", "%b-%Y", "%b %Y", "%B %Y", "%m/%Y")
_YEAR_AND_MONTH = r"^(\d{4})[-/.年](\d\d?)月?$"


@dataclass(frozen=True)
class MeterOptions:
    """What a user can say about a meter's table. What is None is found by the columns' names and cells."""

    heating: str | Sequence[str] | None = None
    heating_unit: str | None = None
    ignore: str | Sequence[str] = ()
    day_first: bool | None = None
    timezone: str | None = None


@dataclass(frozen=True)
class MeteredBuilding:
    """Its readings hold NaN where a value is missing, and kWh per m2 if `is_intensity`."""

    name: str
    readings: Readings
    carrier: str
    unit: str
    is_intensity: bool
    from_short_steps: bool
    inputs: dict[str, Any]


def read_meters(source: TableSource, options: MeterOptions) -> tuple[list[MeteredBuilding], TableAccount]:
    """The table's buildings. The one of a table that names none has an empty name."""
    table = read_table(source, as_text=True)
    if table.empty:
        raise InputError(f"{place(table)}: there are no readings. Give a row for each bill or time step.")
    account = account_of(table, options.ignore)
    rows, stamp = _times(table, account, options)
    name_column = building_column(table, account, repeated=True)
    meters = _meters(table, account, options)
    parts_kwh = [_energy(table, meter) for meter in meters]
    rows["kwh"] = pd.concat(parts_kwh, axis="columns").sum(axis="columns", skipna=False)
    main = meters[max(range(len(meters)), key=lambda at: parts_kwh[at].sum())]
    inputs = read_inputs(table, account, FACTOR_NAMES)
    names = labels(table[name_column]) if name_column else pd.Series("", table.index)
    may_be_dial = "dial" in _READING_WORDS.meanings(main.column)
    buildings = []
    for name, own in rows.groupby(names, sort=False):
        if "start" in own:
            readings = from_bills(table, own, account, may_be_dial=may_be_dial)
        else:
            readings = from_series(table, own, account, stamp, may_be_dial=may_be_dial)
        if main.period == "day" and not readings.is_daily:
            readings = replace(readings, kwh=readings.kwh * readings.lengths_d)
        stated = one_value_each(table, inputs.loc[own.index])
        is_summed = len(own) > 1.5 * len(readings)
        buildings.append(
            MeteredBuilding(str(name), readings, main.carrier, str(main.unit), main.is_intensity, is_summed, stated)
        )
    return buildings, account


def building_column(table: pd.DataFrame, account: TableAccount, *, repeated: bool) -> str | None:
    """The column that names each row's building. With `repeated`, one that differs in every row numbers bills."""
    for column in account.free(table):
        reading = _WORDS.read(column)
        if reading.meanings != {"building"} or reading.unknown:
            continue
        if repeated and not 0 < table[column].nunique() <= len(table) / 2:
            continue
        if table[column].isna().any():
            raise InputError(f"{cell_place(table, column, table[column].isna())} names no building. Fill it in.")
        account.use(column, "building")
        return column
    return None


def one_value_each(table: pd.DataFrame, inputs: pd.DataFrame) -> dict[str, Any]:
    """The inputs that one building's rows give."""
    stated = {}
    for name in inputs:
        values = inputs[name].dropna().drop_duplicates()
        if len(values) > 1:
            raise InputError(
                f"{place(table, values.index[1])}: {name} differs between the rows of one building. Give one value, "
                "or leave its column out with --ignore."
            )
        if len(values):
            stated[str(name)] = values.tolist()[0]
    return stated


def _times(table: pd.DataFrame, account: TableAccount, options: MeterOptions) -> tuple[pd.DataFrame, Stamp]:
    """`start` and `end`, or `time`; and where that time lies in its step."""
    free = table.drop(columns=list(account.reasons))
    for column in free:
        free[column] = _months_as_first_days(free[column])
    start, end = (
        next((c for c in free if _WORDS.meanings(c) & {"start", "end"} == {side} and stamp_parts(free[c])), None)
        for side in ("start", "end")
    )
    if not (start and end):
        times = read_times(free, account, day_first=options.day_first, timezone=options.timezone)
        return pd.DataFrame({"time": times}, table.index), _stamp_of(list(account.used))
    # As one column, since starts such as 01/02/2018 do not show by themselves whether the day is first.
    both = pd.concat([free[start], free[end]]).to_frame(start)
    both.attrs = table.attrs
    walls = read_stamps(both.reset_index(drop=True), [start], options.day_first)["wall"].to_numpy().reshape(2, -1)
    bills = pd.DataFrame({"start": walls[0], "end": walls[1]}, table.index)
    for side, column in (("start", start), ("end", end)):
        refuse_unread(table, [column], bills[side])
        account.use(column, side)
    if (bills["end"] - bills["start"]).median() < pd.Timedelta(hours=23) and bills["start"].dt.hour.any():
        return bills[["start"]].rename(columns={"start": "time"}), "start"
    return bills, "start"


def _months_as_first_days(cells: pd.Series) -> pd.Series:
    """Cells such as 2023-01 or Jan-23 as dates. Any other column stays as it is."""
    head = cells.head(20).astype("str")
    if head.str.match(_YEAR_AND_MONTH).all():
        return cells.astype("str").str.replace(_YEAR_AND_MONTH, r"\1-\2-01", regex=True)
    for spelling in _MONTH_SPELLINGS:
        months = pd.to_datetime(head, format=spelling, errors="coerce")
        # Where the month seldom changes, Jan-23 is a day.
        if months.notna().all() and months.dt.month.nunique() > 2:
            return pd.to_datetime(cells, format=spelling, errors="coerce").dt.strftime("%Y-%m-%d").fillna(cells)
    return cells


def _stamp_of(time_columns: Sequence[str]) -> Stamp:
    for column in time_columns:
        if sides := _WORDS.meanings(column) & {"start", "end"}:
            return "end" if sides == {"end"} else "start"
        meanings = _READING_WORDS.meanings(column)
        if {"reading", "date"} <= meanings or "date of reading" in meanings:
            return "reading"
    return "start"


def _meters(table: pd.DataFrame, account: TableAccount, options: MeterOptions) -> list[Meter]:
    unit, free = given_unit(options.heating_unit), account.free(table)
    in_energy = [column for column in free if (stated := read_heading(column).unit) and stated.factor("kWh")]
    if options.heating:
        columns = named_columns(table, options.heating)
    elif len(free) == 1:
        columns = free
    else:
        try:
            columns = [meter.column for meter in find_meters(table, account, unit)]
        except InputError:
            if len(in_energy) != 1 or in_energy[0] in account.reasons:
                raise
            columns = in_energy  # such as "Consumption (kWh)", which names no carrier
    meters = [_read(table, column, account, unit) for column in columns]
    if len({meter.is_intensity for meter in meters}) > 1:
        raise InputError(f"{place(table)}: some meters are per m2 and some are not. Give all in one way.")
    for meter in meters:
        account.use(meter.column, f"{meter.carrier} in {meter.unit}")
    return meters


def _read(table: pd.DataFrame, column: str, account: TableAccount, unit: Unit | None) -> Meter:
    try:
        return read_meter(table, column, account, unit)
    except InputError:
        if not (unit and unit.factor("m3")):
            raise
        # Heat has no volume, so a column that is said to hold one is gas, whatever its heading says.
        return replace(read_meter(table, "gas", account, unit), column=column)


def _energy(table: pd.DataFrame, meter: Meter) -> pd.Series:
    values = numbers(table, meter.column)
    if (values < 0).any():
        raise InputError(
            f"{cell_place(table, meter.column, values < 0)} is negative. Empty the cell if the reading is missing; "
            "join a corrected bill with the one that it corrects."
        )
    return values * meter.kwh_per_unit
