import numpy as np
import pandas as pd
import pytest

import heatbench
from heatbench import InputError
from heatbench.model.surrogate.data.targets import HEATING, OUTPUTS
from heatbench.model.surrogate.league.entries import read_entry, score_hours
from heatbench.model.surrogate.league.metrics import cv_rmse_interval
from heatbench.study import contest
from heatbench.tables.account import TableAccount
from heatbench.tables.reader import read_table


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A contest's folder and its training runs. While it lasts, the buildings that are simulated are two huts."""
    with pytest.MonkeyPatch.context() as patch:
        huts = {"floor_area_m2": {"min": 50, "max": 200}, "overhang_m": [0.1]}
        patch.setattr(contest, "_EVERY_INPUT", huts)
        patch.setattr(contest, "CLIMATES", {"Chicago": contest.CLIMATES["Chicago"]})
        patch.setattr(contest, "TEST_RUNS", 2)
        patch.setattr(contest, "HOURLY_TRAINING_RUNS", 2)
        folder = tmp_path_factory.mktemp("contest")
        yield folder, heatbench.contest(out=folder, jobs=1)


def test_each_task_keeps_from_its_entrants_what_it_tests(tiny):
    folder, training = tiny
    tasks = dict(list(training.groupby("task")))
    assert set(tasks["all-inputs"]["climate"]) > set(contest.CLIMATES)
    assert set(tasks["all-inputs"]["shape"]) == {"rectangle", "L", "U", "courtyard"}
    assert set(tasks["unseen-climates"]["climate"]).isdisjoint(contest.CLIMATES)
    assert tasks["extrapolation"]["floor_area_m2"].max() < 1000
    assert len(tasks["few-runs"]) == 50
    assert training.drop(columns="weather_file").notna().all(axis=None)
    assert training[HEATING].corr(training[f"physics_{HEATING}"]) > 0.99
    hours = pd.read_parquet(folder / "weather.parquet").groupby("climate").size()
    assert hours.to_dict() == dict.fromkeys(training["climate"], 8760)


def test_answers_are_simulated_only_once_whole_predictions_are_in(tiny):
    folder, training = tiny
    heatbench.score(None, folder, seed=7)
    test = read_table(folder / "test-7.csv")
    assert list(test) == [name for name in training if name not in ("task", "fidelity", *OUTPUTS)]
    assert (folder / test["weather_file"].iloc[0]).is_file()
    physics = pd.DataFrame({"task": "few-runs", "case_id": test["case_id"], HEATING: test[f"physics_{HEATING}"]})
    for entry, seed, message in (
        (physics.head(1), 7, "1 predictions are missing"),
        (physics, 8, "is no test"),
        (physics, None, "from a seed"),
        (physics.drop(columns="task"), 7, "names no task"),
        (physics.assign(task="few"), 7, "is not a task"),
    ):
        with pytest.raises(InputError, match=message):
            heatbench.score(entry, folder, seed=seed)
    assert not list(folder.glob("answers*"))

    doubled = physics.assign(task="extrapolation", **{HEATING: 2 * physics[HEATING]})
    hours = pd.read_parquet(folder / "test-7-physics/hourly.parquet")
    entries = {
        "mine": pd.concat([physics[::-1], doubled]),
        "shuffled": hours.sample(frac=1, random_state=0),
        "late": hours.assign(hour=(hours["hour"] + 6) % 8760),
    }
    first = heatbench.score(entries, folder, seed=7, jobs=1)
    assert first["task"].tolist() == ["few-runs", "extrapolation", *["hourly"] * 4]
    assert first["cv_rmse_pct"][0] < 8
    assert first["cv_rmse_pct"][1] > 100
    assert first["median_r2"][2:4].min() > 0.95
    assert first["median_r2"][4:].max() < 0.6

    copied = heatbench.load_corpus(folder / "answers-7")[["case_id", HEATING]].assign(task="few-runs")
    assert heatbench.score(copied, folder, seed=7, name="copied")["cv_rmse_pct"][0] == 0
    heatbench.score(pd.concat([physics, physics.assign(task="all-inputs")]), folder, seed=7, name="mine")
    standings = read_table(folder / "standings.csv").query("task != 'hourly'")
    assert standings[["model", "task", "blind"]].astype(str).to_numpy().tolist() == [
        ["mine", "extrapolation", "True"],
        ["copied", "few-runs", "False"],
        ["mine", "few-runs", "True"],
        ["mine", "all-inputs", "False"],
    ]


def test_the_interval_of_normal_errors_is_as_theory_has_it():
    """The root mean square of n of them has a relative standard deviation of 1 / sqrt(2 n)."""
    errors = np.random.default_rng(0).normal(size=800)
    interval = cv_rmse_interval(np.full(800, 100), 100 + errors / errors.std())
    assert list(interval.values()) == pytest.approx([1 - 1.645 / 40, 1 + 1.645 / 40], abs=0.006)


def test_hours_counted_from_one_are_refused():
    table = pd.DataFrame({"case_id": "a", "hour": range(1, 8761), "heating_w_m2": 1.0, "cooling_w_m2": 0.0})
    with pytest.raises(InputError, match=r"hour \(0 to 8759\)"):
        read_entry(table, ["a"], TableAccount(list(table)), hourly=True)


def test_a_building_with_almost_no_load_has_no_say_in_the_median():
    wave = np.tile([0.0, 20.0], 4380)
    scores = score_hours(np.array([wave, wave / 100]), np.array([wave + 5, wave]))
    assert scores["median_r2"] == pytest.approx(0.75)
