"""The commands that simulate room temperatures and test forecasters and controllers on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import heatbench
from heatbench.cli.options import DEFAULT_OUT, EnergyPlus, Jobs, Out, Scheduler, Study, WeatherDirs, run_options

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()


@app.command()
def traces(
    study: Study,
    out: Out = DEFAULT_OUT,
    jobs: Jobs = None,
    weather_dirs: WeatherDirs = None,
    scheduler: Scheduler = None,
    energyplus: EnergyPlus = None,
) -> None:
    """Simulate 10-minute room temperatures, with the study's scenarios and their twins."""
    options = run_options(jobs, weather_dirs, scheduler, energyplus)
    show_traces(heatbench.traces(study, out, **options), out)


@app.command()
def stress(
    study: Study,
    out: Out = DEFAULT_OUT,
    forecasters: Annotated[
        list[str] | None,
        typer.Option("--forecaster", metavar="MODULE:NAME", help="Score this forecaster too. Repeatable."),
    ] = None,
    jobs: Jobs = None,
    weather_dirs: WeatherDirs = None,
    scheduler: Scheduler = None,
    energyplus: EnergyPlus = None,
) -> None:
    """Score forecasters on simulated events and sensor faults, and write report.html."""
    _check_report(out)
    options = run_options(jobs, weather_dirs, scheduler, energyplus)
    show_stress(heatbench.stress(study, out, forecasters=forecasters or (), **options), out)
    _write_report(out)


@app.command()
def control(
    study: Study,
    out: Out = DEFAULT_OUT,
    controllers: Annotated[
        list[str] | None,
        typer.Option("--controller", metavar="MODULE:NAME", help="Run your controller or forecaster too. Repeatable."),
    ] = None,
    jobs: Jobs = None,
    weather_dirs: WeatherDirs = None,
    scheduler: Scheduler = None,
    energyplus: EnergyPlus = None,
) -> None:
    """Let controllers run the simulated rooms in closed loop, and write control.csv and report.html."""
    _check_report(out)
    options = run_options(jobs, weather_dirs, scheduler, energyplus)
    show_control(heatbench.control(study, out, controllers=controllers or (), **options), out)
    _write_report(out)


def _check_report(out: Path) -> None:
    from heatbench.base.results.provenance import check_outputs
    from heatbench.report.page import REPORT_FILE

    check_outputs(out, "report", [REPORT_FILE])


def _write_report(out: Path) -> None:
    from heatbench.pipeline.report import left_off

    page = heatbench.write_report(out)
    for note in left_off(page.parent).values():
        typer.echo(note, err=True)
    typer.echo(f"Report: {page}")


def show_traces(index: "pd.DataFrame", out: Path) -> None:
    typer.echo(f"{len(index)} traces, {index.attrs['simulated']} runs simulated. Index: {out / 'traces.csv'}")
    _show_synthetic(index, "Traces with")


def show_stress(scores: "pd.DataFrame", out: Path) -> None:
    from heatbench.experiments.stress.tables import mean_errors

    typer.echo("Mean absolute error against the true temperature [K], over all leads:")
    typer.echo(mean_errors(scores).to_string(float_format="{:.2f}".format, na_rep="-", index_names=False))
    _show_synthetic(scores, "Scored under")
    typer.echo(f"Scores: {out / 'stress.csv'}")


def show_control(scores: "pd.DataFrame", out: Path) -> None:
    from heatbench.experiments.control.tables import CONTROL_CSV, by_controller, in_scenarios

    stressed = in_scenarios(scores)
    for title, rows in (("Normal weeks", scores.drop(stressed.index)), ("Scenarios", stressed)):
        if len(rows):
            means = by_controller(rows)[["energy_kwh_m2", "discomfort_k_h", "on_time_pct", "run_h"]]
            typer.echo(f"{title}, the mean of a run:")
            typer.echo(means.to_string(float_format="{:.2f}".format, na_rep="-", index_names=False))
    _show_synthetic(scores, "Run under")
    typer.echo(f"{scores.attrs['simulated']} runs simulated. Scores: {out / CONTROL_CSV}")


def _show_synthetic(table: "pd.DataFrame", opening: str) -> None:
    from heatbench.base.results.corpus import synthetic_climates

    if synthetic := synthetic_climates(table):
        typer.echo(f"{opening} synthetic weather: {', '.join(synthetic)}.")
