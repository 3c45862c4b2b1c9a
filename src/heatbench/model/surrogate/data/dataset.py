"""A corpus, or someone else's table, as runs to learn from. No result gets through as an input."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.results.corpus import MOST_RUNS, RUN_KEYS, Corpus, refuse_quick
from heatbench.base.results.corpus_join import recognised
from heatbench.building.catalog import Catalog, built_in_catalog
from heatbench.building.description import INPUT_NAMES, PLAIN_BOX, SITE_NAMES
from heatbench.building.shape_columns import with_shape_defaults
from heatbench.model.surrogate.data.buildings import TEXT_INPUTS, chosen_inputs, resolve_table
from heatbench.model.surrogate.data.cases import DESCRIPTORS, SEASON_DATES, Cases, Climate, Runs
from heatbench.model.surrogate.data.categories import text_cells, unified
from heatbench.model.surrogate.data.outliers import far_apart, out_of_line
from heatbench.model.surrogate.data.run_columns import read_target, target_column, why_no_input
from heatbench.model.surrogate.data.targets import HEATING, OUTPUTS, Target
from heatbench.tables.account import TableAccount
from heatbench.tables.columns import cell_place, find_column, numbers, parse_numbers, require_column
from heatbench.tables.reader import place

FEWEST_RUNS = 12
MOST_TERMS = 300

# Finds a climate by its weather's hash.
ClimateFinder = Callable[[str], Climate | None]

GEOMETRY = ("footprint_m2", "height_m", "facade_m2", "window_m2", "shape_factor_m2_m3")
_KNOWN_INPUTS = ("climate", *INPUT_NAMES, *PLAIN_BOX, *DESCRIPTORS, *GEOMETRY)
_KNOWN_TEXT = ("climate", *TEXT_INPUTS)
_KNOWN_NUMBERS = set(_KNOWN_INPUTS) - set(_KNOWN_TEXT)


class TooFewRuns(InputError):
    """There is too little in the corpus to fit and validate a surrogate."""


@dataclass(frozen=True)
class Dataset:
    runs: Runs
    # What was made of the table, in sentences.
    account: list[str]


def read_runs(
    table: pd.DataFrame,
    find_climate: ClimateFinder = lambda sha256: None,
    *,
    allow_failed: bool = False,
    target: str = HEATING,
    inputs: Sequence[str] = (),
) -> Runs:
    """`read_dataset` for a DataFrame, without the account."""
    return read_dataset(recognised(table), find_climate, allow_failed=allow_failed, target=target, inputs=inputs).runs


def read_dataset(
    corpus: Corpus,
    find_climate: ClimateFinder,
    *,
    allow_failed: bool = False,
    allow_outliers: bool = True,
    target: str = HEATING,
    inputs: Sequence[str] = (),
) -> Dataset:
    """The finished runs of a corpus. `inputs` names the columns to learn from; by default they are found."""
    refuse_quick(corpus.table, place(corpus.table))
    if len(corpus.table) > MOST_RUNS:
        raise InputError(
            f"{place(corpus.table)}: {len(corpus.table):,} rows are over the limit of {MOST_RUNS:,}. Use fewer."
        )
    distinct = distinct_runs(corpus.table)
    account = TableAccount(list(distinct.columns))
    column = target_column(distinct, target)
    predicted, observed = read_target(distinct, column, account)
    table = _finished_rows(distinct, observed, allow_failed)
    observed = observed[table.index]
    if predicted.is_output and (observed < 0).any():
        raise InputError(
            f"{cell_place(table, column, observed < 0)} is negative. {predicted.words.capitalize()} is 0 or more."
        )
    if len(table) < FEWEST_RUNS:
        raise TooFewRuns(
            f"{place(table)}: {len(table)} runs are too few to fit and validate a surrogate. "
            f"Give at least {FEWEST_RUNS}."
        )
    corpus_of_finished = replace(corpus, table=table)
    columns = _input_columns(corpus_of_finished, column, inputs, account)
    is_whole = {"climate", *INPUT_NAMES} <= set(columns)
    values = pd.DataFrame({n: _read_input(corpus_of_finished, n, source, is_whole) for n, source in columns.items()})
    cases = _cases(corpus_of_finished, values, find_climate)
    if not cases.factors or observed.nunique() == 1:
        varies = f"{predicted.words} is the same in every run" if cases.factors else "no input varies"
        raise TooFewRuns(f"{place(table)}: {varies}, so there is nothing to learn. Vary an input or the climate.")
    if not allow_outliers:
        _refuse_outliers(
            table, {name: columns[name] for name in cases.factors}, cases.table.set_axis(table.index), column, observed
        )

    lines = []
    if repeated := len(corpus.table) - len(distinct):
        lines.append(f"{repeated:,} runs were given twice, and count once.")
    if failed := len(distinct) - len(table):
        lines.append(f"{failed:,} failed runs were left out.")
    if corpus.provenance is None or inputs or column != predicted.column or not predicted.is_output:
        lines += [*account.lines(), *_lone_categories(cases)]
    case_ids = _case_ids(distinct).loc[table.index].to_numpy(dtype=object)
    others = _other_outputs(table, predicted) if cases.has_physics else {}
    are_reference = "fidelity" in table and bool((table["fidelity"] == "reference").all())
    return Dataset(Runs(cases, observed.to_numpy(), case_ids, predicted, others, are_reference), lines)


def _other_outputs(table: pd.DataFrame, target: Target) -> dict[str, np.ndarray]:
    """Those that every run has."""
    found = {name: parse_numbers(table, name) for name in OUTPUTS if name in table and name != target.column}
    return {name: values.to_numpy(float) for name, values in found.items() if (values >= 0).all()}


def distinct_runs(table: pd.DataFrame) -> pd.DataFrame:
    """A run that two joined studies share would otherwise be scored by a model that was trained on it."""
    if not set(RUN_KEYS) <= set(table) or not table.duplicated(RUN_KEYS).any():
        return table
    return table[~table.duplicated([name for name in table if name in (*RUN_KEYS, *_KNOWN_INPUTS, HEATING)])]


def _case_ids(table: pd.DataFrame) -> pd.Series:
    column = find_column(table, "case_id")
    if column and table[column].is_unique and table[column].notna().all():
        return table[column].astype("str")
    return pd.Series(np.arange(1, len(table) + 1), index=table.index).astype("str")


def _finished_rows(table: pd.DataFrame, observed: pd.Series, allow_failed: bool) -> pd.DataFrame:
    holes = observed.isna()
    if status := find_column(table, "status"):
        holes |= table[status].astype("str").str.strip().str.casefold() == "failed"
    if holes.any() and not allow_failed:
        raise InputError(
            f"{place(table, holes.idxmax())}: no result; {holes.sum()} of {len(table)} runs failed. "
            "Holes can bias a model: mend and rerun them, or fit to the rest with --allow-failed."
        )
    return table[~holes]


def _refuse_outliers(
    table: pd.DataFrame, factor_columns: Mapping[str, str], values: pd.DataFrame, target: str, observed: pd.Series
) -> None:
    factors = values[list(factor_columns)]
    suspects = {factor_columns[name]: far_apart(factors[name]) for name in factors.select_dtypes("number")}
    suspects[target] = out_of_line(factors, observed)
    for column, is_wild in suspects.items():
        if is_wild.any():
            others = f", as are {is_wild.sum() - 1} more" if is_wild.sum() > 1 else ""
            raise InputError(
                f"{cell_place(table, column, is_wild)} is far out of line with the other runs{others}, and would "
                "spoil the fit. Check its unit and decimal mark, or remove the row. "
                "If it is right, add --allow-outliers."
            )


def _lone_categories(cases: Cases) -> list[str]:
    lines = []
    for name in cases.inputs.select_dtypes(exclude="number"):
        counts = cases.table[name].value_counts()
        if len(lone := counts.index[counts == 1]) == 1:
            lines.append(f"Only one run has {name} {lone[0]!r}. If that is a slip, mend it and fit again.")
    return lines


def _input_columns(corpus: Corpus, target: str, named: Sequence[str], account: TableAccount) -> dict[str, str]:
    """The table's column for each input, under our name for it where we have one."""
    table = corpus.table
    ours = {column: name for name in _KNOWN_INPUTS if (column := find_column(table, name))}
    if named:
        columns = [require_column(table, name) for name in named]
        if target in columns:
            raise InputError(f"{place(table)}: {target!r} is what is predicted. Leave it out of the inputs.")
    elif corpus.provenance or set(INPUT_NAMES) <= set(ours.values()):
        factors = corpus.provenance["factors"] if corpus.provenance else ()
        columns = [column for column in table if column in ours or column in factors]
    else:
        columns = []
        for column in table:
            if column not in ours and (reason := why_no_input(column) or _why_unusable(table, column)):
                account.leave_out(column, reason)
            else:
                columns.append(column)
    inputs = {ours.get(column, column): column for column in columns if column != target}
    for name, column in inputs.items():
        account.use(column, name)
    return inputs


def _why_unusable(table: pd.DataFrame, column: str) -> str:
    cells = table[column].dropna()
    if cells.empty:
        return "empty"
    return "" if _holds_numbers(table, column) or cells.nunique() <= len(cells) / 2 else "text that seldom repeats"


def _holds_numbers(table: pd.DataFrame, column: str) -> bool:
    return bool(parse_numbers(table, column).count() > table[column].count() / 2)


def _read_input(corpus: Corpus, name: str, column: str, is_whole: bool) -> pd.Series:
    table = corpus.table
    if name in PLAIN_BOX and is_whole:  # a plain box leaves these empty
        return text_cells(table, column, allow_empty=True) if name in _KNOWN_TEXT else numbers(table, column)
    # In someone else's table, a shape may be a number.
    if (name == "shape" or name not in _KNOWN_TEXT) and (name in _KNOWN_NUMBERS or _holds_numbers(table, column)):
        values = numbers(table, column, allow_empty=False)
        if name == "floor_area_m2" and (values <= 0).any():
            raise InputError(f"{cell_place(table, column, values <= 0)} is not above 0. Give the floor area in m2.")
        if name == "orientation_deg" and np.ptp(values) >= 360:
            return values % 360  # or one direction would be learnt as two
        return values
    text = text_cells(table, column, allow_empty=False)
    if name not in ("climate", *SEASON_DATES) and text.nunique() > MOST_TERMS:
        raise InputError(
            f"{place(table)}: {column}: over {MOST_TERMS} categories. Name the input columns with --input."
        )
    return text if corpus.provenance else unified(text)


def _cases(corpus: Corpus, values: pd.DataFrame, find_climate: ClimateFinder) -> Cases:
    table = corpus.table
    if values.shape[1] > MOST_TERMS:
        raise InputError(f"{place(table)}: over {MOST_TERMS} inputs. Name the input columns with --input.")
    climates = _climates(table, values, find_climate)
    catalog = _catalog(corpus, values)
    if catalog:
        values.attrs = table.attrs  # for the line numbers in messages
        resolved = resolve_table(values.filter([*INPUT_NAMES, *PLAIN_BOX]), {}, catalog).set_axis(values.index)
        values = values.assign(**resolved)
        candidates = ["climate", *chosen_inputs(values, catalog)]
    else:
        values = values.drop(columns=list(SITE_NAMES), errors="ignore")
        if describes_whole_buildings(values):
            values = with_shape_defaults(values)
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


def describes_whole_buildings(inputs: pd.DataFrame) -> bool:
    return {"climate", *INPUT_NAMES} <= set(inputs.columns)


def _catalog(corpus: Corpus, values: pd.DataFrame) -> Catalog | None:
    """The programs and envelopes of a table that describes whole buildings."""
    if not describes_whole_buildings(values):
        return None
    stored = (corpus.provenance or {}).get("catalog")
    catalog = Catalog(**stored) if stored else built_in_catalog()
    known = values["function"].isin(catalog.programs) & values["envelope"].isin(catalog.envelopes)
    return catalog if known.all() else None
