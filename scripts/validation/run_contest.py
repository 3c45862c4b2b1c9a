"""The contest's table: heatbench's models against tuned XGBoost, a neural network and a plain Gaussian process.

    python scripts/validation/run_contest.py FOLDER [--seed 1] [--jobs 2]

Every rival reads the files that any entrant gets, and is entered twice: with the physics model's estimates and without.
Settings are chosen by cross-validation on the training runs. Simulation resumes if it is stopped.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.stats import loguniform, randint, uniform
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.model_selection import GridSearchCV, GroupKFold, RandomizedSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

import heatbench
from heatbench.base.calendar import HOURS_PER_YEAR
from heatbench.base.results.hours import HOURLY_FILE, LOAD_COLUMNS
from heatbench.building.description import FACTOR_NAMES
from heatbench.model.surrogate.data.cases import PREDICTED_COLUMNS
from heatbench.model.surrogate.data.dataset import read_runs
from heatbench.model.surrogate.data.domain import Domain
from heatbench.model.surrogate.data.targets import HEATING, MAIN_OUTPUTS, OUTPUTS
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.models.hybrid import Hybrid
from heatbench.pipeline.surrogate.contest import WEATHER_FILE
from heatbench.pipeline.surrogate.fit import stored_climate
from heatbench.study.contest import ANNUAL_TASKS, HOURLY_TASK
from heatbench.weather.year import HOURS
from scripts.common.markdown_table import print_markdown

SEARCH_TRIALS, FOLDS = 12, GroupKFold(3)
# Of the training hours, how many each rival learns from. A Gaussian process costs their cube.
MOST_ROWS = {"xgboost": 6000, "network": 6000, "gaussian-process": 400}
# Other columns hold what a climate or an envelope stands for.
LABELS = ["task", "case_id", "weather_sha256", "weather_file", "fidelity", "climate", "envelope"]
WITH_PHYSICS = " + physics"


def xgboost(shape: tuple[int, int]) -> RandomizedSearchCV:
    space = {
        "n_estimators": randint(100, 500),
        "learning_rate": loguniform(0.02, 0.2),
        "max_depth": randint(2, 7),
        "min_child_weight": loguniform(1, 10),
        "subsample": uniform(0.5, 0.5),
        "colsample_bytree": uniform(0.4, 0.6),
        "reg_lambda": loguniform(0.1, 30),
    }
    scoring = "neg_root_mean_squared_error"
    trees = XGBRegressor(max_bin=64, random_state=0)
    return RandomizedSearchCV(trees, space, n_iter=SEARCH_TRIALS, cv=FOLDS, scoring=scoring, random_state=0)


def network(shape: tuple[int, int]) -> GridSearchCV:
    is_small = shape[0] < 5000
    net = MLPRegressor(solver="lbfgs" if is_small else "adam", max_iter=300 if is_small else 40, random_state=0)
    space = {"regressor__hidden_layer_sizes": [(16,), (64, 32)], "regressor__alpha": [0.01, 1, 10]}
    scaled = TransformedTargetRegressor(net, transformer=StandardScaler())
    return GridSearchCV(scaled, space, cv=FOLDS, scoring="neg_root_mean_squared_error")


def gaussian_process(shape: tuple[int, int]) -> GaussianProcessRegressor:
    """Its lengths, one for each feature, maximise the marginal likelihood."""
    kernel = ConstantKernel() * Matern(np.full(shape[1], 10.0), (0.1, 1e4), nu=2.5) + WhiteKernel(0.01)
    return GaussianProcessRegressor(kernel, normalize_y=True, optimizer=most_likely)


def most_likely(loss: Callable, start: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, float]:
    """scikit-learn's own search, stopped when a step gains under 0.1 %."""
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-3})
    return found.x, found.fun


RIVALS = {"xgboost": xgboost, "network": network, "gaussian-process": gaussian_process}


def building_features(buildings: pd.DataFrame) -> pd.DataFrame:
    """Of the physics model's estimates, the years and peaks: with its 24 months, features would outnumber few runs."""
    months = [f"physics_{name}" for name in OUTPUTS if name not in MAIN_OUTPUTS]
    table = buildings.drop(columns=[*LABELS, *OUTPUTS, *months])
    turn_rad, estimates = np.radians(table.pop("orientation_deg")), table.filter(regex="^physics_")
    sizes = table[["floor_area_m2", "footprint_m2", "facade_m2", "window_m2", "height_m", "area_per_person_m2"]]
    days = {name: pd.to_datetime("2001-" + table[name]).dt.day_of_year for name in ("heating_start", "heating_end")}
    table = table.assign(**np.log1p(sizes), **days, **np.sqrt(estimates), sin=np.sin(turn_rad), cos=np.cos(turn_rad))
    return pd.get_dummies(table).astype("float32")


def weather_features(year: pd.DataFrame) -> pd.DataFrame:
    drivers = year.drop(columns=["climate", "hour", "stand_in"])
    slow = drivers[["outdoor_c", "dew_point_c", "roof_w_m2"]]
    recent = [slow.ewm(halflife=hours).mean().add_suffix(f"_{hours}h") for hours in (3, 24)]
    clock = {"clock": HOURS.hour, "weekend": HOURS.day_of_week >= 5, "day": HOURS.day_of_year}
    return pd.concat([drivers, *recent], axis="columns").assign(**clock).astype("float32")


def hour_features(buildings: pd.DataFrame, physics: pd.DataFrame, folder: Path) -> pd.DataFrame:
    years = pd.read_parquet(folder / WEATHER_FILE).groupby("climate")
    weather = {name: weather_features(years.get_group(name)) for name in buildings["climate"].unique()}
    of_buildings = building_features(buildings).filter(regex="^(?!physics_)")
    parts = [
        of_buildings.iloc[np.arange(len(buildings)).repeat(HOURS_PER_YEAR)],
        pd.concat(weather[name] for name in buildings["climate"]),
        np.sqrt(physics[list(LOAD_COLUMNS)]).add_prefix("physics_"),
    ]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis="columns")


def rival_predictions(
    name: str, known: pd.DataFrame, answers: pd.DataFrame, asked: pd.DataFrame, output: str
) -> np.ndarray:
    """Like `hybrid`, a rival learns the square root of the load, less that of the physics estimate if it has one."""
    rows = np.random.default_rng(0).permutation(len(known))[: MOST_ROWS[name]]
    known, answers = known.iloc[rows], answers.iloc[rows]
    varied = known.columns[known.nunique() > 1]
    scaler, base = StandardScaler().fit(known[varied]), f"physics_{output}"
    model = RIVALS[name](known[varied].shape)
    # Folds hold whole buildings, or the hours of one would tune for each other.
    groups = {} if isinstance(model, GaussianProcessRegressor) else {"groups": answers["case_id"].to_numpy()}
    roots = np.sqrt(answers[output].to_numpy()) - np.asarray(known.get(base, 0))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(scaler.transform(known[varied]), roots, **groups)
    blocks = np.array_split(scaler.transform(asked[varied]), 1 + len(asked) // 10_000)
    return (np.concatenate([model.predict(block) for block in blocks]) + np.asarray(asked.get(base, 0))).clip(0) ** 2


def rival_entries(
    features: pd.DataFrame, answers: pd.DataFrame, keys: pd.DataFrame, outputs: tuple[str, ...]
) -> dict[str, pd.DataFrame]:
    """`features` has the rows of `answers`, and then those of `keys`, which are to be predicted."""
    entries = {}
    for suffix, offered in (("", features.filter(regex="^(?!physics_)")), (WITH_PHYSICS, features)):
        known, asked = offered.iloc[: len(answers)], offered.iloc[len(answers) :]
        for name in RIVALS:
            predicted = {output: rival_predictions(name, known, answers, asked, output) for output in outputs}
            entries[name + suffix] = keys.assign(**predicted)
    return entries


def hybrid_predictions(
    training: pd.DataFrame, test: pd.DataFrame, folder: Path, hourly: Path | None = None
) -> pd.DataFrame:
    """Fitted to the task's runs alone. `fit` might choose a refinement of the shipped model, which saw them all."""
    own_runs = training.filter(regex="^(?!physics_|task|weather_file)")
    runs = read_runs(own_runs, cache(partial(stored_climate, [folder])))
    model = HeatingModel("hybrid", Hybrid.fit(runs), Domain.of(runs.cases), "")
    buildings = test.filter(FACTOR_NAMES).assign(climate=test["weather_file"])
    return model.predict(buildings, relative_to=folder, hourly=hourly)


def annual_entries(training: pd.DataFrame, test: pd.DataFrame, folder: Path) -> dict[str, pd.DataFrame]:
    keys, features = test[["case_id"]], building_features(pd.concat([training, test], ignore_index=True))
    return {
        "physics": keys.assign(**{HEATING: test[f"physics_{HEATING}"]}),
        "hybrid": keys.join(hybrid_predictions(training, test, folder)[list(PREDICTED_COLUMNS)]),
    } | rival_entries(features, training, keys, (HEATING,))


def hourly_entries(training: pd.DataFrame, test: pd.DataFrame, folder: Path, seed: int) -> dict[str, pd.DataFrame]:
    answers, physics, test_physics = (
        pd.read_parquet(folder / name / HOURLY_FILE)
        for name in ("hourly-training", "hourly-training-physics", f"test-{seed}-physics")
    )
    physics = pd.concat([physics[physics["case_id"].isin(training["case_id"])], test_physics])
    keys = test_physics[["case_id", "hour"]]
    features = hour_features(pd.concat([training, test], ignore_index=True), physics, folder)
    hybrid_predictions(training, test, folder, path := folder / "hybrid-hours.parquet")
    ours = {"physics": test_physics, "hybrid": keys.join(pd.read_parquet(path)[list(LOAD_COLUMNS)])}
    return ours | rival_entries(features, answers, keys, LOAD_COLUMNS)


def all_entries(folder: Path, seed: int, jobs: int | None) -> dict[str, pd.DataFrame]:
    """For each model, a table for the annual tasks and another for the hours."""
    training = dict(list(heatbench.contest(out=folder, jobs=jobs).groupby("task")))
    test = heatbench.score(None, folder, seed=seed, jobs=jobs)
    print("Training runs:", ", ".join(f"{task} {len(runs)}" for task, runs in training.items()), flush=True)
    by_task = {task: annual_entries(training[task], test, folder) for task in ANNUAL_TASKS}
    hourly = hourly_entries(training[HOURLY_TASK], test, folder, seed)
    return {
        model: pd.concat([by_task[task][model].assign(task=task) for task in by_task], ignore_index=True)
        for model in hourly
    } | {f"{model}, hours": table for model, table in hourly.items()}


def print_tables(standings: pd.DataFrame) -> None:
    bounds = standings[["cv_rmse_pct", "cv_rmse_low_pct", "cv_rmse_high_pct"]].to_numpy()
    cells = ["{} ({} to {})".format(*(f"{pct:.{2 if pct < 10 else 0}f}" for pct in row)) for row in bounds]
    rows, is_hourly = standings.assign(error=cells), standings["task"] == HOURLY_TASK
    for table, across, values in (
        (rows[~is_hourly], "task", ["error"]),
        (rows[is_hourly], "output", ["error", "median_r2"]),
    ):
        wide = table.pivot_table(values, "model", across, aggfunc="first", sort=False)
        wide = wide.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.4f}")
        print_markdown(wide.set_axis([f"{column} {value}" for value, column in wide.columns], axis="columns"))
    coverage = rows[rows["model"] == "hybrid"].set_index("task")["coverage_90_pct"]
    print("Inside hybrid's 90 % interval [%]:", coverage.round().to_dict())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    entries = all_entries(options.folder, options.seed, options.jobs)
    print_tables(heatbench.score(entries, options.folder, seed=options.seed, jobs=options.jobs))


if __name__ == "__main__":
    main()
