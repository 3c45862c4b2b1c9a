"""The adaptive design: simulate in batches until the surrogate is good enough or the budget is spent."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from heatbench.base.progress import progress
from heatbench.base.results.corpus import CORPUS_FILE, Corpus
from heatbench.base.results.folder_lock import claim
from heatbench.base.results.provenance import producing
from heatbench.model.surrogate.adaptive import grow
from heatbench.model.surrogate.data.cases import HEATING, Cases, Climate
from heatbench.model.surrogate.league.metrics import score
from heatbench.pipeline.study.campaign import Campaign
from heatbench.sim.corpus.table import ADAPTIVE_CSV, input_table
from heatbench.study.design import Case, adaptive_cases
from heatbench.tables.writer import write_csv


def simulate_adaptively(campaign: Campaign, folder: Path) -> pd.DataFrame:
    """The corpus of an adaptive study. Its error is measured on check runs, which are drawn beforehand."""
    design, seed = campaign.study.file.design, campaign.study.file.seed
    budget, target_pct = design.runs or 0, design.target_cv_rmse_pct
    checks, pool = adaptive_cases(campaign.study)
    climates = {name: Climate.of(weather) for name, weather in campaign.climates.items()}
    check_cases = _as_model_cases(checks, climates, campaign)
    corpus = pd.DataFrame()

    def simulate(places: np.ndarray) -> np.ndarray:
        nonlocal corpus
        corpus = campaign.simulate_cases([*checks, *(pool[place] for place in places)], folder)
        return _heating(corpus)[len(checks) :]

    history: list[dict[str, float]] = []
    stopped = "at its budget"
    with claim(folder), progress("Choosing runs", budget) as advance, threadpool_limits(1):
        for _, model in grow(_as_model_cases(pool, climates, campaign), simulate, budget - len(checks), seed):
            actual = _heating(corpus)[: len(checks)]
            if (finished := np.flatnonzero(~np.isnan(actual))).size < 2:
                break
            advance(len(corpus) - (history[-1]["runs"] if history else 0))
            prediction = model.predict(check_cases.take(finished), 0.9)
            history.append({"runs": len(corpus)} | score(actual[finished], *prediction))
            if target_pct and history[-1]["cv_rmse_pct"] <= target_pct:
                stopped = "at its target"
                break
        return _with_history(folder, history, checks, stopped) if history else corpus


def _with_history(folder: Path, history: list[dict[str, float]], checks: list[Case], stopped: str) -> pd.DataFrame:
    """Add to the stored corpus how its runs were chosen."""
    stored, error_pct = Corpus.read(folder / CORPUS_FILE), history[-1]["cv_rmse_pct"]
    adaptive = {
        "check_case_ids": [case.case_id for case in checks],
        "cv_rmse_pct": None if np.isnan(error_pct) else error_pct,
        "stopped": f"The adaptive design stopped {stopped} after {len(stored.table)} runs, with a CV(RMSE) of "
        f"{error_pct:.2f} % on the {len(checks)} that it did not choose.",
    }
    corpus = replace(stored, provenance={**(stored.provenance or {}), "adaptive": adaptive})
    with producing(folder, "corpus", adding=True):
        corpus.write(folder / CORPUS_FILE)
        write_csv(pd.DataFrame(history).rename(columns={"rows": "check_runs"}), folder / ADAPTIVE_CSV)
    return corpus.to_frame()


def _heating(corpus: pd.DataFrame) -> np.ndarray:
    return corpus[HEATING].where(corpus["status"] == "ok").to_numpy()


def _as_model_cases(cases: list[Case], climates: dict[str, Climate], campaign: Campaign) -> Cases:
    derived = pd.DataFrame(campaign.modeller.derived(case) | climates[case.climate].descriptors for case in cases)
    table = input_table(campaign.study, cases).drop(columns="case_id").join(derived)
    catalog = None if campaign.study.file.template else campaign.study.catalog
    return Cases(table, tuple(campaign.study.varied), climates, catalog)
