"""Plans that act in the right direction, faults, and a model that runs on the newest readings."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heatbench import InputError, forecast
from heatbench.model.forecast.direct.balance import kalman
from heatbench.model.forecast.fitted.account import joint_account
from heatbench.model.forecast.periods import as_room
from heatbench.model.forecast.planned.kept import Replays
from heatbench.model.forecast.situations import SITUATIONS, situations_of

TIMES = pd.date_range("2024-01-08", "2024-01-22 10:00", freq="h")
AHEAD = pd.date_range(TIMES[-1], periods=7, freq="h")
QUICK = {"horizon": "6h", "effort": "quick"}
FORECAST = ["predicted_c", "low_c", "high_c"]
NEVER = pd.Timestamp("2030-01-01")


def office(power_from=(NEVER, 1), window_at=NEVER, window_h=2, window_loss=0.3):
    """A heater under a thermostat from 7:00 to 19:00, and sun on some days."""
    random, by_day = np.random.default_rng(0), (TIMES.hour >= 7) & (TIMES.hour < 19)
    setpoint_c, outdoor_c = np.where(by_day, 21 - TIMES.day % 2, 14), 2 * np.sin(np.arange(len(TIMES)) / 15)
    sun_w_m2 = (400 * np.sin((TIMES.hour - 7) * np.pi / 10)).to_numpy().clip(min=0) * (TIMES.day % 3 == 0)
    room_c = [17.0]
    for step, time in enumerate(TIMES[:-1]):
        loss = window_loss if window_at <= time < window_at + pd.Timedelta(hours=window_h) else 0.05
        floating_c = room_c[-1] + loss * (outdoor_c[step] + 6 - room_c[-1]) + sun_w_m2[step] / 400
        most_k = 3 * by_day[step] * (power_from[1] if time >= power_from[0] else 1)
        room_c.append(floating_c + np.clip(setpoint_c[step] - floating_c, 0, most_k))
    sensed_c = (room_c + random.normal(0, 0.05, len(TIMES))).round(2)
    columns = {"outdoor_c": outdoor_c, "sun_w_m2": sun_w_m2, "setpoint_c": setpoint_c, "hvac_on": by_day * 1}
    return pd.DataFrame({"time": TIMES, "room_c": sensed_c} | columns)


def at(text):
    return pd.Timestamp(f"2024-01-{text}")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    forecast.fit(office().iloc[:-72].assign(room="A"), folder, **QUICK)
    return folder


@pytest.fixture(scope="module")
def model(saved):
    return forecast.load_model(saved)


@pytest.fixture(scope="module")
def outlook(model):
    return model.outlook(as_room(office().iloc[:-6]), steps=24)


def planned_c(model, readings, **columns):
    plan = pd.DataFrame({"time": AHEAD} | columns)
    return forecast.predict(readings, model=model, plan=plan)["predicted_c"].to_numpy()


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(0, 2**31), st.sampled_from([1 / 12, 0.25, 1.0, 6.0]))
def test_the_balance_is_monotone_whatever_its_parameters(seed, step_h):
    random, usual = np.random.default_rng(seed), kalman.RoomParameters()[:-1]
    room = kalman.RoomParameters(*(float(value * np.exp(random.normal(0, 2))) for value in usual), monotone=True)
    colder = np.dstack(
        [random.uniform(*limits, 24) for limits in ((-9, 35), (0, 1), (0, 1), (15, 25), (15, 28), (-1, 1))]
    )
    warmer = colder + random.integers(0, 2, colder.shape) * [0, 1, -1, 2, 2, 0]
    warmer[..., 1:3] = warmer[..., 1:3].clip(0, 1)
    state = np.array([[20.0, 0, 1, 0, 19, 18, 0.5, 0.5]])
    low_c, high_c = (
        kalman.simulate_ahead(state, kalman.as_felt(plan, room), room, step_h) for plan in (colder, warmer)
    )
    assert (high_c >= low_c - 1e-9).all()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 2**31), st.sampled_from(["heating", "cooling"]))
def test_more_heat_never_forecasts_a_colder_room_nor_more_cooling_a_warmer(outlook, seed, duty):
    random, sign = np.random.default_rng(seed), 1 if duty == "heating" else -1
    on = np.sort(random.integers(0, 2, (2, 24)), axis=0)
    setpoint_c = sign * np.sort(sign * random.uniform(10, 26, (2, 24)), axis=0)
    less_c, more_c = outlook.forecast(on, setpoint_c, duty).predicted_c
    assert (sign * (more_c - less_c) >= -1e-9).all()


def test_a_higher_set_point_in_a_plan_is_never_colder(model):
    ends_c = np.array([planned_c(model, office(), setpoint_c=c, sun_w_m2=0) for c in (12, 14, 17, 20, 20.2, 21, 23)])
    assert (np.diff(ends_c, axis=0) >= -1e-9).all()
    assert ends_c[-1, -1] - ends_c[0, -1] > 4


def test_an_outlook_answers_as_the_same_plan_does(model):
    on = np.array([1, 1, 0, 0, 1, 1])
    answer = model.outlook(as_room(office())).forecast(on, 21).predicted_c[0]
    np.testing.assert_allclose(answer, planned_c(model, office(), hvac_on=[1, *on], setpoint_c=21), atol=1e-6)


def test_planned_sun_warms_the_room(model):
    dull_c, bright_c = (planned_c(model, office(), hvac_on=0, sun_w_m2=sun)[-1] for sun in (0, 300))
    assert bright_c - dull_c == pytest.approx(3.4, abs=1.5)


def test_each_duty_has_its_own_set_point():
    outdoor_c, room_c = 22 + 14 * np.sin(np.arange(len(TIMES)) / 8), [22.0]
    heating_c, cooling_c = 20 - 2 * (TIMES.day % 2), 24 + 2 * (TIMES.day % 3 == 0)
    for step in range(len(TIMES) - 1):
        room_c.append(np.clip(room_c[-1] + 0.15 * (outdoor_c[step] - room_c[-1]), heating_c[step], cooling_c[step]))
    columns = {"room_c": room_c, "outdoor_c": outdoor_c, "Heat set point": heating_c, "Cool set point": cooling_c}
    readings = pd.DataFrame({"time": TIMES} | columns)
    model = forecast.fit(readings, **QUICK)
    for outside_c, expected_c in ((9, 19), (35, 25)):
        ends_c = planned_c(model, readings, outdoor_c=outside_c, heating_setpoint_c=19, cooling_setpoint_c=25)
        assert ends_c[-1] == pytest.approx(expected_c, abs=1)


def test_an_air_conditioner_with_no_mode_or_weather_is_found_to_cool():
    readings = office()[["time", "room_c", "hvac_on"]].assign(room_c=lambda table: 45 - table["room_c"])
    model = forecast.fit(readings, **QUICK)
    assert planned_c(model, readings, hvac_on=0)[-1] > planned_c(model, readings, hvac_on=1)[-1] + 1.5


def test_situations_follow_the_commands():
    hvac, setpoint_c = np.array([0, 1, 1, 1, 1, 1, 0, 0, 0, -1]), np.array([20, 20, 20, 20, 22, 22, 22, 22, 25, 25])
    found = "".join(SITUATIONS[index][0] for index in situations_of(hvac, setpoint_c, 2))
    assert found == "swwswwccsc"


def test_a_sound_room_has_no_fault(model):
    assert forecast.faults(office()).empty
    assert set(forecast.predict(office(), model=model)["status"]) == {"ok"}


def stuck():
    readings = office()
    return readings.assign(room_c=readings["room_c"].mask(at("21 08:00") <= TIMES, 20.9))


def drifting():
    readings = office()
    return readings.assign(room_c=readings["room_c"] + np.interp(np.arange(-len(TIMES), 0), [-60, 0], [0, 2.5]))


@pytest.mark.parametrize(
    ("readings", "kind", "start", "within"),
    [
        (office(power_from=(at("20 12:00"), 0)), "failed_plant", at("20 12:00"), "1h"),
        (office(power_from=(at("20 00:00"), 0.45)), "weak_plant", at("20 07:00"), "1h"),
        (stuck(), "stuck_sensor", at("21 08:00"), "0h"),
        (drifting(), "drifting_sensor", at("20 00:00"), "18h"),
    ],
)
def test_a_lasting_fault_is_listed_and_is_the_forecasts_status(model, readings, kind, start, within):
    found = forecast.faults(readings, model=model if kind == "drifting_sensor" else None).query("kind != 'unfamiliar'")
    assert found["kind"].tolist() == [kind]
    assert abs(found["start"].iloc[0] - start) <= pd.Timedelta(within)
    assert forecast.predict(readings, model=model)["status"].iloc[0].startswith(kind)


def test_faults_that_have_ended_are_listed_with_their_end(model, tmp_path):
    readings = office(window_at=at("19 20:00"))
    readings.loc[readings["time"].between(at("21 10:00"), at("21 18:00")), "room_c"] = np.nan
    forecast.faults(readings, tmp_path / "faults.csv", model=model)
    found = pd.read_csv(tmp_path / "faults.csv", parse_dates=["start", "end"]).query("kind != 'unfamiliar'")
    assert found["kind"].tolist() == ["open_window", "silent_sensor"]
    assert found["start"].iloc[0] == at("19 20:00") and found["end"].iloc[1] == at("21 18:00")
    assert not found["ongoing"].any()


def test_a_window_that_is_opened_while_the_heating_runs_is_not_blamed_on_the_plant(model):
    readings = office(window_at=at("19 12:00"), window_h=6, window_loss=0.25)
    found = forecast.faults(readings, model=model).query("kind != 'unfamiliar'")
    assert found["kind"].tolist() == ["open_window"]
    assert at("19 12:00") <= found["start"].iloc[0] < found["end"].iloc[0] <= at("19 20:00")


def test_a_model_fed_only_the_newest_readings_forecasts_as_one_given_all(saved, model, tmp_path):
    readings, running = office().assign(room="A"), forecast.load_model(saved)
    running.update(readings.iloc[-72:-13])
    for row in range(len(readings) - 13, len(readings) - 1):
        running.predict(readings.iloc[[row]], remember=True)
    running.save(tmp_path)
    whole = forecast.predict(readings, model=saved)
    np.testing.assert_allclose(running.predict(readings.tail(1))[FORECAST], whole[FORECAST], atol=1e-3)
    assert forecast.load_model(tmp_path).recent["A"].index[-1] == TIMES[-2]
    forecast.predict(readings.tail(1), model=tmp_path, remember=True)
    assert forecast.load_model(tmp_path).recent["A"]["room_c"].tolist() == readings["room_c"].tolist()


def test_corrected_readings_are_replayed_again(saved, model):
    corrected = office(window_at=at("21 20:00"))
    model.predict(office())
    pd.testing.assert_frame_equal(model.predict(corrected), forecast.predict(corrected, model=saved))


def test_now_sets_the_origin(model):
    readings = office()
    pd.testing.assert_frame_equal(model.predict(readings, now="2024-01-22 05:30"), model.predict(readings.iloc[:-5]))
    later, stale, dead = (model.predict(readings, now=at(f"22 {hour}:00")) for hour in (12, 15, 23))
    assert (later["origin"].iloc[0], later["status"].iloc[0]) == (at("22 12:00"), "ok")
    assert stale["predicted_c"].notna().all() and dead["predicted_c"].isna().all()
    assert stale["status"].iloc[0] == dead["status"].iloc[0] == "stale: no reading since 2024-01-22 10:00"
    with pytest.raises(InputError, match="before the first reading"):
        model.predict(readings, now="2023-01-01")


def test_an_account_says_once_what_holds_for_every_room():
    account = joint_account({"A": ["Used: x.", "5 gaps."], "B": ["Used: x.", "No gaps.", "In F."]})
    assert account == ["All 2 rooms:", "Used: x.", "A: 5 gaps.", "B: No gaps. In F."]


def test_a_backtest_scores_each_situation():
    result = forecast.backtest(office(), models=["persistence", "direct-planned"], horizon="3h")
    errors_k = result.situations.pivot_table("mae_k", "situation", "model", observed=True)
    assert errors_k.loc["warming up", "direct-planned"] < errors_k.loc["warming up", "persistence"] / 4
    assert result.situations["forecasts"].sum() == result.summary["forecasts"].sum()


def test_a_plan_that_says_nothing_of_the_room_does_not_spoil_its_forecast():
    random, times = np.random.default_rng(0), pd.date_range("2024-01-08", periods=24 * 21, freq="h")
    # The heating keeps office hours, but the logged switch is another room's.
    room_c = 18 + 3 * ((times.hour >= 7) & (times.hour < 17)) * random.uniform(0.7, 1.3, 21).repeat(24)
    on = random.integers(0, 2, len(times) // 4).repeat(4)
    readings = pd.DataFrame({"time": times, "room_c": room_c + random.normal(0, 0.05, len(times)), "hvac_on": on})
    errors_k = forecast.backtest(readings, models=["direct", "direct-planned"], **QUICK).summary["mae_k"]
    assert errors_k.iloc[1] < 1.1 * errors_k.iloc[0]


def test_an_outlook_that_keeps_its_replays_answers_as_a_fresh_one(model):
    replays, on, corrected = Replays(), np.ones(6), office(window_at=at("21 20:00"))
    for readings, rows in (
        (office(), -13),
        (office(), -12),
        (office(), -12),
        (office(), -3),
        (office(), -5),
        (corrected, -2),
    ):
        room = as_room(readings.iloc[:rows])
        kept, fresh = (model.planned.outlook(room, replays=given).forecast(on, 21) for given in (replays, None))
        np.testing.assert_allclose(list(vars(kept).values()), list(vars(fresh).values()), atol=1e-3)
