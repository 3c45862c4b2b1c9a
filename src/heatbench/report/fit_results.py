"""The tables that `fit` left in a results folder."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench.base.tables import read_table
from heatbench.model.surrogate import files
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.scale_trend import ANY
from heatbench.report.climates import Climates

_ENTANGLED_CORRELATION = 0.8
# Read as typed, so that a climate called "2020" or "1.50" keeps its name.
_TEXT_COLUMNS = {"model", "split", "note", "case_id", "climate", "by", "group", "term", "symbol", "meets_guideline_14"}


@dataclass(frozen=True)
class FitResults:
    """A table that the fit did not write is empty."""

    league: pd.DataFrame
    predictions: pd.DataFrame
    errors: pd.DataFrame
    learning_curves: pd.DataFrame
    coefficients: pd.DataFrame
    draws: pd.DataFrame
    inputs: pd.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "FitResults":
        draws, predictions = folder / files.DRAWS_FILE, _read(folder / files.PREDICTIONS_FILE)
        return cls(
            _read(folder / files.LEAGUE_FILE),
            predictions if "climate" in predictions else predictions.assign(climate=ANY),
            _read(folder / files.ERRORS_FILE),
            _read(folder / files.LEARNING_CURVES_FILE),
            _read(folder / files.COEFFICIENTS_FILE),
            files.DRAWS.read_parquet(draws) if draws.exists() else pd.DataFrame(),
            _read(folder / files.INPUTS_FILE),
        )

    def climates(self, model: HeatingModel) -> Climates:
        """Ranked by degree days or, for a table that gives none, by mean heating."""
        if not model.climates:
            return Climates((ANY,))
        mean_heating = self.predictions.groupby("climate")["simulated_kwh_m2"].mean()
        need = {name: about.get("hdd_k_d", mean_heating.get(name, 0)) for name, about in model.climates.items()}
        return Climates.ranked(need, model.synthetic_climates)

    def is_of(self, corpus: pd.DataFrame) -> bool:
        """Whether the fit was made from just the corpus's finished runs, with the heating they now have."""
        fitted = self.predictions.groupby("case_id")["simulated_kwh_m2"].first()
        finished = corpus[corpus["status"] == "ok"].set_index("case_id")["heating_kwh_m2"]
        fitted, finished = fitted.align(finished)
        return np.allclose(fitted, finished, rtol=1e-4, atol=1e-2)

    def entangled_factors(self, model: HeatingModel) -> tuple[str, str] | None:
        """Two numeric factors that the runs do not vary independently, such as area and storeys."""
        ranks = self.inputs.filter(model.factors).select_dtypes("number").corr("spearman").abs()
        pairs = combinations(ranks.columns, 2)
        return next((pair for pair in pairs if ranks.loc[pair] > _ENTANGLED_CORRELATION), None)


def _read(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame()
    table = read_table(path, as_text=True)
    for name in table.columns.difference(_TEXT_COLUMNS):
        table[name] = pd.to_numeric(table[name], errors="coerce").astype(float)
    return table
