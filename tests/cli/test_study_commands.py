import subprocess
import sys
from importlib.metadata import version

import pytest

import heatbench

STUDY = '[climates]\nChicago = "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3"\n[factors]\nfloor_area_m2 = 100\n'


def test_bad_input_exits_with_2_and_one_line(cli, tmp_path):
    (tmp_path / "study.toml").write_text(f"{STUDY}wwr = 25")
    done = cli("run", "study.toml", cwd=tmp_path)
    assert done.returncode == 2
    assert done.stderr == "study.toml: factors.wwr: 25 is not between 0 and 0.95. For 25 %, write 0.25.\n"


def test_a_dry_run_lists_the_cases_and_writes_nothing(cli, tmp_path):
    done = cli("simulate", "demo", "--dry-run", cwd=tmp_path)
    assert done.stdout.count("case-") == 48
    assert "48 cases: 0 stored, 48 to simulate in about" in done.stdout
    assert not list(tmp_path.iterdir())


def test_run_skips_the_fit_of_a_tiny_study_and_says_so(cli, tmp_path):
    (tmp_path / "study.toml").write_text(f'{STUDY}function = "residential"')
    done = cli("run", "study.toml", "-o", "out", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Skipped the surrogates" in done.stdout
    assert (tmp_path / "out" / "report.html").exists()


def test_a_study_whose_every_run_failed_is_not_a_success(cli, tmp_path):
    (tmp_path / "study.toml").write_text(f"{STUDY}[simulation]\ntime_limit_s = 0.01")
    done = cli("run", "study.toml", "-o", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert "--allow-failed" in done.stdout
    assert "time limit" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, heatbench.cli.app; print({'numpy', 'pandas', 'honeybee', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_dry_run_counts_the_traces_and_their_runs(cli, tmp_path):
    stress = '[stress]\nseeds = 1\nhistory_days = 3\nscenarios = [{ kind = "outage" }, { kind = "stuck" }]'
    (tmp_path / "study.toml").write_text(f"{STUDY}[traces]\ndays = 2\n{stress}")
    assert "4 traces: 3 runs to simulate in about" in cli("run", "study.toml", "--dry-run", cwd=tmp_path).stdout
    assert not (tmp_path / "results").exists()
    assert heatbench.traces(tmp_path / "study.toml", tmp_path / "results", jobs=1).attrs["simulated"] == 3
    planned = heatbench.plan(tmp_path / "study.toml", tmp_path / "results")
    assert planned.attrs["traces"] == {"count": 4, "runs": 0, "expected_s": 0}


@pytest.mark.parametrize("table", ['[traces]\nclimates = "Oslo"', '[stress]\nmodels = ["Oslo"]'])
def test_a_dry_run_checks_the_traces_and_the_stress_test(tmp_path, table):
    (tmp_path / "study.toml").write_text(STUDY + table)
    with pytest.raises(heatbench.InputError, match="Oslo"):
        heatbench.plan(tmp_path / "study.toml")


def test_a_path_that_the_system_refuses_gets_one_line(cli, tmp_path):
    done = cli("simulate", "x" * 300, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_pipe_that_cannot_hold_a_name_does_not_stop_the_command(cli, tmp_path):
    (tmp_path / "study.toml").write_text(STUDY.replace("Chicago =", '"芝加哥" ='), encoding="utf-8")
    done = cli("simulate", "study.toml", "--dry-run", cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stderr) == (0, "")


def test_the_version_is_the_installed_one(cli):
    assert cli("--version").stdout == f"heatbench {version('heatbench')}\n"
