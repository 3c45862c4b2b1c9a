"""The corpus: a row for each case, with its inputs, its outcome and where both came from."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.files import fingerprint, without_machine_paths, write_text
from heatbench.base.results.corpus import CORPUS_FILE, Corpus, stored_weather_path
from heatbench.building.description import Building
from heatbench.building.shape_columns import with_shape_defaults
from heatbench.sim.corpus.modeller import Modeller
from heatbench.sim.runner.job import Outcome
from heatbench.sim.runner.store import log_name, write_log
from heatbench.study.design import Case, with_own_columns
from heatbench.study.file import Study
from heatbench.tables.writer import write_csv
from heatbench.weather.summary import descriptors
from heatbench.weather.year import Weather

CORPUS_CSV = "corpus.csv"
ADAPTIVE_CSV = "adaptive.csv"

_VERSIONED_PACKAGES = ("heatbench", "honeybee-energy", "ladybug-core")


def input_table(study: Study, cases: Sequence[Case]) -> pd.DataFrame:
    """An input of a shape has a column if some case departs from a plain box in it, or if the study sets it."""
    named = [*study.varied, *study.fixed, *study.site_inputs]
    table = pd.DataFrame({"case_id": case.case_id, "climate": case.climate, **case.building.inputs()} for case in cases)
    if any(faulty := [bool(case.fault) for case in cases]):
        table.loc[faulty, "floor_area_m2"] = nan
    return with_shape_defaults(table, named) if isinstance(cases[0].building, Building) else table


def corpus_table(
    study: Study,
    modeller: Modeller,
    cases: Sequence[Case],
    results: pd.DataFrame,
    about_climates: pd.DataFrame,
) -> pd.DataFrame:
    inputs = input_table(study, cases)
    geometry = pd.DataFrame(modeller.derived(case) for case in cases)
    table = pd.concat([inputs, geometry, results], axis="columns").assign(**modeller.labels())
    return with_own_columns(table.merge(about_climates, on="climate", how="left"), cases)


def result_table(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> pd.DataFrame:
    return pd.DataFrame(_result_columns(case, outcome) for case, outcome in zip(cases, outcomes, strict=True))


def climate_table(climates: Mapping[str, Weather]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "climate": name,
            **descriptors(weather),
            "synthetic_weather": weather.synthetic,
            "weather_sha256": weather.sha256,
        }
        for name, weather in climates.items()
    )


def corpus_key(corpus: Corpus) -> str:
    """A hash of what a fit learns from. A fit outlives a new version number, or a new [stress] table."""
    rows = corpus.table.drop(columns="run_time_s")
    catalog = json.dumps((corpus.provenance or {}).get("catalog"), sort_keys=True)
    return fingerprint(*rows.columns, pd.util.hash_pandas_object(rows).to_numpy().tobytes(), catalog)


def write_corpus(folder: Path, corpus: Corpus, outcomes: Sequence[Outcome], climates: Mapping[str, Weather]) -> None:
    """Write the table, the weather behind it and a log for each failed case."""
    write_weather(folder, climates)
    for case_id, outcome in zip(corpus.table["case_id"], outcomes, strict=True):
        if outcome.failure:
            write_log(folder, case_id, outcome)
    corpus.write(folder / CORPUS_FILE)
    write_csv(corpus.table, folder / CORPUS_CSV)


def write_weather(folder: Path, climates: Mapping[str, Weather]) -> None:
    for weather in climates.values():
        path = stored_weather_path(folder, weather.sha256)
        if not path.is_file() or fingerprint(path.read_bytes()) != weather.sha256:
            write_text(path, weather.epw_text)


def _result_columns(case: Case, outcome: Outcome) -> dict[str, Any]:
    return {
        "status": "failed" if outcome.failure else "ok",
        "heating_kwh_m2": nan,
        "cooling_kwh_m2": nan,
        **outcome.values,
        "warnings": len(outcome.warnings),
        "first_warning": next(iter(outcome.warnings), ""),
        "run_time_s": round(outcome.run_time_s, 3),
        "failure": outcome.failure,
        "log": log_name(case.case_id) if outcome.failure else "",
    }


def corpus_provenance(
    study: Study, modeller: Modeller, climates: Mapping[str, Weather], engine_build: str
) -> dict[str, Any]:
    of_models = modeller.provenance()
    return {
        "name": study.name,
        "seed": study.file.seed,
        "study": without_machine_paths(study.file.model_dump(mode="json", exclude_defaults=True)),
        "factors": study.varied,
        "list_account": list(study.list_account),
        **of_models,
        "climates": {
            name: {
                "source": weather.source,
                "sha256": weather.sha256,
                "synthetic": weather.synthetic,
                "notes": list(weather.notes),
            }
            for name, weather in climates.items()
        },
        "versions": {
            "EnergyPlus": engine_build.removeprefix("EnergyPlus, Version "),
            **{package: version(package) for package in _VERSIONED_PACKAGES},
            **of_models["versions"],
        },
    }
