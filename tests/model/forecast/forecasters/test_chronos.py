from importlib.util import find_spec

import numpy as np
import pytest

from heatbench.base.errors import InputError
from heatbench.experiments.stress.entrants import entrants
from heatbench.model.forecast import chronos
from heatbench.model.forecast.periods import as_room
from heatbench.model.forecast.registry import make_forecaster

needs_the_extra = pytest.mark.skipif(find_spec("chronos") is None, reason="the extra chronos is not installed")


def test_without_its_package_it_names_the_extra(monkeypatch):
    monkeypatch.setattr(chronos, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"chronos-2.*pip install.*\[chronos\]"):
        make_forecaster("chronos-2")


def test_it_is_handed_the_past_and_only_in_its_planned_form_the_plan(office, monkeypatch):
    monkeypatch.setattr(chronos, "find_spec", lambda name: object())
    table, origin = office.table().iloc[:400], 390
    room = as_room(table.assign(mode="cooling"))
    tasks = []
    for entrant in entrants(["chronos-2"], (), [False, True], office.settings):
        fitted = entrant.unfitted().fit([room])
        tasks.append(fitted._task(table["room_c"].to_numpy(), fitted._inputs(room), origin))
    blind, planned = tasks
    for task in tasks:
        np.testing.assert_array_equal(task["target"], table["room_c"].iloc[: origin + 1])
    assert blind["past_covariates"] == blind["future_covariates"] == {}
    assert set(planned["future_covariates"]) == {"outdoor_c", "hvac_on", "mode"}
    assert planned["future_covariates"]["mode"].tolist() == [-1] * 16
    held_past_the_end_c = table["outdoor_c"].to_numpy()[np.minimum(origin + np.arange(1, 17), 399)]
    np.testing.assert_allclose(planned["future_covariates"]["outdoor_c"], held_past_the_end_c, atol=1e-5)


@needs_the_extra
@pytest.mark.parametrize("name", ["chronos-2", "chronos-2-planned"])
def test_it_foresees_a_mornings_warm_up_and_reads_no_later_temperature(office, name):
    table = office.table().iloc[: 4 * office.day]
    origin = 3 * office.day + 28  # 07:00 on a Thursday
    true_c = table["true_c"].to_numpy()[origin + 1 : origin + 17]
    fitted = make_forecaster(name, office.settings).fit([as_room(table)])
    forecast = fitted.forecast(as_room(table), [origin])
    assert np.abs(forecast.predicted_c - true_c).mean() < 0.5 * np.abs(table["room_c"].iloc[origin] - true_c).mean()
    assert ((forecast.low_c < forecast.predicted_c) & (forecast.predicted_c < forecast.high_c)).all()
    table.iloc[origin + 1 :, 0] = 40
    np.testing.assert_allclose(fitted.forecast(as_room(table), [origin]).predicted_c, forecast.predicted_c, atol=1e-5)
