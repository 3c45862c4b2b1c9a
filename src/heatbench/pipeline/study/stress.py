"""`stress`: forecasters scored on a study's scenarios and their twins."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from heatbench.base.errors import placed
from heatbench.base.files import PathLike, home_expanded
from heatbench.base.plugins import ModelSources
from heatbench.base.processes import follow_parent
from heatbench.base.progress import progress
from heatbench.base.results.folder_lock import claim
from heatbench.base.results.provenance import check_outputs, producing
from heatbench.experiments.stress.entrants import Entrant, entrants, featured
from heatbench.experiments.stress.episodes import explanation, surroundings, worst_episodes
from heatbench.experiments.stress.tables import EVENT, SCORES_CSV, STRESS, WHAT_IF_CSV, stress_path
from heatbench.experiments.stress.weeks import WeekScorer, trial_labels
from heatbench.model.forecast.protocol import Settings
from heatbench.pipeline.study.campaign import Campaign
from heatbench.pipeline.study.traces import INDEX_FILE, TracePlan
from heatbench.study.file import StudySource
from heatbench.study.traces import Stress
from heatbench.tables.writer import write_csv

STRESS_FILES: list[PathLike] = [
    SCORES_CSV,
    WHAT_IF_CSV,
    *(stress_path(Path(), name) for name in ("scores", "effects", "episodes", "surroundings", "explanation")),
]


def stress(
    study: StudySource,
    out: PathLike = "results",
    *,
    forecasters: ModelSources = (),
    jobs: int | None = None,
    weather_dirs: Sequence[PathLike] = (),
    scheduler: Any = None,
    energyplus: PathLike | None = None,
) -> pd.DataFrame:
    """Simulate a study's traces, score forecasters on its scenarios, and return the rows of stress.csv.

    `forecasters` join the study's models: each is `module:name`, or a class or object with `predict`.
    Scores that the folder holds are not computed again. The other options are those of `simulate`.
    """
    campaign = Campaign.open(study, jobs=jobs, weather_dirs=weather_dirs, scheduler=scheduler, energyplus=energyplus)
    test, folder = StressTest.of(campaign, forecasters), home_expanded(out)
    check_outputs(folder, "stress", STRESS_FILES)
    with claim(folder):
        test.plan.record(folder)
        return test.score(folder)


@dataclass(frozen=True)
class StressTest:
    """A study's stress test, checked but not yet run."""

    plan: TracePlan
    table: Stress
    entrants: list[Entrant]

    @classmethod
    def of(cls, campaign: Campaign, forecasters: ModelSources = ()) -> "StressTest":
        study = campaign.study
        table = study.file.stress or Stress()
        holidays = study.traces.holidays
        settings = Settings(pd.Timedelta(table.horizon), holidays, table.effort, study.file.seed % 2**31, threads=1)
        with placed(f"{study.place}stress.models: "):
            entrants(table.models, (), table.future_inputs, settings)
        entered = entrants(table.models, forecasters, table.future_inputs, settings)
        return cls(TracePlan.of(campaign, table), table, entered)

    def score(self, folder: Path) -> pd.DataFrame:
        """Score the traces that `plan` has recorded in the folder, a week at a time."""
        with producing(folder, "stress", STRESS_FILES, sources=[INDEX_FILE]):
            return self._score(folder)

    def _score(self, folder: Path) -> pd.DataFrame:
        weeks, scorer = self.plan.weeks, WeekScorer(folder.absolute(), self.table.recovery, self.entrants)
        to_do = [week for week in weeks if not scorer.has(week)]
        processes = max(1, min(self.plan.campaign.resources.processes, len(to_do)))
        pool = Parallel(
            processes, batch_size=1, return_as="generator_unordered", initializer=_set_up, initargs=(os.getpid(),)
        )
        with progress("Scoring the forecasters", len(to_do)) as advance:
            for _ in pool(delayed(scorer.score)(week) for week in to_do):
                advance()
        tables = scorer.collect(weeks)
        scores = tables["scores"]
        campaign = self.plan.campaign
        scores.attrs = {
            "name": campaign.study.name,
            "history_days": self.table.history_days,
            "weather_sha256": {name: campaign.climates[name].sha256 for name in scores["climate"].unique()},
        }
        tables["episodes"] = worst_episodes(tables["episodes"])
        for name, table in tables.items():
            STRESS.write_parquet(stress_path(folder, name), table)
        self._describe(tables["episodes"], scorer)
        write_csv(scores, folder / SCORES_CSV)
        if not tables["effects"].empty:
            write_csv(tables["effects"], folder / WHAT_IF_CSV)
        return scores

    def _describe(self, episodes: pd.DataFrame, scorer: WeekScorer) -> None:
        """Store the traces around each episode, and why the first one's forecast came out as it did."""
        weeks = {_event_of(trial_labels(trial)): week for week in self.plan.weeks for trial in week.trials}
        around = []
        for rank, episode in episodes[episodes["featured"]].groupby("rank"):
            event = _event_of(episode.iloc[0])
            traces = scorer.traces_of(weeks[event])
            event_trace = next(
                event_trace for event_trace in traces.event_traces if _event_of(event_trace.labels) == event
            )
            around.append(surroundings(traces, event_trace, episode).assign(rank=rank))
            if rank == 1:
                explain = partial(explanation, traces, event_trace, featured(self.entrants), episode)
                with progress("Explaining the worst forecast"):
                    STRESS.write_parquet(
                        stress_path(scorer.folder, "explanation"), scorer.explained(weeks[event], explain)
                    )
        STRESS.write_parquet(stress_path(scorer.folder, "surroundings"), pd.concat(around, ignore_index=True))


def _event_of(row: Any) -> tuple[Any, ...]:
    return tuple(row[name] for name in EVENT)


def _set_up(parent_pid: int) -> None:
    follow_parent(parent_pid)
    os.environ["TTY_COMPATIBLE"] = "0"  # bars drawn by several processes would overwrite each other
