import pandas as pd
import pytest

from heatbench import InputError
from heatbench.building.input_columns import account_of, read_inputs


def read(columns, ignore=()):
    table = pd.DataFrame([columns])
    account = account_of(table, ignore)
    return read_inputs(table, account).iloc[0].to_dict(), account


@pytest.mark.parametrize(
    ("column", "cell", "name", "value"),
    [
        ("stories", 20, "storeys", 20),
        ("NumberofFloors", 20, "storeys", 20),
        ("No. of storeys", "3", "storeys", 3),
        ("地上层数", 6, "storeys", 6),
        ("shgc", 0.4, "window_shgc", 0.4),
        ("Glazing g-value", 0.4, "window_shgc", 0.4),
        ("wall U-value", 0.3, "wall_u_w_m2k", 0.3),
        ("u_roof", 0.3, "roof_u_w_m2k", 0.3),
        ("Window U-factor (Btu/h·ft²·°F)", 0.5, "window_u_w_m2k", 2.839),
        ("Wall R-value (h ft2 F/Btu)", 19, "wall_u_w_m2k", 0.2989),
        ("外墙传热系数 W/(㎡·K)", 0.45, "wall_u_w_m2k", 0.45),
        ("lighting_w_ft2", 1, "lighting_w_m2", 10.764),
        ("Plug loads (W/m²)", 12, "equipment_w_m2", 12),
        ("Heating set point (°F)", 68, "heating_setpoint_c", 20),
        ("Cooling setpoint", 26, "cooling_setpoint_c", 26),
        ("Night setback (C)", 15, "heating_setback_c", 15),
        ("Night set point (C)", 15, "heating_setback_c", 15),
        ("Night temperature (C)", 15, "heating_setback_c", 15),
        ("Unoccupied cooling setpoint (C)", 30, "cooling_setback_c", 30),
        ("Window-to-wall ratio (%)", 30, "wwr", 0.3),
        ("WWR (%)", "30%", "wwr", 0.3),
        ("窗墙比", 0.3, "wwr", 0.3),
        ("Gross floor area (sq ft)", 10_000, "floor_area_m2", 929.03),
        ("Square footage", 10_000, "floor_area_m2", 929.03),
        ("建筑面积(万平方米)", 1.2, "floor_area_m2", 12_000),
        ("Floor-to-floor height (ft)", 12, "storey_height_m", 3.658),
        ("Ventilation (cfm/person)", 20, "outdoor_air_l_s_person", 9.439),
        ("新风量 m³/(h·人)", 36, "outdoor_air_l_s_person", 10),
        ("Occupant density (people/1000 ft2)", 5, "area_per_person_m2", 18.58),
        ("Heat recovery efficiency (%)", 70, "heat_recovery_fraction", 0.7),
    ],
)
def test_an_input_is_read_under_other_names_and_units(column, cell, name, value):
    inputs, account = read({column: cell})
    assert inputs == {name: pytest.approx(value, rel=1e-3)}
    assert list(account.used) == [column]


@pytest.mark.parametrize(
    "columns",
    [
        {"wwr": 0.3, "wwr_south_annex": 0.7},
        {"Infiltration (ACH)": 0.5},
        {"ACH50": 5},
        {"Wall R-value": 19},
        {"U-value": 0.3},
        {"Floor U-value (W/m2K)": 0.3},
        {"lightning_w_m2": 9},
        {"Ceiling height (m)": 2.7},
        {"Number of occupants": 40},
        {"facade_m2": 4000},
        {"体形系数": 0.3},
        {"Floor area": 3000},
        {"WWR (%)": 0.3},
        {"Area (sq ft)": 9000, "Window U": 0.35},
        {"floors": 2, "stories": 3},
    ],
)
def test_what_looks_like_an_input_and_cannot_be_read_is_refused_until_ignored(columns):
    last = list(columns)[-1]
    with pytest.raises(InputError) as refusal:
        read(columns)
    assert last in str(refusal.value)
    assert last in read(columns, ignore=last)[1].left_out


def test_other_columns_are_left_out_and_listed():
    others = ["ID", "Data Year", "Parking area (m2)", "Lighting (kWh)", "Basement floors", "Latitude", "# of Buildings"]
    inputs, account = read({"floor_area_m2": 900} | dict.fromkeys(others, 2))
    assert inputs == {"floor_area_m2": 900}
    assert account.left_out == others


def test_footprint_and_height_give_the_storeys_unless_those_are_given():
    geometry = {"floor_area_m2": 6000, "footprint_m2": 3000, "height_m": 8}
    assert read(geometry)[0] == {"floor_area_m2": 6000, "storeys": 2, "storey_height_m": 4}
    inputs, account = read(geometry | {"storeys": 3, "storey_height_m": 3})
    assert (inputs["storeys"], inputs["storey_height_m"]) == (3, 3)
    assert account.left_out == ["footprint_m2", "height_m"]


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ("Air permeability (m3/h/m2)", "pressure test"),
        ("Air leakage (cfm/ft2)", "pressure test"),
        ("气密性 (m3/(m2·h))", "pressure test"),
        ("Night ventilation (L/s/m2)", "bears on the input outdoor_air"),
        ("Internal height (m)", "bears on the input storey_height_m"),
        ("Footprint (m2)", "gives no floor area without the storeys"),
    ],
)
def test_a_column_in_an_inputs_unit_that_means_something_else_is_refused(column, cause):
    with pytest.raises(InputError, match=cause):
        read({column: 3})
