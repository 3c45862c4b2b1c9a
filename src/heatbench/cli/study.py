"""Commands that take a study."""

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import heatbench
from heatbench.cli.options import DEFAULT_OUT, EnergyPlus, Jobs, Out, Scheduler, Study, WeatherDirs, run_options
from heatbench.cli.surrogate import show_league
from heatbench.cli.traces import show_control, show_stress, show_traces

if TYPE_CHECKING:
    import pandas as pd

_MOST_CASES_LISTED = 2000
_MOST_CAUSES_LISTED = 3

DryRun = Annotated[bool, typer.Option("--dry-run", help="Check the study, list its cases and estimate the time.")]

app = typer.Typer()


@app.command()
def init(file: Annotated[Path, typer.Argument(help="The study file to write.")]) -> None:
    """Write a commented study to edit."""
    typer.echo(f"Wrote {heatbench.init(file)}. Edit it, then give it to `heatbench run`.")


@app.command()
def run(
    study: Study,
    out: Out = DEFAULT_OUT,
    jobs: Jobs = None,
    weather_dirs: WeatherDirs = None,
    scheduler: Scheduler = None,
    energyplus: EnergyPlus = None,
    allow_failed: Annotated[bool, typer.Option("--allow-failed", help="Fit even if some cases failed.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Run every stage that the study calls for, and write report.html."""
    options = run_options(jobs, weather_dirs, scheduler, energyplus)
    if dry_run:
        _show_plan(heatbench.plan(study, out, **options))
        typer.echo("Fitting, scoring and the report take further time.")
        return
    results = heatbench.run(study, out, allow_failed=allow_failed, **options)
    failed = _show_corpus(results.corpus, out)
    if results.league is not None:
        show_league(results.league)
    if results.traces is not None:
        show_traces(results.traces, out)
    if results.stress is not None:
        show_stress(results.stress, out)
    if results.control is not None:
        show_control(results.control, out)
    for reason in results.skipped:
        typer.echo(reason)
    typer.echo(f"Report: {results.report}")
    raise typer.Exit(1 if failed else 0)


@app.command()
def simulate(
    study: Study,
    out: Out = DEFAULT_OUT,
    jobs: Jobs = None,
    weather_dirs: WeatherDirs = None,
    scheduler: Scheduler = None,
    energyplus: EnergyPlus = None,
    dry_run: DryRun = False,
) -> None:
    """Simulate a study's cases into a corpus. Finished runs are never repeated."""
    options = run_options(jobs, weather_dirs, scheduler, energyplus)
    if dry_run:
        _show_plan(heatbench.plan(study, out, traces=False, **options))
    elif _show_corpus(heatbench.simulate(study, out, **options), out):
        raise typer.Exit(1)


@app.command()
def export(
    study: Study,
    case_id: Annotated[str, typer.Argument(help="From the corpus, or from --dry-run.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Folder to write to.")] = Path(),
    weather_dirs: WeatherDirs = None,
    energyplus: EnergyPlus = None,
) -> None:
    """Write one case as IDF with its weather, and a generated building as HBJSON too."""
    for path in heatbench.export(study, case_id, out, weather_dirs=weather_dirs or (), energyplus=energyplus):
        typer.echo(f"Wrote {path}")


def _show_plan(cases: "pd.DataFrame") -> None:
    listed = cases.head(_MOST_CASES_LISTED)[["case_id", "climate", *cases.attrs["factors"], "stored"]]
    typer.echo(listed.to_string(index=False))
    if len(listed) < len(cases):
        typer.echo(f"... and {len(cases) - len(listed)} more; heatbench.plan() returns them all.")
    for note in cases.attrs["notes"]:
        typer.echo(note)
    if cases.attrs["method"] == "adaptive":
        typer.echo("An adaptive design may stop sooner. The cases not yet stored stand in for those it will choose.")
    stored, time = int(cases["stored"].sum()), _rough_time(cases.attrs["expected_s"])
    typer.echo(f"{len(cases)} cases: {stored} stored, {len(cases) - stored} to simulate in about {time}.")
    if traces := cases.attrs.get("traces"):
        time = _rough_time(traces["expected_s"])
        typer.echo(f"{traces['count']} traces: {traces['runs']} runs to simulate in about {time}.")


def _rough_time(seconds: float) -> str:
    from heatbench.base.durations import format_duration

    return format_duration(timedelta(seconds=round(seconds) if seconds < 120 else 60 * round(seconds / 60)))


def _show_corpus(corpus: "pd.DataFrame", out: Path) -> bool:
    """Print what was done. True if any case failed."""
    from heatbench.base.results.corpus import QUICK_NOTE, quick_count, synthetic_climates
    from heatbench.sim.corpus.template_notes import template_notes

    for line in corpus.attrs["provenance"]["list_account"]:
        typer.echo(line)
    failed = corpus[corpus["status"] == "failed"]
    simulated = corpus.attrs["simulated"]
    typer.echo(
        f"{len(corpus)} cases: {simulated} simulated, {max(0, len(corpus) - simulated)} reused, "
        f"{len(failed)} failed. Corpus: {out / 'corpus.csv'}"
    )
    if corpus.attrs["provenance"]["study"].get("simulation", {}).get("hourly"):
        typer.echo(f"Hours: {out / 'hourly.parquet'}")
    if quick_count(corpus):
        typer.echo(QUICK_NOTE)
    if synthetic := synthetic_climates(corpus):
        typer.echo(f"Synthetic weather: {', '.join(synthetic)}.")
    if adaptive := corpus.attrs["provenance"].get("adaptive"):
        typer.echo(adaptive["stopped"])
    for note in template_notes(corpus):
        typer.echo(note)
    for case in failed.drop_duplicates("failure").head(_MOST_CAUSES_LISTED).itertuples():
        log = f" Log: {out / case.log}" if case.log else ""
        typer.echo(f"{case.case_id} failed: {case.failure}.{log}", err=True)
    return not failed.empty
