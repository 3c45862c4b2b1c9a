"""`simulate`: from a study to its corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError, placed
from heatbench.base.files import PathLike
from heatbench.base.progress import progress
from heatbench.base.tables import refuse_foreign
from heatbench.sim.corpus import CORPUS_CSV, corpus_table, write_corpus
from heatbench.sim.engine import find_engine
from heatbench.sim.job import Job
from heatbench.sim.modeller import Generator, Modeller
from heatbench.sim.runner import Resources, run_jobs
from heatbench.sim.store import claim, write_log
from heatbench.study.design import Case, design_cases
from heatbench.study.file import Study, StudySource, load_study
from heatbench.weather.climate import load_climate
from heatbench.weather.year import Weather


@dataclass
class Campaign:
    """A study that has passed every check, with its weather at hand and somewhere to run."""

    study: Study
    cases: list[Case]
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
        resources = Resources(jobs, scheduler, Path(energyplus) if energyplus else None)
        loaded = load_study(study)
        folders = [*map(Path, [weather_dirs] if isinstance(weather_dirs, str | Path) else weather_dirs)]
        with progress("Checking the study"):
            cases, climates = design_cases(loaded), _load_climates(loaded, folders)
            return cls(loaded, cases, climates, resources, _modeller(loaded, climates, folders, resources), folders)

    def jobs(self, cases: Sequence[Case]) -> Sequence[Job]:
        return self.modeller.jobs(cases)

    def simulate_cases(self, cases: Sequence[Case], folder: Path) -> pd.DataFrame:
        """Simulate those of the cases that the folder lacks, and make all of them its corpus."""
        refuse_foreign(folder / CORPUS_CSV, "case_id", "climate")
        with claim(folder):
            time_limit_s = self.study.file.simulation.time_limit_s
            if trial := self.modeller.trial(cases):
                (tried,), _ = run_jobs([trial], folder, self.resources, time_limit_s=time_limit_s)
                if tried.failure:
                    cause, log = tried.failure.rstrip("."), write_log(folder, "trial", tried)
                    raise InputError(f"{self.study.place}template: a trial of one day failed: {cause}. Log: {log}")
            outcomes, simulated = run_jobs(self.jobs(cases), folder, self.resources, time_limit_s=time_limit_s)
            self.simulated += simulated
            engine_build = self.resources.store(folder).engine_build
            with progress("Writing the corpus"):
                corpus = corpus_table(self.study, self.modeller, cases, outcomes, self.climates, engine_build)
                write_corpus(folder, corpus, outcomes, self.climates)
        return corpus

    def simulate(self, folder: Path) -> pd.DataFrame:
        if self.study.file.design.method == "adaptive":
            from heatbench.pipeline.adaptive import simulate_adaptively

            corpus = simulate_adaptively(self, folder)
        else:
            corpus = self.simulate_cases(self.cases, folder)
        corpus.attrs |= {"simulated": self.simulated, "folder": str(folder.resolve())}
        return corpus


def simulate(study: StudySource, out: PathLike = "results", **options: Any) -> pd.DataFrame:
    """Simulate a study's cases into the folder `out`, and return the corpus.

    Runs that the folder already holds are not repeated; `attrs["simulated"]` counts the others. A failed
    case is a row whose `status` is "failed". The options are `jobs` (processes; every core by default),
    `weather_dirs`, `scheduler` (a Dask address or client) and `energyplus` (an installed engine's folder).
    """
    return Campaign.open(study, **options).simulate(Path(out))


def _modeller(study: Study, climates: dict[str, Weather], weather_dirs: list[Path], resources: Resources) -> Modeller:
    if study.file.template is None:
        return Generator(study, climates)
    from heatbench.sim.user_model import UserModel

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
