"""The paper's regressions sampled in PyMC, with its priors and three chains, and their diagnostics."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from heatbench.base.processes import follow_parent
from heatbench.model.surrogate.data.cases import Runs
from heatbench.model.surrogate.data.targets import ANNUAL_HEATING
from heatbench.model.surrogate.models.paper import (
    COEFFICIENT_PRIOR_PRECISION,
    GAMMA_PRIOR,
    PAPER_GROUPS,
    PaperModel,
    response,
)
from heatbench.model.surrogate.models.pymc_session import pymc_session

CHAINS = 3
# Enough for R-hat under 1.01, since the sampler's coordinates are already scaled to the posterior.
_DRAWS = 600
_TUNING_DRAWS = 100
# About a quarter turn of a standard normal, which gives an independent draw in under half of NUTS's gradients.
_PATH_LENGTH = 2.0

_PAPER_TERMS = (
    "intercept",
    "wwr",
    "log_floor_area_m2",
    "activity_w=150",
    "activity_w=200",
    "climate=beijing",
    "climate=shanghai",
    "function=residential",
    "function=commercial",
)
# Section 5 of the paper gives these and no others.
_PUBLISHED = {"beta_6": -2.00, "beta_7": 1.08, "beta_8": 1.20, "precision": 38.0}


@contextmanager
def posteriors_meanwhile(
    models: Mapping[str, PaperModel], runs: Runs, seed: int
) -> Iterator[Iterable[tuple[pd.DataFrame, pd.DataFrame]]]:
    """Start sampling in another process, since it keeps one core for seconds. Gives the draws with their summary."""
    pool = Parallel(2, return_as="generator", initializer=follow_parent, initargs=(os.getpid(),))
    results = pool([delayed(_draws_and_summary)(models, runs, seed)])
    try:
        yield results
    finally:
        with warnings.catch_warnings(action="ignore"):  # of the task that Ctrl-C cancels
            results.close()


def _draws_and_summary(models: Mapping[str, PaperModel], runs: Runs, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    draws = sample_posteriors(models, runs, seed)
    return draws, summarise(draws, models, runs)


def sample_posteriors(models: Mapping[str, PaperModel], runs: Runs, seed: int) -> pd.DataFrame:
    """Draws by model, term, chain and draw. The models share an equation and are sampled side by side."""
    first = next(iter(models.values()))
    named = first.equation.matrix(runs.cases.table)
    matrix = named.to_numpy()
    observed = np.array([response(runs.observed, model.log_shift_kwh_m2) for model in models.values()])
    # The closed form only centres and scales the sampler's coordinates; the density is the paper's own.
    centre = np.array([model.coefficients for model in models.values()])
    residual_sd = np.sqrt([[model.residual_variance] for model in models.values()])
    residuals = observed - centre @ matrix.T
    with pymc_session() as pm, pm.Model():
        steps = pm.Flat("steps", shape=(len(models), first.scale_root.shape[1]))
        offsets = pm.math.dot(steps * residual_sd, first.scale_root.T)
        start = residual_sd[:, 0] ** -2
        precision = pm.Gamma("precision", GAMMA_PRIOR, GAMMA_PRIOR, shape=len(models), initval=start)
        pm.Potential("normal_prior", -COEFFICIENT_PRIOR_PRECISION / 2 * ((centre + offsets) ** 2).sum())
        # The Normal likelihood through its sufficient statistics, so that a draw costs the same at any size.
        cross = pm.math.dot(offsets, matrix.T @ matrix) - 2 * residuals @ matrix
        squares = (residuals**2).sum(axis=1) + (offsets * cross).sum(axis=1)
        pm.Potential("likelihood", (len(runs) * pm.math.log(precision) - precision * squares).sum() / 2)
        variances = _variances(steps.type.shape, len(runs))
        posterior = pm.sample(
            _DRAWS,
            tune=_TUNING_DRAWS,
            chains=CHAINS,
            cores=1,
            step=pm.HamiltonianMC(path_length=_PATH_LENGTH, scaling=variances, is_cov=True, target_accept=0.8),
            initvals=_dispersed_starts(steps.type.shape, seed),
            random_seed=seed,
            progressbar=False,
            compute_convergence_checks=False,
        ).posterior
    coefficients = centre + (posterior["steps"].to_numpy() * residual_sd) @ first.scale_root.T
    values = np.concatenate([coefficients, posterior["precision"].to_numpy()[..., None]], axis=-1)
    index = pd.MultiIndex.from_product(
        [list(models), [*named.columns, "precision"], range(CHAINS), range(_DRAWS)],
        names=["model", "term", "chain", "draw"],
    )
    return pd.DataFrame({"value": values.transpose(2, 3, 0, 1).ravel()}, index=index).reset_index()


def summarise(draws: pd.DataFrame, models: Mapping[str, PaperModel], runs: Runs) -> pd.DataFrame:
    """A row for each model and term: its posterior, R-hat, effective sample size and published value."""
    groups = next(iter(models.values())).equation.groups
    present = {group.casefold() for name in ("climate", "function") for group in groups.get(name, ())}
    symbols = {term: f"beta_{index}" for index, term in enumerate(_PAPER_TERMS)} | {"precision": "precision"}
    # The paper's values say nothing of a study with other climates or functions, nor of another target.
    symbols = symbols if present == set(PAPER_GROUPS) and runs.target == ANNUAL_HEATING else {}
    rows = []
    with pymc_session() as pm:
        for (name, term), values in draws.groupby(["model", "term"], sort=False)["value"]:
            chains = values.to_numpy().reshape(CHAINS, -1)
            observed = response(runs.observed, models[name].log_shift_kwh_m2)
            symbol = symbols.get(term.casefold(), "")
            rows.append(
                {"model": name, "term": term, "symbol": symbol, "mean": chains.mean(), "sd": chains.std()}
                | dict(zip(("low_95", "high_95"), np.quantile(chains, [0.025, 0.975]), strict=True))
                | {"r_hat": float(pm.stats.rhat(chains)), "ess": float(pm.stats.ess(chains))}
                | {"standardised_mean": _standardised(term, chains.mean(), observed)}
                | {"published": _PUBLISHED.get(symbol, np.nan)}
            )
    return pd.DataFrame(rows)


def _variances(shape: tuple[int, int], rows: int) -> np.ndarray:
    """Roughly the posterior variances of the steps and of the log precisions."""
    return np.concatenate([np.ones(shape).ravel(), np.full(shape[0], 2 / rows)])


def _dispersed_starts(shape: tuple[int, int], seed: int) -> list[dict[str, np.ndarray]]:
    return [{"steps": start} for start in np.random.default_rng(seed).normal(0, 3, (CHAINS, *shape))]


def _standardised(term: str, value: float, observed: np.ndarray) -> float:
    """The value had the response been standardised too; the paper does not say whether it was."""
    if term == "precision":
        return value * observed.var()
    return (value - (observed.mean() if term == "intercept" else 0)) / observed.std()


def as_arviz(draws: pd.DataFrame, model: str) -> Any:
    """One model's draws as ArviZ data, with the variables `coefficient` (by `term`) and `precision`."""
    import arviz

    by_term = draws[draws["model"] == model].groupby("term", sort=False)["value"]
    chains = {term: values.to_numpy().reshape(CHAINS, -1) for term, values in by_term}
    precision = chains.pop("precision")
    posterior = {"coefficient": np.stack(list(chains.values()), axis=-1), "precision": precision}
    labels: dict[str, Any] = {"coords": {"term": list(chains)}, "dims": {"coefficient": ["term"]}}
    if arviz.__version__.startswith("0."):  # the last that Python 3.11 gets
        return arviz.from_dict(posterior, **labels)
    return arviz.from_dict({"posterior": posterior}, **labels)
