"""What a table of real buildings says of each, as the model's inputs."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from heatbench.base.columns import column_key
from heatbench.base.errors import InputError, suggest
from heatbench.base.tables import place, read_table
from heatbench.model.surrogate.buildings import TEXT_INPUTS
from heatbench.model.surrogate.domain import Domain
from heatbench.model.surrogate.rating.measured import floor_area_m2
from heatbench.model.surrogate.rating.options import RatingOptions
from heatbench.model.surrogate.rating.sheet import Sheet

# Only types that are plainly one of the programs. Schools, hotels and hospitals are none of them.
USUAL_TYPES = {
    "office": ("offices", "office building", "financial office", "bank branch", "办公"),
    "residential": (
        *("multifamily", "multifamily housing", "apartment", "apartments", "flats", "housing"),
        *("residence hall/dormitory", "dormitory", "住宅"),
    ),
    "commercial": (
        *("retail", "retail store", "shop", "mall", "shopping mall", "shopping centre", "shopping center"),
        *("enclosed mall", "strip mall", "other - mall", "商业"),
    ),
}
_FUNCTION_COLUMNS = ("function", "primary property type", "property type", "building type", "use", "type")
_YEAR_COLUMNS = ("year_built", "construction_year", "built")
_VINTAGE = re.compile(r"(.+?)-(pre-)?(\d{4})")


def described(sheet: Sheet, options: RatingOptions, domain: Domain) -> pd.DataFrame:
    """A column for each input that the table or the options give, with NaN where a row does not."""
    names = {column_key(name): name for name in [*domain.accepted, "climate", "function"]}
    for unknown in (name for name in options.inputs if column_key(name) not in names):
        raise InputError(f"{unknown}: not an option, or an input of this model. {suggest(unknown, domain.accepted)}")
    given = {names[column_key(name)]: value for name, value in options.inputs.items() if value is not None}
    if "floor_area_m2" in given:
        raise InputError("floor_area_m2: name the column of floor areas with --floor-area.")
    inputs = {"floor_area_m2": floor_area_m2(sheet, options)}
    for name in domain.accepted:
        if name == "function":
            inputs[name] = _functions(sheet, given.get(name), options, domain)
        elif name in (*TEXT_INPUTS, *domain.levels, "climate"):
            inputs[name] = sheet.text_or_column(given.get(name), name)
        elif name not in inputs:
            inputs[name] = sheet.number_or_column(given.get(name), name, name)
    if catalog := domain.full_catalog:
        families = _vintages(catalog.envelopes)
        if inputs["envelope"].str.lower().isin(families).any():
            years = sheet.number_or_column(options.year_built, "--year-built", *_YEAR_COLUMNS)
            inputs["envelope"] = _by_year(sheet, inputs["envelope"], families, years)
        elif options.year_built is not None:
            raise InputError(f"--year-built needs a family. Give --envelope one of: {', '.join(families)}.")
    return pd.DataFrame(inputs).dropna(axis="columns", how="all").assign(floor_area_m2=inputs["floor_area_m2"])


def _functions(sheet: Sheet, given: Any, options: RatingOptions, domain: Domain) -> pd.Series:
    catalog = domain.full_catalog
    known = list(catalog.programs) if catalog else domain.levels.get("function", [])
    meanings = {column_key(kind): function for function in known for kind in (*USUAL_TYPES.get(function, ()), function)}
    for kind, function in _function_map(options.function_map).items():
        if column_key(function) not in meanings:
            raise InputError(f"--function-map: {function!r} is not a function. {suggest(function, known)}")
        meanings[column_key(kind)] = meanings[column_key(function)]
    column = sheet.source(given, *_FUNCTION_COLUMNS)
    if column is None:
        if given is None:
            raise sheet.unclear("the function", [], f"--function a column, or one of {', '.join(known)}")
        if column_key(given) not in meanings:
            remedy = suggest(given, [*known, *sheet.table.columns])
            raise InputError(f"--function: {given!r} is neither a function nor a column. {remedy}")
        return pd.Series(meanings[column_key(given)], index=sheet.table.index)
    kinds = sheet.text(column)
    functions = kinds.map({kind: meanings.get(column_key(kind)) for kind in kinds.dropna().unique()})
    sheet.reject(kinds.isna(), f"{column} is empty.")
    sheet.reject_cells(functions.isna(), column, f"is none of {', '.join(known)}. Map it with --function-map.")
    sheet.account.append(f"Function: {column}.")
    return functions


def _function_map(given: Any) -> Mapping[str, str]:
    if given is None or isinstance(given, Mapping):
        return given or {}
    table = read_table(given, as_text=True)
    if [column_key(name) for name in table.columns[1:2]] != ["function"]:
        raise InputError(f"{place(table)}: not a map of functions. Give it two columns, headed type and function.")
    return dict(table.iloc[:, :2].dropna().to_numpy())


def _vintages(envelopes: Iterable[str]) -> dict[str, list[tuple[float, str]]]:
    """For each family of presets, such as us-5, the first year and name of each, oldest first."""
    families: dict[str, list[tuple[float, str]]] = {}
    for match in filter(None, map(_VINTAGE.fullmatch, envelopes)):
        families.setdefault(match[1].lower(), []).append((-np.inf if match[2] else int(match[3]), match[0]))
    return {family: sorted(presets) for family, presets in families.items()}


def _by_year(
    sheet: Sheet, envelopes: pd.Series, families: dict[str, list[tuple[float, str]]], years: pd.Series
) -> pd.Series:
    """Each family's name replaced by its latest preset that is no newer than the building."""
    chosen = envelopes.copy()
    for family, presets in families.items():
        rows = envelopes.str.lower() == family
        first_years, names = zip(*presets, strict=True)
        reason = f"The envelope {family} needs a year built. Give --year-built, or a preset such as {names[0]}."
        sheet.reject(rows & ~years.between(1000, 2200), reason)
        latest = (np.searchsorted(first_years, years[rows], side="right") - 1).clip(min=0)
        chosen[rows] = np.array(names)[latest]
    return chosen
