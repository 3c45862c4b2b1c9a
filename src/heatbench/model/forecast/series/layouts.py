"""The sensors in a table: one in each column of a wide table, or one under each label of a long table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.model.forecast.series.logs import Log
from heatbench.model.forecast.series.names import sensor_name
from heatbench.tables.columns import find_column, labels, parse_numbers, require_column
from heatbench.tables.names import name_key
from heatbench.tables.reader import decimal_mark, place

MOST_ROOMS = 1000
MOST_POINTS = 5000

VALUE_COLUMNS = ("value", "present value", "point value", "reading", "val", "state", "wert", "数值", "值", "读数")

_UNIT_COLUMNS = ("unit", "units", "unit of measurement", "engineering units", "einheit", "单位")
_ROOM_COLUMNS = [
    f"{thing}{ending}"
    for thing in ("room", "zone", "entity", "sensor", "device", "location", "equipment", "point")
    for ending in ("", "_id", "_name")
] + ["房间", "房间号", "房间名称", "区域", "设备名称"]
_SAMPLE_ROWS = 200
_PLAIN_NUMBER = r"-?[0-9]+(\.[0-9]+)?"


@dataclass(frozen=True)
class LoggedSensor:
    """A column of one log, or of each part of a split export.

    One that is `apart` comes from another source than the room's temperature. A `guessed` one may be dropped.
    """

    column: str
    logs: Sequence[Log]
    apart: bool = False
    guessed: bool = False


@dataclass
class Layout:
    """`by_room` has the sensors under each label of the column of rooms, or under "" if there is no such column.

    `is_long` says that the sensors' names came from a column. `empty` names those without a value in any row.
    """

    by_room: dict[str, dict[str, LoggedSensor]] = field(default_factory=dict)
    is_long: bool = False
    empty: set[str] = field(default_factory=set)
    unread: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, room: str, column: str, log: Log) -> None:
        sensors = self.by_room.setdefault(room, {})
        earlier = sensors[column].logs if column in sensors else []
        sensors[column] = LoggedSensor(column, [*earlier, log])


def layout_of(logs: Sequence[Log], room_option: str | None) -> Layout:
    layout, filled = Layout(), set()
    for log in logs:
        value_column = _value_column(log)
        point_column = _point_column(log, value_column) if value_column else None
        room_column = _room_column(log, room_option, point_column)
        columns = [column for column in log.value_columns if column not in (room_column, point_column)]
        rooms = _rows_by_label(_with_numbers(log, columns), room_column, MOST_ROOMS) if room_column else {"": log}
        if room_column:
            layout.notes.append(f"Each row's room is in {room_column}.")
        if value_column and point_column:
            layout.is_long = True
            layout.notes.append(f"A long table: each row's sensor is in {point_column}, its reading in {value_column}.")
            _add_points(layout, rooms, point_column, value_column, columns)
            continue
        filled |= {column for column in columns if log.table[column].notna().any()}
        layout.empty = (layout.empty | set(columns)) - filled
        for room, rows in rooms.items():
            for column in columns:
                layout.add(room, column, rows)
    layout.notes, layout.unread = list(dict.fromkeys(layout.notes)), list(dict.fromkeys(layout.unread))
    return layout


def _add_points(layout: Layout, rooms: dict[str, Log], point_column: str, value_column: str, others: list[str]) -> None:
    table = next(iter(rooms.values())).table
    unit_column = find_column(table, *_UNIT_COLUMNS)
    attributes = {column: column for column in others if column != value_column and sensor_name(column).option}
    if {"current_temperature", "temperature"} <= set(attributes):
        # Home Assistant's thermostats call their set point "temperature".
        attributes["temperature"] = "target temperature"
    layout.unread += [column for column in others if column not in (value_column, unit_column, *attributes)]
    for room, rows in rooms.items():
        for point, log in _rows_by_label(rows, point_column, MOST_POINTS).items():
            units = log.table[unit_column].dropna().unique() if unit_column else []
            names = {value_column: f"{point} ({units[0]})" if len(units) == 1 else point}
            names |= {column: f"{point} {name}" for column, name in attributes.items() if log.table[column].count()}
            for column, name in names.items():
                own = log.table[[*log.time_columns, column]].rename(columns={column: name})
                layout.add(room, name, replace(log, table=own))


def _with_numbers(log: Log, columns: list[str]) -> Log:
    """Columns of nothing but plain numbers are parsed once, and not once for each room."""
    if decimal_mark(log.table) not in (".", "unstated"):
        return log
    text = [name for name in columns if pd.api.types.is_string_dtype(log.table[name])]
    plain = [name for name in text if log.table[name].dropna().str.fullmatch(_PLAIN_NUMBER).all()]
    return replace(log, table=log.table.assign(**{name: parse_numbers(log.table, name) for name in plain}))


def _rows_by_label(log: Log, column: str, most: int) -> dict[str, Log]:
    groups = log.table[column].groupby(labels(log.table[column]).fillna("unnamed"), sort=False)
    if groups.ngroups > most:
        raise InputError(
            f"{place(log.table)}: {groups.ngroups:,} names in {column} are over the limit of {most}. "
            "Check --room, or split the table."
        )
    return {str(name): log.rows(index) for name, index in groups.groups.items()}


def _value_column(log: Log) -> str | None:
    keys = {name_key(column): column for column in log.value_columns}
    if named := [keys[name_key(name)] for name in VALUE_COLUMNS if name_key(name) in keys]:
        return named[0]
    # Two columns beside the time can only be a label and a value, whatever they are called.
    if len(keys) == 2 and not any(sensor_name(column).option for column in keys.values()):
        return log.value_columns[1] if _is_text(log, log.value_columns[0]) else None
    return None


def _point_column(log: Log, value_column: str) -> str | None:
    """The column whose labels name the most kinds of quantity, if any names one at all."""
    scores = {}
    has_temperatures = any(sensor_name(name).option == "temperature" for name in log.value_columns)
    for column in log.value_columns:
        if column == value_column or sensor_name(column).option or not _is_text(log, column):
            continue
        names = log.table[column].dropna().astype("str").unique()[: MOST_POINTS + 1]
        meant = {sensor_name(name).option for name in names if not sensor_name(name).says_nothing}
        # Beside a column of temperatures, labels are rooms; but a thermostat's own state is its mode.
        if meant and (not has_temperatures or "mode" in meant):
            scores[column] = (len(meant - {None}), len(names))
    unit_column = find_column(log.table, *_UNIT_COLUMNS)
    if scores.pop(unit_column or "", None) and not scores:
        # The labels are codes, and only their units tell a temperature from a humidity.
        return _room_column(log, None, None)
    return max(scores, key=scores.__getitem__, default=None)


def _is_text(log: Log, column: str) -> bool:
    sample = log.table[[column]].dropna()
    sample = sample.iloc[:: len(sample) // _SAMPLE_ROWS + 1]
    return bool(parse_numbers(sample, column, small=True).isna().mean() > 0.5)


def _room_column(log: Log, given: str | None, point_column: str | None) -> str | None:
    if given:
        column = None if given.lower() == "none" else require_column(log.table, given)
        return None if column == point_column else column
    for name in _ROOM_COLUMNS:
        if (column := find_column(log.table, name)) and column != point_column:
            # A column named "room" or "sensor" may also hold the temperature.
            repeats_times = log.stamps["wall"].duplicated().mean() > 0.3
            if name.endswith("_id") or repeats_times or _is_text(log, column):
                return column
    return None
