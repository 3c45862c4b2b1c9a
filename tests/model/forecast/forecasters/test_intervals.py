import numpy as np
import pytest

from heatbench.model.forecast.direct.online.trials import Trials
from heatbench.model.forecast.periods import as_room
from heatbench.model.forecast.planned.intervals import Circumstances, ConformalErrors


@pytest.mark.parametrize("name", ["direct", "direct-planned"])
def test_the_interval_holds_when_the_heating_stays_off_on_a_working_day(office, name):
    table, origins = office.table(off_from=office.noon - 8), office.noon - 8 + 4 * np.arange(3)
    forecast = office.fitted(name).forecast(as_room(table), origins)
    true_c = table["true_c"].to_numpy()[origins[:, None] + np.arange(1, 17)]
    assert np.mean((forecast.low_c <= true_c) & (true_c <= forecast.high_c)) >= 0.8


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_where_rooms_overshoot_the_interval_reaches_further_up_and_each_side_holds(level):
    errors_k = np.log(2) - np.random.default_rng(0).exponential(size=(1600, 2))
    trials = Trials(np.arange(1600), np.array([1, 2]), errors_k, 1)
    met = Circumstances(*np.zeros((3, *errors_k.shape), int))
    later = np.arange(700, 1600)
    calibration = ConformalErrors.of(trials, errors_k, met, 700, later, 1)
    below_k, above_k = calibration.margins_k(Circumstances(*(values[later] for values in met)), level)
    assert above_k.mean() > 1.3 * below_k.mean()
    for missed in (errors_k[later] > below_k, -errors_k[later] > above_k):
        assert missed.mean() == pytest.approx((1 - level) / 2, rel=0.5)


def test_a_set_point_that_never_held_the_room_does_not_widen_its_interval(office):
    table, origins = office.table(), office.noon + 24 * np.arange(12)
    table["room_c"] += 2 * np.sin(np.arange(len(table)) / 150)
    fitted = office.fitted("direct")
    without, logged = (fitted.forecast(as_room(one), origins) for one in (table, table.assign(setpoint_c=21.0)))
    assert np.mean(logged.high_c - logged.low_c) < 1.3 * np.mean(without.high_c - without.low_c)
