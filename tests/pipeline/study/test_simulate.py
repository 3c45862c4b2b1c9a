import json
import shutil

import pandas as pd
import pytest
from honeybee.model import Model

import heatbench
from heatbench.base.results.corpus import MONTHS, stored_weather_path
from heatbench.building.catalog import resolve_building
from heatbench.building.description import INPUT_NAMES
from heatbench.pipeline.study.campaign import Campaign
from heatbench.sim.energyplus.engine import find_engine
from heatbench.sim.energyplus.outputs import Series
from heatbench.study.design import adaptive_cases, make_case
from heatbench.tables.reader import read_table
from heatbench.weather.epw.reader import read_epw

CHICAGO = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"
ODD_NAME = "=a,b;!c <script> ../x 芝加哥"
HOME = {"function": "residential"}  # which takes one step an hour, and so the least time
STUDY = {"climates": {ODD_NAME: CHICAGO}, "factors": HOME | {"floor_area_m2": [100, 3000], "activity_w": [100, 200]}}


def small(**factors):
    return {"climates": {"Chicago": CHICAGO}, "factors": HOME | {"floor_area_m2": 100} | factors}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "结果 folder"
    assert heatbench.simulate(STUDY, path, jobs=2).attrs["simulated"] == 4
    return path


def test_heating_falls_with_size_and_with_occupant_heat(folder):
    heating = heatbench.load_corpus(folder).set_index(["floor_area_m2", "activity_w"])["heating_kwh_m2"]
    assert heating[100, 100] > heating[100, 200] > heating[3000, 100] > heating[3000, 200] > 10


def test_the_corpus_is_whole_and_says_where_it_came_from(folder):
    corpus = heatbench.load_corpus(folder)
    assert set(INPUT_NAMES) < set(corpus)
    months = corpus[[f"heating_{month}_kwh_m2" for month in MONTHS]]
    assert months.sum(axis="columns").tolist() == pytest.approx(corpus["heating_kwh_m2"].tolist(), abs=1e-3)
    assert (corpus["heating_jan_kwh_m2"] > 100 * corpus["heating_jul_kwh_m2"]).all()
    assert corpus["warnings"].sum() == 0
    assert corpus.attrs["provenance"]["versions"]["EnergyPlus"] in find_engine().build
    sha256 = corpus["weather_sha256"][0]
    assert read_epw(stored_weather_path(folder, sha256)).sha256 == sha256
    as_csv = read_table(folder / "corpus.csv")
    assert as_csv["climate"].tolist() == [ODD_NAME] * 4
    assert as_csv["heating_kwh_m2"].tolist() == corpus["heating_kwh_m2"].tolist()


def test_no_engine_files_are_left(folder):
    assert {path.suffix for path in folder.rglob("*.*") if path.is_file() and path.name != ".lock"} == {
        ".json",
        ".epw",
        ".csv",
        ".parquet",
    }


def test_one_worker_gives_the_same_as_two(folder, tmp_path):
    alone, together = heatbench.simulate(STUDY, tmp_path, jobs=1), heatbench.load_corpus(folder)
    pd.testing.assert_frame_equal(
        alone.drop(columns="run_time_s"), together.drop(columns="run_time_s"), check_exact=True
    )


def test_only_new_cases_are_simulated(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "moved")
    renamed = STUDY | {"climates": {"Renamed": CHICAGO}}
    assert heatbench.simulate(renamed, copy).attrs["simulated"] == 0
    grown = small(activity_w=[100, 150, 200])
    assert heatbench.plan(grown, copy)["stored"].tolist() == [True, False, True]
    assert heatbench.simulate(grown, copy).attrs["simulated"] == 1
    assert not heatbench.plan(grown | {"simulation": {"fidelity": "reference"}}, copy)["stored"].any()
    assert not heatbench.plan(grown | {"climates": {"Chicago": {"weather": CHICAGO, "warming_k": 1}}}, copy)[
        "stored"
    ].any()


def test_no_heat_is_supplied_out_of_season(tmp_path):
    (row,) = heatbench.simulate(small(heating_start="11-15", heating_end="03-15", wwr=0), tmp_path).itertuples()
    assert row.heating_oct_kwh_m2 == row.heating_apr_kwh_m2 == 0
    assert row.heating_nov_kwh_m2 > 5 and row.heating_mar_kwh_m2 > 5
    assert (row.window_m2, row.unmet_heating_h) == (0, 0)


def test_heating_includes_the_outdoor_air(tmp_path):
    without, with_air = heatbench.simulate(small(outdoor_air_l_s_m2=[0, 2]), tmp_path, jobs=1)["heating_kwh_m2"]
    assert with_air > without + 40


def test_an_exported_case_runs_by_itself_on_our_calendar(folder, tmp_path):
    row = heatbench.load_corpus(folder).iloc[0]
    idf, hbjson, epw = heatbench.export(STUDY, row["case_id"], tmp_path)
    assert Model.from_dict(json.loads(hbjson.read_text())).floor_area == pytest.approx(100)
    idf.rename(tmp_path / "in.idf")
    epw.rename(tmp_path / "in.epw")
    find_engine().run(tmp_path, 120)
    heating_j = Series(tmp_path).last(8760, "DistrictHeatingWater:Facility").sum()
    assert heating_j / 3.6e6 / 100 == pytest.approx(row["heating_kwh_m2"])
    hours = [line for line in (tmp_path / "eplusout.eso").read_text().splitlines() if line.startswith("2,")]
    assert hours[-8760].endswith(" 1, 1, 0, 1, 0.00,60.00,Sunday")
    assert hours[-1].endswith("12,31, 0,24, 0.00,60.00,Sunday")


def test_the_cases_of_an_adaptive_corpus_can_be_planned_and_exported(tmp_path):
    study = small(wwr={"min": 0.1, "max": 0.7}) | {"design": {"method": "adaptive", "runs": 24}}
    campaign = Campaign.open(study, jobs=1)
    checks, candidates = adaptive_cases(campaign.study)
    chosen = campaign.simulate_cases([checks[0], candidates[-1]], tmp_path)["case_id"].tolist()
    planned = heatbench.plan(study, tmp_path)
    assert (len(planned), planned.loc[planned["stored"], "case_id"].tolist()) == (24, chosen)
    assert heatbench.export(study, chosen[1], tmp_path)[0].is_file()


def test_a_run_leaves_an_earlier_stress_test_off_its_page(tmp_path):
    stress = {"seeds": 1, "history_days": 7, "models": "persistence", "scenarios": {"kind": "stuck", "name": "Jammed"}}
    page = heatbench.run(small() | {"traces": {"days": 1}, "stress": stress}, tmp_path, jobs=1).report
    assert "Jammed" in page.read_text(encoding="utf-8")
    assert "earlier stress test" in heatbench.run(small(), tmp_path, jobs=1).skipped[-1]
    assert "Jammed" not in page.read_text(encoding="utf-8")
    assert (tmp_path / "stress.csv").is_file()


def test_the_generator_still_gives_the_shipped_corpora(tmp_path):
    assert (len(paper := heatbench.load_corpus("paper")), set(paper["status"])) == (1620, {"ok"})
    in_the_wheel = {"Chicago": CHICAGO, "Denver": "USA_CO_Denver-Aurora-Buckley.AFB.724695_TMY3"}
    shipped = heatbench.load_corpus("inputs").query("climate in @in_the_wheel")
    rows = shipped.sort_values(["storeys", "case_id"]).groupby("climate").head(1).reset_index(drop=True)
    cases = [
        make_case(row["climate"], resolve_building(row[list(INPUT_NAMES)].to_dict())) for _, row in rows.iterrows()
    ]
    study = {"climates": in_the_wheel, "simulation": {"fidelity": "reference"}}
    again = Campaign.open(study, jobs=1).simulate_cases(cases, tmp_path)
    compared = ["weather_sha256", "heating_kwh_m2", "cooling_kwh_m2", "peak_heating_w_m2"]
    assert len(rows) == 2
    pd.testing.assert_frame_equal(again[compared], rows[compared], rtol=1e-3)
