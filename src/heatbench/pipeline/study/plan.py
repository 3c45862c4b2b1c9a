"""`plan`: what a study would simulate, and how long that would take."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from heatbench.base.files import PathLike, home_expanded
from heatbench.base.progress import progress
from heatbench.base.results.corpus import QUICK_NOTE
from heatbench.pipeline.study.campaign import Campaign
from heatbench.pipeline.study.traces import TracePlan
from heatbench.sim.corpus.quick import CASE_S
from heatbench.sim.corpus.table import input_table
from heatbench.sim.runner.store import Store
from heatbench.study.design import with_own_columns
from heatbench.study.file import StudySource

if TYPE_CHECKING:
    from heatbench.pipeline.study.stress import StressTest


def plan(
    study: StudySource,
    out: PathLike = "results",
    *,
    traces: bool = True,
    jobs: int | None = None,
    weather_dirs: Sequence[PathLike] = (),
    scheduler: Any = None,
    energyplus: PathLike | None = None,
) -> pd.DataFrame:
    """A study's cases, with whether each is `stored` in `out` already. Nothing is simulated or written.

    `attrs["expected_s"]` estimates the time for the rest. If the study has traces, and unless `traces` is false,
    `attrs["traces"]` has their `count`, the `runs` that they still need and those runs' `expected_s`.
    Of an adaptive design, the cases not yet stored stand in for those that it will choose.
    The other options are those of `simulate`.
    """
    campaign = Campaign.open(study, jobs=jobs, weather_dirs=weather_dirs, scheduler=scheduler, energyplus=energyplus)
    folder = home_expanded(out)
    with progress("Planning"):
        table, to_do_s, slowness = (_quick_cases if campaign.is_quick else _engine_cases)(campaign, folder)

        def wall_s(runs_s: Sequence[float]) -> float:
            return slowness * sum(runs_s) / max(1, min(campaign.resources.processes, len(runs_s)))

        template = campaign.modeller.provenance().get("template", {})
        notes = [QUICK_NOTE] if campaign.is_quick else template.get("notes", [])
        table.attrs = {
            "expected_s": wall_s(to_do_s),
            "factors": campaign.study.varied,
            "method": campaign.study.file.design.method,
            "notes": [*campaign.study.list_account, *notes],
        }
        if traces and (trace_plan := room_stages(campaign)[0]):
            runs_s = _trace_runs_s(trace_plan, campaign.resources.store(folder))
            table.attrs["traces"] = {"count": len(trace_plan.traces), "runs": len(runs_s), "expected_s": wall_s(runs_s)}
    return table


def _engine_cases(campaign: Campaign, folder: Path) -> tuple[pd.DataFrame, list[float], float]:
    """The cases, the expected time of each run still to do, and how much slower than expected the stored ones were."""
    design = campaign.study.file.design
    cases, case_jobs = campaign.cases, campaign.jobs(campaign.cases)
    stored, _ = campaign.resources.store(folder).sort_out(case_jobs)
    if design.method == "adaptive":
        kept = sorted(range(len(case_jobs)), key=lambda at: case_jobs[at].identity not in stored)[: design.runs]
        cases, case_jobs = [cases[at] for at in kept], [case_jobs[at] for at in kept]
    expected_s = {job.identity: job.expected_s for job in case_jobs}
    done = stored.keys() & expected_s
    slowness = sum(stored[key].run_time_s for key in done) / sum(expected_s[key] for key in done) if done else 1
    table = input_table(campaign.study, cases).assign(stored=[job.identity in stored for job in case_jobs])
    return with_own_columns(table, cases), [run_s for key, run_s in expected_s.items() if key not in stored], slowness


def _quick_cases(campaign: Campaign, folder: Path) -> tuple[pd.DataFrame, list[float], float]:
    parts = campaign.quick_corpus(folder).parts()
    table = pd.concat([part.inputs.assign(stored=part.is_stored()) for part in parts], ignore_index=True)
    return table, [CASE_S] * int((~table["stored"]).sum()), 1


def room_stages(campaign: Campaign) -> tuple[TracePlan | None, "StressTest | None"]:
    """The traces and the stress test that a study's tables call for, checked but not yet run."""
    if campaign.study.file.stress is None:
        return TracePlan.of(campaign, None) if campaign.study.file.traces else None, None
    from heatbench.pipeline.study.stress import StressTest

    test = StressTest.of(campaign)
    return test.plan, test


def _trace_runs_s(trace_plan: TracePlan, store: Store) -> list[float]:
    """The expected time of each run that is still to do. Traces that differ only in their sensor share one."""
    to_do_s: dict[str, float] = {}
    for recordings in trace_plan.batches():
        _, to_do = store.sort_out([recording.job for recording in recordings])
        to_do_s |= {job.identity: job.expected_s for job in to_do}
    return list(to_do_s.values())
