"""What holds for every command that writes: it spares others' files, keeps no paths, and uses nothing stale."""

import shutil
import tarfile
import zipfile
from pathlib import Path

import filelock
import numpy as np
import pandas as pd
import pytest

import heatbench
from heatbench import HeatbenchError, InputError, forecast

HUT = Path(__file__).parents[1] / "templates" / "own" / "hut.idf"
RELEASED = Path(__file__).parents[1] / "released" / "0.1.0.tar.xz"
CHICAGO = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"
STRESS = {"seeds": 1, "history_days": 3, "recovery": "1h", "models": "persistence"}
ROOMS = {"traces": {"days": 1}, "stress": STRESS | {"scenarios": {"kind": "stuck", "duration": "2h", "name": "Jammed"}}}
HOME = {"function": "residential"}  # with small windows it takes one step an hour, and so the least time
ONE_CASE = {"climates": {"Here": CHICAGO}, "factors": HOME | {"floor_area_m2": 100}}
BUILDING = {"climate": "Here", "floor_area_m2": 150, "wwr": 0.3}
BILL = {"start": "2021-01-01", "end": "2021-03-31", "heat_kwh": 30_000}
SECRET = "alice-home"
MINE = "my own,work\n1,2\n"


def readings():
    times = pd.date_range("2021-01-04", periods=10 * 24, freq="h")
    on = (times.hour >= 8) & (times.hour < 18)
    outdoor_c = 5 + 3 * np.sin(np.arange(len(times)) / 40)
    room_c = 17 + 4 * pd.Series(on).ewm(span=4).mean() + 0.1 * outdoor_c
    return pd.DataFrame({"time": times, "room_c": room_c.round(2), "outdoor_c": outdoor_c.round(1), "hvac_on": on * 1})


def first_case(study):
    return heatbench.plan(study, traces=False)["case_id"][0]


COMMANDS = {
    "run": lambda out: heatbench.run(ONE_CASE | ROOMS, out),
    "simulate": lambda out: heatbench.simulate(ONE_CASE, out),
    "adaptive": lambda out: heatbench.simulate(
        ONE_CASE | {"factors": {"wwr": {"min": 0.1, "max": 0.5}}, "design": {"method": "adaptive", "runs": 24}}, out
    ),
    "traces": lambda out: heatbench.traces(ONE_CASE | ROOMS, out),
    "stress": lambda out: heatbench.stress(ONE_CASE | ROOMS, out),
    "control": lambda out: heatbench.control(ONE_CASE | {"control": {"hours": "08:00-18:00"}}, out),
    "export": lambda out: heatbench.export(ONE_CASE, first_case(ONE_CASE), out),
    "fit": lambda out: heatbench.fit("paper", out),
    "contest": lambda out: heatbench.contest("few-runs", out),
    "hourly": lambda out: heatbench.simulate(ONE_CASE | {"simulation": {"hourly": True, "fidelity": "quick"}}, out),
    "scale": lambda out: heatbench.analyse_scale(None, out),
    "report of two": lambda out: heatbench.write_report(["paper", "shapes"], out),
    "init": lambda out: heatbench.init(out / "study.toml"),
    "calibrate": lambda out: heatbench.calibrate(BILL, out, climate=CHICAGO, floor_area_m2=500),
    "backtest": lambda out: forecast.backtest(readings(), out),
    "studies": lambda out: forecast.studies(readings(), out),
    "explain": lambda out: forecast.explain(readings(), out),
    "comfort": lambda out: forecast.comfort(readings(), out),
    "forecast fit": lambda out: forecast.fit(readings(), out),
    "weather show": lambda out: heatbench.weather.show(CHICAGO, out / "plot.png"),
    "weather synthesize": lambda out: heatbench.weather.synthesize("Harbin", out / "year.epw"),
}
NAMES = {
    "run": ["corpus.csv", "surrogates.csv", "traces.csv", "stress.csv", "scale/curves.csv", "report.html"],
    "simulate": ["corpus.csv", "corpus.parquet"],
    "adaptive": ["adaptive.csv"],
    "traces": ["traces.csv", "traces"],
    "stress": ["stress.csv", "what_if.csv", "traces.csv"],
    "control": ["control.csv", "control"],
    "export": ["CASE.idf", "CASE.epw"],
    "fit": ["surrogates.csv", "surrogates/predictions.csv", "models/fit.json"],
    "contest": ["training.csv", "contest.json"],
    "hourly": ["hourly.parquet", "corpus.csv"],
    "scale": ["scale/benchmarks.csv"],
    "report of two": ["report.html", "corpus.parquet"],
    "init": ["study.toml"],
    "calibrate": ["posterior.csv", "summary.csv", "calibration.npz", "report.html"],
    "backtest": ["summary.csv", "scores.csv", "forecasts.parquet", "report.html", "figures/backtest-leads.png"],
    "studies": ["search.csv", "studies.html"],
    "explain": ["rules.csv", "explain.html"],
    "comfort": ["comfort.csv", "comfort.html"],
    "forecast fit": ["forecaster.json"],
    "weather show": ["plot.svg"],
    "weather synthesize": ["year.epw"],
}


@pytest.mark.parametrize(("command", "name"), [(command, name) for command in COMMANDS for name in NAMES[command]])
def test_a_users_file_of_the_same_name_stops_the_command_before_it_writes(tmp_path, command, name):
    mine = tmp_path / (name.replace("CASE", first_case(ONE_CASE)) if command == "export" else name)
    mine.parent.mkdir(exist_ok=True)
    mine.write_text(MINE)
    with pytest.raises(InputError, match=mine.name):
        COMMANDS[command](tmp_path)
    assert mine.read_text() == MINE
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.name != ".lock"] == [mine]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp(SECRET)


@pytest.fixture(scope="module")
def study(home, chicago_epw):
    return {
        "climates": {"Here": str(shutil.copy(chicago_epw, home / "here.epw"))},
        "factors": HOME | {"storeys": 1, "floor_area_m2": [100, 140, 200, 280], "wwr": [0.1, 0.2, 0.3]},
    } | ROOMS


@pytest.fixture(scope="module")
def made(home, study):
    heatbench.run(study, home / "results", jobs=1)
    return home / "results"


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "copy")


@pytest.fixture
def released(tmp_path):
    with tarfile.open(RELEASED) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "results"


def test_no_output_holds_a_path_of_this_machine(home, study, made, engine_data, tmp_path_factory):
    out = tmp_path_factory.mktemp("outputs")
    table, room, outdoor = readings(), home / "room.csv", home / "outdoor.csv"
    table.drop(columns="outdoor_c").to_csv(room, index=False)
    table[["time", "outdoor_c"]].to_csv(outdoor, index=False)
    forecast.backtest(room, out / "backtest", models="persistence", outdoor=str(outdoor))
    forecast.comfort(room, out / "comfort", outdoor=str(outdoor))
    forecast.fit(room, out / "forecaster", outdoor=str(outdoor), horizon="2h", effort="quick")
    heatbench.export(study, first_case(study), out / "export")
    heatbench.weather.synthesize(home / "here.epw", out / "synthetic.epw")
    late = {"climates": study["climates"], "simulation": {"time_limit_s": 0.01}}
    assert set(heatbench.simulate(late, out / "failed", jobs=1)["status"]) == {"failed"}

    private = (SECRET, str(tmp_path_factory.getbasetemp()), str(engine_data.parents[1]), "/heatbench-")
    leaks = [
        (path.name, text)
        for path in (*made.rglob("*"), *out.rglob("*"))
        if path.is_file()
        for text in private
        if text.encode() in unpacked(path)
    ]
    assert leaks == []


def test_no_output_of_your_own_idf_holds_a_path(home, study, tmp_path):
    pytest.importorskip("geomeppy")
    (home / "files").mkdir()
    lamp = home / "files" / "lamp use.csv"
    lamp.write_text("0.5\n" * 8760)
    own = {
        "climates": study["climates"],
        "template": {"idf": str(shutil.copy(HUT, home))},
        "factors": {"lamp": {"object": "Schedule:File", "field": "File Name", "set": [str(lamp)]}},
    }
    corpus = heatbench.simulate(own, tmp_path, jobs=1)
    heatbench.write_report(tmp_path)
    heatbench.export(own, corpus["case_id"][0], tmp_path)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file() and SECRET.encode() in unpacked(path)] == []


def unpacked(path):
    if path.suffix == ".parquet":
        table = pd.read_parquet(path)
        return f"{table.attrs}{table.select_dtypes(exclude='number').to_csv()}".encode()
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")
    return path.read_bytes()


def test_nothing_answers_from_a_fit_of_other_runs(folder, study):
    heatbench.simulate(study | {"name": "The same runs"}, folder, jobs=1)
    assert heatbench.predict(model=folder, **BUILDING)["heating_kwh_m2"][0] > 0

    heatbench.simulate(ONE_CASE | {"climates": {"Here": {"weather": CHICAGO, "warming_k": 5}}}, folder, jobs=1)
    rated = pd.DataFrame([BUILDING | {"heating_kwh_m2": 80}])
    for ask in (
        lambda: heatbench.predict(model=folder, **BUILDING),
        lambda: heatbench.benchmark(rated, model=folder),
        lambda: heatbench.analyse_scale(folder),
    ):
        with pytest.raises(InputError, match=r"corpus\.parquet has changed.*heatbench fit"):
            ask()
    page = heatbench.write_report(folder).read_text("utf-8")
    assert "The surrogates are left off" in page
    assert "the corpus has other weather for Here" in page
    assert "hybrid" not in page
    assert "Jammed" not in page
    assert not [*folder.glob("scale/*"), *folder.glob("figures/parity.*")]


def test_a_stress_test_of_other_traces_is_left_off_until_it_is_run_again(tmp_path):
    heatbench.stress(ONE_CASE | ROOMS, tmp_path, jobs=1)
    longer = ONE_CASE | ROOMS | {"stress": STRESS | {"scenarios": {"kind": "stuck", "duration": "3h", "name": "Long"}}}
    heatbench.traces(longer, tmp_path, jobs=1)
    with pytest.raises(InputError, match=r"traces\.csv has changed.*heatbench stress"):
        heatbench.write_report(tmp_path)
    heatbench.stress(longer | {"name": "Faults"}, tmp_path, jobs=1)
    page = heatbench.write_report(tmp_path).read_text("utf-8")
    assert "Long" in page
    assert "<h1>Faults</h1>" in page


def test_files_that_were_cut_short_are_rebuilt(folder, study):
    whole = {path: path.read_bytes() for path in (*folder.glob("weather/*.epw"), folder / "corpus.csv")}
    for path, content in whole.items():
        path.write_bytes(content[: len(content) // 2])
    heatbench.simulate(study, folder, jobs=1)
    assert {path: path.read_bytes() for path in whole} == whole


def test_a_page_is_not_drawn_from_a_table_that_was_cut_short(folder):
    path = folder / "surrogates" / "predictions.csv"
    path.write_bytes(path.read_bytes()[:2000])
    page = heatbench.write_report(folder, stress=False).read_text("utf-8")
    assert "surrogates/predictions.csv is missing, damaged or edited" in page
    assert "hybrid" not in page


@pytest.mark.parametrize("command", [heatbench.fit, heatbench.write_report])
def test_a_folder_in_use_is_left_alone(folder, command):
    with filelock.FileLock(folder / ".lock"), pytest.raises(HeatbenchError, match="another heatbench"):
        command(folder)


@pytest.mark.parametrize("name", ["folder", "released"])
def test_a_backtest_does_not_replace_a_studys_report(request, name):
    with pytest.raises(InputError, match=r"report\.html"):
        forecast.backtest(readings(), request.getfixturevalue(name))


def test_a_folder_of_the_first_release_is_resumed_and_its_fit_is_then_known_to_be_stale(released):
    (released / "figures" / "mine.png").write_text(MINE)
    heatbench.simulate(ONE_CASE, released, jobs=1)
    with pytest.raises(InputError, match=r"corpus\.parquet has changed"):
        heatbench.load_model(released)
    assert "The surrogates are left off" in heatbench.write_report(released).read_text("utf-8")
    assert not [*released.glob("scale/*"), *released.glob("figures/parity.*")]
    assert (released / "figures" / "mine.png").read_text() == MINE


def test_a_report_elsewhere_and_in_gigajoules(made, tmp_path):
    page = heatbench.write_report(made, tmp_path, stress=False, unit="GJ/m2").read_text("utf-8")
    in_kwh, in_gj = (pd.read_csv(place / "scale" / "benchmarks.csv") for place in (made, tmp_path))
    assert in_gj["benchmark_gj_m2"].tolist() == pytest.approx((in_kwh["benchmark_kwh_m2"] * 0.0036).tolist())
    assert "GJ/m²" in page
    assert "kWh/m²" not in page
