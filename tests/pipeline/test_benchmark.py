import itertools
import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from heatbench import InputError
from heatbench.building.catalog import built_in_catalog, resolve_building
from heatbench.cli.benchmark import app
from heatbench.model.rating import measured_peers, peers
from heatbench.model.rating.emulator import SAMPLE_SIZE
from heatbench.model.rating.property_types import program_of
from heatbench.model.rating.simulator import Simulator
from heatbench.model.surrogate.data.buildings import resolve_table
from heatbench.model.surrogate.data.cases import Climate
from heatbench.model.surrogate.data.dataset import read_runs
from heatbench.model.surrogate.data.domain import Domain
from heatbench.model.surrogate.heating_model import HeatingModel
from heatbench.model.surrogate.models.hybrid import Hybrid
from heatbench.model.surrogate.physics import Physics
from heatbench.pipeline.benchmark import benchmark
from heatbench.tables.reader import read_table
from heatbench.weather.epw.reader import read_epw

RATED, MIDDLE, LOW, HIGH = (
    f"{name}_kwh_m2" for name in ("rated_heating", "benchmark", "benchmark_low", "benchmark_high")
)
PERCENTILE = "percentile"
FIT_EMULATOR = Simulator.emulator


@pytest.fixture(scope="module", autouse=True)
def emulators_fitted_once():
    """All these tests have one weather and one set of runs, so a kind's emulator is the same in each."""
    known = {}

    def emulator(simulator, kind):
        if kind[1:] not in known:
            known[kind[1:]] = FIT_EMULATOR(simulator, kind)
        return known[kind[1:]]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Simulator, "emulator", emulator)
        yield


def fitted(runs):
    return HeatingModel("hybrid", Hybrid.fit(runs), Domain.of(runs.cases), "delivered heat")


@pytest.fixture(scope="module")
def corpus(chicago_epw):
    """Heating from the physics model: rating does not depend on where a corpus came from."""
    climate, catalog = Climate.of(read_epw(chicago_epw)), built_in_catalog()
    grid = itertools.product(["office", "residential", "commercial"], [300.0, 3000.0, 30000.0], [0.1, 0.5])
    table = pd.DataFrame(grid, columns=["function", "floor_area_m2", "wwr"])
    table = resolve_table(pd.concat([table.assign(envelope=name) for name in ("cold-2015", "us-5-1980")]), {}, catalog)
    heating = Physics().heating_kwh_m2(table, [climate.forcing] * len(table), catalog)
    table = table.assign(climate="Chicago", weather_sha256=climate.weather_sha256, **climate.descriptors)
    return table.assign(heating_kwh_m2=heating), climate


@pytest.fixture(scope="module")
def model(corpus):
    table, climate = corpus
    return fitted(read_runs(table, lambda sha256: climate))


@pytest.fixture
def rate(model):
    def rate(columns, **options):
        return benchmark(pd.DataFrame(columns), **({"model": model, "function": "office"} | options))

    return rate


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"floor_area_m2": 1000, "heating_kwh_m2": 100}, {}),
        ({"Floor Area (m²)": 1000, "Heating (kWh)": 100_000}, {}),
        ({"GFA sqm": 1000, "Heat, GJ": 360}, {}),
        ({"Area (sq ft)": 10763.91, "District Steam (kBtu)": 341_214.2}, {}),
        ({"Area (sq ft)": 10763.91, "Heating EUI (kBtu/ft²)": 31.7}, {}),
        ({"area_m2": 1000, "Gas (therms)": 4265.18}, {}),
        ({"area_m2": 1000, "Natural Gas (ccf)": 4113.0}, {}),
        ({"area_m2": 1000, "Gas (Mcf)": 205.65, "District Steam (kBtu)": 170_607}, {}),
        ({"area_m2": 1000, "Gas (Dth)": 426.518, "Gas (kWh)": 125_000, "Gas cost ($)": 9, "Electricity (kWh)": 9}, {}),
        ({"建筑面积(万㎡)": 0.1, "天然气(万立方米)": 1.16467}, {}),
        ({"建筑面积(平方米)": 1000, "耗热量(GJ/平方米)": 0.36}, {}),
        ({"area_m2": 1000, "供暖能耗(kgce/m2)": 12.2835}, {}),
        ({"area_m2": 1000, "Heating (10^4 kWh)": 10}, {}),
        ({"area_m2": 1000, "单位面积耗热量(kWh/㎡)": 100}, {}),
        ({"area_m2": 1000, "Heat (Wh)": 1e8}, {}),
        ({"area_m2": 1000, "Heating oil (litres)": 11_657.4}, {}),
        ({"area_m2": 1000, "Gas (kWh)": 200_000, "Efficiency (%)": 50}, {}),
        ({"area_m2": 1000, "Gas (kWh)": 62_500, "Electric heating (kWh)": 50_000}, {}),
        ({"area_m2": 1000, "Gas (kWh)": 125_000, "Coal (t)": 9}, {"ignore": ["Coal (t)"]}),
        ({"area_m2": 1000, "gas_kwh": 50_000, "steam_mwh": 60}, {}),
        ({"area_m2": 1000, "a_kwh": 50_000, "b_kwh": 20_000}, {"heating": ["a_kwh", "b_kwh"], "efficiency": [0.8, 3]}),
        ({"area_m2": 1000, "heating_kwh": 200_000, "eta": "50%"}, {"efficiency": "eta"}),
        ({"A": 10763.91, "Q": 360}, {"floor_area": "A", "area_unit": "ft2", "heating": "Q", "heating_unit": "MJ/m2"}),
    ],
)
def test_every_unit_gives_the_same_heat(rate, columns, options):
    assert rate([columns], **options)[RATED][0] == pytest.approx(100, abs=0.01)


def test_a_cold_year_is_scaled_down_and_fahrenheit_degree_days_are_caught(rate, model):
    hdd = model.climates["Chicago"]["hdd_k_d"] * np.array([1.25, 1.8, np.nan])
    rated = rate({"floor_area_m2": 3000, "heating_kwh_m2": 100, "metered_hdd_k_d": hdd})
    np.testing.assert_allclose(rated[RATED], [80, np.nan, 100])
    assert "divide F d by 1.8" in rated["not_rated"][1]


def test_the_percentile_agrees_with_the_benchmark_and_its_range(rate):
    bounds = rate({"floor_area_m2": [3000], "heating_kwh_m2": 1}).loc[0, [LOW, MIDDLE, HIGH]].tolist()
    rated = rate({"floor_area_m2": 3000, "heating_kwh_m2": bounds})
    assert rated[PERCENTILE].tolist() == pytest.approx([5, 50, 95], abs=0.5)


def test_the_range_is_that_of_buildings_and_narrows_with_what_is_known(rate, model):
    row = {"floor_area_m2": [3000], "heating_kwh_m2": 50}
    known = {"envelope": "cold-2015", "wwr": 0.25, "heating_setpoint_c": 20, "infiltration_l_s_m2": 0.3}
    vague, detailed = rate(row).iloc[0], rate(row, **known).iloc[0]
    own = model.predict(pd.DataFrame([known]).assign(function="us-office", floor_area_m2=3000)).iloc[0]
    assert vague[HIGH] - vague[LOW] > 1.2 * (detailed[HIGH] - detailed[LOW])
    assert detailed[HIGH] - detailed[LOW] > 3 * (own["heating_high_kwh_m2"] - own["heating_low_kwh_m2"])
    assert detailed[MIDDLE] == pytest.approx(own["heating_kwh_m2"], rel=0.25)


def test_a_simulated_rating_does_not_depend_on_the_other_rows(rate):
    table = pd.DataFrame({"floor_area_m2": [300, 3000, 3100], "heating_kwh_m2": 50, "storeys": [2, None, 9]})
    table.index = ["a", "b", "c"]
    pd.testing.assert_frame_equal(rate(table).loc[["c"]], rate(table.loc[["c"]]))


def test_old_envelopes_and_short_seasons_move_the_benchmark(rate):
    table = {"floor_area_m2": 3000, "heating_kwh_m2": 50, "Year Built": [1979, 1980, 2010, None]}
    rated = rate(table, envelope="us-5")
    assert rated["rated_as"].tolist() == [*(f"us-office, us-5-{age}" for age in ("pre-1980", 1980, 2004)), ""]
    assert rated[MIDDLE][0] > rated[MIDDLE][2]
    assert rate(table, envelope="local")["rated_as"].tolist() == rated["rated_as"].tolist()
    assert rate(table)["rated_as"].tolist() == [*rated["rated_as"][:3], "us-office, us-5-1980"]
    short = rate(table, envelope="us-5", heating_start="12-01", heating_end="01-31")
    assert short[MIDDLE][0] < 0.7 * rated[MIDDLE][0]


def test_rows_that_cannot_be_rated_are_kept_with_the_reason(rate):
    good = {"type": "Office", "floor_area_m2": "3000", "heating_kwh": "90000", "wwr": "0.3", "climate": "chicago"}
    faults = [
        ({}, ""),
        ({"type": "Hotel"}, ""),
        ({"type": "Ice rink"}, "--function-map"),
        ({"floor_area_m2": None}, "floor_area_m2 is empty"),
        ({"floor_area_m2": "0"}, "not between 20"),
        ({"wwr": "30"}, "write 0.3"),
        ({"climate": "absent.epw"}, "absent.epw"),
        ({"heating_kwh": "lots"}, "'lots' is not a number"),
        ({"heating_kwh": "-5"}, "negative"),
        ({"heating_kwh": "n/a"}, "No heating"),
    ]
    rated = rate([good | fault for fault, _ in faults], function="type", function_map={"hotel": "Residential"})
    for (_, reason), given in zip(faults, rated["not_rated"], strict=True):
        assert reason in given and bool(reason) == bool(given)
    assert rated[PERCENTILE].notna().tolist() == [True] * 2 + [False] * 8
    assert rated[MIDDLE].notna().tolist() == [True] * 2 + [False] * 5 + [True] * 3


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"area": 1000, "heating_kwh": 1}, {}, "Give area_unit m2 or ft2"),
        ({"area_m2": 1000, "heating": 1}, {}, "give heating_unit"),
        ({"area_m2": 1000, "heating_kwh": 1, "heating_kwh_m2": 1}, {}, "Give heating="),
        ({"area_m2": 1000, "Heating (kWh/m2/month)": 9}, {}, "part of a year"),
        ({"area_m2": 1000, "Q (kWh/month)": 9}, {"heating": "Q (kWh/month)"}, "is for a month"),
        ({"area_m2": 1000, "Gas Jan (kWh)": 9, "Gas Feb (kWh)": 8}, {}, "part of a year"),
        ({"area_m2": 1000, "Heating EUI (kBtu)": 9}, {}, "does not say how much energy"),
        ({"area_m2": 1000, "Heating (kWh per flat)": 9}, {}, "does not say how much energy"),
        ({"area_m2": 1000, "steam_kwh": 9, "Gas (MBtu)": 9}, {}, "does not say how much energy"),
        ({"area_m2": 1000, "steam_kwh": 9, "Gas": 900}, {}, "'Gas' names no unit"),
        ({"area_m2": 1000, "Heat pump electricity (kWh)": 900}, {}, "seasonal COP"),
        ({"area_m2": 1000, "heat_kwh": 9, "From": "2023-01-01", "To": "2023-01-31"}, {}, "is not a year"),
        ({"area_m2": 1000, "heating_kwh": 1}, {"efficiency": 85}, "write 0.85"),
        ({"area_m2": 1000, "heating_kwh": 1}, {"function": None}, "Give function a column"),
        ({"area_m2": 1000, "heating_kwh": 1}, {"envelope": "cold-2016"}, "Did you mean 'cold-2015'"),
        ({"area_m2": 1000, "heating_kwh": 1}, {"wwrr": 0.3}, "Did you mean 'wwr'"),
        ({"area_m2": 1000, "heating_kwh": 1}, {"level": 90}, "write 0.9"),
    ],
)
def test_what_cannot_be_told_is_asked_for(rate, columns, options, message):
    with pytest.raises(InputError, match=message):
        rate([columns], **options)


@pytest.mark.parametrize(
    "times",
    [{"month": range(1, 13)}, {"账期": [f"2023-{m:02}" for m in range(1, 13)]}, {"x": ["1/1/2023", "1/7/2023"]}],
)
def test_bills_are_not_rated_as_buildings_but_years_are(rate, times):
    slab = {"name": "slab", "floor area (m2)": 6000, "district heat (GJ)": 700}
    with pytest.raises(InputError, match="each row is only part of a year"):
        rate(slab | times)
    years = {"Start date": ["01/04/2022", "01/04/2023"], "End date": ["31/03/2023", "31/03/2024"]}
    assert rate(slab | years)[RATED].tolist() == [32.41, 32.41]


def test_the_account_names_what_was_used_left_out_and_assumed(rate):
    table = {"name": ["a"], "Area (ft2)": 9000, "Floors": 2, "Gas (ccf)": 3000, "Cooling, electric (kWh)": 5}
    used, left_out, assumed = rate(table).attrs["account"][:3]
    assert "Floors as storeys" in used and "Gas (ccf) as gas in ccf, at efficiency 0.8" in used
    assert left_out == "Left out: Cooling, electric (kWh) (not taken as heating); name."
    assert "10.7 kWh per m3" in assumed and "built in 1990" in assumed


def test_a_row_of_units_is_not_passed_over(rate):
    with pytest.raises(InputError, match="'ft2' is a unit"):
        rate({"floor_area_m2": ["ft2", "9000"], "heat_kwh": ["kWh", "5000"]})


def test_described_buildings_cost_one_prediction_each_and_one_emulator(rate, monkeypatch):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"floor_area_m2": random.uniform(2500, 8000, 200), "wwr": random.uniform(0.1, 0.7, 200)})
    table["storeys"], table["heating_setpoint_c"] = random.integers(1, 15, 200), random.uniform(17, 23, 200)
    table["wall_u_w_m2k"] = random.uniform(0.2, 1.5, 200)
    table.iloc[1:, 1:] = table.iloc[1:, 1:].mask(random.random((199, 4)) < 0.5)
    kind = {"function": "us-office", "envelope": "us-5-1980"}
    sizes, predict = [], Hybrid.baseline
    monkeypatch.setattr(Hybrid, "baseline", lambda *given: sizes.append(len(given[1])) or predict(*given))
    monkeypatch.setattr(Simulator, "emulator", FIT_EMULATOR)
    rate(table.assign(heating_kwh_m2=50), peers="simulated", **kind)
    assert sizes == [len(table), SAMPLE_SIZE]


@pytest.mark.parametrize(
    "given",
    [
        {"floor_area_m2": 500, "storeys": 18, "wwr": 0.65},
        {"floor_area_m2": 30_000, "storeys": 1, "heating_setpoint_c": 18},
        {"floor_area_m2": 6000, "wall_u_w_m2k": 0.15, "window_u_w_m2k": 1, "heat_recovery_fraction": 0.8},
        {"floor_area_m2": 2000, "shape": "U", "wwr_south": 0.7, "wwr_north": 0.1},
    ],
    ids=["tower", "shed", "insulated", "wings"],
)
def test_a_row_with_blanks_gets_the_range_of_predicting_its_own_peers(rate, model, given):
    given = given | {"function": "us-office", "envelope": "us-5-2004"}
    own = pd.DataFrame([resolve_building(given).inputs()])
    is_known = pd.DataFrame([{name: name in given for name in (*peers.VARIED_INPUTS, "envelope")}])
    varied = {name: np.resize(values, peers.PEERS) for name, values in peers.peer_inputs(own, is_known).items()}
    heating = model.predict(pd.DataFrame(given | varied))["heating_kwh_m2"]
    exact = np.quantile(
        heating * np.exp(peers.UNMODELLED_SPREAD * peers.normal_draws()["unmodelled"]), [0.05, 0.5, 0.95]
    )
    rated = rate([given | {"heating_kwh_m2": 50}], function=None)
    assert rated.loc[0, [LOW, MIDDLE, HIGH]].tolist() == pytest.approx(exact, rel=0.05, abs=0.05 * exact[1])


def test_peers_in_use_have_newer_windows_and_leak_less_unless_the_envelope_is_named():
    as_built, newest = (
        resolve_building({"function": "us-office", "envelope": f"us-4-{age}"}) for age in ("pre-1980", 2019)
    )
    is_known = pd.DataFrame(False, index=[0, 1], columns=list(peers.VARIED_INPUTS)).assign(envelope=[False, True])
    stock = peers.Stock.of(newest, has_us_presets=True)
    inputs = peers.peer_inputs(pd.DataFrame([as_built.inputs()] * 2), is_known, stock)
    assert np.median(inputs["window_u_w_m2k"], axis=1) == pytest.approx([(6.4 * 2.04) ** 0.5, 6.4], rel=0.05)
    fans_on = np.average([np.mean(day) for _, day in as_built.schedules.outdoor_air], weights=[5, 2])
    assert np.median(inputs["infiltration_l_s_m2"], axis=1) == pytest.approx(
        [1.13 * (1 - 0.75 * fans_on), 1.13], rel=0.05
    )


def test_a_fuel_meter_also_counts_hot_water_and_losses(rate):
    home = {"floor_area_m2": [3000], "type": "Flats"}
    rooms, gas, submeter, dry = (
        rate(home | {column: 300_000}, function="type", **options)[MIDDLE][0]
        for column, options in [
            ("Heating (kWh)", {}),
            ("Gas (kWh)", {}),
            ("Gas for heating (kWh)", {}),
            ("Gas (kWh)", {"hot_water": False}),
        ]
    )
    # The peers' losses are log-normal, with a median of 1 / 0.9 - 1 and so a mean of 0.126.
    assert submeter == dry == pytest.approx(rooms * 1.126, rel=0.03)
    assert gas - dry == pytest.approx((16.8 + 13) * 1.126, rel=0.25)


def test_electric_heating_is_flagged_and_not_praised(rate):
    usual = rate({"floor_area_m2": [1000], "Gas (kWh)": 100_000})[MIDDLE][0] * 1000 / 0.8
    shares = [(1, 0.5), (0.05, 0.5), (0.2, 1.5), (0, 1.5), (0.4, 1), (0.4, 0.1), (0.4, np.nan)]
    table = usual * pd.DataFrame(shares, columns=["Gas (kWh)", "Electricity (kWh)"])
    rated = rate(table.assign(floor_area_m2=1000))
    is_electric = rated["not_rated"].str.contains("probably heated by electricity")
    assert is_electric.tolist() == rated[PERCENTILE].isna().tolist() == [False, *[True] * 4, False, False]
    assert rated["percentile_among_simulated"].equals(rated[PERCENTILE])
    assert (rated["caution"] != "").tolist() == [False] * 6 + [True]
    assert rate({"floor_area_m2": [1000], "Heating (kWh)": 0.05 * usual})[PERCENTILE][0] < 1


@pytest.mark.parametrize(
    ("program", "types"),
    [
        ("office", ["Medical Office", "Courthouse", "General office", "Commercial office", "政府办公建筑"]),
        ("residential", ["Senior Living Community", "Halls of residence", "Sheltered housing", "高层住宅"]),
        ("commercial", ["Supermarket/Grocery Store", "Worship Facility", "Large non-food shop", "购物中心"]),
        ("school", ["Pre-school/Daycare", "University campus", "Schools and seasonal public buildings", "中小学"]),
        ("hospital", ["Other - Specialty Hospital", "Hospital (clinical and research)", "综合医院"]),
        (None, ["Other", "Refrigerated Warehouse", "Hospital car park", "Public house", "Shops and flats"]),
    ],
)
def test_the_usual_property_types_are_recognised(program, types):
    assert [program_of(name, built_in_catalog().programs) for name in types] == [program] * len(types)


def test_an_area_with_no_unit_takes_that_of_the_intensities_and_leaves_out_parking(rate):
    areas = {"GFA Total": [15_763.91], "GFA Parking": 5000, "GFA Building(s)": 10_763.91}
    assert rate(areas | {"Steam (kBtu)": 341_214.2, "Site EUI (kBtu/sf)": 50})[RATED][0] == pytest.approx(100)


def test_footprints_give_the_area_unless_one_is_stated(model, tmp_path):
    def feature(east, **properties):
        corners = [[east + x, y] for x, y in [(0, 0), (3e-4, 0), (3e-4, 3e-4), (0, 3e-4), (0, 0)]]
        geometry = {"type": "Polygon", "coordinates": [corners]}
        return {"type": "Feature", "geometry": geometry, "properties": {"storeys": 3, "heat_kwh": 3e5, **properties}}

    features = [feature(10), feature(10.01, floor_area_m2=3000)]
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    benchmark(tmp_path / "a.geojson", tmp_path / "b.geojson", model=model, function="office")
    written = [f["properties"][RATED] for f in json.loads((tmp_path / "b.geojson").read_text())["features"]]
    assert written == pytest.approx([3e5 / (3 * 33.3**2), 100], rel=0.01)


@pytest.fixture(scope="module")
def town():
    """Two years of buildings whose heating follows their type, and not their size as the simulations' does."""
    random = np.random.default_rng(0)
    usual = {"Office": 80, "Library": 160, "Laboratory": 400}
    types = [*random.choice(list(usual), 298), "Hotel", "Ice rink"]
    buildings = pd.DataFrame({"Property ID": range(300), "type": types, "area_m2": random.uniform(2000, 4000, 300)})
    buildings["usual"] = buildings["type"].map(usual).fillna(100)
    buildings["heating_kwh_m2"] = buildings["usual"] * random.lognormal(0, 0.3, 300)
    later = buildings.assign(year=2024, area_m2=buildings["area_m2"] + 10)
    return pd.concat([buildings.assign(year=2023), later], ignore_index=True)


@pytest.fixture(scope="module")
def rated_town(town, model):
    return benchmark(town, model=model)


def test_a_large_table_gives_measured_peers(rated_town):
    assert rated_town["peers"].tolist() == (["measured"] * 298 + ["simulated", ""]) * 2
    rated = rated_town[rated_town["peers"] == "measured"]
    assert (rated[MIDDLE] / rated["usual"] - 1).abs().mean() < 0.08
    assert 0.85 < rated[RATED].between(rated[LOW], rated[HIGH]).mean() < 0.95
    assert rated.groupby("type")[PERCENTILE].median().between(40, 60).all()
    assert rated.groupby("type")["percentile_among_simulated"].count().gt(0).tolist() == [False, True, True]


def test_no_building_is_rated_by_a_fit_that_saw_any_of_its_years(town, rated_town, model):
    changed = town.copy()
    changed.loc[0, "heating_kwh_m2"] *= 3
    rated = benchmark(changed.iloc[::-1], model=model).sort_index()
    moved = (rated[[LOW, MIDDLE, HIGH]] - rated_town[[LOW, MIDDLE, HIGH]]).abs().max(axis="columns") > 0.011
    assert not moved[[0, 300]].any()
    assert moved.mean() > 0.5


def test_measured_peers_rate_a_partly_electric_building_with_a_caution(rate):
    usual = rate({"floor_area_m2": [1000], "Gas (kWh)": 100_000})[MIDDLE][0] * 1000 / 0.8
    gas = usual * np.linspace(0.3, 1.5, 60)
    rated = rate({"floor_area_m2": 1000 + np.arange(60) / 10, "Gas (kWh)": gas, "Electricity (kWh)": usual})
    assert rated[PERCENTILE].notna().all()
    assert (rated["caution"] != "").tolist() == rated["percentile_among_simulated"].isna().tolist()
    assert (rated["caution"] != "").tolist() == [True] * 10 + [False] * 50


def test_a_district_moves_its_buildings_benchmarks_but_no_building_its_own(monkeypatch):
    monkeypatch.setattr(measured_peers, "FOLDS", 2)
    random = np.random.default_rng(0)
    facts = pd.DataFrame(random.random((600, 2)), columns=["latitude", "longitude"]).assign(
        building=range(600), simulated_kwh_m2=100.0, floor_area_m2=3000.0, has_district_heat=False
    )
    facts[["function", "program", "property_type", "climate", "metered_year"]] = "same"
    facts[["year_built", "storeys", "electricity_kwh_m2"]] = np.nan
    usual = 100 + 40 * (facts["latitude"] > 0.5)
    heat = usual * random.lognormal(0, 0.1, 600)
    first, second = (
        pd.concat(measured_peers.peer_heating(facts, given)).median(axis="columns").sort_index()
        for given in (heat, heat.mask(facts["building"] == 0, 500))
    )
    assert abs(first - usual).mean() < abs(usual.median() - usual).mean() / 2
    assert first[0] == second[0] and not first.equals(second)


def test_an_ignored_column_is_not_found_by_its_name(rate):
    assert rate({"area_m2": [1000], "Gas (kWh)": 125_000, "efficiency": 0.4}, ignore="efficiency")[RATED][0] == 100


def test_many_years_of_few_buildings_are_no_peers(town, model):
    few = pd.concat(town.head(20).assign(year=year) for year in range(2015, 2025))
    assert "measured" not in set(benchmark(few, model=model)["peers"])
    with pytest.raises(InputError, match="measured peers take 50 buildings"):
        benchmark(few, model=model, peers="measured")


def test_a_model_without_a_building_description_still_gives_a_wide_range(rate, corpus):
    plain = fitted(read_runs(corpus[0][["function", "floor_area_m2", "wwr", "heating_kwh_m2"]]))
    rated = rate({"floor_area_m2": [3000], "heating_kwh_m2": 50}, model=plain)
    assert rated[HIGH][0] > 3 * rated[LOW][0]
    assert any("one assumed spread" in line for line in rated.attrs["account"])


def test_the_command_keeps_the_users_cells_and_can_rate_its_own_output(model, tmp_path):
    model.save(tmp_path / "model.npz")
    (tmp_path / "a.csv").write_text("id;name;type;Floor area (m2);Heating (MWh)\n007;=1+1;School;3000;90,5\n")
    options = ["--model", str(tmp_path / "model.npz"), "--function-map", "School=office", "--input", "wwr=0,4"]
    for source, out in ("ab", "bc"):
        arguments = [str(tmp_path / f"{source}.csv"), "-o", str(tmp_path / f"{out}.csv"), *options]
        assert "Rated 1 of 1" in CliRunner().invoke(app, arguments, catch_exceptions=False).output
    row = read_table(tmp_path / "c.csv", as_text=True).iloc[0]
    assert row[["id", "name", "Heating (MWh)", RATED, f"given_{RATED}"]].tolist() == [
        "007",
        "=1+1",
        "90,5",
        "30.17",
        "30.17",
    ]
    with pytest.raises(InputError, match="would be overwritten"):
        benchmark(tmp_path / "a.csv", tmp_path / "a.csv")


@pytest.mark.parametrize("options", [["--input", "level=0.5"], ["--input", "climate=Harbin", "--climate", "Beijing"]])
def test_an_input_that_an_option_would_overwrite_is_refused(options):
    result = CliRunner().invoke(app, ["a.csv", "-o", "b.csv", *options])
    assert result.exit_code == 2 and "option of its own" in result.output


def test_the_seattle_table_as_published(model, shared):
    table = read_table(shared("benchmarking/2016_Building_Energy_Benchmarking.csv"), as_text=True).head(8)
    rated = benchmark(table, model=model, climate="Chicago")
    assert rated[RATED].iloc[1] == pytest.approx(0.8 * 3.1546 * 5_145_082 / 88_502, abs=0.01)


def test_the_chicago_table_as_published(model, shared):
    table = read_table(shared("benchmarking/Chicago_Energy_Benchmarking.csv"), as_text=True).head(300)
    rated = benchmark(table, model=model)
    assert (rated[PERCENTILE].isna() == (rated["not_rated"] != "")).all()
    assert (rated["peers"] == "measured").sum() > 200
    first = rated[(rated["not_rated"] == "") & rated["District Steam Use (kBtu)"].isna()].iloc[0]
    gas_kbtu, area_ft2 = (
        float(first[name].replace(",", ""))
        for name in ("Natural Gas Use (kBtu)", "Gross Floor Area - Buildings (sq ft)")
    )
    assert first[RATED] == pytest.approx(0.8 * 3.1546 * gas_kbtu / area_ft2, abs=0.01)
