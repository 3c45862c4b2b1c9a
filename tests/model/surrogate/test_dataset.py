import re

import numpy as np
import pandas as pd
import pytest

from heatbench import InputError
from heatbench.building.catalog import built_in_catalog
from heatbench.model.surrogate.buildings import resolve_table
from heatbench.model.surrogate.dataset import TooFewRuns, read_runs
from heatbench.model.surrogate.domain import Domain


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
    assert runs.heating_kwh_m2[1] == 99


@pytest.mark.parametrize("hole", [{"status": "failed"}, {"heating_kwh_m2": np.nan}])
def test_holes_are_refused_unless_allowed(table, hole):
    table["status"] = "ok"
    table.loc[3, list(hole)] = list(hole.values())
    with pytest.raises(InputError, match=r"row 4.*1 of 20.*--allow-failed") as refusal:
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
    ).assign(heating_setpoint_c=np.linspace(17, 22, 20))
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
