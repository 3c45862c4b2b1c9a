"""The buildings of one or several meter tables, each with all that is stated of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.building.description import FACTOR_NAMES
from heatbench.building.input_columns import account_of, read_inputs
from heatbench.model.calibration.meters.table import MeteredBuilding, MeterOptions, building_column, read_meters
from heatbench.model.calibration.priors import OPERATION_LIMITS
from heatbench.tables.columns import cell_place, find_column, labels, numbers
from heatbench.tables.names import name_key, words
from heatbench.tables.reader import TableSource, place

MOST_BUILDINGS = 5000

# One table, which may hold several buildings, or a file for each building.
MeterSource: TypeAlias = TableSource | Sequence[str | os.PathLike[str]]


def meter_sources(meter: MeterSource) -> list[Any]:
    is_files = isinstance(meter, list | tuple) and meter and all(isinstance(item, str | os.PathLike) for item in meter)
    return list(meter) if is_files else [meter]  # type: ignore[arg-type]


def read_portfolio(meter: MeterSource, options: MeterOptions) -> tuple[list[MeteredBuilding], list[str]]:
    """The buildings, and the lines that say how they were read. A table that names no building is named by its file."""
    buildings: dict[str, MeteredBuilding] = {}
    lines: list[str] = []
    for source in meter_sources(meter):
        found, account = read_meters(source, options)
        lines += account.lines()
        for building in found:
            name = building.name or (Path(source).stem if isinstance(source, str | os.PathLike) else "building")
            if name in buildings:
                raise InputError(f"{name}: two files hold this building. Join its readings in one.")
            buildings[name] = replace(building, name=name)
        if len(buildings) > MOST_BUILDINGS:
            raise InputError(f"over {MOST_BUILDINGS:,} buildings. Calibrate them in several parts.")
    return list(buildings.values()), list(dict.fromkeys(lines))


def described(
    buildings: Sequence[MeteredBuilding], table: pd.DataFrame, ignore: Sequence[str]
) -> tuple[list[MeteredBuilding], list[str]]:
    """The buildings with the inputs of their rows in a table, and the lines that say how it was read."""
    account = account_of(table, ignore)
    column = building_column(table, account, repeated=False)
    if column is None and not len(table) == len(buildings) == 1:
        raise InputError(f"{place(table)}: no column names the buildings. Add one headed building.")
    if (climate := find_column(table, "climate")) and climate not in account.reasons and table[climate].nunique() > 1:
        raise InputError(f"{place(table)}: {climate}: one --climate serves all buildings. Calibrate each site apart.")
    keys = labels(table[column]).map(name_key) if column else pd.Series([name_key(buildings[0].name)])
    if column and keys.duplicated().any():
        raise InputError(f"{cell_place(table, column, keys.duplicated())} comes twice. Keep one row for it.")
    own_columns = {name: found for name in OPERATION_LIMITS if (found := find_column(table, name))}
    for name, found in own_columns.items():
        account.use(found, name)
    inputs = read_inputs(table, account, FACTOR_NAMES).assign(**{n: numbers(table, c) for n, c in own_columns.items()})
    rows = {key: inputs.iloc[at].to_dict() for at, key in enumerate(keys)}
    joined = [replace(b, inputs=stated_once(b.inputs, _row_of(b.name, rows, table))) for b in buildings]
    return joined, account.lines()


def stated_once(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    for name in first.keys() & second.keys():
        if first[name] != second[name]:
            raise InputError(f"{name}: given twice, as {first[name]} and as {second[name]}. Remove one.")
    return {**first, **second}


def _row_of(name: str, rows: Mapping[str, Mapping[Any, Any]], table: pd.DataFrame) -> dict[str, Any]:
    """A file such as b4_2018.csv finds the row b4: the longest one that its first words spell."""
    parts = words(name)
    for key in (name_key(name), *(name_key("".join(parts[:count])) for count in range(len(parts) - 1, 0, -1))):
        if key in rows:
            return {str(column): value for column, value in rows[key].items() if pd.notna(value)}
    raise InputError(f"{place(table)}: no row is for the building {name!r}. {suggest(name, rows)}")
