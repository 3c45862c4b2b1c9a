"""Calibration against a hidden building, whose truth is the physics model or EnergyPlus."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest

import heatbench
from heatbench import InputError
from heatbench.building.catalog import resolve_building
from heatbench.model.calibration.forward import Days, space_heating_kwh_m2
from heatbench.weather.period import WeatherPeriod

KNOWN = {"floor_area_m2": 400, "storeys": 1, "function": "us-office", "envelope": "us-5-1980"}
HIDDEN = {"wall_u_w_m2k": 0.6, "infiltration_l_s_m2": 1.5, "heating_setpoint_c": 22.0}
MEASURES = {
    "walls": {"wall_u_w_m2k": 0.2, "cost_per_m2": 50},
    "sealing": {"infiltration_l_s_m2": {"multiply": 0.5}, "cost": 5000},
    "boiler": {"plant_efficiency": {"multiply": 1.25}, "cost": 8000},
}


@pytest.fixture(scope="module")
def typical(chicago_epw):
    return heatbench.weather.read_epw(chicago_epw)


def measured(weather, year):
    period = WeatherPeriod.of_year(weather, pd.Timestamp(year, 1, 1), pd.Timestamp(year, 12, 31))
    return replace(period, is_typical=False)


def true_days_kwh(period, **changes):
    building = resolve_building(KNOWN | HIDDEN | changes)
    inputs = building.inputs() | {"days_off_use_fraction": 0.0}
    heating_kwh_m2 = space_heating_kwh_m2(building, inputs, Days(period, None, period.monthly_mean_c))[0]
    return pd.Series((heating_kwh_m2 + 8 / 365) * 400 / 0.75, period.days, name="gas_kwh")


def bills_of(days_kwh):
    months = days_kwh.resample("MS").sum()
    return pd.DataFrame({"start": months.index, "end": months.index + pd.offsets.MonthEnd(), "gas_kwh": months.array})


@pytest.fixture(scope="module")
def year(typical):
    return measured(typical, 2021)


@pytest.fixture(scope="module")
def bills(year):
    return bills_of(true_days_kwh(year))


@pytest.fixture(scope="module")
def folder(bills, year, tmp_path_factory):
    home = tmp_path_factory.mktemp("alice-home")
    bills.to_csv(home / "bills.csv", index=False)
    heatbench.calibrate(home / "bills.csv", home / "out", climate=year, **KNOWN)
    return home / "out"


@pytest.fixture(scope="module")
def fitted(folder):
    return heatbench.load_calibration(folder)


def test_bills_give_converged_draws_and_a_page_with_no_machine_path(folder, fitted):
    summary, inputs = fitted.summary.iloc[0], fitted.inputs.set_index("input")
    assert summary["meets_guideline_14"]
    assert not fitted.warnings
    assert not inputs.loc["roof_u_w_m2k", "informed"]
    for name, value in HIDDEN.items():
        assert inputs.loc[name, "low"] < value < inputs.loc[name, "high"]
    assert {"wall_u_w_m2k", "plant_efficiency", "hot_water_kwh_m2"} <= set(pd.read_csv(folder / "posterior.csv"))
    assert "What to measure next" in (folder / "report.html").read_text()
    assert not [path for path in folder.rglob("*.*") if path.is_file() and b"alice-home" in path.read_bytes()]


def test_two_seeds_agree_within_a_fifth_of_the_interval(bills, year, fitted):
    first, second = fitted.inputs, heatbench.calibrate(bills, climate=year, seed=1, **KNOWN).inputs
    assert ((first["median"] - second["median"]).abs() <= (first["high"] - first["low"]) / 5).all()


def test_a_baseline_follows_a_colder_leap_year_and_finds_a_saving(typical, fitted):
    colder = measured(heatbench.weather.warmed(typical, -3), 2024)
    true_kwh = true_days_kwh(colder)
    days = heatbench.baseline(fitted, climate=colder)
    assert list(days) == ["time", "expected_kwh", "expected_low_kwh", "expected_high_kwh"]
    assert len(days) == 366
    assert days["expected_kwh"].sum() == pytest.approx(true_kwh.sum(), rel=0.04)
    total = heatbench.baseline(fitted, climate=colder, by="total", meter=bills_of(0.7 * true_kwh)).iloc[0]
    assert 0 < total["saving_low_kwh"] < 0.3 * true_kwh.sum() < total["saving_high_kwh"]


def test_a_typical_year_is_said_and_widens_the_interval(bills, typical, year, fitted):
    stood_in = heatbench.calibrate(bills, climate=typical, **KNOWN)
    assert "stands in" in stood_in.warnings[0]
    narrow, wide = (heatbench.baseline(each, climate=year, by="total").iloc[0] for each in (fitted, stood_in))
    assert (
        wide["expected_high_kwh"] - wide["expected_low_kwh"] > narrow["expected_high_kwh"] - narrow["expected_low_kwh"]
    )


def test_savings_hold_the_truth_and_a_budget_picks_the_best_affordable_package(year, fitted):
    table = heatbench.retrofit(fitted, measures=MEASURES, price_per_kwh=0.1, co2_kg_per_kwh=0.2, budget=14_000)
    rows, before_kwh = table.set_index("measure"), true_days_kwh(year).sum()
    for name, change in (("walls", {"wall_u_w_m2k": 0.2}), ("sealing", {"infiltration_l_s_m2": 0.75})):
        assert (
            rows.at[name, "saving_low_kwh"]
            < before_kwh - true_days_kwh(year, **change).sum()
            < rows.at[name, "saving_high_kwh"]
        )
    assert rows.at["boiler", "saving_kwh"] == pytest.approx(0.2 * before_kwh, rel=0.02)
    assert rows.at["walls", "payback_years"] == pytest.approx(20_000 / (0.1 * rows.at["walls", "saving_kwh"]), rel=0.02)
    assert rows["budget_rank"].idxmin() == "sealing + boiler"


def test_a_shape_and_an_own_program_reach_the_physics_and_energyplus_confirms_their_saving(bills, year, tmp_path):
    (tmp_path / "own.toml").write_text('[programs.studio]\nbased_on = "us-office"\nstorey_height_m = 3.3')
    own = KNOWN | {"function": "studio", "wwr_north": 0.7}
    fitted = heatbench.calibrate(bills[:3], climate=year, include=tmp_path / "own.toml", **own)
    assert fitted.posteriors[0].inputs["storey_height_m"] == 3.3
    assert fitted.posteriors[0].inputs["wwr_north"] == 0.7
    row = heatbench.retrofit(fitted, measures={"windows": {"window_u_w_m2k": 1.2}}, check=1, jobs=1).iloc[0]
    assert row["check_energyplus_kwh"] == pytest.approx(row["check_physics_kwh"], rel=0.05)


@pytest.fixture(scope="module")
def shut_off_in_april(year):
    days_kwh = true_days_kwh(year)
    is_off = (days_kwh.index >= "2021-04-10") & (days_kwh.index < "2021-11-01")
    bills = bills_of(days_kwh.mask(is_off, days_kwh.min()))
    return heatbench.calibrate(bills, climate=year, **KNOWN)


def test_bills_date_a_restart_and_do_not_take_its_month_for_an_outlier(shut_off_in_april):
    (posterior,) = shut_off_in_april.posteriors
    assert abs(posterior.season.usual_dates[1] - pd.Timestamp(2017, 11, 1)).days <= 4
    assert not posterior.outlier_variances.any()


def test_a_cold_spring_puts_the_shut_off_back_wherever_the_baseline_starts(shut_off_in_april, typical):
    def late_april_kwh(colder_k, start):
        later = measured(typical, 2022)
        later = replace(later, hourly=later.hourly.assign(dry_bulb_c=later.hourly["dry_bulb_c"] - colder_k))
        days = heatbench.baseline(shut_off_in_april, climate=later, start=start, end="2022-04-30")
        return days.set_index("time").loc["2022-04-22":, "expected_kwh"].sum()

    assert late_april_kwh(5, "2022-01-01") > 3 * late_april_kwh(0, "2022-01-01")
    assert late_april_kwh(5, "2022-04-12") == pytest.approx(late_april_kwh(5, "2022-01-01"), rel=0.1)


def test_a_season_that_no_bill_covers_has_a_wider_interval(fitted, bills, year):
    def october_width_kwh(calibration):
        month = heatbench.baseline(calibration, climate=year, start="2021-10-01", end="2021-10-31", by="total").iloc[0]
        return month["expected_high_kwh"] - month["expected_low_kwh"]

    assert october_width_kwh(heatbench.calibrate(bills[:3], climate=year, **KNOWN)) > 2 * october_width_kwh(fitted)


def test_a_later_meter_finds_its_building_by_a_name_with_another_year(fitted, typical, tmp_path):
    (posterior,), later = fitted.posteriors, measured(typical, 2022)
    estate = replace(fitted, posteriors=[replace(posterior, name=name) for name in ("hall_2021", "lab_2021")])
    for name in ("lab_2022", "lab_2010"):
        bills_of(true_days_kwh(later)).to_csv(tmp_path / f"{name}.csv", index=False)
    total = heatbench.baseline(estate, climate=later, by="total", meter=tmp_path / "lab_2022.csv")
    assert total["building"].tolist() == ["lab_2021"]
    with pytest.raises(InputError, match="'lab_2010' was not calibrated"):
        heatbench.baseline(estate, climate=later, meter=tmp_path / "lab_2010.csv")


def test_a_portfolio_finds_a_shut_off_and_a_wrong_unit_and_outlives_a_dead_meter(year, tmp_path):
    days_kwh = true_days_kwh(year)
    shut_off = days_kwh.mask((days_kwh.index >= "2021-04-10") & (days_kwh.index < "2021-10-20"), 0)
    shut_off["2021-02-01":"2021-02-10"] = 0
    meters = {"shut": shut_off, "in MWh": days_kwh / 1000, "dead": 0 * days_kwh}
    result = heatbench.calibrate(pd.concat(meters, names=["building"]).reset_index(), tmp_path, climate=year, **KNOWN)
    assert "Not calibrated, for the reasons given below: dead." in (tmp_path / "report.html").read_text()
    shut, in_mwh = result.posteriors
    assert [f"{day:%m-%d}" for day in shut.season.usual_dates] == ["04-10", "10-20"]
    assert len(shut.readings) == 355
    assert in_mwh.likely_unit.startswith("MWh")
    assert "no reading is above 0" in result.failures["dead"]
    # 365 noiseless readings leave doubt, and the baseline stays in the meter's numbers.
    total = heatbench.baseline(result, climate=year, by="total").set_index("building").loc["in MWh"]
    assert total["expected_kwh"] == pytest.approx(days_kwh.sum() / 1000, rel=0.03)
    assert total["expected_high_kwh"] > 1.01 * total["expected_kwh"]
    with pytest.raises(InputError, match="Prices need true kWh"):
        heatbench.retrofit(result, measures={"boiler": MEASURES["boiler"]}, price_per_kwh=0.1)


def test_a_new_buildings_low_bills_are_not_taken_for_another_unit(year):
    new = {"wall_u_w_m2k": 0.2, "roof_u_w_m2k": 0.12, "window_u_w_m2k": 1.4, "infiltration_l_s_m2": 0.15}
    days_kwh = true_days_kwh(year, **new, heating_setpoint_c=20.0) - 8 / 365 * 400 / 0.75
    result = heatbench.calibrate(bills_of(days_kwh.clip(lower=0)), climate=year, floor_area_m2=400, storeys=1)
    assert not result.posteriors[0].likely_unit
    assert result.draws["wall_u_w_m2k"].median() < 0.35


def test_a_baseline_follows_the_latest_level_and_the_closure_at_the_years_end(typical, year):
    days_kwh = true_days_kwh(year)
    days_kwh["2021-07":] *= 0.75
    days_kwh["2021-12-24":] *= 0.2
    days_kwh[:"2021-01-01"] *= 0.2
    result = heatbench.calibrate(days_kwh, climate=year, **KNOWN)
    assert abs(result.summary.at[0, "nmbe_pct"]) < 4
    later = measured(typical, 2022)
    expected_kwh = heatbench.baseline(result, climate=later).set_index("time")["expected_kwh"]
    for days, share in ((slice("2022-01-02", "2022-03"), 0.75), (slice("2022-12-24", None), 0.15)):
        assert expected_kwh[days].sum() / true_days_kwh(later)[days].sum() == pytest.approx(share, abs=0.1)


def test_a_damaged_calibration_is_refused_and_its_files_are_not_overwritten(folder, year, tmp_path):
    with pytest.raises(InputError, match="would be overwritten"):
        heatbench.baseline(folder, folder / "posterior.csv", climate=year)
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "calibration.npz").write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"):
        heatbench.retrofit(copy)


def test_weather_that_misses_the_bills_is_refused(bills, year):
    with pytest.raises(InputError, match="2021-01-01 to 2021-12-31 is needed"):
        heatbench.calibrate(bills, climate=year.between(year.days[40], year.days[-1]), **KNOWN)


def test_the_command_takes_inputs_as_options(bills, chicago_epw, tmp_path):
    from typer.testing import CliRunner

    from heatbench.cli.app import app

    bills.to_csv(tmp_path / "bills.csv", index=False)
    words = ["calibrate", str(tmp_path / "bills.csv"), "-o", str(tmp_path / "out"), "--climate", str(chicago_epw)]
    result = CliRunner().invoke(app, [*words, "--floor-area-m2", "400", "--wall-u-w-m2k", "0.9..0.5"])
    assert "wall_u_w_m2k: '0.9..0.5' is not a range" in str(result.exception)
