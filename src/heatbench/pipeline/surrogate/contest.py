"""`contest`: the files that every entrant gets. contest_scores.py scores the entries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.errors import HeatbenchError, InputError
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.formats import Format
from heatbench.base.keywords import as_list
from heatbench.base.results.corpus import QUICK, Corpus, stored_weather_path
from heatbench.base.results.corpus_join import joined
from heatbench.base.results.folder_lock import claim
from heatbench.base.results.provenance import check_outputs, producing
from heatbench.building.description import FACTOR_NAMES
from heatbench.building.shape_columns import with_shape_defaults
from heatbench.model.surrogate.data.cases import DESCRIPTORS, Climate
from heatbench.model.surrogate.data.dataset import GEOMETRY, read_dataset
from heatbench.model.surrogate.data.shipped import shipped_climates
from heatbench.model.surrogate.data.targets import OUTPUTS
from heatbench.model.surrogate.files import CONTEST_FILE
from heatbench.model.surrogate.models.bases import physics_outputs
from heatbench.pipeline.study.campaign import Campaign
from heatbench.pipeline.study.simulate import simulate
from heatbench.pipeline.surrogate.corpus import corpus_path
from heatbench.sim.corpus.table import write_weather
from heatbench.study.contest import (
    ANNUAL_TASKS,
    HOURLY_TASK,
    TASKS,
    TRAINING_CORPORA,
    check_task,
    contest_study,
    training_pool,
)
from heatbench.tables.writer import write_csv

CONTEST = Format("contest", 1)
WEATHER = Format("contest weather", 1)
TRAINING_CSV, WEATHER_FILE = "training.csv", "weather.parquet"

_FILES = (CONTEST_FILE, TRAINING_CSV, WEATHER_FILE)
_DESCRIBING = ["case_id", "climate", *FACTOR_NAMES, *GEOMETRY, *DESCRIPTORS, "weather_sha256"]
_LARGEST_SEED = 2**31


def contest(
    tasks: str | Sequence[str] = (), out: PathLike = "contest", *, jobs: int | None = None, scheduler: Any = None
) -> pd.DataFrame:
    """Write the training runs of the contest's tasks into the folder `out`, and return them.

    The tasks are all-inputs, unseen-climates, extrapolation, few-runs and hourly; by default, all five. Each row has
    its `task`, the inputs, the physics model's estimates in columns that start with `physics_`, and EnergyPlus's
    answers. Only the runs of `hourly` are simulated, by `jobs` and `scheduler` as in `simulate`: the others ship.
    `score` then draws test buildings, and scores predictions of them.
    """
    chosen, folder = list(dict.fromkeys(as_list(tasks) or TASKS)), home_expanded(out)
    for name in chosen:
        check_task(name)
    check_outputs(folder, "contest", _FILES)
    with claim(folder):
        test_weather = Campaign.open(contest_study(None, QUICK)).climates
        known = shipped_climates() | {weather.sha256: Climate.of(weather) for weather in test_weather.values()}
        pool, climates = _shipped_runs(known)
        parts = {name: ANNUAL_TASKS[name](pool) for name in chosen if name != HOURLY_TASK}
        notes: list[str] = []
        if HOURLY_TASK in chosen:
            answers, notes = simulated_answers(None, folder / "hourly-training", jobs, scheduler)
            parts[HOURLY_TASK] = _estimated(None, folder / "hourly-training-physics", jobs).merge(answers)
        table = pd.concat(parts, names=["task"]).reset_index("task").reset_index(drop=True)
        with producing(folder, "contest", _FILES):
            write_weather(folder, test_weather)
            write_csv(table := _with_weather_files(table, folder), folder / TRAINING_CSV)
            WEATHER.write_parquet(folder / WEATHER_FILE, _hourly_weather(climates))
            CONTEST.write_json(folder / CONTEST_FILE, {"tasks": chosen})
    table.attrs = {"account": notes}
    return table


def draw_test_buildings(folder: Path, seed: int, jobs: int | None) -> pd.DataFrame:
    """Write the seed's test buildings, and return them. EnergyPlus does not run."""
    name = f"test-{checked_seed(seed)}"
    check_outputs(folder, name, [f"{name}.csv"])
    with claim(folder):
        table = _with_weather_files(_estimated(seed, folder / f"{name}-physics", jobs), folder)
        with producing(folder, name, [f"{name}.csv"]):
            write_csv(table, folder / f"{name}.csv")
    table.attrs = {"account": [f"Wrote {len(table)} test buildings to {folder / name}.csv."]}
    return table


def simulated_answers(
    seed: int | None, folder: Path, jobs: int | None, scheduler: Any
) -> tuple[pd.DataFrame, list[str]]:
    """EnergyPlus's results for the runs that finish, and a sentence on any that did not."""
    corpus = simulate(contest_study(seed), folder, jobs=jobs, scheduler=scheduler)
    finished = corpus.loc[corpus["status"] == "ok", ["case_id", "fidelity", *OUTPUTS]]
    if len(finished) < 2:
        raise HeatbenchError(f"{folder}: the runs failed: {corpus['failure'].max()}. See logs/.")
    failed = len(corpus) - len(finished)
    return finished, [f"{failed} of {len(corpus)} runs failed, and are left out."] if failed else []


def checked_seed(seed: int) -> int:
    if not 0 <= seed <= _LARGEST_SEED:
        raise InputError(f"--seed: {seed} is not between 0 and {_LARGEST_SEED}. Use a number in that range.")
    return seed


def _shipped_runs(known: Mapping[str, Climate]) -> tuple[pd.DataFrame, Mapping[str, Climate]]:
    """The annual tasks' runs with the physics model's estimates, and their climates by name."""
    shipped = joined([Corpus.read(corpus_path(name)) for name in TRAINING_CORPORA])
    pool = training_pool(shipped.table).reset_index(drop=True)
    cases = read_dataset(replace(shipped, table=pool), known.get).runs.cases
    described = pool.assign(**cases.table)[_DESCRIBING]  # with the defaults of a shape, where its corpus had none
    estimates = physics_outputs(cases).round(5).add_prefix("physics_")
    return pd.concat([described, estimates, pool[["fidelity", *OUTPUTS]]], axis="columns"), cases.climates


def _estimated(seed: int | None, folder: Path, jobs: int | None) -> pd.DataFrame:
    """Drawn buildings with the physics model's estimates. Their hours stay in the folder."""
    corpus = simulate(contest_study(seed, QUICK), folder, jobs=jobs)
    table = with_shape_defaults(corpus, FACTOR_NAMES)[_DESCRIBING].join(corpus[list(OUTPUTS)].add_prefix("physics_"))
    table.attrs = {}
    return table


def _with_weather_files(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    paths = (stored_weather_path(Path(), sha256) for sha256 in table["weather_sha256"])
    return table.assign(weather_file=[path.as_posix() if (folder / path).is_file() else "" for path in paths])


def _hourly_weather(climates: Mapping[str, Climate]) -> pd.DataFrame:
    """Each climate as the physics model sees it."""
    years = {name: pd.DataFrame(each.forcing.hours).assign(stand_in=each.is_summary) for name, each in climates.items()}
    return pd.concat(years, names=["climate", "hour"]).reset_index()
