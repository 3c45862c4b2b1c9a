import re

import numpy as np
import pandas as pd
import pytest

import heatbench
from heatbench import InputError
from heatbench.base.results.corpus import Corpus
from heatbench.building.catalog import built_in_catalog
from heatbench.model.surrogate.data.buildings import resolve_table
from heatbench.model.surrogate.data.categories import unified
from heatbench.model.surrogate.data.dataset import TooFewRuns, read_dataset, read_runs
from heatbench.model.surrogate.data.domain import Domain


@pytest.fixture
def table():
    rows = np.arange(20)
    return pd.DataFrame(
        {
            "Run ID": rows,
            "Floor Area (m2)": 100.0 + 50 * rows,
            "insulation_mm": rows % 4 * 50,
            "glazing": ["double", "triple", "Double ", "triple"] * 5,
            "cooling_kwh_m2": rows,
            "Peak load (W)": rows,
            "total energy": rows,
            "heating_kwh_m2": 100.0 - rows,
        }
    )


def test_no_other_result_of_a_run_becomes_an_input(table):
    cases = read_runs(table).cases
    assert list(cases.table) == ["floor_area_m2", "insulation_mm", "glazing"]
    assert set(cases.table["glazing"]) == {"double", "triple"}


def test_the_user_can_name_the_inputs_and_the_target(table):
    runs = read_runs(table.rename(columns={"heating_kwh_m2": "Y"}), target="y", inputs=["insulation mm"])
    assert runs.cases.factors == ("insulation_mm",)
    assert runs.observed[1] == 99


@pytest.mark.parametrize("hole", [{"status": "failed"}, {"heating_kwh_m2": np.nan}])
def test_holes_are_refused_unless_allowed(table, hole):
    table["status"] = "ok"
    table.loc[3, list(hole)] = list(hole.values())
    with pytest.raises(InputError, match=r"row 4.*1 of 20.*allow_failed=True") as refusal:
        read_runs(table)
    assert not isinstance(refusal.value, TooFewRuns)
    assert len(read_runs(table, allow_failed=True)) == 19


def test_a_corpus_with_nothing_to_learn_has_its_own_error(table):
    for poor in (table.head(11), table.assign(heating_kwh_m2=0.0)):
        with pytest.raises(TooFewRuns):
            read_runs(poor)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("heating_kwh_m2", -1, "negative"),
        ("insulation_mm", "thick", "not a number"),
        ("Floor Area (m2)", 0, "not above 0"),
        ("glazing", None, "no value"),
    ],
)
def test_a_bad_cell_is_named(table, column, value, message):
    table[column] = table[column].astype(object)
    table.loc[6, column] = value
    with pytest.raises(InputError, match=f"row 7: {re.escape(column)}.*{message}"):
        read_runs(table)


def test_an_unseen_category_is_refused_and_a_far_number_is_flagged(table):
    domain = Domain.of(read_runs(table).cases)
    asked = pd.DataFrame({"floor_area_m2": [500, 5000], "insulation_mm": 50, "glazing": "TRIPLE"})
    assert list(domain.outside(domain.read(asked, None))) == ["", "floor_area_m2"]
    with pytest.raises(InputError, match="'single' is not among those trained on"):
        domain.read(asked.assign(glazing="single"), None)


def test_an_input_left_out_takes_the_studys_value_or_else_its_default():
    varied = pd.DataFrame(
        {"function": ["office", "residential"] * 10, "floor_area_m2": np.geomspace(100, 9000, 20)}
    ).assign(heating_setpoint_c=np.tile(np.linspace(17, 22, 5), 4))
    corpus = resolve_table(varied, {"wall_u_w_m2k": 0.2}, built_in_catalog())
    domain = Domain.of(read_runs(corpus.assign(climate="Oslo", heating_kwh_m2=np.arange(20))).cases)
    assert domain.factors == ["function", "floor_area_m2", "heating_setpoint_c"]
    asked = pd.DataFrame({"function": "residential", "floor_area_m2": 10_000, "wall_u_w_m2k": [None, 0.9]})
    table = domain.read(asked, None).table
    assert list(table["wall_u_w_m2k"]) == [0.2, 0.9]
    assert list(table["storeys"]) == [6, 6]


def test_spellings_of_a_category_are_one_but_signs_tell_categories_apart(table):
    table["glazing"] = ["dúo", "du\u0301o", "\uff24úo", "dúo."] * 4 + ["A+", "A-"] * 2
    domain = Domain.of(read_runs(table).cases)
    assert domain.levels["glazing"] == ["dúo", "A+", "A-"]
    assert domain.read(table, None).table["glazing"].value_counts().to_dict() == {"dúo": 16, "A+": 2, "A-": 2}


@pytest.mark.parametrize("label", ["#", "Sample no.", "Date", "Remarks"])
def test_a_counter_date_or_remark_is_no_input(table, label):
    assert label not in read_runs(table.assign(**{label: 45_000 + table.index})).cases.table


def test_a_climate_has_one_set_of_descriptors(table):
    with pytest.raises(InputError, match="row 2: hdd_k_d differs"):
        read_runs(table.assign(climate="Oslo", hdd_k_d=[4000, 4400] * 10))


@pytest.mark.parametrize(
    "name",
    ["cooling_kwh_m2", "Heating load (W/m2)", "heating_jan_kwh_m2", "Lighting", "空调能耗", "Water heating (MJ/m2)"],
)
def test_a_target_that_is_not_annual_heating_keeps_its_name_and_values(table, name):
    runs = read_runs(table[["insulation_mm", "heating_kwh_m2"]].set_axis(["insulation_mm", name], axis=1), target=name)
    assert (runs.target.column, runs.observed[0]) == (name, 100)


@pytest.mark.parametrize(("first", "second"), [("Y1", "Y2"), ("heating_kwh_m2", "Measured heating (kWh/m2)")])
def test_a_table_has_one_annual_heating(table, first, second):
    both = table.rename(columns={"heating_kwh_m2": first}).assign(**{second: table["heating_kwh_m2"] / 2})
    assert read_runs(both, target=first).target.column == "heating_kwh_m2"
    assert read_runs(both, target=second).target.column == second
    assert read_runs(both, target=first).cases.factors == read_runs(table).cases.factors


@pytest.mark.parametrize(
    ("name", "first_kwh_m2"),
    [("Space heating (MJ/m2)", 27.78), ("Heating kBtu/ft2", 315.46), ("采暖能耗 (GJ/m2)", 27778), ("Heat (MWh)", 1000)],
)
def test_heating_is_found_under_another_name_and_unit(table, name, first_kwh_m2):
    runs = read_runs(table.rename(columns={"heating_kwh_m2": name}))
    assert runs.observed[0] == pytest.approx(first_kwh_m2, rel=1e-3)


def test_the_account_says_what_was_used_left_out_and_assumed(table):
    corpus = Corpus(table.rename(columns={"heating_kwh_m2": "Y1"}))
    used, left_out, assumed = read_dataset(corpus, None, target="Y1").account
    assert "Y1 as heating_kwh_m2" in used
    assert "insulation_mm" in used
    assert "Run ID (a label); cooling_kwh_m2 (a result)" in left_out
    assert assumed == "Assumed: Y1 is annual heating in kWh/m2."


@pytest.mark.parametrize(
    ("column", "factor"), [("heating_kwh_m2", 1000), ("heating_kwh_m2", 10), ("heating_kwh_m2", 0.1), ("u", 1000)]
)
def test_a_wild_value_is_refused_by_its_line(tmp_path, column, factor):
    table = pd.DataFrame(np.random.default_rng(0).uniform(0.2, 1, (40, 2)), columns=["u", "glass"])
    table["heating_kwh_m2"] = 5 + 25 * table["u"] + 20 * table["glass"]
    table.loc[17, column] *= factor
    table.to_csv(tmp_path / "runs.csv", index=False)
    with pytest.raises(InputError, match=f"line 19: {column}.*out of line.*allow_outliers=True"):
        heatbench.fit(tmp_path / "runs.csv", tmp_path / "fit")


@pytest.mark.parametrize("name", ["paper", "china", "climates", "inputs", "shapes"])
def test_no_simulated_run_passes_for_a_wild_value(name):
    columns = ["hdd_k_d", "function", "floor_area_m2", "wwr", "wall_u_w_m2k", "heating_kwh_m2"]
    if name == "inputs":
        columns += ["heating_setpoint_c", "equipment_w_m2", "infiltration_l_s_m2", "area_per_person_m2"]
    table = heatbench.load_corpus(name)[columns]
    for rows in (table, table.sample(min(60, len(table)), random_state=0)):
        assert len(read_dataset(Corpus(rows), None, allow_outliers=False).runs) == len(rows)


def test_both_set_points_are_factors_where_both_vary():
    factors = read_dataset(Corpus(heatbench.load_corpus("inputs")), lambda sha256: None).runs.cases.factors
    assert {"heating_setpoint_c", "cooling_setpoint_c"} <= set(factors)


def test_a_category_is_named_by_its_commonest_spelling():
    cells = pd.Series(["STEEL", "Timber", "steel", "timber", "steel.", "steel"], dtype="str")
    assert unified(cells).tolist() == ["steel", "Timber", "steel", "Timber", "steel", "steel"]
