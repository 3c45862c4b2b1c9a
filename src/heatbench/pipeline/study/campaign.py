"""A checked study, and simulating any of its cases into a results folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError, placed
from heatbench.base.files import PathLike, fingerprint, home_expanded
from heatbench.base.keywords import as_list
from heatbench.base.progress import progress
from heatbench.base.results.corpus import CORPUS_FILE, QUICK, Corpus
from heatbench.base.results.hours import HOURLY_FILE, LOAD_COLUMNS, hours_file
from heatbench.base.results.provenance import producing
from heatbench.sim.corpus.energy import HOURS, hourly_w_m2
from heatbench.sim.corpus.modeller import Generator, Modeller
from heatbench.sim.corpus.quick import QuickCorpus
from heatbench.sim.corpus.table import (
    ADAPTIVE_CSV,
    CORPUS_CSV,
    climate_table,
    corpus_key,
    corpus_provenance,
    corpus_table,
    result_table,
    write_corpus,
)
from heatbench.sim.energyplus.engine import find_engine
from heatbench.sim.runner.job import Job, Outcome
from heatbench.sim.runner.parallel import Resources, run_jobs
from heatbench.sim.runner.store import write_log
from heatbench.study.design import Case, design_cases
from heatbench.study.file import Study, StudySource, load_study
from heatbench.weather.climate import load_climate
from heatbench.weather.year import Weather

_MOST_RUNS_WITH_HOURS_IN_MEMORY = 2000  # about 250 MB, packed and unpacked


@dataclass
class Campaign:
    """A study that has passed every check, with its weather at hand and somewhere to run."""

    study: Study
    climates: dict[str, Weather]
    resources: Resources
    modeller: Modeller
    weather_dirs: list[Path]
    simulated: int = 0  # runs so far that were not already stored

    @classmethod
    def open(
        cls,
        study: StudySource,
        *,
        jobs: int | None = None,
        weather_dirs: Sequence[PathLike] = (),
        scheduler: Any = None,
        energyplus: PathLike | None = None,
    ) -> "Campaign":
        resources = Resources(jobs, scheduler, home_expanded(energyplus) if energyplus else None)
        folders = [home_expanded(folder) for folder in as_list(weather_dirs)]
        loaded = load_study(study, folders)
        with progress("Checking the study"):
            cases = None if loaded.file.simulation.fidelity == QUICK else design_cases(loaded)
            climates = _load_climates(loaded, folders)
            campaign = cls(loaded, climates, resources, _modeller(loaded, climates, folders, resources), folders)
        if cases is not None:
            campaign.cases = cases
        return campaign

    @cached_property
    def cases(self) -> list[Case]:
        """A quick study may have too many to hold, so its own are made and checked part by part."""
        return design_cases(self.study)

    @property
    def is_quick(self) -> bool:
        return self.study.file.simulation.fidelity == QUICK

    @property
    def corpus_files(self) -> list[str]:
        names = [CORPUS_FILE, CORPUS_CSV]
        if self.study.file.design.method == "adaptive":
            names.append(ADAPTIVE_CSV)
        if self.study.file.simulation.hourly:
            names.append(HOURLY_FILE)
        return names

    def jobs(self, cases: Sequence[Case]) -> Sequence[Job]:
        return self.modeller.jobs(cases)

    def simulate_cases(self, cases: Sequence[Case], folder: Path) -> pd.DataFrame:
        """Simulate those of the cases that the folder lacks, and make all of them its corpus."""
        with producing(folder, "corpus", self.corpus_files) as product:
            time_limit_s = self.study.file.simulation.time_limit_s
            if trial := self.modeller.trial(cases):
                (tried,), _ = run_jobs([trial], folder, self.resources, time_limit_s=time_limit_s)
                if tried.failure:
                    cause, log = tried.failure.rstrip("."), write_log(folder, "trial", tried)
                    raise InputError(f"{self.study.place}template: a trial of one day failed: {cause}. Log: {log}")
            run = self._run_keeping_hours if self.study.file.simulation.hourly else self._run
            outcomes = run(cases, folder)
            engine_build = self.resources.store(folder).engine_build
            with progress("Writing the corpus"):
                results, about_climates = result_table(cases, outcomes), climate_table(self.climates)
                table = corpus_table(self.study, self.modeller, cases, results, about_climates)
                provenance = corpus_provenance(self.study, self.modeller, self.climates, engine_build)
                corpus = Corpus(table, provenance, (folder.resolve(),))
                write_corpus(folder, corpus, outcomes, self.climates)
                product.key = corpus_key(corpus)
        return corpus.to_frame()

    def quick_corpus(self, folder: Path) -> QuickCorpus:
        return QuickCorpus(self.study, self.modeller, self.climates, folder)

    def simulate_quickly(self, folder: Path) -> pd.DataFrame:
        """Make the folder's corpus from the physics model, for every case of the study."""
        quick = self.quick_corpus(folder)
        with producing(folder, "corpus", self.corpus_files) as product:
            parts, computed = quick.fill(self.resources)
            self.simulated += computed
            quick.write(parts)
            product.key = fingerprint(*(part.name for part in parts))
            return Corpus.read_large(folder / CORPUS_FILE).to_frame()

    def _run(self, cases: Sequence[Case], folder: Path) -> list[Outcome]:
        time_limit_s = self.study.file.simulation.time_limit_s
        outcomes, simulated = run_jobs(self.jobs(cases), folder, self.resources, time_limit_s=time_limit_s)
        self.simulated += simulated
        return outcomes

    def _run_keeping_hours(self, cases: Sequence[Case], folder: Path) -> list[Outcome]:
        """Write the finished runs' hours, and return every outcome without them."""
        outcomes = []
        with hours_file(folder / HOURLY_FILE) as append:
            for start in range(0, len(cases), _MOST_RUNS_WITH_HOURS_IN_MEMORY):
                some, hours = cases[start : start + _MOST_RUNS_WITH_HOURS_IN_MEMORY], {}
                for case, outcome in zip(some, self._run(some, folder), strict=True):
                    if not outcome.failure:
                        hours[case.case_id] = hourly_w_m2(outcome.values)
                    totals = {name: value for name, value in outcome.values.items() if name != HOURS}
                    outcomes.append(replace(outcome, values=totals))
                append(list(hours), *([year[name] for year in hours.values()] for name in LOAD_COLUMNS))
        return outcomes


def _modeller(study: Study, climates: dict[str, Weather], weather_dirs: list[Path], resources: Resources) -> Modeller:
    if study.file.template is None:
        return Generator(study, climates)
    from heatbench.sim.corpus.user_model import UserModel

    return UserModel.open(study, climates, weather_dirs, find_engine(resources.energyplus))


def _load_climates(study: Study, weather_dirs: list[Path]) -> dict[str, Weather]:
    climates = {}
    with progress("Reading the weather", len(study.file.climates)) as advance:
        for name, spec in study.file.climates.items():
            with placed(f"{study.place}climates.{name}: "):
                climates[name] = load_climate(
                    spec, relative_to=study.folder, weather_dirs=weather_dirs, seed=study.file.seed
                )
            advance()
    return climates
