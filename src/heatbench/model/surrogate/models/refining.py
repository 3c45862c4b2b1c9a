"""The `refined` surrogate: the shipped model, corrected by a few of the user's own runs."""

from functools import partial

import pandas as pd

from heatbench.base.results.corpus import CORPUS, SHIPPED_FOLDER
from heatbench.building.description import INPUT_NAMES, PLAIN_BOX
from heatbench.building.shape_columns import with_shape_defaults
from heatbench.model.surrogate import files
from heatbench.model.surrogate.data.cases import Runs
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.league.scoring import Fitter
from heatbench.model.surrogate.models.hybrid import Hybrid

REFINED = "refined"
# Past this, a corpus has little to gain from ours.
_MOST_RUNS = 500


def refiner(runs: Runs) -> dict[str, Fitter]:
    """The league's entry for `refined`. There is none if the shipped model has seen any of the runs."""
    if not (SHIPPED_FOLDER / files.FIT_FILE).exists():
        return {}
    has_physics = runs.cases.has_physics and runs.target.is_output
    if len(runs) > _MOST_RUNS or not has_physics or _overlaps_shipped_corpora(runs):
        return {}
    shipped = HeatingModel.load().surrogate
    assert isinstance(shipped, Hybrid)
    return {REFINED: partial(Hybrid.fit, refining=shipped)}


def _overlaps_shipped_corpora(runs: Runs) -> bool:
    hashes = {name: climate.weather_sha256 for name, climate in runs.cases.climates.items()}
    ours = runs.cases.table.assign(weather_sha256=runs.cases.table["climate"].map(hashes))
    shipped = pd.concat(map(CORPUS.read_parquet, (SHIPPED_FOLDER / "corpora").glob("*.parquet")))
    keys = ["weather_sha256", *INPUT_NAMES, *PLAIN_BOX]
    ours, shipped = (
        with_shape_defaults(table.reset_index(drop=True), keys)[keys].round(6) for table in (ours, shipped)
    )
    return not ours.merge(shipped).empty
