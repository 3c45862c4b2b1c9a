import numpy as np
import pandas as pd
import pytest

from heatbench import InputError, predict, weather
from heatbench.weather.measured.reader import read_measured
from heatbench.weather.period import WeatherPeriod

SITE = {"latitude": 41.98, "longitude": -87.92}


@pytest.fixture(scope="module")
def chicago(chicago_epw):
    return weather.read_epw(chicago_epw)


def logged(chicago, first="2020-01-01", last="2020-12-31"):
    """As a logger writes it: the air at each stamp, and the sun in the hour that starts then."""
    hourly = WeatherPeriod.of_year(chicago, pd.Timestamp(first), pd.Timestamp(last)).hourly
    air = hourly[["dry_bulb_c", "rh_pct", "wind_speed_m_s"]].shift(1).bfill()
    columns = {"Temperature (C)": air["dry_bulb_c"], "Humidity (%)": air["rh_pct"], "Sun (W/m2)": hourly["ghi_w_m2"]}
    return pd.DataFrame(columns | {"Wind (m/s)": air["wind_speed_m_s"]}), hourly


def test_a_leap_year_keeps_its_days_and_values(chicago):
    table, hourly = logged(chicago)
    period = read_measured(table, **SITE)
    assert len(period.days) == 366
    assert not period.is_typical
    names = ["dry_bulb_c", "ghi_w_m2", "wind_speed_m_s"]
    np.testing.assert_allclose(period.hourly[names][:-1], hourly[names][:-1], atol=0.01)
    assert period.hourly["dni_w_m2"].sum() == pytest.approx(hourly["dni_w_m2"].sum(), rel=0.1)


@pytest.mark.parametrize("spelling", ["units", "utc", "offsets", "sun at the hour's end"])
def test_other_units_and_clocks_give_the_same_weather(chicago, spelling):
    table, _ = logged(chicago, "2020-02-20", "2020-04-10")
    other = {
        "units": pd.DataFrame(
            {
                "temp_F": table.iloc[:, 0] * 1.8 + 32,
                "GHI [kJ/m2]": table.iloc[:, 2] * 3.6,
                "wind (km/h)": table.iloc[:, 3] * 3.6,
            }
        ),
        "utc": table.shift(6, freq="h"),
        "offsets": table.tz_localize("Etc/GMT+6").tz_convert("America/Chicago"),
        "sun at the hour's end": table.assign(**{"Sun (W/m2)": table["Sun (W/m2)"].shift(1, fill_value=0)}),
    }[spelling]
    names = ["dry_bulb_c", "ghi_w_m2", "wind_speed_m_s"]
    np.testing.assert_allclose(*(read_measured(each, **SITE).hourly[names] for each in (other, table)), atol=0.01)


def test_temperature_alone_gives_a_fair_sun_and_says_so(chicago):
    table, hourly = logged(chicago)
    period = read_measured(table[["Temperature (C)"]], **SITE)
    assert period.hourly["ghi_w_m2"].sum() == pytest.approx(hourly["ghi_w_m2"].sum(), rel=0.1)
    assert any(note.startswith("Sun is not given") for note in period.notes)


def test_a_simulated_year_keeps_each_day_on_its_weekday(chicago, tmp_path):
    table, _ = logged(chicago, "2018-07-01", "2019-06-30")
    table["Wind (m/s)"] = (table.index - pd.Timedelta(hours=1)).day_of_week
    table.to_csv(tmp_path / "hours.csv")
    year = weather.load({"weather": str(tmp_path / "hours.csv"), **SITE})
    noons = year.hourly["wind_speed_m_s"].iloc[12::24]
    assert list(noons) == list(noons.index.day_of_week)
    assert year.monthly_mean_c == pytest.approx(chicago.monthly_mean_c, abs=1.5)
    assert "real weekday" in year.notes[-1]


def test_a_study_refuses_part_of_a_year_and_picks_one_of_several(chicago, tmp_path):
    entry = {"weather": str(tmp_path / "hours.csv"), **SITE}
    logged(chicago, "2018-10-01", "2019-12-31")[0].to_csv(entry["weather"])
    with pytest.raises(InputError, match="year = 2019"):
        weather.load(entry)
    with pytest.raises(InputError, match="less than the whole year"):
        weather.load(entry | {"year": 2018})
    assert weather.show(entry | {"year": 2019}).monthly["month"].tolist()[::11] == ["2019-01", "2019-12"]


@pytest.mark.parametrize(
    ("change", "site", "message"),
    [
        (lambda table: table, {}, "needs its site"),
        (lambda table: table, SITE | {"latitude": -75}, "which no sky gives|peaks"),
        (lambda table: table.shift(11, freq="h"), SITE, "sun peaks"),
        (lambda table: table.resample("D").mean(), SITE, "hours apart"),
        (lambda table: table.iloc[:, 1:], SITE, "no column holds the air temperature"),
        (lambda table: table.assign(**{"Temperature (C)": 280.0}), SITE, "no temperature that weather has"),
        (lambda table: table.drop(table.index[200:400]), SITE, "cannot be estimated"),
    ],
)
def test_weather_that_cannot_be_right_is_refused(chicago, change, site, message):
    with pytest.raises(InputError, match=message):
        weather.show(change(logged(chicago, "2020-05-01", "2020-06-30")[0]), **site)


def test_predict_takes_a_table_and_gives_what_its_epw_gives(chicago, chicago_epw, tmp_path):
    logged(chicago, "2023-01-01", "2023-12-31")[0].to_csv(tmp_path / "hours.csv")
    office = {"function": "office", "floor_area_m2": 500, "wwr": 0.3}
    from_table = predict(out=tmp_path / "out.csv", climate=tmp_path / "hours.csv", **SITE, **office)
    from_epw = predict(climate=chicago_epw, **office)
    assert from_table["heating_kwh_m2"][0] == pytest.approx(from_epw["heating_kwh_m2"][0], rel=0.05)


def test_a_sensor_that_is_always_0_counts_as_absent(chicago):
    table, _ = logged(chicago, "2020-02-20", "2020-03-10")
    dead = ["Humidity (%)", "Wind (m/s)"]
    period = read_measured(table.assign(**dict.fromkeys(dead, 0)), **SITE)
    pd.testing.assert_frame_equal(period.hourly, read_measured(table.drop(columns=dead), **SITE).hourly)
    assert "Wind (m/s) (it is always 0)" in " ".join(period.notes)
