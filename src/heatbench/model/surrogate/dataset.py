"""A corpus, or someone else's table, as runs to learn from. No result but heating gets through."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from heatbench.base.columns import cell_place, column_key, find_column, numbers, parse_numbers, require_column
from heatbench.base.errors import InputError
from heatbench.base.tables import place
from heatbench.building.catalog import Catalog, built_in_catalog
from heatbench.building.description import INPUT_NAMES
from heatbench.model.surrogate.buildings import TEXT_INPUTS, chosen_inputs, resolve_table
from heatbench.model.surrogate.cases import DESCRIPTORS, HEATING, Cases, Climate, Runs
from heatbench.model.surrogate.categories import text_cells, unified

FEWEST_RUNS = 12
MOST_RUNS = 200_000
MOST_TERMS = 300

# Finds a climate by its weather's hash.
ClimateFinder = Callable[[str], Climate | None]

_GEOMETRY = ("footprint_m2", "height_m", "facade_m2", "window_m2", "shape_factor_m2_m3")
_KNOWN_INPUTS = ("climate", *INPUT_NAMES, *DESCRIPTORS, *_GEOMETRY)
_KNOWN_TEXT = ("climate", *TEXT_INPUTS)
# Words in the name of a column that is a result of the run, or that only labels it.
_NOT_AN_INPUT = re.compile(
    r"kwh|mwh|btu|energy|consum|emission|unmet|warning|synthetic|sha256|unnamed|(heat|cool)(ing)?_?(load|demand)"
    r"|conditioned|capacity|^output_"
    r"|(^|_)(gj|mj|eui|peak|demand|gas|electricity|cost|time|status|failure|log|basis|fidelity|id|index|name"
    r"|notes?|remarks?|comments?|description|timestamp|fold|split)(_|$)"
    r"|^((case|run|sample|trial|job|simulation|iteration)(_(no|nr|number))?|no|nr|row|(run_)?date)$"
    r"|^(heating|cooling|column_1|y\d*|)$"
)


class TooFewRuns(InputError):
    """There is too little in the corpus to fit and validate a surrogate."""


def read_runs(
    table: pd.DataFrame,
    find_climate: ClimateFinder = lambda sha256: None,
    *,
    allow_failed: bool = False,
    target: str = HEATING,
    inputs: Sequence[str] = (),
) -> Runs:
    """The finished runs of a table. `inputs` names the columns to learn from; by default they are found."""
    if len(table) > MOST_RUNS:
        raise InputError(f"{place(table)}: {len(table):,} rows are over the limit of {MOST_RUNS:,}. Use fewer.")
    target = require_column(table, target, remedy="Or name the column of heating [kWh/m2] with --target.")
    ids = _case_ids(table)
    table = _finished_rows(table, target, allow_failed)
    heating = numbers(table, target)
    if (heating < 0).any():
        raise InputError(f"{cell_place(table, target, heating < 0)} is negative. Heating is 0 or more.")
    if len(table) < FEWEST_RUNS:
        raise TooFewRuns(
            f"{place(table)}: {len(table)} runs are too few to fit and validate a surrogate. "
            f"Give at least {FEWEST_RUNS}."
        )
    columns = _input_columns(table, target, inputs)
    values = pd.DataFrame({name: _read_input(table, name, column) for name, column in columns.items()})
    cases = _cases(table, values, find_climate)
    if not cases.factors or heating.nunique() == 1:
        varies = "heating is the same in every run" if cases.factors else "no input varies"
        raise TooFewRuns(f"{place(table)}: {varies}, so there is nothing to learn. Vary an input or the climate.")
    return Runs(cases, heating.to_numpy(), ids.loc[table.index].to_numpy(dtype=object))


def _case_ids(table: pd.DataFrame) -> pd.Series:
    column = find_column(table, "case_id")
    if column and table[column].is_unique and table[column].notna().all():
        return table[column].astype("str")
    return pd.Series(np.arange(1, len(table) + 1), index=table.index).astype("str")


def _finished_rows(table: pd.DataFrame, target: str, allow_failed: bool) -> pd.DataFrame:
    holes = numbers(table, target).isna()
    if status := find_column(table, "status"):
        holes |= table[status].astype("str").str.strip().str.casefold() == "failed"
    if holes.any() and not allow_failed:
        raise InputError(
            f"{place(table, holes.idxmax())}: no result; {holes.sum()} of {len(table)} runs failed. "
            "Holes can bias a model: mend and rerun them, or fit to the rest with --allow-failed."
        )
    return table[~holes]


def _input_columns(table: pd.DataFrame, target: str, named: Sequence[str]) -> dict[str, str]:
    """The table's column for each input, under our name for it where we have one."""
    ours = {column: name for name in _KNOWN_INPUTS if (column := find_column(table, name))}
    factors = table.attrs.get("provenance", {}).get("factors")
    if named:
        columns = [require_column(table, name) for name in named]
        if target in columns:
            raise InputError(f"{place(table)}: {target!r} is what is predicted. Leave it out of the inputs.")
    elif factors is not None or set(INPUT_NAMES) <= set(ours.values()):
        columns = [column for column in table if column in ours or column in (factors or ())]
    else:
        columns = [column for column in table if column in ours or _looks_like_input(table, column)]
    return {ours.get(column, column): column for column in columns if column != target}


def _looks_like_input(table: pd.DataFrame, column: str) -> bool:
    if _NOT_AN_INPUT.search(re.sub(r"[\W_]+", "_", column.casefold()).strip("_")):
        return False
    cells = table[column].dropna()
    return not cells.empty and (_holds_numbers(table, column) or cells.nunique() <= len(cells) / 2)


def _holds_numbers(table: pd.DataFrame, column: str) -> bool:
    return bool(parse_numbers(table, column).count() > table[column].count() / 2)


def _read_input(table: pd.DataFrame, name: str, column: str) -> pd.Series:
    if name not in _KNOWN_TEXT and (name in _KNOWN_INPUTS or _holds_numbers(table, column)):
        values = numbers(table, column, allow_empty=False)
        if name == "floor_area_m2" and (values <= 0).any():
            raise InputError(f"{cell_place(table, column, values <= 0)} is not above 0. Give the floor area in m2.")
        return values
    text = text_cells(table, column, allow_empty=False)
    if name != "climate" and not column_key(name).startswith("heating") and text.nunique() > MOST_TERMS:
        raise InputError(
            f"{place(table)}: {column}: over {MOST_TERMS} categories. Name the input columns with --input."
        )
    return text if "provenance" in table.attrs else unified(text)


def _cases(table: pd.DataFrame, values: pd.DataFrame, find_climate: ClimateFinder) -> Cases:
    if values.shape[1] > MOST_TERMS:
        raise InputError(f"{place(table)}: over {MOST_TERMS} inputs. Name the input columns with --input.")
    climates = _climates(table, values, find_climate)
    catalog = _catalog(table, values)
    if catalog:
        values.attrs = table.attrs
        resolved = resolve_table(values[list(INPUT_NAMES)], {}, catalog).set_axis(values.index)
        values = values.assign(**resolved)
        candidates = ["climate", *chosen_inputs(values, catalog)]
    else:
        derived = DESCRIPTORS if climates else ()
        candidates = [name for name in values if name not in derived]
    factors = tuple(name for name in candidates if name in values and values[name].nunique() > 1)
    values = values.reset_index(drop=True)
    values.attrs = {}
    return Cases(values, factors, climates, catalog)


def _climates(table: pd.DataFrame, values: pd.DataFrame, find_climate: ClimateFinder) -> dict[str, Climate]:
    if "climate" not in values:
        return {}
    # A model keeps one set of descriptors for each climate, so it could not be told others.
    for key in (key for key in DESCRIPTORS if key in values):
        if (differs := values[key] != values.groupby("climate")[key].transform("first")).any():
            raise InputError(
                f"{place(table, differs.idxmax())}: {key} differs from that of this climate's first row. "
                "Give each year of weather its own climate name."
            )
    climates = {}
    for label, name in values["climate"].drop_duplicates().items():
        sha256 = str(table.at[label, "weather_sha256"]) if "weather_sha256" in table else ""
        descriptors = {key: float(values.at[label, key]) for key in DESCRIPTORS if key in values}
        found = find_climate(sha256) if re.fullmatch(r"[0-9a-f]{64}", sha256) else None
        synthetic = "synthetic_weather" in table and str(table.at[label, "synthetic_weather"]).lower() == "true"
        climates[name] = replace(found or Climate(descriptors, sha256), synthetic=synthetic)
    return climates


def _catalog(table: pd.DataFrame, values: pd.DataFrame) -> Catalog | None:
    """The programs and envelopes of a table that describes whole buildings."""
    if not {"climate", *INPUT_NAMES} <= set(values.columns):
        return None
    stored = table.attrs.get("provenance", {}).get("catalog")
    catalog = Catalog(**stored) if stored else built_in_catalog()
    known = values["function"].isin(catalog.programs) & values["envelope"].isin(catalog.envelopes)
    return catalog if known.all() else None
