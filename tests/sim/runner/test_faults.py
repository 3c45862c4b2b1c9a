"""After any fault, no finished run is lost or counted twice, nothing is left running, and a rerun mends it."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import heatbench

CASES = 5
# A home with small windows takes one step an hour, so its runs are the shortest.
STUDY = """
[climates]
Chicago = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"
[factors]
function = "residential"
floor_area_m2 = 100
wwr = [0.1, 0.15, 0.2, 0.25, 0.3]
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "study.toml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def undisturbed(study):
    heatbench.simulate(study, study.parent / "undisturbed", jobs=1)
    return study.parent / "undisturbed"


def wait_for(condition, limit_s=120):
    deadline_s = time.monotonic() + limit_s
    while not (found := condition()):
        assert time.monotonic() < deadline_s, "waited in vain"
        time.sleep(0.02)
    return found


class Session:
    """Processes that share a temporary folder of their own, by which any survivor is found."""

    def __init__(self, study, tmp_path, undisturbed):
        self.study, self.out, self.scratch = study, tmp_path / "out", tmp_path / "scratch"
        self.undisturbed = undisturbed
        self.scratch.mkdir()

    def python(self, *arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        environment = os.environ | {"TMPDIR": str(self.scratch)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(command, env=environment, text=True, start_new_session=True, **pipes)

    def start(self, *arguments, study=None, jobs=2, **options):
        return self.python(
            "-m", "heatbench", "simulate", study or self.study, "-o", self.out, f"-j{jobs}", *arguments, **options
        )

    def stored(self):
        return {path: path.read_bytes() for path in self.out.glob("runs/*/[!.]*.json")}

    def processes(self, word=""):
        return [
            process
            for process in psutil.process_iter(["environ", "cmdline"])
            if (process.info["environ"] or {}).get("TMPDIR") == str(self.scratch)
            and word in " ".join(process.info["cmdline"] or ())
        ]

    def engine(self):
        return wait_for(lambda: self.processes("in.epw"))[0]

    def assert_mends(self, finished):
        wait_for(lambda: not self.processes(), limit_s=30)
        assert finished.items() <= self.stored().items()
        missing = CASES - len(self.stored())
        corpus = heatbench.simulate(self.study, self.out, jobs=1)
        assert corpus.attrs["simulated"] == missing
        assert_same(corpus, self.undisturbed)


def assert_same(corpus, folder):
    expected = heatbench.load_corpus(folder)
    pd.testing.assert_frame_equal(
        corpus.drop(columns="run_time_s"), expected.drop(columns="run_time_s"), check_exact=True
    )


@pytest.fixture
def session(study, tmp_path, undisturbed):
    session = Session(study, tmp_path, undisturbed)
    yield session
    for process in session.processes():
        process.kill()


def test_ctrl_c(session):
    # Tests that a script starts in the background inherit an ignored SIGINT.
    main = session.start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    finished = wait_for(session.stored)
    os.killpg(main.pid, signal.SIGINT)
    _, errors = main.communicate()
    assert main.returncode == 130
    assert "Traceback" not in errors
    session.assert_mends(finished)
    assert not list(session.scratch.glob("heatbench-*"))


def test_main_process_killed(session):
    main = session.start()
    finished = wait_for(session.stored)
    session.engine()
    main.kill()
    main.communicate()
    session.assert_mends(finished)
    assert not list(session.scratch.glob("heatbench-*/*/in.epw"))


def test_worker_killed(session):
    main = session.start()
    finished = wait_for(session.stored)
    wait_for(lambda: session.processes("LokyProcess"))[0].kill()
    output, errors = main.communicate()
    assert main.returncode == 0, errors
    assert f"{CASES} simulated, 0 reused, 0 failed" in output
    session.assert_mends(finished)


def test_hung_run_becomes_a_failed_row_and_the_others_go_on(session, tmp_path):
    limited = tmp_path / "limited.toml"
    limited.write_text(f"{STUDY}[simulation]\ntime_limit_s = 10")
    main = session.start(study=limited, jobs=1)
    session.engine().suspend()
    _, errors = main.communicate()
    assert main.returncode == 1
    assert "time limit of 10 s" in errors
    (failed,) = heatbench.load_corpus(session.out).query("status == 'failed'").itertuples()
    assert pd.isna(failed.heating_kwh_m2)
    assert "time limit" in (session.out / failed.log).read_text()
    session.assert_mends(session.stored())
    assert not (session.out / failed.log).exists()


def test_full_disk(session, undisturbed):
    """A limit on file size makes the system refuse writes partway, as a full disk does."""
    shutil.copytree(undisturbed / "runs", session.out / "runs")
    next(iter(session.stored())).unlink()
    finished = session.stored()
    main = session.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    _, errors = main.communicate()
    assert main.returncode == 1
    assert "free some space" in errors.lower()
    assert "Traceback" not in errors
    session.assert_mends(finished)


def test_two_studies_on_one_folder(session):
    first = session.start(jobs=1)
    finished = wait_for(session.stored)
    first.send_signal(signal.SIGSTOP)
    with pytest.raises(heatbench.HeatbenchError, match="another heatbench is working in this folder"):
        heatbench.simulate(session.study, session.out)
    first.send_signal(signal.SIGCONT)
    first.communicate()
    assert first.returncode == 0
    session.assert_mends(finished)


@settings(max_examples=4)
@given(st.dictionaries(st.integers(0, CASES - 1), st.none() | st.floats(0, 0.99), min_size=1, max_size=2))
def test_any_lost_or_half_written_results_are_redone_and_no_others(study, undisturbed, tmp_path_factory, kept_share):
    folder = Path(shutil.copytree(undisturbed, tmp_path_factory.mktemp("resume") / "out"))
    runs = sorted(folder.glob("runs/*/*.json"))
    for number, share in kept_share.items():
        if share is None:
            runs[number].unlink()
        else:
            os.truncate(runs[number], int(share * runs[number].stat().st_size))
    corpus = heatbench.simulate(study, folder, jobs=1)
    assert corpus.attrs["simulated"] == len(kept_share)
    assert_same(corpus, undisturbed)


def test_dask_worker_lost(session, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, **local) as cluster, distributed.Client(cluster) as client:
        workers = []
        for name in ("first", "second"):
            (tmp_path / name).mkdir()
            options = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path / name}
            command = ["-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options]
            workers.append(session.python(*command, **quiet))
        client.wait_for_workers(2, timeout=120)
        main = session.start("--scheduler", cluster.scheduler_address)
        finished = wait_for(session.stored)
        assert not session.processes("LokyProcess")
        workers[0].kill()
        output, errors = main.communicate()
        assert main.returncode == 0, errors
        assert f"{CASES} simulated, 0 reused, 0 failed" in output

        one_case = {
            "climates": {"Chicago": "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"},
            "factors": {"floor_area_m2": 100, "function": "residential"},
        }
        assert heatbench.simulate(one_case, tmp_path / "by client", scheduler=client)["status"].tolist() == ["ok"]
        for worker in workers:
            worker.kill()
            worker.wait()
    session.assert_mends(finished)
