"""What a table of real buildings says of each, as the model's inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.base.files import PathLike
from heatbench.building.catalog import DEFAULTS
from heatbench.building.description import SITE_NAMES
from heatbench.building.input_columns import FAULT, read_input, read_inputs
from heatbench.building.input_names import function_names
from heatbench.building.vintages import vintages
from heatbench.model.rating.floor_area import area_beside_footprints_m2, chosen_area_m2, has_plain_area
from heatbench.model.rating.options import RatingOptions
from heatbench.model.rating.property_types import program_of
from heatbench.model.rating.sheet import Sheet
from heatbench.model.surrogate.data.buildings import TEXT_INPUTS
from heatbench.model.surrogate.data.domain import Domain
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.tables.geojson import has_footprints
from heatbench.tables.names import name_key
from heatbench.tables.reader import place, read_table

# As an envelope, the family of the building's own climate zone.
_LOCAL = "local"
_YEARS_BUILT = (1000, 2200)


@dataclass(frozen=True)
class Description:
    # A column for each input that the table or the options give, with NaN where a row does not.
    inputs: pd.DataFrame
    # What the meters are divided by. Beside a footprint, it may differ from the input.
    metered_area_m2: pd.Series
    # As the table words it, or else the function.
    property_type: pd.Series
    # False where no program is like the type. `inputs` then has a stand-in, and only measured peers can rate it.
    has_program: pd.Series
    year_built: pd.Series
    year_column: str | None
    # Whether the year picked any envelope from a family.
    has_family: bool


def described(sheet: Sheet, options: RatingOptions, domain: Domain) -> Description:
    text_inputs = {*TEXT_INPUTS, *domain.levels, "climate"}
    given = _from_options(sheet, options, domain, text_inputs)
    stated_m2 = pd.Series(np.nan, index=sheet.table.index)
    if has_footprints(sheet.table.drop(columns=sheet.ignored)):
        stated_m2 = area_beside_footprints_m2(sheet, options)
    elif options.floor_area or options.area_unit or not has_plain_area(sheet):
        given["floor_area_m2"] = chosen_area_m2(sheet, options)
    wanted = list(dict.fromkeys([*domain.accepted, "floor_area_m2", "year_built"]))
    found = read_inputs(
        sheet.table, sheet.account, wanted, given=given, read_numbers=lambda _, column: sheet.numbers(column)
    )
    columns = {meaning.partition(",")[0]: column for column, meaning in sheet.account.used.items()}
    if FAULT in found:
        sheet.reject(found[FAULT] != "", found.pop(FAULT))
    if unread := [name for name in SITE_NAMES if name in found and name not in domain.accepted]:
        sheet.account.assume("each footprint is a free-standing box of its area, since this model takes no outlines")
        found = found.drop(columns=unread)
    sheet.reject(stated_m2 <= 0, "The floor area is not above 0.")
    if "floor_area_m2" not in found:
        raise sheet.unclear("the floor area", "--floor-area COLUMN")
    sheet.reject(found["floor_area_m2"].isna(), f"{columns.get('floor_area_m2', 'The floor area')} is empty.")
    inputs = {}
    for name in found.columns.drop("year_built", errors="ignore"):
        if name in columns and name in text_inputs:
            inputs[name] = sheet.text(columns[name])
        else:
            is_read = name in text_inputs or name not in columns or pd.api.types.is_float_dtype(found[name])
            inputs[name] = found[name] if is_read else sheet.numbers(columns[name])
    types = pd.Series(inputs.get("function", ""), index=sheet.table.index, dtype="str")
    has_program = pd.Series(True, index=types.index)
    if "function" in domain.accepted:
        functions = _functions(sheet, inputs.get("function"), columns.get("function"), options, domain)
        has_program = functions.notna()
        inputs["function"] = functions.fillna(domain.levels.get("function", [DEFAULTS["function"]])[0])
    given_year = options.year_built or columns.get("year_built")
    years = sheet.number_or_column(given_year, "--year-built", "year_built", lenient=True)
    years = years.where(years.between(*_YEARS_BUILT))
    if options.year_built is not None and years.isna().all():
        raise InputError(f"--year-built: {options.year_built!r} gives no year. Give one such as 1995, or a column.")
    families = vintages(domain.full_catalog.envelopes) if domain.full_catalog else {}
    has_family = "envelope" in inputs and bool(inputs["envelope"].str.lower().isin([_LOCAL, *families]).any())
    if has_family:
        inputs["envelope"] = _by_year(sheet, inputs["envelope"], families, years)
    table = pd.DataFrame(inputs).dropna(axis="columns", how="all").assign(floor_area_m2=inputs["floor_area_m2"])
    area_m2 = stated_m2.fillna(table["floor_area_m2"])
    return Description(table, area_m2, types, has_program, years, sheet.source(given_year), has_family)


def read_climates(
    sheet: Sheet, inputs: pd.DataFrame, model: HeatingModel, weather_dirs: Sequence[PathLike], relative_to: Path
) -> dict[str, Any]:
    """What each climate of the table stands for. A model of one climate needs none named."""
    from heatbench.weather.climate import load_climate

    names = {name_key(name): name for name in model.climates}
    if "climate" not in inputs:
        if len(names) > 1:
            raise sheet.unclear("the climate", "--climate a column, an EPW file, a station or a name")
        if not names:
            return {}
        inputs["climate"] = next(iter(model.climates))
    sheet.reject(inputs["climate"].isna(), "No climate is given.")
    climates: dict[str, Any] = {}
    for cell in inputs["climate"].dropna().unique():
        try:
            known = cell if cell in model.climates else names.get(name_key(cell))
            climates[cell] = known or load_climate(cell, relative_to=relative_to, weather_dirs=weather_dirs)
        except InputError as error:
            sheet.reject(inputs["climate"] == cell, f"climate: {error} By name: {suggest(cell, model.climates)}")
    return climates


def _from_options(sheet: Sheet, options: RatingOptions, domain: Domain, text_inputs: set[str]) -> dict[str, pd.Series]:
    """Each input that an option gives, as a column's name or as one value for all rows."""
    names = {name_key(name): name for name in [*domain.accepted, "climate", "function"]}
    inputs = {}
    for option, value in options.inputs.items():
        if (name := names.get(name_key(option))) is None:
            raise InputError(f"{option}: not an option, or an input of this model. {suggest(option, domain.accepted)}")
        if name == "floor_area_m2":
            raise InputError("floor_area_m2: name the column of floor areas with --floor-area.")
        if value is None or name not in domain.accepted:
            continue
        if column := sheet.source(value):
            inputs[name] = read_input(sheet.table, column, name, sheet.account, lambda _, column: sheet.numbers(column))
        elif name in text_inputs:
            inputs[name] = pd.Series(str(value), index=sheet.table.index, dtype="str")
        else:
            inputs[name] = sheet.number_or_column(value, name)
    return inputs


def _functions(
    sheet: Sheet, kinds: pd.Series | None, column: str | None, options: RatingOptions, domain: Domain
) -> pd.Series:
    catalog = domain.full_catalog
    known = list(catalog.programs) if catalog else domain.levels.get("function", [])
    meanings, mapped = function_names(known), {}
    for kind, function in _function_map(options.function_map).items():
        if name_key(function) not in meanings:
            raise InputError(f"--function-map: {function!r} is not a function. {suggest(function, known)}")
        mapped[name_key(kind)] = meanings[name_key(function)]
    if kinds is None:
        raise sheet.unclear("the function", f"--function a column, or one of {', '.join(known)}")
    programs = {kind: mapped.get(name_key(kind)) or program_of(kind, known) for kind in kinds.dropna().unique()}
    functions = kinds.map(programs).astype("str")
    if column is not None:
        sheet.reject(kinds.isna(), f"{column} is empty.")
    elif functions.isna().any():
        remedy = suggest(kinds.iloc[0], [*known, *sheet.table.columns])
        raise InputError(f"--function: {kinds.iloc[0]!r} is neither a function nor a column. {remedy}")
    return functions


def _function_map(given: Any) -> Mapping[str, str]:
    if given is None or isinstance(given, Mapping):
        return given or {}
    table = read_table(given, as_text=True)
    if [name_key(name) for name in table.columns[1:2]] != ["function"]:
        raise InputError(f"{place(table)}: not a map of functions. Give it two columns, headed type and function.")
    return dict(table.iloc[:, :2].dropna().to_numpy())


def _by_year(
    sheet: Sheet, envelopes: pd.Series, families: dict[str, list[tuple[float, str]]], years: pd.Series
) -> pd.Series:
    """Each family's name replaced by its latest preset that is no newer than the building."""
    is_local, is_dated = envelopes.str.lower() == _LOCAL, years.notna()
    sheet.reject(is_local & ~is_dated, f"The envelope {_LOCAL} needs a year built. Give --year-built.")
    chosen = envelopes.mask(is_local & is_dated, years.map(f"{_LOCAL}-{{:.0f}}".format))
    for family, presets in families.items():
        rows = envelopes.str.lower() == family
        first_years, names = zip(*presets, strict=True)
        reason = f"The envelope {family} needs a year built. Give --year-built, or a preset such as {names[0]}."
        sheet.reject(rows & ~is_dated, reason)
        latest = (np.searchsorted(first_years, years[rows], side="right") - 1).clip(min=0)
        chosen[rows] = np.array(names)[latest]
    return chosen
