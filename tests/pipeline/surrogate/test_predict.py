import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import heatbench
from heatbench import InputError
from heatbench.base.results.corpus import SHIPPED_FOLDER
from heatbench.model.surrogate import heating_model
from heatbench.model.surrogate.data.targets import MAIN_OUTPUTS, MONTHS_OF
from heatbench.model.surrogate.league.metrics import score
from heatbench.tables.reader import read_table

OFFICE = {"climate": "Harbin", "function": "office", "floor_area_m2": 3000, "wwr": 0.25}


@pytest.fixture(scope="module")
def model():
    return heatbench.load_model()


def offices(**columns):
    return pd.DataFrame(OFFICE | columns)


def test_the_shipped_model_gives_back_the_papers_corpus_by_name(model):
    corpus = heatbench.load_corpus("paper").sample(200, random_state=0)
    predicted = model.predict(corpus[[*OFFICE, "activity_w", "window_u_w_m2k"]])
    assert score(corpus["heating_kwh_m2"], predicted["heating_kwh_m2"])["cv_rmse_pct"] < 0.5
    assert (predicted["outside_training"] == "").all()


def test_a_missing_input_is_asked_for(model):
    with pytest.raises(InputError, match=r"no column 'wwr', which the model needs\. Add one\.$"):
        model.predict(offices(function=["office"]).drop(columns="wwr"))


def test_the_shipped_model_agrees_with_new_runs_of_the_engine(model, engine_data, tmp_path):
    weather = next((engine_data / "weather").glob("*Golden*.epw"))
    factors = {"floor_area_m2": [170, 2300], "function": ["office", "residential"], "wwr": [0.33]}
    study = {"climates": {"Golden": {"weather": str(weather)}}, "factors": factors}
    corpus = heatbench.simulate(study, tmp_path, jobs=1)
    predicted = model.predict(corpus[list(factors)].assign(climate=str(weather)))
    for name, share in zip(MAIN_OUTPUTS, (0.03, 0.03, 0.05, 0.05), strict=True):
        assert predicted[name].to_numpy() == pytest.approx(corpus[name].to_numpy(), rel=share), name


def test_hours_add_up_to_the_months_and_the_months_to_the_year(model, chicago_epw, tmp_path, monkeypatch):
    monkeypatch.setattr(heating_model, "_CHUNK_BUILDINGS", 2)
    buildings = offices(climate=["Harbin", str(chicago_epw), "Shanghai"], heating_start="11-01", heating_end="03-31")
    predicted = model.predict(buildings.set_axis([7, 3, 5]), months=True, hourly=tmp_path / "hours.parquet")
    hours = pd.read_parquet(tmp_path / "hours.parquet")
    assert hours[["row", "hour"]].to_numpy().tolist() == [[row, hour] for row in range(3) for hour in range(8760)]
    for load in ("heating", "cooling"):
        w_m2 = hours[f"{load}_w_m2"].to_numpy(float).reshape(3, 8760)
        months = predicted[list(MONTHS_OF[f"{load}_kwh_m2"])].to_numpy()
        assert months.sum(axis=1) == pytest.approx(predicted[f"{load}_kwh_m2"].to_numpy())
        assert w_m2.sum(axis=1) / 1000 == pytest.approx(months.sum(axis=1), rel=1e-4)
        assert w_m2[:, :744].sum(axis=1) / 1000 == pytest.approx(months[:, 0], rel=1e-4)
        assert w_m2[1].max() == pytest.approx(predicted[f"peak_{load}_w_m2"][3], rel=0.05)
    assert (predicted["heating_apr_kwh_m2"] == 0).all()
    assert "Harbin's hours are a stand-in year's" in predicted.attrs["account"][-1]


def test_a_bad_row_leaves_no_hours_and_a_regression_has_none(model, tmp_path):
    with pytest.raises(InputError, match="row 2"):
        model.predict(offices(wwr=[0.2, 25]), hourly=tmp_path / "hours.parquet")
    with pytest.raises(InputError, match="hourly: this paper model predicts only heating_kwh_m2"):
        heatbench.predict(surrogate="paper", hourly=tmp_path / "hours.parquet", **OFFICE)
    assert not list(tmp_path.iterdir())


def test_a_bad_footprint_costs_only_its_row_and_the_others_keep_their_places(model, tmp_path):
    ring = [[126.6, 45.7], [126.6004, 45.7], [126.6004, 45.7002], [126.6, 45.7002], [126.6, 45.7]]
    geometries = [None, {"type": "Polygon", "coordinates": [ring]}]
    features = [{"type": "Feature", "geometry": each, "properties": {"storeys": 3}} for each in geometries]
    (tmp_path / "block.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    outputs = {"hourly": tmp_path / "hours.parquet", "report": tmp_path / "map.html"}
    predicted = heatbench.predict(tmp_path / "block.geojson", model=model, climate="Harbin", **outputs)
    assert (predicted["not_predicted"] != "").tolist() == predicted["heating_kwh_m2"].isna().tolist() == [True, False]
    box = model.predict(offices(floor_area_m2=[3 * 31.1 * 22.2], storeys=3, aspect_ratio=1.4))
    assert predicted["heating_kwh_m2"].iloc[1] == pytest.approx(box["heating_kwh_m2"].item(), rel=0.03)
    assert set(pd.read_parquet(outputs["hourly"])["row"]) == {1}
    assert "1 of 2 have no result" in outputs["report"].read_text("utf-8")


def test_a_city_by_name_has_its_local_envelope(model):
    local, named = (model.predict(offices(envelope=[name])) for name in ("local-2015", "severe-cold-2015"))
    assert local["heating_kwh_m2"].item() == named["heating_kwh_m2"].item()


def test_the_shipped_files_are_small():
    assert sum(path.stat().st_size for path in SHIPPED_FOLDER.rglob("*") if path.is_file()) < 10e6


def test_singapore_needs_about_no_heat_and_never_less(model, shared):
    weather = next(shared("weather/world").glob("*Singapore*.epw"))
    predicted = model.predict(offices(climate=str(weather), floor_area_m2=[100, 3000, 100_000]))
    assert predicted["heating_low_kwh_m2"].min() >= 0
    assert predicted["heating_kwh_m2"].max() < 0.1


def test_an_input_is_flagged_only_past_the_range_that_its_model_was_trained_on(model):
    buildings = offices(floor_area_m2=[3000, 900_000], activity_w=[100, 480])
    flags = heatbench.predict(buildings, surrogate="paper")["outside_training"]
    assert flags[0] == ""
    assert {"floor_area_m2", "activity_w"} <= set(flags[1].split())
    assert "activity_w" not in model.predict(buildings)["outside_training"][1]


def test_a_higher_level_gives_a_wider_interval(model):
    usual, wide = (model.predict(offices(wwr=[0.3]), level).iloc[0] for level in (0.9, 0.99))
    assert wide["heating_low_kwh_m2"] < usual["heating_low_kwh_m2"] < usual["heating_kwh_m2"]
    assert wide["heating_high_kwh_m2"] > usual["heating_high_kwh_m2"] > usual["heating_kwh_m2"]


def test_a_table_as_people_type_it_gives_the_same_heating_and_keeps_its_cells(model, tmp_path):
    path = tmp_path / "b.csv"
    path.write_text(
        "My stock\n\nID;Climate;Function;Floor area (m2);WWR\n"
        "007; harbin ;Office;3000;0,25\n=1+1;HARBIN;office;3000;25%\n"
    )
    heatbench.predict(path, tmp_path / "out.csv", model=model)
    written = read_table(tmp_path / "out.csv")
    assert list(written["ID"]) == ["007", "=1+1"]
    assert list(written["heating_kwh_m2"]) == pytest.approx([heatbench.predict(**OFFICE)["heating_kwh_m2"].item()] * 2)
    with pytest.raises(InputError, match="overwritten"):
        heatbench.predict(path, path, model=model)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"wwr": [0.2, 25]}, r"row 2: wwr: 25 .* write 0.25"),
        ({"function": ["office", "ofice"]}, r"row 2: function: .*Did you mean 'office'"),
        ({"climate": ["Harbin", "no-such-file.epw"]}, r"row 2: climate: .*no-such-file.epw"),
        ({"floor_area_m2": [100, None]}, r"row 2: floor_area_m2: .*no value"),
        ({"Wall U (W/m2)": [0.2, 0.3]}, r"Wall U .*wall_u_w_m2k"),
    ],
)
def test_a_bad_row_is_named_with_its_remedy(model, columns, message):
    with pytest.raises(InputError, match=message):
        model.predict(offices(**columns))


def test_stories_are_storeys_and_what_is_left_out_or_assumed_is_said(model):
    predicted = heatbench.predict(offices(stories=[1, 20], name="a", year_built=1975), model=model)
    expected = model.predict(offices(storeys=[1, 20]))["heating_kwh_m2"].tolist()
    assert predicted["heating_kwh_m2"].tolist() == expected
    assert expected[1] > 1.1 * expected[0]
    used, left_out, assumed = predicted.attrs["account"]
    assert "stories as storeys" in used
    assert "year_built (" in left_out and "name" in left_out
    assert "envelope cold-2015" in assumed and "storeys" not in assumed
    assert "storeys 4;" in model.predict(offices(wwr=[0.3])).attrs["account"][-1]


def test_a_chinese_table_gives_the_same_heating(model):
    table = pd.DataFrame({"城市": ["Harbin"], "建筑类型": "办公", "建筑面积(万㎡)": 0.3, "窗墙比": 0.25})
    expected = model.predict(offices(wwr=[0.25]))["heating_kwh_m2"].item()
    assert model.predict(table)["heating_kwh_m2"].item() == pytest.approx(expected)


def test_a_damaged_model_is_named(model, tmp_path):
    model.save(tmp_path / "m.npz")
    (tmp_path / "m.npz").write_bytes((tmp_path / "m.npz").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        heatbench.load_model(tmp_path / "m.npz")


def test_one_building_from_the_command_line_loads_neither_pymc_nor_the_engine():
    options = ["--climate", "Beijing", "--function=office", "--floor-area-m2", "900", "--wwr", "0.3"]
    command = [sys.executable, "-X", "importtime", "-m", "heatbench", "predict", *options, "--orientation-deg", "-30"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "heating_high_kwh_m2" in result.stdout
    assert "pandas" in imported
    assert not imported & {"pymc", "pytensor", "pyenergyplus", "honeybee", "xgboost", "pvlib"}


def test_names_are_known_in_full_width_letters_and_with_a_period(model):
    typed = offices(climate=["\uff28arbin", "Harbin."], function=["office.", "\uff4fffice"])
    assert model.predict(typed)["heating_kwh_m2"].to_numpy() == pytest.approx(
        model.predict(offices(wwr=[0.25]))["heating_kwh_m2"].item()
    )


def test_one_weather_folder_may_be_given_without_a_list(model, chicago_epw, tmp_path):
    shutil.copy(chicago_epw, tmp_path / "Home.epw")
    assert model.predict(offices(climate=["Home"]), weather_dirs=str(tmp_path))["heating_kwh_m2"].item() > 0


def test_a_buildings_heating_does_not_depend_on_the_rest_of_a_large_table(model):
    many = offices(floor_area_m2=np.geomspace(100, 100_000, 300))
    together = model.predict(many)["heating_kwh_m2"][::37]
    assert together.to_numpy() == pytest.approx(model.predict(many[::37])["heating_kwh_m2"].to_numpy(), rel=1e-5)


def test_runs_of_one_storey_do_not_vouch_for_three_of_the_same_area(model):
    predicted = model.predict(offices(floor_area_m2=100, storeys=[3])).iloc[0]
    assert predicted["heating_low_kwh_m2"] < 292.7 < predicted["heating_high_kwh_m2"]  # what EnergyPlus gives
