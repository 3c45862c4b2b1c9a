"""`score` on a contest's folder: no answer exists until the entries are in."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from heatbench.base.calendar import HOURS_PER_YEAR
from heatbench.base.errors import InputError, suggest
from heatbench.base.files import fingerprint
from heatbench.base.formats import Format
from heatbench.base.results.folder_lock import claim
from heatbench.base.results.hours import HOURLY, HOURLY_FILE, LOAD_COLUMNS
from heatbench.base.results.provenance import check_outputs, producing
from heatbench.model.surrogate.data.cases import PREDICTED_COLUMNS
from heatbench.model.surrogate.data.targets import HEATING
from heatbench.model.surrogate.files import CONTEST_FILE
from heatbench.model.surrogate.league.entries import read_entry, score_hours
from heatbench.model.surrogate.league.metrics import cv_rmse_interval, score
from heatbench.pipeline.surrogate.contest import CONTEST, checked_seed, simulated_answers
from heatbench.study.contest import HOURLY_TASK, contest_study
from heatbench.study.design import design_cases
from heatbench.study.file import load_study
from heatbench.tables.account import TableAccount
from heatbench.tables.columns import cell_place, find_column
from heatbench.tables.reader import TableSource, place, read_table
from heatbench.tables.writer import write_csv

ENTRIES = Format("contest entries", 1)
STANDINGS = Format("contest standings", 1)
STANDINGS_CSV, STANDINGS_FILE = "standings.csv", "standings.parquet"


class Entry(NamedTuple):
    model: str
    task: str
    predictions: pd.DataFrame

    @property
    def digest(self) -> str:
        return fingerprint(self.task, self.predictions.to_numpy(float).tobytes())


def score_entries(
    predictions: Mapping[str, TableSource], folder: Path, seed: int, jobs: int | None, scheduler: Any
) -> pd.DataFrame:
    """Check every entry, then simulate the seed's answers, and add the entries' rows to the standings."""
    tasks = CONTEST.read_json(folder / CONTEST_FILE)["tasks"]
    case_ids = [case.case_id for case in design_cases(load_study(contest_study(checked_seed(seed))))]
    entries, lines = [], []
    for model, source in predictions.items():
        table = read_table(source)
        account = TableAccount(list(table.columns))
        for task, rows in _by_task(table, tasks, account).items():
            entries.append(Entry(model, task, read_entry(rows, case_ids, account, hourly=task == HOURLY_TASK)))
        lines += account.lines()
    check_outputs(folder, "standings", [STANDINGS_CSV, STANDINGS_FILE], predictions.values())
    answers_folder = folder / f"answers-{seed}"
    with claim(folder):
        blind = _blind_digests(entries, answers_folder / "entries.json")
        answers, failures = simulated_answers(seed, answers_folder, jobs, scheduler)
        rows = pd.DataFrame(
            {"model": entry.model, "task": entry.task, "seed": seed, "blind": entry.digest in blind} | scores
            for entry in entries
            for scores in _scores(entry, answers, answers_folder)
        )
        _add_to_standings(rows, folder)
    rows.attrs["account"] = [*dict.fromkeys(lines), *failures]
    if late := ", ".join(rows.loc[~rows["blind"], "model"].unique()):
        rows.attrs["account"].append(
            f"Not blind: {late}. This seed's answers were in the folder already. Draw another seed."
        )
    return rows


def _by_task(table: pd.DataFrame, tasks: Sequence[str], account: TableAccount) -> dict[str, pd.DataFrame]:
    """A table that names no task is for the folder's only one of its kind: with hours, or without."""
    if column := find_column(table, "task"):
        account.use(column, "task")
        names = table[column].astype("str").fillna("").str.strip().str.casefold()
        if (unknown := ~names.isin(tasks)).any():
            remedy = suggest(names[unknown].iloc[0], tasks)
            raise InputError(f"{cell_place(table, column, unknown)} is not a task of this folder. {remedy}")
        if len(table):
            return {name: table[names == name] for name in names.unique()}
    has_hours = find_column(table, "hour") is not None
    possible = [task for task in tasks if (task == HOURLY_TASK) == has_hours]
    if len(possible) != 1:
        raise InputError(f"{place(table)}: it names no task. Add a column `task` with one of: {', '.join(tasks)}.")
    return {possible[0]: table}


def _blind_digests(entries: Sequence[Entry], record: Path) -> list[str]:
    """Those of the entries whose very numbers were in before the first answer was simulated."""
    if not record.parent.exists():
        ENTRIES.write_json(record, {"digests": [entry.digest for entry in entries]})
    return ENTRIES.read_json(record)["digests"] if record.is_file() else []


def _scores(entry: Entry, answers: pd.DataFrame, answers_folder: Path) -> list[dict[str, Any]]:
    given = entry.predictions[entry.predictions.index.isin(answers["case_id"], level="case_id")]
    if entry.task != HOURLY_TASK:
        scores = score(answers[HEATING], *(given[name] for name in PREDICTED_COLUMNS))
        return [{"output": HEATING} | scores | cv_rmse_interval(answers[HEATING], given[HEATING])]
    hours, rows = HOURLY.read_parquet(answers_folder / HOURLY_FILE), []
    for name in LOAD_COLUMNS:
        actual, predicted = (np.asarray(table[name], float).reshape(-1, HOURS_PER_YEAR) for table in (hours, given))
        rows.append({"output": name} | score_hours(actual, predicted) | cv_rmse_interval(actual, predicted))
    return rows


def _add_to_standings(rows: pd.DataFrame, folder: Path) -> None:
    if (folder / STANDINGS_FILE).is_file():
        rows = pd.concat([STANDINGS.read_parquet(folder / STANDINGS_FILE), rows])
    rows = rows.drop_duplicates(["model", "task", "seed", "output"], keep="last")
    with producing(folder, "standings", [STANDINGS_CSV, STANDINGS_FILE]):
        STANDINGS.write_parquet(folder / STANDINGS_FILE, rows)
        write_csv(rows, folder / STANDINGS_CSV)
