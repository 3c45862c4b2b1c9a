"""`analyse_scale`: the curves, transition sizes, benchmark tables and sensitivity indices of a model."""

from dataclasses import replace

import pandas as pd

from heatbench.base.files import PathLike, home_expanded
from heatbench.base.heating_unit import HeatingUnit, heating_unit
from heatbench.base.progress import progress
from heatbench.base.results.provenance import producing
from heatbench.model.surrogate.analysis.scale import scale_tables
from heatbench.model.surrogate.analysis.sensitivity import sensitivity_indices
from heatbench.model.surrogate.files import FIT_FILE
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.pipeline.surrogate.predict import ModelSource, as_model
from heatbench.tables.writer import write_csv

SCALE_FILES = {
    name: f"scale/{name}.csv" for name in ("curves", "transitions", "climate_gaps", "benchmarks", "sensitivity")
}


def analyse_scale(
    model: ModelSource = None, out: PathLike | None = None, *, unit: str = "kWh/m2"
) -> dict[str, pd.DataFrame]:
    """The tables `curves`, `transitions`, `climate_gaps`, `benchmarks` and `sensitivity`, by name.

    `model` is a fitted model or its results folder; by default, the shipped one. With `out`, each table is
    written to `out`/scale/NAME.csv. The first four need a model whose study varied the floor area, and the
    last one whose study varied two things. `unit` is "kWh/m2" or "GJ/m2".
    """
    shown = heating_unit(unit)
    return {name: shown.converted(table) for name, table in tables_kwh_m2(as_model(model), out, shown).items()}


def tables_kwh_m2(model: HeatingModel, out: PathLike | None, file_unit: HeatingUnit) -> dict[str, pd.DataFrame]:
    model = replace(model, domain=model.domain.of_study())
    with producing(out, "scale", SCALE_FILES.values(), sources=[FIT_FILE]):
        with progress("Varying size and the other factors"):
            tables = scale_tables(model) | {"sensitivity": sensitivity_indices(model)}
        tables = {name: table for name, table in tables.items() if len(table)}
        if out is not None:
            for name, table in tables.items():
                write_csv(file_unit.converted(table), home_expanded(out) / SCALE_FILES[name])
    return tables
