"""Print the surrogates' errors on runs that no fit and no tuning has seen.

    python scripts/validation/validate_surrogates.py RESULTS

RESULTS holds results folders named fresh, fresh-reference, storeys and new-climates, of the studies in
scripts/validation/studies. Only the first is needed.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from heatbench import load_corpus, load_model
from heatbench.base.results.corpus import CORPUS_FILE
from heatbench.model.surrogate.data.cases import HEATING, PREDICTED_COLUMNS, Prediction, Runs, Surrogate
from heatbench.model.surrogate.data.dataset import read_runs
from heatbench.model.surrogate.league.metrics import score
from heatbench.model.surrogate.league.scoring import BUILT_IN
from heatbench.model.surrogate.league.splits import shuffled_places
from heatbench.model.surrogate.models.bases import physics_outputs
from heatbench.model.surrogate.models.hybrid import Hybrid
from heatbench.pipeline.surrogate.fit import stored_climate

SCORED_ON = {"fresh runs": "fresh", "fresh `reference` runs": "fresh-reference", "other storey counts": "storeys"}
FEW_RUNS = 81
SEEDS = 5
RUNS_IN_NEW_CLIMATE = 20


def runs_in(folder: Path) -> Runs:
    return read_runs(load_corpus(folder), partial(stored_climate, [folder]))


def heading(text: str, *columns: str) -> None:
    names = [*columns, "Runs scored", "CV(RMSE) %", "NMBE %", "90 % coverage"]
    print(f"\n{text}\n\n| {' | '.join(names)} |\n|{' --- |' * len(names)}")


def row(actual: np.ndarray, prediction: Prediction, *labels: object) -> None:
    result = score(actual, *prediction)
    coverage = "" if np.isnan(result["coverage_90_pct"]) else f"{result['coverage_90_pct']:.0f} %"
    cells = [*labels, result["rows"], f"{result['cv_rmse_pct']:.2f}", f"{result['nmbe_pct']:+.2f}", coverage]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def as_users_get(model: Surrogate, runs: Runs) -> Prediction:
    """A hybrid's interval is then for a `reference` run."""
    if isinstance(model, Hybrid):
        return model.predict_outputs(runs.cases, 0.9)[HEATING]
    return model.predict(runs.cases, 0.9)


def physics_alone(runs: Runs) -> Prediction:
    return Prediction(physics_outputs(runs.cases)[HEATING].to_numpy(), *np.full((2, len(runs)), np.nan))


def papers_climates(results: Path) -> None:
    fresh = runs_in(results / "fresh")
    paper = read_runs(load_corpus("paper"), partial(stored_climate, [results / "fresh"]))
    heading("Trained on the paper's corpus", "Scored on", "Model")
    models = {name: fit(paper, 0) for name, fit in BUILT_IN.items()}
    for label, folder in SCORED_ON.items():
        if not (results / folder / CORPUS_FILE).exists():
            print(f"| {label} | not simulated | | | | |")
            continue
        runs = runs_in(results / folder)
        for name, model in models.items():
            row(runs.observed, as_users_get(model, runs), label, f"`{name}`")
        row(runs.observed, physics_alone(runs), label, "physics model alone")
        by_name = load_model().predict(runs.cases.table[[*paper.cases.factors, "storeys"]])
        row(runs.observed, Prediction(*by_name[list(PREDICTED_COLUMNS)].to_numpy().T), label, "shipped, by name")

    heading(f"`hybrid` from {FEW_RUNS} runs of the corpus, on the fresh runs", "Seed")
    for seed in range(SEEDS):
        few = paper.take(shuffled_places(paper.cases.table, seed).argsort()[:FEW_RUNS])
        row(fresh.observed, Hybrid.fit(few, seed).predict(fresh.cases, 0.9), seed)


def new_climates(results: Path) -> None:
    runs, shipped = runs_in(results / "new-climates"), load_model().surrogate
    prediction = np.array(as_users_get(shipped, runs))
    groups = runs.cases.table.groupby("climate", sort=False).indices
    heading("The shipped model in new climates, with no new runs", "Climate", "Degree days [K d]")
    for name, rows in groups.items():
        degree_days = round(runs.cases.climates[name].descriptors["hdd_k_d"])
        row(runs.observed[rows], Prediction(*prediction[:, rows]), name, degree_days)
    row(runs.observed, Prediction(*prediction), "**pooled**", "")

    heading(f"After {RUNS_IN_NEW_CLIMATE} runs in each climate, pooled over its other runs", "Model")
    rest = np.concatenate([rows[RUNS_IN_NEW_CLIMATE:] for rows in groups.values()])
    row(runs.observed[rest], Prediction(*prediction[:, rest]), "shipped, without them")
    for name, refining in (("hybrid", None), ("refined", shipped)):
        parts = [
            Hybrid.fit(runs.take(rows[:RUNS_IN_NEW_CLIMATE]), refining=refining).predict(
                runs.take(rows[RUNS_IN_NEW_CLIMATE:]).cases, 0.9
            )
            for rows in groups.values()
        ]
        row(runs.observed[rest], Prediction(*np.hstack(parts)), f"`{name}`")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    folder = parser.parse_args().results
    if (folder / "new-climates" / CORPUS_FILE).exists():
        new_climates(folder)
    papers_climates(folder)
