"""What EnergyPlus makes of our weather."""

from dataclasses import replace

import numpy as np
import pytest

import heatbench
from heatbench.base.files import write_text
from heatbench.weather.epw.reader import read_epw, read_simulated_epw


@pytest.mark.parametrize(
    "name",
    [
        "awkward/2020_Athens.epw",
        "awkward/Zug-inducity_2010.epw",
        "awkward/leapday-test.epw",
        "awkward/tmy_45.000_8.000_2005_2023.epw",
        "awkward/weather_30m.epw",
        "world/CHN_HL_Harbin-Taiping.AP.541611_TMYx.epw",
    ],
)
def test_heating_on_the_canonical_file_is_that_on_the_original(name, shared, hut_heating_kwh, tmp_path):
    original = shared(f"weather/{name}")
    write_text(tmp_path / "canonical.epw", read_epw(original).epw_text)
    tolerance = 0.01 if "30m" in name else 1e-4  # Averaging to hours loses a little.
    expected_kwh = hut_heating_kwh(original).sum()
    assert hut_heating_kwh(tmp_path / "canonical.epw").sum() == pytest.approx(expected_kwh, rel=tolerance)


def test_sun_in_one_hour_heats_the_building_in_that_hour(chicago, hut_heating_kwh, tmp_path):
    noon = "2017-01-10 12:00"
    dark = chicago.hourly.assign(dry_bulb_c=-20, dew_point_c=-25, sky_infrared_w_m2=200, wind_speed_m_s=2)
    dark = dark.assign(ghi_w_m2=0, dni_w_m2=0, dhi_w_m2=0, rain_mm=0, pressure_pa=1e5, wind_direction_deg=0)
    dark.loc[noon, "dni_w_m2"] = 400
    write_text(tmp_path / "given.epw", replace(chicago, hourly=dark).epw_text)
    weather = read_simulated_epw(tmp_path / "given.epw")
    write_text(tmp_path / "canonical.epw", weather.epw_text)
    heating_kwh = hut_heating_kwh(tmp_path / "canonical.epw")
    hour = weather.hourly.index.get_loc(noon)
    saved_kwh = heating_kwh[hour - 5] - heating_kwh
    assert np.argmax(saved_kwh) == hour
    assert saved_kwh[hour] > 0.2
    assert saved_kwh[hour - 2] == pytest.approx(0, abs=0.005)


def test_a_fourth_climate_is_the_only_one_simulated(chicago_epw, tmp_path):
    climates = {name: {"synthetic": name} for name in ("Harbin", "Beijing", "Shanghai")}
    factors = {"floor_area_m2": 100, "function": "residential"}
    before = heatbench.simulate({"climates": climates, "factors": factors}, tmp_path, jobs=1)
    four = {"Chicago": str(chicago_epw)} | climates
    after = heatbench.simulate({"climates": four, "factors": factors}, tmp_path, jobs=1)
    assert (before.attrs["simulated"], after.attrs["simulated"]) == (3, 1)
    rows = after.set_index("climate")
    assert rows["synthetic_weather"].to_dict() == {name: name != "Chicago" for name in four}
    assert rows["hdd_k_d"]["Harbin"] == pytest.approx(9917 / 1.8, rel=0.02)
    assert rows["heating_kwh_m2"][list(climates)].is_monotonic_decreasing


def test_a_synthetic_year_needs_the_heating_of_its_source(chicago_epw, tmp_path):
    climates = {"real": str(chicago_epw), "synthetic": {"synthetic": str(chicago_epw)}}
    corpus = heatbench.simulate({"climates": climates, "factors": {"floor_area_m2": 300}}, tmp_path, jobs=1)
    heating = corpus.set_index("climate")["heating_kwh_m2"]
    assert heating["synthetic"] == pytest.approx(heating["real"], rel=0.05)
