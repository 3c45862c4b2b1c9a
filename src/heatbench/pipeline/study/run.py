"""`run`: every stage that a study calls for, ending in its report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from heatbench.base.files import PathLike, home_expanded
from heatbench.base.progress import progress
from heatbench.base.results.corpus import CORPUS_FILE, Corpus
from heatbench.base.results.folder_lock import claim
from heatbench.base.results.provenance import check_outputs
from heatbench.experiments.stress.tables import SCORES_CSV
from heatbench.model.surrogate.data.dataset import TooFewRuns
from heatbench.model.surrogate.files import FIT_FILES
from heatbench.pipeline.report import folder_sections, left_off, report_folder
from heatbench.pipeline.study.campaign import Campaign
from heatbench.pipeline.study.control import ControlTest
from heatbench.pipeline.study.plan import room_stages
from heatbench.pipeline.study.simulate import simulate_design
from heatbench.pipeline.study.stress import STRESS_FILES
from heatbench.pipeline.surrogate.fit import fit
from heatbench.pipeline.surrogate.scale import SCALE_FILES
from heatbench.report.page import REPORT_FILE, Section
from heatbench.report.view import Viewable
from heatbench.study.file import StudySource


@dataclass(repr=False, eq=False)
class Results(Viewable):
    """The tables of each stage that ran, and the path of the page."""

    corpus: pd.DataFrame
    report: Path = Path()
    league: pd.DataFrame | None = None
    traces: pd.DataFrame | None = None
    stress: pd.DataFrame | None = None
    skipped: list[str] = field(default_factory=list)  # each stage left out, with the reason
    control: pd.DataFrame | None = None

    def _headline(self) -> str:
        failed = (self.corpus["status"] == "failed").sum()
        return f"{len(self.corpus):,} cases, {failed:,} failed; see {self.report}"

    def _main_table(self) -> pd.DataFrame:
        return (
            self.corpus.filter(["case_id", "climate", "status", "heating_kwh_m2"])
            if self.league is None
            else self.league
        )

    def _sections(self) -> Sequence[Section]:
        return folder_sections(self.report.parent)


def run(
    study: StudySource,
    out: PathLike = "results",
    *,
    allow_failed: bool = False,
    jobs: int | None = None,
    weather_dirs: Sequence[PathLike] = (),
    scheduler: Any = None,
    energyplus: PathLike | None = None,
) -> Results:
    """Simulate and fit; make traces, stress forecasters and run controllers if the study has those tables; and report.

    Failed cases stop the fit unless `allow_failed`. The other options are those of `simulate`.
    """
    folder = home_expanded(out)
    campaign = Campaign.open(study, jobs=jobs, weather_dirs=weather_dirs, scheduler=scheduler, energyplus=energyplus)
    # Planned first, so that a mistake in these tables does not wait for the corpus.
    with progress("Planning the traces"):
        plan, test = room_stages(campaign)
        control = ControlTest.of(campaign) if campaign.study.file.control else None
    outputs: dict[str, Iterable[PathLike]] = {
        "corpus": campaign.corpus_files,
        "fit": FIT_FILES,
        "traces": plan.files if plan else [],
        "stress": STRESS_FILES if test else [],
        "control": control.files if control else [],
        "scale": SCALE_FILES.values(),
        "report": [REPORT_FILE],
    }
    for kind, names in outputs.items():
        check_outputs(folder, kind, names)
    with claim(folder):
        results = Results(simulate_design(campaign, folder))
        if campaign.is_quick:
            results.skipped.append("Skipped the surrogates: they are scored on EnergyPlus runs, and fidelity is quick.")
        elif (results.corpus["status"] == "failed").any() and not allow_failed:
            results.skipped.append("Skipped the surrogates: cases failed. Pass --allow-failed to fit the rest.")
        else:
            try:
                results.league = fit(folder, allow_failed=allow_failed, seed=campaign.study.file.seed).league
            except TooFewRuns as reason:
                results.skipped.append(f"Skipped the surrogates: {reason}")
        results.traces = plan.record(folder) if plan else None
        results.stress = test.score(folder) if test else None
        results.control = control.score(folder) if control else None
        stale = left_off(folder)
        results.skipped += stale.values()
        if test is None and "stress" not in stale and (folder / SCORES_CSV).is_file():
            results.skipped.append(
                "Left an earlier stress test off the page: the study has no [stress]. `heatbench report` shows it."
            )
        corpus = Corpus.of_file(folder / CORPUS_FILE, results.corpus) if campaign.is_quick else None
        results.report = report_folder(folder, stress=test is not None, corpus=corpus)
    return results
