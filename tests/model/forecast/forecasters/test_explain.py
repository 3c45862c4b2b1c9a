import numpy as np
import pandas as pd
import pytest

from heatbench.model.forecast.explain import Explanation, explain_forecast
from heatbench.model.forecast.explain.frequency import cycle_amplitudes, spectrum
from heatbench.model.forecast.paper.features import FeatureSet
from heatbench.model.forecast.paper.forecaster import Paper
from heatbench.model.forecast.paper.grid import Trees
from heatbench.model.forecast.periods import as_room


@pytest.mark.parametrize("name", ["direct", "direct-planned", "direct-pretrained", "paper"])
def test_shap_values_sum_to_the_forecast_and_lime_agrees_with_them(office, name):
    fitted, room, morning = office.fitted(name), office.room(), office.noon - 22
    explained = explain_forecast(fitted, room, morning, 16)
    predicted_c = fitted.forecast(room, [morning]).predicted_c[0, 15]
    assert explained.base_c + explained.table["shap_k"].sum() == pytest.approx(predicted_c, abs=1e-3)
    assert explained.predicted_c == pytest.approx(predicted_c, abs=1e-4)
    assert explained.table["shap_k"].corr(explained.table["lime_k"]) > 0.8


def test_pf_fra_finds_each_planted_cycle_in_its_own_feature(office):
    times = pd.date_range("2021-01-04", periods=40 * 24, freq="1h")
    hours, random = np.arange(len(times)), np.random.default_rng(0)
    # Each has noise of its own, so that the hour of the day cannot stand in for it.
    outdoor_c = 10 + 4 * np.sin(hours * 2 * np.pi / 24) + random.normal(0, 3, len(hours))
    humidity_pct = 60 + 10 * np.sin(hours * 2 * np.pi / 5) + random.normal(0, 3, len(hours))
    columns = {"room_c": 10 + outdoor_c / 2 + humidity_pct / 10, "outdoor_c": outdoor_c, "outdoor_rh_pct": humidity_pct}
    room = as_room(pd.DataFrame(columns, times))
    paper = Paper("paper", office.settings, FeatureSet(), Trees(depth=4, count=60)).fit([room])
    explained = Explanation.of(paper, room, 10, 1)
    daily_k, five_hourly_k = (cycle_amplitudes(explained.spectra, cycles) for cycles in (1, 24 / 5))
    assert daily_k["outdoor_c"] == pytest.approx(2, rel=0.15)
    assert five_hourly_k["outdoor_rh_pct"] == pytest.approx(1, rel=0.15)
    assert daily_k.drop("outdoor_c").max() < 0.2 > five_hourly_k.drop("outdoor_rh_pct").max()
    without = explained.spectra.query("feature == 'outdoor_c' and 0.9 < cycles_per_day < 1.1")
    assert without["without"].max() < without["whole"].max() / 10
    assert explained.fidelity["ridge"] > 0.95 > explained.fidelity["tree"] > 0.6


def test_a_spectrum_keeps_its_amplitude_across_a_gap():
    slots = np.r_[0:240, 360:720]
    amplitudes = spectrum(20 + 3 * np.sin(slots * 2 * np.pi / 24), slots)
    assert amplitudes[[0, 30]] == pytest.approx([20, 3])
