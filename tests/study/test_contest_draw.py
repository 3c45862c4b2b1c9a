import pandas as pd

from heatbench.building.description import FACTOR_NAMES
from heatbench.study import contest
from heatbench.study.design import design_cases
from heatbench.study.file import load_study


def buildings(seed):
    cases = design_cases(load_study(contest.contest_study(seed)))
    return pd.DataFrame({"climate": case.climate} | case.building.inputs() for case in cases)


def test_the_test_buildings_vary_every_input_and_are_new_for_each_seed():
    training, first, second = buildings(None), buildings(0), buildings(1)
    assert set(FACTOR_NAMES) - set(first.columns[first.nunique() > 1]) == {"envelope", "wwr"}
    assert pd.concat([training, first, second])["wall_u_w_m2k"].is_unique
    assert first["floor_area_m2"].min() >= 1000
