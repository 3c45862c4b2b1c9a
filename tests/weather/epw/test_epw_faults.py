"""Weather that is mended, filled or refused, and what is said of it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import heatbench
from heatbench import InputError
from heatbench.weather.epw.radiation import SunHeight
from heatbench.weather.epw.reader import parse_epw, read_epw, read_simulated_epw
from heatbench.weather.sun import sun_position

ALL_ROWS = range(9, 8769)
SUN = ["ghi_w_m2", "dni_w_m2", "dhi_w_m2"]


def reread(weather, **columns):
    return parse_epw(replace(weather, hourly=weather.hourly.assign(**columns)).epw_text, Path("odd.epw"))


def test_a_sound_file_has_no_notes(chicago):
    assert chicago.notes == ()


def test_the_quick_sun_is_within_two_degrees_of_pvlibs(chicago):
    elevation_deg = np.degrees(np.arcsin(SunHeight.at(chicago.site).sine))
    assert (90 - sun_position(chicago.site)["zenith_deg"] - elevation_deg).abs().max() < 2


@pytest.mark.parametrize(("hours", "cause"), [(6, "6.0 h after"), (-2, "2.0 h before"), (11, "11.0 h after")])
def test_rows_in_another_time_zone_are_refused(hours, cause, chicago):
    with pytest.raises(InputError, match=f"odd.epw: .*{cause} the sun.*UTC"):
        reread(chicago, **{name: np.roll(values, hours) for name, values in chicago.hourly.items()})


def test_a_shift_of_one_hour_is_said(chicago):
    assert "1.0 h after" in reread(chicago, **{name: np.roll(chicago.hourly[name], 1) for name in SUN}).notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sun: sun.assign(dni_w_m2=2 * sun["dni_w_m2"]), "contradict each other"),
        (lambda sun: sun.assign(dhi_w_m2=0.2 * sun["dhi_w_m2"]), "contradict each other"),
        (lambda sun: sun / 3.155, "no climate is so dark"),  # Btu/ft2
        (lambda sun: sun * 1.9, "more than a clear sky"),
        (lambda sun: sun.assign(dhi_w_m2=sun["dhi_w_m2"] + 20), "diffuse irradiance falls at night"),
        (lambda sun: sun * 0, "global irradiance .* is missing or unusable"),
    ],
)
def test_radiation_that_no_sky_gives_is_refused(change, cause, chicago):
    with pytest.raises(InputError, match=cause):
        reread(chicago, **change(chicago.hourly[SUN]))


def test_the_wrong_hemisphere_is_refused(edited_epw):
    with pytest.raises(InputError, match="latitude and its sign"):
        read_epw(edited_epw({(1, 7): "-41.98"}))


@pytest.mark.parametrize(
    ("change", "note", "tolerance"),
    [
        (lambda sun: sun.set_axis(["ghi_w_m2", "dhi_w_m2", "dni_w_m2"], axis=1), "order global, diffuse, direct", 0),
        (lambda sun: sun.set_axis(["dni_w_m2", "dhi_w_m2", "ghi_w_m2"], axis=1), "order diffuse, global, direct", 0),
        (lambda sun: sun.assign(dni_w_m2=sun["ghi_w_m2"] - sun["dhi_w_m2"]), "on level ground", 0.03),
        (lambda sun: sun.assign(dni_w_m2=0), "Direct irradiance is 0", 0.03),
        (lambda sun: sun.assign(dhi_w_m2=0), "Diffuse irradiance is 0", 0.03),
        (lambda sun: sun.assign(ghi_w_m2=0), "Global irradiance is 0", 0.03),
        (lambda sun: sun.assign(dni_w_m2=0, dhi_w_m2=0), "Direct irradiance is 0", 0.1),
        (lambda sun: sun.assign(dni_w_m2=0, dhi_w_m2=sun["ghi_w_m2"]), "a copy of the global", 0.1),
        (lambda sun: sun.mul(sun.index.month != 2, axis=0), "throughout 28 days", 0.02),
    ],
)
def test_radiation_is_mended_where_the_file_says_how(change, note, tolerance, chicago):
    mended = reread(chicago, **change(chicago.hourly[SUN]))
    assert note in " ".join(mended.notes)
    assert mended.hourly[SUN].sum().tolist() == pytest.approx(chicago.hourly[SUN].sum().tolist(), rel=tolerance)
    assert reread(mended).sha256 == mended.sha256


def test_weather_that_was_simulated_is_read_back_as_it_was(chicago, tmp_path):
    beamless = replace(chicago, hourly=chicago.hourly.assign(dni_w_m2=0))
    (tmp_path / "kept.epw").write_text(beamless.epw_text)
    assert read_simulated_epw(tmp_path / "kept.epw").sha256 == beamless.sha256


@pytest.mark.parametrize(
    ("fields", "code", "hours", "column", "mean_error"),
    [
        ([22], "999", 95, "wind_speed_m_s", 2.5),
        ([7], "99.9", 3, "dry_bulb_c", 1),
        ([7], "", 24, "dry_bulb_c", 4),
        ([8, 9], "999", 500, "rh_pct", 15),
        ([14, 15, 16], "9999", 240, "ghi_w_m2", 40),
    ],
)
def test_a_gap_is_filled_and_said(fields, code, hours, column, mean_error, chicago, edited_epw):
    weather = read_epw(edited_epw({(range(489, 489 + hours), field): code for field in fields}))
    error = (weather.hourly[column] - chicago.hourly[column]).abs().to_numpy()
    assert error[480 : 480 + hours].mean() < mean_error
    assert not np.delete(error, slice(480, 480 + hours)).any()
    assert "filled with" in weather.notes[0]


def test_humidity_as_a_fraction_is_derived_from_the_dew_point(chicago):
    mended = reread(chicago, rh_pct=chicago.hourly["rh_pct"] / 100)
    assert mended.hourly["rh_pct"].mean() == pytest.approx(chicago.hourly["rh_pct"].mean(), abs=1)


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ({(1, 7): "41,98"}, "latitude 41.98, longitude -87.92"),
        ({(1, 10): "201,0"}, "elevation 201 m"),
        ({(1, 7): "41,98", (1, 8): "-87,92", (1, 9): "-6,0", (1, 10): "201,0"}, "UTC-6, elevation 201 m"),
    ],
)
def test_decimal_commas_in_the_location_are_read(cells, note, chicago, edited_epw):
    weather = read_epw(edited_epw(cells))
    assert weather.sha256 == chicago.sha256
    assert note in weather.notes[0]


def test_shifted_ground_temperatures_are_left_out(edited_epw):
    weather = read_epw(edited_epw({(4, 7): "-1,89"}))
    assert weather.ground_c == ()
    assert "GROUND TEMPERATURES" in weather.notes[0]


def test_further_columns_are_left_out(chicago, chicago_epw):
    lines = chicago_epw.read_text().splitlines()
    weather = parse_epw("\n".join(lines[:8] + [f"{row},1.5,ok" for row in lines[8:]]), Path("wide.epw"))
    assert weather.sha256 == chicago.sha256
    assert "after field 35" in weather.notes[0]


def test_what_was_filled_is_said_once_wherever_the_weather_is_used(edited_epw, caplog):
    path = edited_epw({(range(500, 595), 22): "999"}, "calm.epw")
    said = "Wind speed is missing or unusable in 95 hours, the first at line 500"
    assert f"Note: {said}" in str(heatbench.weather.show(path))
    assert not caplog.text
    heatbench.predict(floor_area_m2=300, wwr=0.3, function="office", climate=str(path))
    assert caplog.text.count(f"calm.epw: {said}") == 1


def test_quoted_thousands_are_not_decimals(edited_epw):
    plain = edited_epw({(20, 10): "99500", (20, 15): "1013", (20, 28): "919999999"}, "plain.epw")
    grouped = edited_epw({(20, 10): '"99,500"', (20, 15): '"1,013"', (20, 28): '"919,999,999"'}, "grouped.epw")
    assert read_epw(grouped).sha256 == read_epw(plain).sha256
