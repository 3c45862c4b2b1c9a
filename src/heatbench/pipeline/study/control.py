"""`control`: controllers run a study's rooms in closed loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from heatbench.base.errors import HeatbenchError, InputError
from heatbench.base.files import PathLike, file_stem, home_expanded
from heatbench.base.plugins import ModelSources
from heatbench.base.results.provenance import producing
from heatbench.experiments.control.contenders import OWN, Contender, contenders
from heatbench.experiments.control.job import ControlJob
from heatbench.experiments.control.scores import score_run
from heatbench.experiments.control.tables import CONTROL, CONTROL_CSV, RUNS_FOLDER, SCORES_FILE
from heatbench.experiments.control.trials import ControlTrial, control_trials
from heatbench.pipeline.study.campaign import Campaign
from heatbench.pipeline.study.traces import study_subjects, weather_years
from heatbench.sim.runner.job import Outcome
from heatbench.sim.runner.parallel import run_jobs
from heatbench.sim.runner.store import write_log
from heatbench.sim.traces.job import GeneratedRoom
from heatbench.sim.traces.plan import check_file_names
from heatbench.sim.traces.table import Recording
from heatbench.study.control import Control
from heatbench.study.file import StudySource
from heatbench.tables.writer import write_csv

_TRIALS_AT_A_TIME = 50  # each may hold a weather year of its own


def control(
    study: StudySource,
    out: PathLike = "results",
    *,
    controllers: ModelSources = (),
    jobs: int | None = None,
    weather_dirs: Sequence[PathLike] = (),
    scheduler: Any = None,
    energyplus: PathLike | None = None,
) -> pd.DataFrame:
    """Let controllers run a study's rooms, in normal weeks and in its scenarios, and return the rows of control.csv.

    `controllers` join the study's: each is `module:name`, or a class or object with `decide`, or a forecaster to
    put inside the scheduler. Runs of built-in controllers that the folder holds are not repeated;
    `attrs["simulated"]` counts the others. The other options are those of `simulate`.
    """
    campaign = Campaign.open(study, jobs=jobs, weather_dirs=weather_dirs, scheduler=scheduler, energyplus=energyplus)
    return ControlTest.of(campaign, controllers).score(home_expanded(out))


@dataclass(frozen=True)
class ControlTest:
    """A study's closed-loop test, checked but not yet run."""

    campaign: Campaign
    table: Control
    trials: list[ControlTrial]
    contenders: list[Contender]

    @classmethod
    def of(cls, campaign: Campaign, controllers: ModelSources = ()) -> "ControlTest":
        study = campaign.study
        if study.file.template:
            raise InputError(
                f"{study.place}template: controllers run generated rooms only, since a model has its own plant. "
                "Describe the room in [traces], in a study without [template]."
            )
        table = study.file.control or Control()
        rooms = [room for room in study_subjects(campaign) if isinstance(room, GeneratedRoom)]
        trials = control_trials(study, table, rooms, campaign.climates)
        check_file_names(study, [trial.trace for trial in trials])
        return cls(campaign, table, trials, contenders(table, controllers, study.traces, study.file.seed))

    @property
    def files(self) -> list[str]:
        return [CONTROL_CSV, SCORES_FILE, *map(_file_of, self.trials)]

    def batches(self) -> Iterator[list[list[ControlJob]]]:
        """Some trials at a time, each with a job for every contender."""
        study, weather_of = self.campaign.study, weather_years(self.campaign)
        for first in range(0, len(self.trials), _TRIALS_AT_A_TIME):
            batch = []
            for trial in self.trials[first : first + _TRIALS_AT_A_TIME]:
                recording = Recording.of(trial.trace, study.traces, study.file.seed, weather_of)
                timetable = trial.timetable(self.table, study.traces.holidays)
                batch.append([ControlJob(trial, recording, timetable, contender) for contender in self.contenders])
            yield batch

    def score(self, folder: Path) -> pd.DataFrame:
        rows, simulated = [], 0
        with producing(folder, "control", self.files):
            for batch in self.batches():
                outcomes, runs = self._run([job for jobs in batch for job in jobs], folder)
                simulated += runs
                for jobs in batch:
                    rows += self._record(jobs, outcomes, folder)
            scores = pd.DataFrame(rows).round({"energy_kwh_m2": 4, "discomfort_k_h": 3, "on_time_pct": 2, "run_h": 2})
            climates = self.campaign.climates
            weather_sha256 = {name: climates[name].sha256 for name in scores["climate"].unique()}
            scores.attrs = {"name": self.campaign.study.name, "weather_sha256": weather_sha256}
            CONTROL.write_parquet(folder / SCORES_FILE, scores)
            write_csv(scores, folder / CONTROL_CSV)
        scores.attrs = {"simulated": simulated}
        return scores

    def _run(self, jobs: list[ControlJob], folder: Path) -> tuple[dict[ControlJob, Outcome], int]:
        """The user's own go first, so that a mistake in one shows early, and into a store that is thrown away."""
        resources, limit_s = self.campaign.resources, self.campaign.study.file.simulation.time_limit_s
        outcomes: dict[ControlJob, Outcome] = {}
        simulated = 0
        with TemporaryDirectory(prefix="heatbench-") as scratch:
            for are_own, store in ((True, Path(scratch)), (False, folder)):
                chosen = [job for job in jobs if (job.contender.kind == OWN) == are_own]
                finished, runs = run_jobs(chosen, store, resources, time_limit_s=limit_s)
                outcomes |= dict(zip(chosen, finished, strict=True))
                simulated += runs
        return outcomes, simulated

    def _record(
        self, jobs: list[ControlJob], outcomes: dict[ControlJob, Outcome], folder: Path
    ) -> list[dict[str, Any]]:
        """Store one trial's runs, and return their scores."""
        trial, runs, rows = jobs[0].trial, [], []
        about = trial.labels() | {"synthetic_weather": jobs[0].recording.synthetic_weather, "file": _file_of(trial)}
        for job in jobs:
            name, outcome = job.contender.name, outcomes[job]
            if outcome.failure:
                run_name = f"{Path(trial.trace.file_name).stem}.{file_stem(name)}"
                log = write_log(folder, run_name, outcome)
                raise HeatbenchError(f"The run {run_name} failed: {outcome.failure}. Log: {log}")
            runs.append(job.tabulate(outcome.values).assign(controller=name))
            rows.append({"controller": name, **score_run(runs[-1]), "kind": job.contender.kind, **about})
        CONTROL.write_parquet(folder / _file_of(trial), pd.concat(runs, ignore_index=True))
        return rows


def _file_of(trial: ControlTrial) -> str:
    return f"{RUNS_FOLDER}/{trial.trace.file_name}"
