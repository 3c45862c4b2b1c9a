import shutil

import pytest

import heatbench
from heatbench import InputError
from heatbench.model.surrogate.data.cases import Climate
from heatbench.pipeline.study.adaptive import _as_model_cases
from heatbench.pipeline.study.campaign import Campaign
from heatbench.tables.reader import read_table


def study(weather, **design):
    return {
        "climates": {"Chicago": str(weather)},
        # Homes with small windows take one step an hour, so their runs are the shortest.
        "factors": {
            "function": "residential",
            "storeys": [1],
            "floor_area_m2": {"min": 100, "max": 900},
            "wwr": {"min": 0.05, "max": 0.3},
            "wall_u_w_m2k": {"min": 0.2, "max": 0.6},
        },
        "design": {"method": "adaptive", **design},
    }


@pytest.fixture(scope="module")
def folder(chicago_epw, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adaptive")
    heatbench.simulate(study(chicago_epw, runs=27, target_cv_rmse_pct=1e-6), folder, jobs=1)
    return folder


def test_a_target_out_of_reach_stops_at_the_budget(folder):
    assert list(read_table(folder / "adaptive.csv")["runs"]) == [24, 27]
    assert heatbench.load_corpus(folder)["case_id"].nunique() == 27


def test_the_league_tests_on_the_runs_that_were_not_chosen(folder):
    corpus = heatbench.load_corpus(folder)
    tested = heatbench.fit(corpus).league.query("split == 'test'").set_index("model")
    assert tested.loc["hybrid", "rows"] == 12
    reported_pct = corpus.attrs["provenance"]["adaptive"]["cv_rmse_pct"]
    assert tested.loc["hybrid", "cv_rmse_pct"] == pytest.approx(reported_pct, rel=0.01)
    assert tested.loc["refined", "cv_rmse_pct"] < 1.5


def test_an_easy_target_stops_early_and_simulates_nothing_twice(folder, chicago_epw, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    corpus = heatbench.simulate(study(chicago_epw, runs=27, target_cv_rmse_pct=3), tmp_path / "copy", jobs=1)
    assert (len(corpus), corpus.attrs["simulated"]) == (24, 0)


def test_too_small_a_budget_is_refused(chicago_epw, tmp_path):
    with pytest.raises(InputError, match=r"design\.runs"):
        heatbench.simulate(study(chicago_epw, runs=10), tmp_path)


def test_plain_boxes_among_other_shapes_reach_the_model_with_every_input(chicago_epw):
    shapes = {"factors": {"shape": ["rectangle", "L"], "overhang_m": [0, 1], "wwr": {"min": 0.1, "max": 0.5}}}
    campaign = Campaign.open(study(chicago_epw, runs=24) | shapes)
    climates = {"Chicago": Climate.of(campaign.climates["Chicago"])}
    inputs = _as_model_cases(campaign.cases[:12], climates, campaign).inputs
    assert (set(inputs["shape"]), set(inputs["overhang_m"])) == ({"rectangle", "L"}, {0, 1})
