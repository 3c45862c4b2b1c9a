"""Rebuild the shipped corpora, climate summaries and models from the built-in studies' results.

    python scripts/release/ship_model.py RESULTS

RESULTS holds a results folder for each of paper, china, climates, inputs and shapes. Run this after any change to the
generator or to the physics model.
"""

import argparse
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench import load_corpus
from heatbench.base.array_files import write_record
from heatbench.base.results.corpus import CORPUS, SHIPPED_FOLDER
from heatbench.model.surrogate import files
from heatbench.model.surrogate.data.cases import Climate, Runs
from heatbench.model.surrogate.data.dataset import read_runs
from heatbench.model.surrogate.data.domain import Domain
from heatbench.model.surrogate.data.shipped import CLIMATES, CLIMATES_PATH
from heatbench.model.surrogate.data.targets import OUTPUT_GROUPS, OUTPUTS
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.league.metrics import score
from heatbench.model.surrogate.models.bases import physics_outputs, usual_corrections, with_physics_outputs
from heatbench.model.surrogate.models.gaussian_process import covering_factors
from heatbench.model.surrogate.models.hybrid import Hybrid
from heatbench.model.surrogate.models.known_errors import PHYSICS_ERRORS, PHYSICS_ERRORS_PATH
from heatbench.model.surrogate.models.paper import PaperModel
from heatbench.pipeline.surrogate.fit import stored_climate

TRAINING_STUDIES = ("paper", "china", "climates", "inputs", "shapes")
# More of the paper's grid would teach little, slow every prediction, and outvote the other studies.
PAPER_RUNS = 270
CLIMATE_FOLDS = 4
# A little over 90 %, since the `reference` runs are all of low boxes.
COVERAGE_SOUGHT = 0.91
SCALES_TRIED = np.geomspace(0.3, 3, 21)


def summarised(climate: Climate) -> Climate:
    return replace(climate, forcing_arrays=climate.forcing.summarised().arrays())


def observed(runs: Runs) -> pd.DataFrame:
    return pd.DataFrame({runs.target.column: runs.observed, **runs.other_outputs})[list(OUTPUTS)]


def physics_errors(reference: Runs) -> dict[str, float]:
    """For each output, the standard deviation that covers 90 % of the physics model's errors where there is a load."""
    actual, physics = np.sqrt(observed(reference)), np.sqrt(physics_outputs(reference.cases))
    errors = ((actual - physics) / usual_corrections(reference.cases.table, physics.to_numpy())).where(actual > 0)
    return {
        name: round(float(covering_factors(errors[list(group)].stack().dropna().to_numpy())), 3)
        for group in OUTPUT_GROUPS.values()
        for name in group
    }


def with_scales(model: Hybrid, scales: np.ndarray | float) -> Hybrid:
    return replace(model, known_errors=replace(model.known_errors, tested_scales=scales))


def interval_scales(runs: Runs, is_reference: np.ndarray) -> dict[str, float]:
    """For each output, the least scale at which intervals hold for `reference` runs in climates held out."""
    folds = pd.factorize(runs.cases.table["climate"])[0] % CLIMATE_FOLDS
    predictions = {scale: [] for scale in SCALES_TRIED}
    for fold in range(CLIMATE_FOLDS):
        model, unseen = Hybrid.fit(runs.take(folds != fold), thorough=True), runs.take(is_reference & (folds == fold))
        for scale, parts in predictions.items():
            outputs = with_scales(model, scale).predict_outputs(unseen.cases, 0.9)
            parts += [
                pd.DataFrame({"output": name, "actual": actual, **outputs[name]._asdict()})
                for name, actual in observed(unseen).items()
            ]
    tables = {scale: pd.concat(parts).query("actual > 0") for scale, parts in predictions.items()}
    scales = {}
    print(f"| Output | CV(RMSE) % in climates held out | 90 % coverage | Scale |\n|{' --- |' * 4}")
    for label, group in OUTPUT_GROUPS.items():
        for scale, table in tables.items():
            result = score(*table[table["output"].isin(group)][["actual", "middle", "low", "high"]].to_numpy().T)
            scales |= dict.fromkeys(group, scale)
            if result["coverage_90_pct"] >= 100 * COVERAGE_SOUGHT:
                break
        print(f"| {label} | {result['cv_rmse_pct']:.2f} | {result['coverage_90_pct']:.0f} % | {scale:.2f} |")
    return scales


def main(results: Path) -> None:
    corpora = {name: load_corpus(results / name) for name in TRAINING_STUDIES}
    for name, corpus in corpora.items():
        corpus.attrs = {"provenance": corpus.attrs["provenance"]}
        CORPUS.write_parquet(SHIPPED_FOLDER / "corpora" / f"{name}.parquet", corpus)
    hourly = cache(partial(stored_climate, [results / name for name in TRAINING_STUDIES]))
    hashes = dict.fromkeys(sha256 for corpus in corpora.values() for sha256 in corpus["weather_sha256"])
    summaries = {sha256: summarised(hourly(sha256)) for sha256 in hashes}
    write_record(CLIMATES_PATH, CLIMATES, summaries)

    errors = physics_errors(read_runs(corpora["inputs"], hourly))
    PHYSICS_ERRORS.write_json(PHYSICS_ERRORS_PATH, {"errors": errors})

    paper = corpora["paper"]
    # The physics model errs most in small buildings, so more of the sample goes to them.
    sample = paper.sample(min(PAPER_RUNS, len(paper)), random_state=0, weights="shape_factor_m2_m3")
    pooled = pd.concat([sample, *(corpora[name] for name in TRAINING_STUDIES[1:])], ignore_index=True)
    pooled.attrs = {"provenance": {"factors": []}}  # so the catalog is the whole built-in one
    climate_names = pooled.groupby("weather_sha256")["climate"].first()
    assert climate_names.is_unique, "two weather files share a name"
    pooled["climate"] = pooled["weather_sha256"].map(climate_names)

    # Each climate is learned in the form in which it will be asked for: the paper's by name, so as summaries.
    named = {sha256: summaries[sha256] for sha256 in paper["weather_sha256"]}
    runs, paper_runs = (
        read_runs(pooled, lambda sha256: named.get(sha256) or hourly(sha256)),
        read_runs(paper, named.get),
    )
    runs = replace(runs, cases=with_physics_outputs(runs.cases))
    is_reference = np.isin(runs.case_ids, pooled.query("fidelity == 'reference'")["case_id"])
    scales, hybrid = interval_scales(runs, is_reference), Hybrid.fit(runs, thorough=True)
    hybrid = with_scales(hybrid, np.array([scales[name] for name in hybrid.outputs]))
    basis, paper_domain = paper["heating_basis"].iloc[0], Domain.of(paper_runs.cases)
    study_ranges = {name: limits for name, limits in paper_domain.ranges.items() if name in paper_domain.factors}
    domain = replace(Domain.of(runs.cases), climates=paper_domain.climates, study_ranges=study_ranges)
    models = [
        HeatingModel("hybrid", hybrid, domain, basis),
        HeatingModel("paper", PaperModel.fit(paper_runs), paper_domain, basis),
        HeatingModel("paper-linear", PaperModel.fit(paper_runs, logged=False), paper_domain, basis),
    ]
    for model in models:
        model.save(files.model_path(SHIPPED_FOLDER, model.name))
    record = {"key": "", "default": "hybrid", "models": [model.name for model in models]}
    files.FIT.write_json(SHIPPED_FOLDER / files.FIT_FILE, record)
    for path in sorted(path for path in SHIPPED_FOLDER.rglob("*") if path.is_file()):
        print(f"{path.stat().st_size / 1e6:6.2f} MB  {path.relative_to(SHIPPED_FOLDER)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    main(**vars(parser.parse_args()))
