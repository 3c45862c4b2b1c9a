"""`fit`: from a corpus, or anyone's table, to validated surrogates."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from heatbench.base.columns import column_key
from heatbench.base.corpus import CORPUS, CORPUS_FILE, SHIPPED_FOLDER, stored_weather_path
from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.plugins import import_reference
from heatbench.base.progress import progress
from heatbench.base.tables import TableSource, read_table, refuse_overwrite, write_csv
from heatbench.model.surrogate import files
from heatbench.model.surrogate.cases import HEATING, Climate, NotApplicable, Runs
from heatbench.model.surrogate.dataset import read_runs
from heatbench.model.surrogate.domain import Domain
from heatbench.model.surrogate.estimators import EstimatorModel, estimator_maker
from heatbench.model.surrogate.gaussian_process import MOST_EXACT_RUNS
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.league import BUILT_IN, Fitter, League, count_fits, play
from heatbench.model.surrogate.league_files import read_league, write_exports, write_league
from heatbench.model.surrogate.metrics import GUIDELINE_14_CV_RMSE_PCT
from heatbench.model.surrogate.paper import PaperModel
from heatbench.model.surrogate.paper_posterior import posteriors_meanwhile
from heatbench.model.surrogate.refining import REFINED, refiner
from heatbench.model.surrogate.shipped import shipped_climates
from heatbench.model.surrogate.splits import assign_folds
from heatbench.pipeline.corpus import corpus_path
from heatbench.weather.epw import read_epw

_EXAMPLE = "sklearn.ensemble:RandomForestRegressor"


@dataclass(frozen=True)
class FitResult:
    league: pd.DataFrame
    # The default model, fitted to all runs.
    model: HeatingModel
    # None when nothing was written.
    folder: Path | None
    # What the models learned from, in sentences.
    account: list[str]

    def predict(self, buildings: TableSource, level: float = 0.9, **options: Any) -> pd.DataFrame:
        return self.model.predict(buildings, level, **options)


def fit(
    source: TableSource,
    out: PathLike | None = None,
    *,
    allow_failed: bool = False,
    target: str = HEATING,
    inputs: Sequence[str] = (),
    surrogates: Sequence[Any] | Mapping[str, Any] = (),
    seed: int = 0,
) -> FitResult:
    """Fit the surrogates to a corpus, and score them on runs held out.

    `source` is a results folder, a shipped corpus's name, or a table (a file or a DataFrame) whose `target`
    column is heating in kWh/m2. Results go to `out`: by default the results folder itself, `NAME-fit` for a
    file or a shipped corpus, and nowhere for a DataFrame. Work that `out` already holds is not repeated.
    `surrogates` adds scikit-learn-style regressors to the league, as objects or as "module:name".
    """
    entrants = _entrants(surrogates)
    table, home, default_out = _open(source)
    folder = default_out if out is None else home_expanded(out)
    if folder:
        _check_destination(folder, source)
    find_climate = partial(stored_climate, [place for place in (home, folder) if place])
    inputs = [inputs] if isinstance(inputs, str) else inputs
    runs = read_runs(table, find_climate, allow_failed=allow_failed, target=target, inputs=inputs)
    # An adaptive design is tested on the runs that it did not choose.
    check_ids = table.attrs.get("provenance", {}).get("adaptive", {}).get("check_case_ids", [])
    folds = assign_folds(runs.cases.table, seed, pd.Series(runs.case_ids).isin(check_ids).to_numpy())
    basis = ", ".join(table["heating_basis"].dropna().astype("str").unique()) if "heating_basis" in table else ""
    key = _fingerprint(runs, folds, seed)

    # On matrices this small, threads cost more than they give.
    with threadpool_limits(1 if len(runs) <= MOST_EXACT_RUNS else None):
        if folder and _is_fitted(folder, key):
            league, model = read_league(folder), HeatingModel.load(folder)
        else:
            league, model = _fit_built_in(runs, folds, seed, basis, folder, key)
        if entrants:
            theirs = _play(entrants, runs, folds, seed)
            league = pd.concat([league[~league["model"].isin(entrants)], theirs.table], ignore_index=True)
            if folder:
                write_league(folder, theirs, keep_others=True)
    return FitResult(league, model, folder, _account(table, runs, target))


def stored_climate(folders: Sequence[Path], weather_sha256: str) -> Climate | None:
    """The climate with this hash, from the first results folder that keeps it, or else as shipped."""
    for folder in folders:
        if (path := stored_weather_path(folder, weather_sha256)).is_file():
            return Climate.of(read_epw(path))
    return shipped_climates().get(weather_sha256)


def _open(source: TableSource) -> tuple[pd.DataFrame, Path | None, Path | None]:
    """The table, the folder that may keep its weather, and where results go by default."""
    if isinstance(source, pd.DataFrame):
        home = source.attrs.get("folder")
        return read_table(source), Path(home) if home else None, None
    given = home_expanded(source)
    if (given / CORPUS_FILE).is_file():  # even one that is named like a shipped corpus
        path = given / CORPUS_FILE
    else:
        path = given if given.suffix and not given.is_dir() else corpus_path(source)
    table = read_table(path)
    if "format" in table.attrs:
        CORPUS.check(table.attrs, path)
    elif (twin := path.with_name(CORPUS_FILE)).is_file() and "weather_sha256" in table:
        # A CSV of the corpus lacks the study's own programs and envelopes.
        table.attrs["provenance"] = CORPUS.read_parquet(twin).attrs["provenance"]
    return table, path.parent, given if path == given / CORPUS_FILE else Path(f"{path.stem}-fit")


def _check_destination(folder: Path, source: TableSource) -> None:
    if folder.is_file():
        raise InputError(f"{folder}: a file, not a folder. Name a folder for the results.")
    for path in (folder / files.LEAGUE_FILE, *(folder / files.DETAILS_FOLDER).glob("*")):
        refuse_overwrite(path, source)


def _entrants(surrogates: Sequence[Any] | Mapping[str, Any]) -> dict[str, Fitter]:
    if not isinstance(surrogates, Mapping):
        listed = surrogates if isinstance(surrogates, list | tuple) else [surrogates]
        surrogates = {s if isinstance(s, str) else getattr(s, "__name__", type(s).__name__): s for s in listed}
    entrants: dict[str, Fitter] = {}
    for name, source in surrogates.items():
        if name in (*BUILT_IN, REFINED):
            raise InputError(f"surrogate {name!r}: a built-in model, always fitted. Name one of your own.")
        make = estimator_maker(
            name, import_reference(source, "surrogate", _EXAMPLE) if isinstance(source, str) else source
        )
        entrants[name] = partial(EstimatorModel.fit, make=make)
    return entrants


def _fit_built_in(
    runs: Runs, folds: pd.DataFrame, seed: int, heating_basis: str, folder: Path | None, key: str
) -> tuple[pd.DataFrame, HeatingModel]:
    fitters = BUILT_IN | refiner(runs)
    surrogates = {}
    with progress("Fitting to all runs"):
        for name in (name for name in fitters if name != "xgboost"):
            try:
                surrogates[name] = fitters[name](runs, seed)
            except NotApplicable:
                continue
    regressions = {name: surrogate for name, surrogate in surrogates.items() if isinstance(surrogate, PaperModel)}
    with posteriors_meanwhile(regressions, runs, seed) if folder and regressions else nullcontext(()) as posteriors:
        league = _play(fitters, runs, folds, seed)
        with progress("Sampling the paper's regressions"):
            sampled = list(posteriors)
    errors = league.table[league.table["split"] == "5-fold"].set_index("model")["rmse_kwh_m2"]
    default = errors.filter(["hybrid", REFINED]).fillna(np.inf).idxmin()
    domain = replace(Domain.of(runs.cases), takes_new_climates=_carries_to_new_climates(runs, league.table))
    models = {name: HeatingModel(name, surrogate, domain, heating_basis) for name, surrogate in surrogates.items()}
    if folder:
        _clear(folder)
        for draws, coefficients in sampled:
            files.DRAWS.write_parquet(folder / files.DRAWS_FILE, draws)
            write_csv(coefficients, folder / files.COEFFICIENTS_FILE)
        write_exports(folder, runs, folds)
        write_league(folder, league, keep_others=False)
        for name, model in models.items():
            model.save(files.model_path(folder, name))
        files.FIT.write_json(folder / files.FIT_FILE, {"key": key, "default": default, "models": [*models]})
    return league.table, models[default]


def _carries_to_new_climates(runs: Runs, league: pd.DataFrame) -> bool:
    errors_pct = league.query("model == 'hybrid' and split == 'new-climate'")["cv_rmse_pct"]
    return runs.cases.has_physics or bool((errors_pct <= GUIDELINE_14_CV_RMSE_PCT).any())


def _play(fitters: Mapping[str, Fitter], runs: Runs, folds: pd.DataFrame, seed: int) -> League:
    with progress("Validating surrogates", len(fitters) * count_fits(folds)) as advance:
        return play(fitters, runs, folds, seed, advance)


def _clear(folder: Path) -> None:
    """Remove what an earlier fit wrote and this one may not replace."""
    stale = [files.model_path(folder, name) for name in (*BUILT_IN, REFINED)]
    for path in (
        folder / files.FIT_FILE,
        folder / files.DRAWS_FILE,
        folder / files.COEFFICIENTS_FILE,
        *stale,
    ):
        path.unlink(missing_ok=True)


def _fingerprint(runs: Runs, folds: pd.DataFrame, seed: int) -> str:
    """A hash of all that decides a fit: the runs, their weather and programs, the seed and our own code."""
    cases = runs.cases
    weather = [climate.weather_sha256 for climate in cases.climates.values()]
    digest = hashlib.sha256(repr((seed, [*cases.table], weather, cases.has_physics, cases.catalog)).encode())
    rows = cases.table.assign(**{HEATING: runs.heating_kwh_m2, "case_id": runs.case_ids, "test_fold": folds["test"]})
    digest.update(np.asarray(pd.util.hash_pandas_object(rows, index=False)).tobytes())
    code = Path(files.__file__).parent
    for path in sorted([*code.rglob("*.py"), *(SHIPPED_FOLDER / files.MODELS_FOLDER).glob("*")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _is_fitted(folder: Path, key: str) -> bool:
    try:
        record = files.FIT.read_json(folder / files.FIT_FILE)
    except InputError:
        return False
    names = (files.LEAGUE_FILE, files.PREDICTIONS_FILE, files.ERRORS_FILE, files.LEARNING_CURVES_FILE)
    paths = [folder / name for name in (*names, files.INPUTS_FILE, files.SPLITS_FILE)]
    paths += [files.model_path(folder, name) for name in record["models"]]
    return record["key"] == key and all(path.is_file() for path in paths)


def _account(table: pd.DataFrame, runs: Runs, target: str) -> list[str]:
    cases = runs.cases
    lines = [f"Fitted to {len(runs):,} runs that vary {', '.join(cases.factors)}."]
    if len(runs) < len(table):
        lines.append(f"{len(table) - len(runs):,} failed runs were left out.")
    if cases.catalog is None and "provenance" not in table.attrs:
        used = {column_key(name) for name in (*cases.table, target)}
        if unused := [name for name in table if column_key(name) not in used]:
            lines.append(f"Not used as inputs: {', '.join(unused)}. To choose them yourself, use --input.")
        for name in cases.table.select_dtypes(exclude="number"):
            counts = cases.table[name].value_counts()
            if len(lone := counts.index[counts == 1]) == 1:
                lines.append(f"Only one run has {name} {lone[0]!r}. If that is a slip, mend it and fit again.")
    if not cases.has_physics:
        lacking = "weather" if cases.catalog else "building description"
        lines.append(f"With no {lacking} at hand, hybrid is a Gaussian process alone.")
    return lines
