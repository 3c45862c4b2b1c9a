"""A stored fit is reused while FIT_VERSION stands, so whatever changes a fit's results must raise it."""

from itertools import product

import numpy as np
import pandas as pd

from heatbench.building.catalog import built_in_catalog
from heatbench.model.surrogate.data.buildings import resolve_table
from heatbench.model.surrogate.data.cases import Climate
from heatbench.model.surrogate.data.dataset import read_runs
from heatbench.model.surrogate.league.scoring import BUILT_IN
from heatbench.model.surrogate.version import FIT_VERSION
from heatbench.weather.epw.reader import read_epw

# Never edit an entry: add one for the new version. Each has the physics model's heating of two buildings, and then
# each surrogate's, in kWh/m2.
SAMPLE_PREDICTIONS = {
    1: [97.042, 43.191, 129.941, 52.518, 121.125, 57.219, 139.463, 94.205],
    2: [101.932, 35.96, 133.394, 52.876, 121.125, 57.219, 139.463, 94.205],
    3: [99.627, 28.837, 142.057, 52.86, 121.125, 57.219, 139.463, 94.205],
    4: [99.45, 28.837, 142.199, 52.874, 121.125, 57.219, 139.463, 94.205],
}


def sample_predictions(epw):
    climate = Climate.of(read_epw(epw))
    given = product(("office", "residential"), (150, 900, 5000, 30_000), (0.2, 0.6))
    given = pd.DataFrame(given, columns=["function", "floor_area_m2", "wwr"])
    table = resolve_table(given, {}, built_in_catalog())
    table = table.assign(climate="Chicago", weather_sha256=climate.weather_sha256, **climate.descriptors)
    # Invented, so that neither the engine nor the shipped corpora have a part in this.
    heating = 10 + 500 * (1 + table["wwr"]) / table["floor_area_m2"] ** 0.35
    runs = read_runs(table.assign(heating_kwh_m2=heating), lambda sha256: climate)
    is_asked = table.index.isin([0, 13])
    asked = runs.cases.take(is_asked)
    models = {name: BUILT_IN[name](runs.take(~is_asked), 0) for name in ("hybrid", "paper", "paper-linear")}
    physics = models["hybrid"].baseline(asked).roots[:, 0] ** 2
    return np.concatenate([physics, *(model.predict(asked, 0.9).high for model in models.values())])


def test_a_change_to_what_a_fit_predicts_raises_its_version(chicago_epw):
    now = sample_predictions(chicago_epw)
    remedy = f"Raise FIT_VERSION, and add {now.round(3).tolist()} for it."
    assert max(SAMPLE_PREDICTIONS) == FIT_VERSION, remedy
    assert len(now) == len(SAMPLE_PREDICTIONS[FIT_VERSION]), remedy
    np.testing.assert_allclose(now, SAMPLE_PREDICTIONS[FIT_VERSION], rtol=1e-3, err_msg=remedy)
