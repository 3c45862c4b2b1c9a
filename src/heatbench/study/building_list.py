"""`method = "table"`: a user's list of buildings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.building.description import SITE_NAMES
from heatbench.building.input_columns import FAULT, account_of, read_inputs
from heatbench.building.variant import Value
from heatbench.tables.names import name_key
from heatbench.tables.reader import place, read_table


@dataclass(frozen=True, slots=True)
class ListedBuilding:
    place: str  # its file and line
    climates: tuple[str, ...]
    inputs: dict[str, Value]  # without those whose cells are empty
    own_cells: dict[str, Any]  # of the columns that are no inputs
    site: dict[str, Value] = field(default_factory=dict)  # its footprint and neighbours, which are no factors
    fault: str = ""  # why its footprint cannot be mended


def read_building_list(
    path: Path, climates: Collection[str], ignore: Sequence[str], storeys: Value | None = None
) -> tuple[list[ListedBuilding], list[str]]:
    """The rows of a table, and its account. Columns to `ignore` are kept as its own, whatever they resemble.

    `storeys` is the study's own value, which a footprint without one needs in order to shade the others.
    """
    table = read_table(path)
    account = account_of(table, ignore)
    try:
        inputs = read_inputs(table, account, usual_storeys=None if isinstance(storeys, str) else storeys)
    except InputError as error:
        raise InputError(_in_study_terms(error)) from None
    # A feature keeps all its properties, so that the corpus can be joined to the survey.
    taken = {column for column in account.used if FAULT not in inputs or column in inputs}
    own = table[[column for column in table if column not in taken]]
    if inputs.drop(columns="climate", errors="ignore").isna().all(axis=None):
        raise InputError(f"{place(table)}: no column is a building input. Add one such as floor_area_m2.")
    own_rows = own.to_dict("index")
    buildings = []
    for label, cells in inputs.to_dict("index").items():
        given = {name: value for name, value in cells.items() if not pd.isna(value)}
        where = place(table, label)
        named = (_climate(given.pop("climate"), climates, where),) if "climate" in given else tuple(climates)
        site, fault = {name: given.pop(name) for name in SITE_NAMES if name in given}, given.pop(FAULT, "")
        buildings.append(ListedBuilding(where, named, given, own_rows.get(label, {}), site, fault))
    return buildings, account.lines()


def _in_study_terms(error: InputError) -> str:
    message = error.args[0].replace("--ignore", 'ignore = ["its heading"] in [design]')
    return str(message.replace("with --storeys", "in [factors]"))


def _climate(cell: object, climates: Collection[str], where: str) -> str:
    if cell in climates:
        return str(cell)
    alike = [name for name in climates if name_key(name) == name_key(str(cell))]
    if len(alike) != 1:
        raise InputError(f"{where}: climate: {cell!r} is not in the study's [climates]. {suggest(cell, climates)}")
    return alike[0]
