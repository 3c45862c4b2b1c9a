import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pvlib.irradiance import get_total_irradiance

from heatbench.model.surrogate.physics import Forcing, Physics
from heatbench.weather.epw.reader import read_epw
from heatbench.weather.sun import sun_position


@pytest.mark.parametrize("azimuth_deg", [0, 100, 215])
def test_the_suns_terms_add_up_to_the_irradiance_on_any_facade(chicago, chicago_epw, azimuth_deg):
    hours, turn = chicago.hours, np.radians(azimuth_deg)
    cosine = np.maximum(np.sin(turn) * hours["sun_east"] + np.cos(turn) * hours["sun_north"], 0)
    total = hours["facade_diffuse_w_m2"] + cosine * (hours["beam_w_m2"] + hours["circumsolar_w_m2"])
    weather = read_epw(chicago_epw)
    sun, light = sun_position(weather.site), (weather.hourly[f"{part}_w_m2"] for part in ("dni", "ghi", "dhi"))
    expected = get_total_irradiance(
        90, azimuth_deg, sun["zenith_deg"], sun["azimuth_deg"], *light, dni_extra=1353, albedo=0.2, model="perez"
    )["poa_global"]
    is_day = sun["zenith_deg"].to_numpy() < 85
    assert total[is_day] == pytest.approx(expected[is_day].fillna(0).to_numpy(), rel=0.03, abs=10)


def test_the_summary_gives_the_hourly_weathers_heating(chicago, heating, varied):
    assert heating(varied, chicago.summarised()) == pytest.approx(heating(varied), rel=0.01)


def test_the_summary_is_small_and_does_not_hold_the_hours(chicago):
    summary = chicago.summarised()
    assert sum(array.nbytes for array in summary.arrays().values()) < 25_000
    assert np.std(summary.hours["outdoor_c"] - chicago.hours["outdoor_c"]) > 0.5


def test_a_year_without_sun_or_wind_can_be_summarised(chicago_epw, heating):
    weather = read_epw(chicago_epw)
    still = Forcing.of(replace(weather, hourly=weather.hourly.assign(dni_w_m2=0, dhi_w_m2=0, wind_speed_m_s=0)))
    assert heating([{}], still.summarised()) == pytest.approx(heating([{}], still), rel=0.01)


def test_the_summary_gives_the_hourly_weathers_cooling(chicago, inputs_of, varied):
    hourly, summary = (Physics().loads(*inputs_of(varied, form)) for form in (chicago, chicago.summarised()))
    assert summary.cooling_kwh_m2.sum(axis=1) == pytest.approx(hourly.cooling_kwh_m2.sum(axis=1), rel=0.03)
    assert summary.peak_cooling_w_m2 == pytest.approx(hourly.peak_cooling_w_m2, rel=0.1)


def test_arrays_stored_without_humidity_give_the_same_heating(chicago, heating, varied):
    earlier = Forcing.from_arrays(chicago.arrays() | {"hours": chicago.arrays()["hours"][:, :14]})
    assert heating(varied, earlier) == pytest.approx(heating(varied), rel=0.005)
    assert heating(varied, earlier.summarised()) == pytest.approx(heating(varied), rel=0.015)


@pytest.fixture(scope="module")
def measured(chicago_epw):
    """The typical year's weather from its day `first`, as if measured from `start`."""
    weather = read_epw(chicago_epw)

    def make(start, first, days_off):
        hourly = weather.hourly[24 * first : 24 * (first + len(days_off))]
        times = pd.date_range(start, periods=len(hourly), freq="h")
        return Forcing.measured(weather.site, hourly.set_axis(times), days_off, weather.monthly_mean_c)

    return make


def test_part_of_a_year_measured_gives_those_days_of_the_typical_year(measured, inputs_of):
    spring = measured("2017-03-01", 59, pd.date_range("2017-03-01", periods=60).day_of_week >= 5)
    part, whole = (Physics().loads(*inputs_of([{}], *form), by="day").heating_kwh_m2[0] for form in ([spring], []))
    assert part[10:] == pytest.approx(whole[69:119], abs=0.01 * float(whole.max()))


def test_a_holiday_lowers_an_offices_heating_on_that_day(measured, inputs_of):
    forcings = (measured("2019-01-07", 6, np.arange(21) == holiday) for holiday in (None, 16))
    usual, with_holiday = (Physics().loads(*inputs_of([{}], f), by="day").heating_kwh_m2[0] for f in forcings)
    assert with_holiday[:16] == pytest.approx(usual[:16])
    assert with_holiday[16] < 0.6 * usual[16]


def test_a_leap_day_is_simulated_and_counts_in_february(measured, inputs_of):
    forcing, building = measured("2020-02-27", 57, [False] * 5), {"heating_start": "11-01", "heating_end": "02-28"}
    (daily,), (monthly,) = (
        Physics().loads(*inputs_of([building], forcing), by=by).heating_kwh_m2 for by in ("day", "month")
    )
    assert list(daily > 0) == [True, True, True, False, False]
    assert monthly[1] == pytest.approx(daily.sum())


def test_measured_weather_must_start_at_midnight(measured):
    with pytest.raises(ValueError, match="every hour of its 3 days"):
        measured("2020-02-27 06:00", 57, [False] * 3)


PREDICT = """
import sys
import numpy as np, pandas as pd
from heatbench.building.catalog import built_in_catalog, resolve_building
from heatbench.model.surrogate.physics import Forcing, Physics
assert "numba" not in sys.modules
forcing = Forcing.from_arrays(np.load(sys.argv[1]))
print(*Physics().heating_kwh_m2(pd.DataFrame([resolve_building({}).inputs()]), [forcing], built_in_catalog()))
assert not {"pvlib", "honeybee", "pymc"} & sys.modules.keys()
"""


@pytest.mark.parametrize("form", [lambda forcing: forcing, Forcing.summarised], ids=["hourly", "summarised"])
def test_stored_arrays_predict_in_a_new_process_without_pvlib(chicago, heating, tmp_path, form):
    (expected,) = heating([{}], form(chicago))
    np.savez(tmp_path / "climate.npz", **form(chicago).arrays())
    printed = subprocess.check_output([sys.executable, "-c", PREDICT, tmp_path / "climate.npz"], text=True)
    assert float(printed) == pytest.approx(expected, rel=1e-6)
