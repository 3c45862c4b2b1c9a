import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heatbench import InputError
from heatbench.model.calibration.meters.readings import Readings, as_dates
from heatbench.model.calibration.meters.table import MeterOptions, read_meters
from heatbench.model.calibration.meters.zeros import missing_zeros

QUARTER = [("2020-01-01", "2020-01-31", 3100), ("2020-02-01", "2020-02-29", 2900), ("2020-03-01", "2020-03-31", 1550)]


def read(tmp_path, text, **options):
    (tmp_path / "meter.csv").write_text(text)
    return read_meters(tmp_path / "meter.csv", MeterOptions(**options))[0]


def periods(readings):
    first, last = (as_dates(days).strftime("%Y-%m-%d") for days in (readings.first, readings.last))
    return list(zip(first, last, readings.kwh.round(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "start,end,heat_kwh\n2020-02-01,2020-02-29,2900\n2020-01-01,2020-01-31,3100\n2020-03-01,2020-03-31,1550",
        "From;To;Gas (MWh);£\n01/01/2020;31/01/2020;3,1;9\n01/02/2020;29/02/2020;2,9;8\n01/03/2020;31/03/2020;1,55;5",
        "Start,End,Usage (GJ)\n2020-01-01,2020-02-01,11.16\n2020-02-01,2020-03-01,10.44\n2020-03-01,2020-04-01,5.58",
        "month,Monthly gas (kWh),Cost\n2020-01,3100,1\n2020-02,2900,2\n2020-03,1550,3",
        "Month,gas_kwh\nJan-20,3100\nFeb-20,2900\nMar-20,1550",
        "Date,Gas meter reading (kWh)\n2020-01-01,500\n2020-02-01,3600\n2020-03-01,6500\n2020-04-01,8050",
        "time,heat_kwh\n2020-01-31,3100\n2020-02-29,2900\n2020-03-31,1550",
        "year,month,heat_kwh\n2020,1,3100\n2020,2,2900\n2020,3,1550",
        "start,end,heat (kWh/day)\n2020-01-01,2020-01-31,100\n2020-02-01,2020-02-29,100\n2020-03-01,2020-03-31,50",
    ],
)
def test_bills_in_any_spelling_are_the_same_periods(tmp_path, text):
    (building,) = read(tmp_path, text)
    assert periods(building.readings) == QUARTER


@pytest.mark.parametrize("heading", ["Read date", "Bill Date", "Period end"])
def test_a_bill_with_one_date_is_for_the_days_before_it(tmp_path, heading):
    (building,) = read(tmp_path, f"{heading},Gas (kWh)\n2020-01-15,1\n2020-02-14,2\n2020-03-17,3")
    assert periods(building.readings)[1:] == [("2020-01-16", "2020-02-14", 2), ("2020-02-15", "2020-03-17", 3)]


def test_a_stated_volume_is_gas(tmp_path):
    (building,) = read(tmp_path, "start,end,heating load [kWh]\n2020-01-01,2020-01-31,100", heating_unit="m3")
    assert (building.carrier, building.readings.kwh[0]) == ("gas", pytest.approx(1073, abs=1))


def test_hours_are_summed_to_days_and_a_half_empty_day_is_missing():
    hours = pd.Series(1.0, pd.date_range("2021-03-27", periods=95, freq="h", tz="Europe/London"), name="heat_kwh")
    (building,), _ = read_meters(hours.drop(hours.index[[3, *range(50, 62)]]), MeterOptions())
    np.testing.assert_allclose(building.readings.kwh, [24, 23, np.nan, 24])


def test_a_dial_is_differenced():
    dial = pd.Series(5000 + np.arange(40.0) ** 2, pd.date_range("2021-01-01", periods=40), name="gas_kwh")
    (building,), _ = read_meters(dial, MeterOptions())
    assert periods(building.readings)[:2] == [("2021-01-01", "2021-01-01", 1), ("2021-01-02", "2021-01-02", 3)]


def test_a_portfolio_has_each_buildings_readings_and_inputs(tmp_path):
    rows = [
        f"{name},{area},{start},{end},{kwh}" for name, area in (("A", 100), ("B", 300)) for start, end, kwh in QUARTER
    ]
    found = read(tmp_path, "\n".join(["Building,Floor area (m2),start,end,heat_kwh", *rows]))
    assert [(each.name, each.inputs, len(each.readings)) for each in found] == [
        ("A", {"floor_area_m2": 100}, 3),
        ("B", {"floor_area_m2": 300}, 3),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2020-01-20,2020-02-29,5", "line 3: this bill overlaps"),
        ("2020-02-20,2020-02-01,5", "line 3: the bill ends before"),
        ("2020-02-01,2020-02-29,-5", "line 3.*negative"),
        ("2020-02-01,2020-02-30,5", "line 3.*not a date"),
        ("2020-02-01,2020-02-29,lots", "line 3.*not a number"),
    ],
)
def test_a_wrong_bill_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"start,end,heat_kwh\n2020-01-01,2020-01-31,3100\n{row}")


def test_zeros_are_real_in_summer_and_on_closed_weekends_but_missing_in_an_outage():
    days = np.arange(365)
    outdoor_c, is_off = 10 - 9 * np.cos(2 * np.pi * days / 365) + 2 * np.sin(days), days % 7 >= 5
    is_outage = (days >= 30) & (days < 44)
    kwh = (22 - outdoor_c) * ~is_off * ~is_outage * ((days < 130) | (days > 260))
    missing = missing_zeros(Readings(days, days, kwh), outdoor_c, is_off, np.ones(365))
    np.testing.assert_array_equal(missing, is_outage & ~is_off)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sets(st.integers(0, 200), min_size=1))
def test_merging_keeps_every_day_and_every_kwh(chosen):
    days = np.array(sorted(chosen))
    merged = Readings(days, days, days + 1.0).merged(days // 7)
    np.testing.assert_allclose(merged.summing() @ (merged.days + 1.0), merged.kwh)
    assert merged.lengths_d.sum() == len(days)
