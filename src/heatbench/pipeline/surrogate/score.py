"""`score`: entering a surrogate made in any language in a results folder's league."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.results.provenance import producing, why_stale
from heatbench.model.surrogate import files
from heatbench.model.surrogate.data.targets import ANNUAL_HEATING, HEATING
from heatbench.model.surrogate.league.entries import read_case_ids, read_heating
from heatbench.model.surrogate.league.scoring import BUILT_IN, League, league_columns, score_predictions
from heatbench.model.surrogate.league.splits import TRAINING
from heatbench.model.surrogate.league.storage import read_result, write_league
from heatbench.model.surrogate.models.refining import REFINED
from heatbench.tables.account import TableAccount
from heatbench.tables.columns import cell_place, find_column, require_column
from heatbench.tables.reader import TableSource, place, read_table


def score(
    predictions: TableSource | Mapping[str, pd.DataFrame | Path] | None,
    corpus: PathLike,
    *,
    name: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
) -> pd.DataFrame:
    """Score predictions in the folder `corpus`, which `fit` or `contest` wrote, and add them to its league.

    The table has `case_id` and `heating_kwh_m2`, and may have a 90 % interval in `heating_low_kwh_m2` and
    `heating_high_kwh_m2`. A dict of DataFrames or Paths enters several models by name.
    In a fit's folder it may have `split` ("test" if not), and must predict every run that a split holds out.
    In a contest's it may have `task`, and `seed` chooses the test buildings: with no predictions they are returned,
    and with predictions they are simulated, by `jobs` and `scheduler` as in `simulate`.
    Returns the league's new rows, under `name`: by default the file's. `attrs["account"]` says what was read.
    """
    folder, entries = home_expanded(corpus), _named(predictions, name)
    if (folder / files.CONTEST_FILE).is_file():
        from heatbench.pipeline.surrogate.contest import draw_test_buildings
        from heatbench.pipeline.surrogate.contest_scores import score_entries

        if seed is None:
            raise InputError(f"{folder}: a contest draws its test buildings from a seed. Add --seed, such as 1.")
        if not entries:
            return draw_test_buildings(folder, seed, jobs)
        return score_entries(entries, folder, seed, jobs, scheduler)
    if not (folder / files.FIT_FILE).is_file():
        raise InputError(f"{folder}: no splits here. Run `heatbench fit` first, and give the folder it wrote.")
    if not entries or any(option is not None for option in (seed, jobs, scheduler)):
        raise InputError(
            f"{folder}: a fit's test runs are fixed. Give predictions of them, without --seed, --jobs or --scheduler. "
            "For fresh buildings, run `heatbench contest`."
        )
    if taken := entries.keys() & {*BUILT_IN, REFINED}:
        raise InputError(f"{min(taken)!r} is a built-in model's name. Choose another with --name.")
    with producing(folder, "fit", inputs=entries.values(), adding=True):
        if cause := why_stale(folder, "fit"):
            raise InputError(f"{folder}: {cause}. Run `heatbench fit` again.")
        scored = [_scored(source, folder, model) for model, source in entries.items()]
        for league, _ in scored:
            write_league(folder, league, keep_others=True)
    rows = pd.concat([league.table for league, _ in scored], ignore_index=True)
    rows.attrs["account"] = [line for _, account in scored for line in account.lines()]
    return rows


def _named(predictions: Any, name: str | None) -> dict[str, TableSource]:
    # A dict may also be one table's columns.
    if isinstance(predictions, Mapping) and all(isinstance(each, pd.DataFrame | Path) for each in predictions.values()):
        if name:
            raise InputError("--name: it names one model's predictions. Give one table, or leave it out.")
        return dict(predictions)
    if predictions is None:
        return _named({}, name)
    return {name or (Path(predictions).stem if isinstance(predictions, str | os.PathLike) else "outside"): predictions}


def _scored(predictions: TableSource, folder: Path, name: str) -> tuple[League, TableAccount]:
    held_out = _held_out_runs(folder)
    table = read_table(predictions, as_text=True)
    account = TableAccount(list(table.columns))
    given = _read_predictions(table, held_out, account)
    scored = held_out[held_out["split"].isin(given["split"])].merge(given, how="left")
    if (missing := scored[scored[HEATING].isna()]).size:
        case_id, split = missing.iloc[0][["case_id", "split"]]
        raise InputError(
            f"{place(table)}: {len(missing)} held-out runs have no prediction, such as {case_id} of the "
            f"{split} split. Predict every run whose fold is not 0 in {folder / files.SPLITS_FILE}."
        )
    if unscored := len(given) - len(scored):
        account.assume(f"the {unscored:,} rows whose runs their split does not hold out are not to be scored")
    scored.insert(0, "model", name)
    rows = [
        {"model": name, "split": split, "note": "predicted outside heatbench"} | score_predictions(members)
        for split, members in scored.groupby("split", sort=False)
    ]
    return League(pd.DataFrame(rows, columns=league_columns()), scored, pd.DataFrame()), account


def _held_out_runs(folder: Path) -> pd.DataFrame:
    inputs = read_result(folder, files.INPUTS_FILE)
    runs = inputs.filter(["case_id", "climate", "floor_area_m2", HEATING])
    runs = runs.rename(columns={HEATING: ANNUAL_HEATING.simulated_column})
    splits = read_result(folder, files.SPLITS_FILE)
    return splits[splits["fold"] != TRAINING][["split", "fold", "case_id"]].merge(runs)


def _read_predictions(table: pd.DataFrame, held_out: pd.DataFrame, account: TableAccount) -> pd.DataFrame:
    id_column, split_column = require_column(table, "case_id"), find_column(table, "split")
    given = pd.DataFrame({"case_id": read_case_ids(table, account), "split": "test"})
    if not split_column:
        account.assume("the predictions are for the test split")
    else:
        account.use(split_column, "split")
        given["split"] = table[split_column].astype("str").str.strip().str.casefold()
        if (unknown := ~given["split"].isin(held_out["split"])).any():
            remedy = suggest(given["split"][unknown].iloc[0], held_out["split"].unique())
            raise InputError(f"{cell_place(table, split_column, unknown)} is not a split here. {remedy}")
    if (twice := given.duplicated()).any():
        raise InputError(
            f"{cell_place(table, id_column, twice)} is predicted twice. Give one model, and one row for each "
            "run and split."
        )
    return given.join(read_heating(table, account))
