"""A user's table of buildings, under the inputs' own names and in their units."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.keywords import as_list
from heatbench.building.description import FACTOR_NAMES, INPUT_NAMES, SHAPES, SITE_NAMES
from heatbench.building.input_names import FUNCTION_COLUMNS, QUANTITIES, Match, Quantity, match_input
from heatbench.building.shape_columns import FAULT, USUAL_STOREY_HEIGHT_M
from heatbench.tables.account import TableAccount, listed
from heatbench.tables.columns import find_column, in_unit, numbers, parse_numbers, require_column
from heatbench.tables.geojson import has_footprints
from heatbench.tables.names import name_key
from heatbench.tables.reader import place
from heatbench.tables.unit_symbols import US_CUSTOMARY
from heatbench.tables.units import Unit, read_heading

__all__ = ["ALL_INPUTS", "FAULT", "account_of", "input_name", "read_input", "read_inputs"]

NumberReader = Callable[[pd.DataFrame, str], pd.Series]

ALL_INPUTS = ("climate", *FACTOR_NAMES, *SITE_NAMES)
# Columns that are no inputs, but from which storeys and their height follow.
_GEOMETRY = ("footprint_m2", "height_m")
# A footprint gives these. It gives the direction too, but `orientation_deg`, under that name, turns the whole site.
_OF_FOOTPRINT = ("floor_area_m2", "footprint_m2", "shape", "aspect_ratio", "orientation_deg")
# What surveys call the number of storeys. In other tables these may be the floor that a flat is on.
_SURVEYED_STOREYS = ("floor", "level", "楼层")
_UNITS = {quantity.name: quantity.unit for quantity in QUANTITIES if quantity.unit and not quantity.inverse}


def account_of(table: pd.DataFrame, ignore: str | Sequence[str] = ()) -> TableAccount:
    """A new account, in which the columns to ignore are already left out."""
    account = TableAccount([str(column) for column in table.columns])
    for name in as_list(ignore):
        account.leave_out(require_column(table, name), "as asked")
    return account


def input_name(column: str) -> str | None:
    """Our name for what a column plainly holds: "Stories" gives storeys."""
    match = match_input(column)
    return match.name if match and match.quantity else None


def read_inputs(
    table: pd.DataFrame,
    account: TableAccount,
    wanted: Collection[str] = ALL_INPUTS,
    *,
    given: Mapping[str, pd.Series] | None = None,
    read_numbers: NumberReader = numbers,
    usual_storeys: float | None = None,
) -> pd.DataFrame:
    """A column for each wanted input that the table holds, with NaN for empty cells. Text stays as it is.

    `given` inputs take the place of the table's. Columns that the account has used or left out are passed over.
    A column of numbers that resembles a missing input, and cannot be read as it, is an error.
    Footprints give the floor area, SITE_NAMES and FAULT. They shade each other, so give the whole table.
    Those with neither storeys nor a height get `usual_storeys`, by default the median of the rest.
    """
    inputs = dict(given or {})
    sought = [*wanted, *_GEOMETRY] if set(INPUT_NAMES) <= set(wanted) else list(wanted)
    is_surveyed = "floor_area_m2" in wanted and has_footprints(_free(table, account)) and "footprint_wkt" not in table
    if is_surveyed:
        _leave_out_plans(table, account, has_storeys=usual_storeys is not None or "storeys" in inputs)
        sought = list(dict.fromkeys([*sought, "storeys", "height_m"]))
    if "shape" in sought:
        _leave_out_other_shapes(table, account)
    free = _free(table, account)
    exact = {name: column for name in sought if (column := find_column(free, name))}
    matches = {column: match_input(column) for column in free if column not in exact.values()}
    alike = {column: match for column, match in matches.items() if match and match.name in sought}
    if is_surveyed and not any(match.quantity and match.name == "storeys" for match in alike.values()):
        exact |= {"storeys": column} if (column := find_column(free, "storeys", *_SURVEYED_STOREYS)) else {}
    sources = {}
    for name in sought:
        named = [exact[name]] if name in exact else []
        others = [c for c, match in alike.items() if match.name == name and match.quantity and table[c].notna().any()]
        if name not in inputs and (named or others):
            reader = _surveyed_numbers if is_surveyed and name in ("storeys", "height_m") else read_numbers
            sources[name] = exact.get(name) or _one_of(table, name, others, reader)
            inputs[name] = read_input(table, sources[name], name, account, reader)
        for column in (column for column in named + others if column not in account.used):
            account.leave_out(column, f"{name} is given otherwise")
    result = pd.DataFrame(inputs, index=table.index)
    if is_surveyed:
        from heatbench.building.footprints.survey import surveyed_inputs

        result = surveyed_inputs(table, result, sources, account, usual_storeys)
    elif sought != list(wanted):
        result = _with_storeys(result, sources, account)
        if "floor_area_m2" not in result and (column := sources.get("footprint_m2")) in account.used:
            raise InputError(
                f"{place(table)}: {column} gives no floor area without the storeys. "
                "Add a column of storeys, heights or floor areas, or leave it out with --ignore."
            )
    _refuse_resemblances(table, {c: match for c, match in alike.items() if not match.quantity}, result, account)
    result.attrs = table.attrs
    return result


def _free(table: pd.DataFrame, account: TableAccount) -> pd.DataFrame:
    return table[account.free(table)]


def _leave_out_plans(table: pd.DataFrame, account: TableAccount, *, has_storeys: bool) -> None:
    """A floor area stays only where nothing else tells the storeys."""
    free = _free(table, account)
    has_storeys |= bool({"storeys", "height_m"} & set(map(input_name, free)) or find_column(free, *_SURVEYED_STOREYS))
    for column in free:
        match = match_input(column)
        if input_name(column) == "floor_area_m2" and not has_storeys:
            continue
        if (match.name if match else name_key(column)) in _OF_FOOTPRINT and column != "orientation_deg":
            account.leave_out(column, "the footprint gives it")


def _leave_out_other_shapes(table: pd.DataFrame, account: TableAccount) -> None:
    """GIS programs export a column "Shape", which says "Polygon" in every row."""
    column = find_column(_free(table, account), "shape")
    if column and column != "shape" and not table[column].map(str).map(name_key).isin(map(name_key, SHAPES)).any():
        account.leave_out(column, f"shape is one of {', '.join(SHAPES)}")


def _surveyed_numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """OpenStreetMap's heights may read "12 m". A cell that cannot be read costs only its own row."""
    bare = table[[column]].assign(**{column: table[column].astype("str").str.replace(r"\s*m\s*$", "", regex=True)})
    return parse_numbers(bare, column, small=True)


def read_input(
    table: pd.DataFrame, column: str, name: str, account: TableAccount, read_numbers: NumberReader = numbers
) -> pd.Series:
    """A column that is known to hold the input `name`, in that input's unit."""
    account.use(column, name)
    if name not in _UNITS:
        return table[column]
    values = read_numbers(table, column)
    if name_key(column) == name_key(name) and "%" not in column:
        return values
    unit = read_heading(column).unit
    if unit is None:
        _assume_si(table, column, _UNITS[name], account)
        return values
    quantity = _quantity_in(unit, name)
    if quantity is None or quantity.unit is None:
        raise InputError(f"{place(table)}: {column}: {name} cannot be in {unit}. Give it in {_UNITS[name]}.")
    if quantity.inverse or not np.isclose(unit.convert(1.0, quantity.unit), 1):
        account.use(column, f"{name}, from {unit}")
    values = in_unit(table, column, values, unit, quantity.unit)
    return 1 / values if quantity.inverse else values


def _quantity_in(unit: Unit, name: str) -> Quantity | None:
    return next((q for q in QUANTITIES if q.name == name and q.unit and unit.factor(q.unit)), None)


def _assume_si(table: pd.DataFrame, column: str, unit: str, account: TableAccount) -> None:
    if unit in ("fraction", "degrees"):
        return
    for other in table:
        stated = read_heading(str(other)).unit
        if stated and stated.certain and any(symbol.name in US_CUSTOMARY for symbol in stated.symbols + stated.per):
            raise InputError(
                f"{place(table)}: {column} names no unit, and {other} is not metric. "
                f"End its heading with its unit, such as ({unit})."
            )
    account.assume(f"{column} is in {unit}")


def _one_of(table: pd.DataFrame, name: str, columns: list[str], read_numbers: NumberReader) -> str:
    """The first of the columns that give one input, if the rest agree with it."""
    if len(columns) == 1:
        return columns[0]
    if name == "function" and (usual := find_column(table[columns], *FUNCTION_COLUMNS)):
        return usual
    if name in _UNITS:
        first, *rest = (read_input(table, column, name, TableAccount([]), read_numbers) for column in columns)
        if all(np.allclose(first, other, rtol=0.01, equal_nan=True) for other in rest):
            return columns[0]
    raise InputError(f"{place(table)}: {listed(columns)}: each could be {name}. Leave out all but one with --ignore.")


def _with_storeys(inputs: pd.DataFrame, sources: Mapping[str, str], account: TableAccount) -> pd.DataFrame:
    """The inputs, with what footprints and heights say of those that a row leaves out."""
    if not any(name in inputs for name in _GEOMETRY):
        return inputs
    names = ["floor_area_m2", "storeys", "storey_height_m", *_GEOMETRY]
    area_m2, storeys, storey_height_m, footprint_m2, height_m = (c for _, c in inputs.reindex(columns=names).items())
    from_footprint = (area_m2 / footprint_m2).round().clip(lower=1)
    from_height = (height_m / storey_height_m.fillna(USUAL_STOREY_HEIGHT_M)).round().clip(lower=1)
    filled = {"storeys": storeys.fillna(from_footprint).fillna(from_height)}
    filled["storey_height_m"] = storey_height_m.fillna(height_m / filled["storeys"])
    filled["floor_area_m2"] = area_m2.fillna(footprint_m2 * filled["storeys"])
    height_gives_storeys = height_m.notna() & storeys.isna() & from_footprint.isna()
    if (height_gives_storeys & storey_height_m.isna()).any():
        account.assume(f"storeys of about {USUAL_STOREY_HEIGHT_M} m, where only the height is given")
    served = {
        "footprint_m2": footprint_m2.notna() & (storeys.isna() | area_m2.isna()),
        "height_m": height_gives_storeys | (height_m.notna() & storey_height_m.isna()),
    }
    for name, rows in served.items():
        if name in sources and not rows.any():
            del account.used[sources[name]]
            account.leave_out(sources[name], "it follows from other inputs")
    known = {name: values for name, values in filled.items() if values.notna().any()}
    return inputs.drop(columns=list(_GEOMETRY), errors="ignore").assign(**known)


def _refuse_resemblances(
    table: pd.DataFrame, alike: Mapping[str, Match], inputs: pd.DataFrame, account: TableAccount
) -> None:
    """Passing over such a column would put a default in the place of what the user knows."""
    refused = {}
    for column, match in alike.items():
        is_known = match.name in inputs or (match.name in _GEOMETRY and "storeys" in inputs)
        if is_known:
            continue
        if parse_numbers(table, column, small=True).count() > table[column].count() / 2:
            refused[column] = match.name
        elif table[column].notna().any():
            account.leave_out(column, f"{match.name} takes a number")
    if refused:
        column, name = next(iter(refused.items()))
        unit = "" if _UNITS[name] == "fraction" else f" in {_UNITS[name]}"
        caution = " That is the flow in use, far below a pressure test's." if name == "infiltration_l_s_m2" else ""
        others = f" The same goes for: {listed(list(refused)[1:])}." if len(refused) > 1 else ""
        raise InputError(
            f"{place(table)}: column {column!r} bears on the input {name}, but cannot be read as it. "
            f"Give a column {name}{unit} in its place, or leave it out with --ignore.{caution}{others}"
        )
