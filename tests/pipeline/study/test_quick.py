import json

import numpy as np
import pandas as pd
import pytest

import heatbench
from heatbench.base.errors import InputError
from heatbench.base.results.corpus import QUICK_NOTE
from heatbench.base.results.hours import HOURLY
from heatbench.cli.study import _show_corpus
from heatbench.sim.corpus import quick
from heatbench.study.design import design_cases
from heatbench.study.file import load_study
from heatbench.tables.reader import read_table

CHICAGO = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"
USES = ("heating", "cooling")


def sampled(runs=30, **simulation):
    return {
        "climates": {"Chicago": CHICAGO, "=芝加哥": {"weather": CHICAGO, "warming_k": 3}},
        "factors": {"floor_area_m2": {"min": 100, "max": 9000}, "function": ["office", "residential"]},
        "design": {"method": "sobol", "runs": runs},
        "simulation": {"fidelity": "quick"} | simulation,
    }


def hours_of(folder, corpus):
    """The stored hours, which must add up to the corpus's finished rows."""
    hours, finished = HOURLY.read_parquet(folder / "hourly.parquet"), corpus[corpus["status"] == "ok"]
    assert list(hours) == ["case_id", "hour", "heating_w_m2", "cooling_w_m2"]
    assert hours["case_id"].tolist() == finished["case_id"].repeat(8760).tolist()
    assert hours["hour"].tolist() == [*range(8760)] * len(finished)
    for use in USES:
        loads = hours[f"{use}_w_m2"].to_numpy(float).reshape(-1, 8760)
        assert loads.sum(axis=1) / 1000 == pytest.approx(finished[f"{use}_kwh_m2"].to_numpy(), abs=1e-3)
        assert loads[:, :744].sum(axis=1) / 1000 == pytest.approx(finished[f"{use}_jan_kwh_m2"].to_numpy(), abs=1e-3)
        assert loads.max(axis=1) == pytest.approx(finished[f"peak_{use}_w_m2"].to_numpy(), abs=1e-3)
    return hours


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(quick, "_CASES_PER_PART", 12)
    monkeypatch.setattr(quick, "_CASES_PER_PART_WITH_HOURS", 2)


def test_quick_rows_and_hours_stand_in_for_the_engines(tmp_path):
    study = {"climates": {"Chicago": CHICAGO}, "factors": {"floor_area_m2": 100}}
    engine = heatbench.simulate(study | {"simulation": {"hourly": True}}, tmp_path / "engine", jobs=1)
    physics = heatbench.simulate(study | {"simulation": {"hourly": True, "fidelity": "quick"}}, tmp_path / "quick")
    assert list(physics) == [name for name in engine if not name.startswith("unmet_")]
    inputs = engine.loc[:, :"status"]
    pd.testing.assert_frame_equal(physics[list(inputs)], inputs)
    simulated, estimated = hours_of(tmp_path / "engine", engine), hours_of(tmp_path / "quick", physics)
    for use in USES:
        assert physics[f"{use}_kwh_m2"][0] == pytest.approx(engine[f"{use}_kwh_m2"][0], rel=0.06)
        assert np.corrcoef(simulated[f"{use}_w_m2"], estimated[f"{use}_w_m2"])[0, 1] > 0.99


def test_a_users_own_model_keeps_its_hours(tmp_path):
    generated = {"climates": {"Chicago": CHICAGO}, "factors": {"floor_area_m2": 100}}
    idf, *_ = heatbench.export(generated, heatbench.plan(generated, tmp_path)["case_id"][0], tmp_path)
    study = {"climates": {"Chicago": CHICAGO}, "template": {"idf": str(idf)}, "simulation": {"hourly": True}}
    corpus = heatbench.simulate(study, tmp_path / "out", jobs=1)
    assert corpus["heating_kwh_m2"][0] > 10
    hours_of(tmp_path / "out", corpus)


def test_parts_join_to_the_designs_cases_and_only_missing_ones_are_repeated(tmp_path):
    first = heatbench.simulate(sampled(), tmp_path)
    assert first["case_id"].tolist() == [case.case_id for case in design_cases(load_study(sampled()))]
    pd.testing.assert_frame_equal(first, heatbench.load_corpus(tmp_path))
    compared = ["case_id", "climate", "fidelity", "heating_kwh_m2"]
    assert read_table(tmp_path / "corpus.csv")[compared].to_numpy().tolist() == first[compared].to_numpy().tolist()
    assert (tmp_path / "corpus.csv").read_bytes().startswith(b"\xef\xbb\xbfcase_id")

    max((tmp_path / "runs/quick").iterdir(), key=lambda path: path.stat().st_size).write_bytes(b"PAR1")
    assert heatbench.plan(sampled(), tmp_path)["stored"].sum() == 18
    again = heatbench.simulate(sampled(), tmp_path, jobs=1)
    assert again.attrs["simulated"] == 12
    pd.testing.assert_frame_equal(again.drop(columns="run_time_s"), first.drop(columns="run_time_s"))
    assert heatbench.simulate(sampled(36), tmp_path).attrs["simulated"] == 12
    assert len(list((tmp_path / "runs/quick").iterdir())) == 3


def test_a_changed_schedule_is_computed_again(tmp_path):
    before = heatbench.simulate(sampled(4), tmp_path)
    always = {"weekday": [1] * 24, "weekend": [1] * 24}
    programs = {"office": {"based_on": "office", "schedules": {"thermostat": always}}}
    after = heatbench.simulate(sampled(4) | {"programs": programs}, tmp_path)
    assert ((after["heating_kwh_m2"] > before["heating_kwh_m2"]) == (after["function"] == "office")).all()


def test_hours_change_no_total_and_go_when_no_longer_asked_for(tmp_path):
    with_hours = heatbench.simulate(sampled(5, hourly=True), tmp_path)
    hours_of(tmp_path, with_hours)
    without = heatbench.simulate(sampled(5), tmp_path)
    results = list(quick.ENERGY_COLUMNS)
    pd.testing.assert_frame_equal(with_hours[results], without[results], rtol=1e-4, atol=1e-3)
    assert not (tmp_path / "hourly.parquet").exists()


def test_a_district_keeps_its_columns_and_its_faults_whichever_part_they_fall_in(tmp_path):
    def feature(number, side_deg, **properties):
        x, y = -87.6 + number / 100, 41.9
        ring = [[x, y], [x + side_deg, y], [x + side_deg, y + side_deg], [x, y + side_deg], [x, y]]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {"type": "Feature", "geometry": geometry, "properties": {"storeys": 2} | properties}

    features = [feature(0, 0), feature(1, 0), feature(2, 2e-4, owner="Town"), feature(3, 0), feature(4, 3e-4)]
    (tmp_path / "town.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    design = {"method": "table", "cases": str(tmp_path / "town.geojson")}
    study = {"climates": {"Chicago": CHICAGO}, "design": design, "simulation": {"fidelity": "quick", "hourly": True}}
    corpus = heatbench.simulate(study, tmp_path / "out")
    assert corpus["status"].tolist() == ["failed", "failed", "ok", "failed", "ok"]
    assert corpus["owner"].fillna("").tolist() == ["", "", "Town", "", ""]
    assert corpus["heating_kwh_m2"][2] > corpus["heating_kwh_m2"][4] > 10
    hours_of(tmp_path / "out", corpus)
    assert "Left out: owner." in corpus.attrs["provenance"]["list_account"]
    assert "owner" in heatbench.plan(study, tmp_path / "out")


def test_dask_gives_the_same_corpus(tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(processes=False, n_workers=2, **local) as client:
        there = heatbench.simulate(sampled(), tmp_path / "there", scheduler=client)
    here = heatbench.simulate(sampled(), tmp_path / "here")
    pd.testing.assert_frame_equal(there.drop(columns="run_time_s"), here.drop(columns="run_time_s"))


def test_quick_is_labelled_everywhere_and_never_scored_against(tmp_path, capsys):
    results = heatbench.run(sampled(), tmp_path / "out")
    assert set(results.corpus["fidelity"]) == {"quick"}
    assert "EnergyPlus" not in results.corpus.attrs["provenance"]["versions"]
    assert results.league is None
    page = results.report.read_text(encoding="utf-8")
    assert "not EnergyPlus runs" in page
    assert "year in EnergyPlus" not in page
    _show_corpus(results.corpus, tmp_path)
    assert QUICK_NOTE in capsys.readouterr().out
    for source in (tmp_path / "out", tmp_path / "out/corpus.csv", results.corpus, ["paper", tmp_path / "out"]):
        with pytest.raises(InputError, match="rows have quick fidelity"):
            heatbench.fit(source, tmp_path / "fit")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"design": {"method": "adaptive", "runs": 50}}, "design.method: an adaptive design scores"),
        ({"template": {"idf": "own.idf"}}, "simulation.fidelity: applies to generated buildings"),
        (sampled(200_001, hourly=True), "simulation.hourly: the hours of 200,001 cases"),
        ({"factors": {"wwr": {"min": 0.1, "max": 25}}}, "factors.wwr: 25 is not between"),
    ],
)
def test_refusals_leave_nothing(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        heatbench.simulate(sampled() | changes, tmp_path / "out")
    assert not (tmp_path / "out").exists()
