"""`analyse_scale`: the curves, transition sizes, benchmark tables and sensitivity indices of a model."""

import pandas as pd

from heatbench.base.files import PathLike, home_expanded
from heatbench.base.progress import progress
from heatbench.base.tables import write_csv
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.scale import scale_tables
from heatbench.model.surrogate.sensitivity import sensitivity_indices
from heatbench.pipeline.predict import as_model

SCALE_FOLDER = "scale"

_TABLES = ("curves", "transitions", "climate_gaps", "benchmarks", "sensitivity")


def analyse_scale(model: HeatingModel | PathLike | None = None, out: PathLike | None = None) -> dict[str, pd.DataFrame]:
    """The tables `curves`, `transitions`, `climate_gaps`, `benchmarks` and `sensitivity`, by name.

    `model` is a fitted model or its results folder; by default, the shipped one. With `out`, each table is
    written to `out`/scale/NAME.csv. The first four need a model whose study varied the floor area, and the
    last one whose study varied two things.
    """
    fitted = as_model(model)
    with progress("Varying size and the other factors"):
        tables = scale_tables(fitted) | {"sensitivity": sensitivity_indices(fitted)}
    tables = {name: table for name, table in tables.items() if len(table)}
    if out is not None:
        for name in _TABLES:
            path = home_expanded(out) / SCALE_FOLDER / f"{name}.csv"
            if name in tables:
                write_csv(tables[name], path)
            elif path.is_file():
                path.unlink()  # An earlier model's table would pass for this one's.
    return tables
