from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heatbench.building.catalog import built_in_catalog
from heatbench.building.description import SMALLEST_FOOTPRINT_M2, Building
from heatbench.model.surrogate.physics import Forcing, Physics
from heatbench.physics.use import SCHEDULE_NAMES
from heatbench.weather.epw.reader import read_epw


@pytest.fixture(scope="module")
def mild(engine_data):
    return Forcing.of(read_epw(next((engine_data / "weather").glob("*Francisco*.epw"))))


def test_a_building_gets_the_same_heating_in_any_batch(heating, varied):
    alone = [heating([building])[0] for building in varied]
    order = np.random.default_rng(0).permutation(2 * len(varied)) % len(varied)
    assert heating([varied[index] for index in order]) == pytest.approx(np.array(alone)[order], rel=1e-5)


def test_rows_keep_their_own_climate_across_chunks(monkeypatch, inputs_of, varied, chicago, mild):
    monkeypatch.setattr("heatbench.physics.model._CHUNK_ROWS", 7)
    table, _, catalog = inputs_of(varied)
    is_cold = np.arange(len(table)) % 3 == 0
    cold, warm = (Physics().heating_kwh_m2(table, [forcing] * len(table), catalog) for forcing in (chicago, mild))
    mixed = Physics().heating_kwh_m2(table.set_axis(table.index[::-1]), np.where(is_cold, chicago, mild), catalog)
    assert (cold > 1.5 * warm).all()
    assert mixed == pytest.approx(np.where(is_cold, cold, warm), rel=1e-5)


def test_hours_add_up_to_days_and_months_and_hold_the_peaks(inputs_of, varied, chicago):
    hours, days, months = (Physics().loads(*inputs_of(varied), by=by) for by in ("hour", "day", "month"))
    for use in ("heating", "cooling"):
        hourly, daily, monthly = (getattr(loads, f"{use}_kwh_m2") for loads in (hours, days, months))
        np.testing.assert_allclose(hourly.reshape(len(varied), 365, 24).sum(axis=2), daily, rtol=1e-4)
        np.testing.assert_allclose(chicago.by_month(daily), monthly, rtol=1e-4)
        np.testing.assert_allclose(1000 * hourly.max(axis=1), getattr(months, f"peak_{use}_w_m2"), rtol=1e-5)


def test_a_stream_gives_every_row_once_and_in_order(monkeypatch, inputs_of, varied):
    monkeypatch.setattr("heatbench.physics.model._CHUNK_ROWS", 10)
    slices, parts = zip(*Physics().stream(*inputs_of(varied)), strict=True)
    assert slices == (slice(0, 10), slice(10, 20), slice(20, 24))
    whole = Physics().loads(*inputs_of(varied))
    np.testing.assert_allclose(np.vstack([part.cooling_kwh_m2 for part in parts]), whole.cooling_kwh_m2, rtol=1e-5)


def test_one_building_with_arrays_of_draws_is_their_table(inputs_of, heating, chicago):
    table, _, catalog = inputs_of([{}])
    drawn = Physics().loads(table.iloc[0].to_dict() | {"wall_u_w_m2k": np.array([0.2, 1.5])}, chicago, catalog)
    expected = heating([{"wall_u_w_m2k": 0.2}, {"wall_u_w_m2k": 1.5}])
    assert drawn.heating_kwh_m2.sum(axis=1) == pytest.approx(expected, rel=1e-5)


def test_a_thermostat_schedule_that_never_sets_back_is_no_setback(inputs_of, heating):
    given = {"heating_setpoint_c": 20, "cooling_setpoint_c": 26}
    always = Physics().loads(*inputs_of([given]), schedules={"thermostat": np.ones((1, 48))})
    (expected,) = heating([given | {"heating_setback_c": 20, "cooling_setback_c": 26}])
    assert always.heating_kwh_m2.sum() == pytest.approx(expected, rel=1e-5)
    assert expected > 1.1 * heating([given])[0]


def test_humid_air_needs_more_cooling(chicago_epw, inputs_of):
    weather = read_epw(chicago_epw)
    forcings = (Forcing.of(replace(weather, hourly=weather.hourly.assign(rh_pct=rh_pct))) for rh_pct in (20, 90))
    dry, humid = (Physics().loads(*inputs_of([{}], forcing)).cooling_kwh_m2.sum() for forcing in forcings)
    assert humid > 1.15 * dry


def test_damp_air_leaks_in_with_less_mass(chicago_epw):
    """Saturated at 30 C and 101,325 Pa, it has 4,247 Pa of vapour, and so 4.2 % less dry air."""
    weather = read_epw(chicago_epw)
    years = (weather.hourly.assign(dry_bulb_c=30.0, pressure_pa=101_325.0, rh_pct=rh_pct) for rh_pct in (1, 100))
    dry, damp = (Forcing.of(replace(weather, hourly=year)).steps(Physics().scheme)["air_j_m3k"] for year in years)
    assert damp / dry == pytest.approx((101_325 - 4247) / (101_325 - 42), rel=1e-3)


def test_an_overhang_shades_its_own_building_only(inputs_of):
    buildings = [{"wwr": 0.6}, {"wwr": 0.6, "overhang_m": 2}, {"wwr": 0.6}]
    before, shaded, after = Physics().loads(*inputs_of(buildings)).cooling_kwh_m2.sum(axis=1)
    alone = Physics().loads(*inputs_of(buildings[:1])).cooling_kwh_m2.sum()
    assert [before, after] == pytest.approx([alone, alone], rel=1e-5)
    assert shaded < 0.9 * alone


def test_no_buildings_give_no_rows():
    assert Physics().heating_kwh_m2(pd.DataFrame(), [], built_in_catalog()).shape == (0,)


@pytest.mark.parametrize(
    ("name", "less_heating", "more_heating"),
    [
        ("floor_area_m2", 30000, 300),
        ("activity_w", 200, 100),
        ("wall_u_w_m2k", 0.3, 0.6),
        ("roof_u_w_m2k", 0.3, 0.6),
        ("slab_insulation_m2k_w", 3, 0),
        ("window_u_w_m2k", 1.5, 3),
        ("window_shgc", 0.6, 0.3),
        ("infiltration_l_s_m2", 0, 0.5),
        ("heat_recovery_fraction", 0.7, 0),
        ("heating_setback_c", 5, 18),
    ],
)
def test_heating_moves_the_right_way(heating, name, less_heating, more_heating):
    less, more = heating([{name: less_heating}, {name: more_heating}])
    assert less < 0.99 * more


def test_half_a_turn_leaves_the_box_as_it_was_and_a_quarter_does_not(heating):
    first, quarter, half = heating([{"aspect_ratio": 5, "orientation_deg": turn} for turn in (20, 110, 200)])
    assert half == pytest.approx(first, rel=1e-4)
    assert quarter > 1.01 * first


@pytest.mark.parametrize(
    ("start", "end", "months"),
    [("11-01", "02-28", [1, 2, 11, 12]), ("02-01", "03-31", [2, 3]), ("01-31", "01-31", [1])],
)
def test_heating_stays_within_its_season(inputs_of, start, end, months):
    (monthly,) = Physics().monthly_heating_kwh_m2(*inputs_of([{"heating_start": start, "heating_end": end}]))
    assert list(np.flatnonzero(monthly) + 1) == months


def test_singapore_needs_no_heating(shared, heating, varied):
    forcing = Forcing.of(read_epw(next(shared("weather/world").glob("*Singapore*.epw"))))
    assert heating(varied, forcing).max() < 0.01


def limits(name):
    bounds = [getattr(rule, side, None) for rule in Building.model_fields[name].metadata for side in ("ge", "le")]
    return st.sampled_from([bound for bound in bounds if bound is not None])


FREE_INPUTS = """wall_u_w_m2k roof_u_w_m2k slab_insulation_m2k_w window_u_w_m2k window_shgc infiltration_l_s_m2 wwr
storey_height_m area_per_person_m2 lighting_w_m2 equipment_w_m2 outdoor_air_l_s_person outdoor_air_l_s_m2 activity_w
floor_area_m2 aspect_ratio perimeter_depth_m heat_recovery_fraction"""


@given(st.fixed_dictionaries({name: limits(name) for name in FREE_INPUTS.split()}))
def test_at_the_inputs_limits_a_warmer_set_point_still_needs_more_heat(heating, extremes):
    cool, warm = heating([extremes | {"heating_setpoint_c": set_point_c} for set_point_c in (16, 22)])
    assert 0 <= cool <= warm < 1e5


def test_the_loop_is_stable_at_the_inputs_limits(inputs_of, chicago):
    """In weather that never changes, a building that is always in use settles to a steady load."""
    generator, schema = np.random.default_rng(0), Building.model_json_schema()["properties"]
    table, _, catalog = inputs_of([{}])
    names = [*FREE_INPUTS.split(), "storeys"]
    corners = {name: generator.choice([schema[name]["minimum"], schema[name]["maximum"]], 200) for name in names}
    corners["floor_area_m2"] = np.maximum(corners["floor_area_m2"], SMALLEST_FOOTPRINT_M2 * corners["storeys"])
    winter_noon = np.tile(chicago.arrays()["hours"][24 * 20 + 12], (8760, 1))
    steady = Forcing.from_arrays(chicago.arrays() | {"hours": winter_noon})
    in_use = dict.fromkeys(SCHEDULE_NAMES, np.ones(48))
    loads = Physics().loads(table.iloc[0].to_dict() | corners, steady, catalog, "hour", in_use)
    last_day_w_m2 = 1000 * (loads.heating_kwh_m2 + loads.cooling_kwh_m2)[:, -24:]
    assert (np.ptp(last_day_w_m2, axis=1) < 0.1 + 0.002 * last_day_w_m2.mean(axis=1)).all()


def test_the_fit_finds_heating_made_with_other_coefficients(inputs_of, varied):
    inputs = inputs_of(varied)
    truth = Physics({"outdoor_air": 1.08, "window_sun": 0.92}).heating_kwh_m2(*inputs)
    fitted = Physics.fit(*inputs_of(varied[::2] + varied[1::4]), np.concatenate([truth[::2], truth[1::4]]))
    assert np.abs(Physics().heating_kwh_m2(*inputs) / truth - 1).max() > 0.05
    assert fitted.heating_kwh_m2(*inputs) == pytest.approx(truth, rel=0.01)
    assert fitted.coefficients["outdoor_air"] == pytest.approx(1.08, abs=0.02)


@pytest.mark.parametrize("factor", [0, 50])
def test_heating_that_no_physics_explains_leaves_a_stable_model(inputs_of, heating, varied, factor):
    usual = heating(varied)
    fitted = Physics.fit(*inputs_of(varied), factor * usual)
    ratio = fitted.heating_kwh_m2(*inputs_of(varied)) / usual
    assert 0.2 < ratio.min() <= ratio.max() < 3


def test_a_climate_with_few_runs_counts_in_the_fit(monkeypatch, inputs_of, varied, chicago, mild):
    monkeypatch.setattr("heatbench.model.surrogate.physics._FIT_ROWS", 4)
    table, _, catalog = inputs_of(varied[:1] * 200)
    forcings = [mild] * 198 + [chicago] * 2
    heating = Physics().heating_kwh_m2(table, forcings, catalog) * np.repeat([1, 1.05], [198, 2])
    fitted = Physics.fit(table, forcings, catalog, heating).heating_kwh_m2(table, forcings, catalog)
    assert fitted[-1] == pytest.approx(heating[-1], rel=0.02)
