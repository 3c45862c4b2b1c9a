import pytest
from hypothesis import given
from hypothesis import strategies as st

from heatbench.building.catalog import resolve_building
from heatbench.templates.fidelity import REFERENCE, STANDARD, grouped_storeys

HOME = {"function": "residential", "floor_area_m2": 10_000, "storeys": 6}


@given(st.integers(1, 150), st.floats(2.4, 10), st.integers(1, 2), st.integers(1, 2))
def test_grouped_storeys_stand_for_every_storey_once(storeys, height_m, lowest, highest):
    building = resolve_building({"floor_area_m2": 50_000, "storeys": storeys, "storey_height_m": height_m})
    first = 0
    for storey, multiplier in grouped_storeys(building, lowest, highest):
        assert storey == first + (multiplier - 1) // 2
        assert multiplier * height_m <= 150 + height_m
        assert multiplier == 1 or lowest <= first <= storeys - highest - multiplier
        first += multiplier
    assert first == storeys


def test_a_steady_building_is_cheap():
    resolution = STANDARD.resolution(resolve_building(HOME))
    assert (resolution.steps_per_hour, len(resolution.storeys)) == (1, 3)


@pytest.mark.parametrize(
    "change",
    [
        {"function": "office"},
        {"heating_start": "11-15", "heating_end": "03-15"},
        {"outdoor_air_l_s_m2": 5},
        {"equipment_w_m2": 80},
        {"wwr": 0.9, "window_shgc": 0.8, "window_u_w_m2k": 0.8},
    ],
)
def test_what_changes_quickly_gets_shorter_steps(change):
    building = resolve_building(HOME | change)
    assert 1 < STANDARD.resolution(building).steps_per_hour <= REFERENCE.resolution(building).steps_per_hour


def test_high_gains_get_the_storeys_next_to_roof_and_ground():
    storeys = STANDARD.resolution(resolve_building(HOME | {"equipment_w_m2": 80})).storeys
    assert [multiplier for _, multiplier in storeys] == [1, 1, 2, 1, 1]


def test_a_wide_leaky_roof_gets_the_storeys_below_it():
    building = resolve_building(HOME | {"floor_area_m2": 500_000, "storeys": 10, "infiltration_l_s_m2": 4})
    assert [multiplier for _, multiplier in STANDARD.resolution(building).storeys] == [1, 4, 1, 1, 1, 1, 1]


@pytest.mark.parametrize(
    "floating",
    [{"heating_start": "11-15", "heating_end": "03-15"}, {"heating_setpoint_c": 12, "heating_setback_c": 12}],
)
def test_rooms_that_float_feel_a_smaller_roof(floating):
    wide = HOME | {"floor_area_m2": 20_000, "storeys": 7}
    assert len(STANDARD.resolution(resolve_building(wide)).storeys) == 3
    assert len(STANDARD.resolution(resolve_building(wide | floating)).storeys) == 5


def test_an_abrupt_start_with_a_high_loss_gets_the_steps_of_reference():
    building = resolve_building(HOME | {"function": "school", "outdoor_air_l_s_m2": 5})
    assert STANDARD.resolution(building).steps_per_hour == REFERENCE.resolution(building).steps_per_hour
