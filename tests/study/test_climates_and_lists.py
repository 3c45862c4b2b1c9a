import pandas as pd
import pytest

import heatbench
from heatbench.study.design import design_cases
from heatbench.study.file import load_study

CITIES = {
    "North": {"synthetic": "Harbin", "heating_start": "10-20", "heating_end": "04-20"},
    "South": {"synthetic": "Shanghai"},
}


def buildings(**tables):
    return [(case.climate, case.building) for case in design_cases(load_study({"climates": CITIES} | tables))]


def table_study(folder, text, **tables):
    (folder / "buildings.csv").write_text(text, encoding="utf-8")
    return {"climates": CITIES, "design": {"method": "table", "cases": folder / "buildings.csv"}} | tables


@pytest.mark.parametrize("design", [{}, {"method": "sobol", "runs": 8}])
def test_each_climate_has_its_own_season_and_envelopes(design):
    factors = {"envelope": "local-2015", "function": ["office", "residential"], "heating_end": "05-31"}
    assert {(c, b.envelope, b.heating_end) for c, b in buildings(factors=factors, design=design)} == {
        ("North", "severe-cold-2015", "04-20"),
        ("North", "severe-cold-residential-2015", "04-20"),
        ("South", "hot-summer-cold-winter-2015", "05-31"),
        ("South", "hot-summer-cold-winter-residential-2015", "05-31"),
    }


def test_warming_leaves_the_envelope_as_it_was_built():
    climates = {"Later": {"synthetic": "Beijing", "warming_k": 6, "envelope": "local-2015"}}
    assert buildings(climates=climates)[0][1].envelope == "cold-2015"


@pytest.mark.parametrize(
    ("inputs", "factors", "message"),
    [
        ({"wwr": 0.3}, {"wwr": [0.2, 0.4]}, "climates.B.wwr: given here and varied in"),
        ({"wwr": 30}, {}, "climates.B.wwr: 30 is not between"),
        ({"wwr": [0.2, 0.3]}, {}, "climates.B.wwr: not one number"),
        ({"envelop": "cold-2015"}, {}, "climates.B.envelop: unknown key. Did you mean 'envelope'"),
        ({"heating_setpoint_c": 27}, {}, "climates.B: heating_setpoint_c = 27 is above"),
        ({"wwr": 0.3}, {"storeys": 0}, "factors.storeys: 0 is not between"),
    ],
)
def test_a_faulty_input_is_refused_where_it_was_given(inputs, factors, message):
    with pytest.raises(heatbench.InputError, match=message):
        buildings(climates={"A": "a.epw", "B": {"weather": "b.epw"} | inputs}, factors=factors)


def test_a_traced_building_takes_its_climates_inputs_or_is_refused():
    assert load_study({"climates": CITIES, "traces": {"climates": ["North"]}}).traced({}, "").heating_start == "10-20"
    with pytest.raises(heatbench.InputError, match="heating_start: differs between the climates"):
        load_study({"climates": CITIES}).traced({}, "")


def test_every_row_is_planned_in_its_climate_or_in_all(tmp_path):
    text = "Name;Floor area (ft2);Stories;climate;heating_end\nA;10763,9;2;north;\nB;5000;;;03-31\nC;10763,9;2;North;\n"
    plan = heatbench.plan(table_study(tmp_path, text, factors={"wwr": [0.2, 0.3], "storeys": 3}), tmp_path / "out")
    assert plan["case_id"].is_unique and len(plan) == 8
    assert plan.query("wwr == 0.2")[["Name", "climate", "storeys", "heating_end"]].to_numpy().tolist() == [
        ["A", "North", 2, "04-20"],
        ["B", "North", 3, "03-31"],
        ["B", "South", 3, "03-31"],
        ["C", "North", 2, "04-20"],
    ]
    assert plan["floor_area_m2"][0] == pytest.approx(1000, abs=0.01)


def test_the_corpus_keeps_a_lists_own_columns_apart_from_results(tmp_path):
    text = "code,floor_area_m2,climate,heating_kwh_m2\n007,100,North,1\n008,100,North,2\n"
    heatbench.simulate(table_study(tmp_path, text), tmp_path / "out", jobs=1)
    corpus = heatbench.load_corpus(tmp_path / "out")
    expected = pd.DataFrame({"code": ["007", "008"], "given_heating_kwh_m2": [1, 2]})
    pd.testing.assert_frame_equal(corpus[list(expected)], expected)
    assert corpus["heating_kwh_m2"].nunique() == 1 and corpus["heating_kwh_m2"][0] > 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,floor_area_m2\nA,100\nB,5\n", "line 3: floor_area_m2: 5 is not between"),
        ("floor_area_m2,climate\n100,Nort\n", "line 2: climate: 'Nort' is not in .* Did you mean 'North'"),
        ("floor_area_m2,wwr\n100,0.5\n", "line 2: wwr: given here and varied"),
        ("name,owner\nA,B\nC,D\n", "no column is a building input"),
    ],
)
def test_a_faulty_list_is_refused_by_line(tmp_path, text, message):
    with pytest.raises(heatbench.InputError, match=message):
        design_cases(load_study(table_study(tmp_path, text, factors={"wwr": [0.2, 0.3]})))


def test_a_dry_run_says_how_the_list_was_read_and_has_every_varied_input(tmp_path):
    study = table_study(tmp_path, "Area (sq ft),Height (m),shape,owner\n9000,7,rectangle,Town\n5000,10,,Church\n")
    planned = heatbench.plan(study, tmp_path / "out")
    assert set(planned.attrs["factors"]) < set(planned)
    used, left_out, assumed = planned.attrs["notes"]
    assert "Area (sq ft) as floor_area_m2, from ft2" in used
    assert (left_out, assumed.startswith("Assumed: storeys of about 3.5 m")) == ("Left out: owner.", True)
