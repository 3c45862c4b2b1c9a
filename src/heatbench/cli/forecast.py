"""`heatbench forecast`: backtest, fit, predict, faults, explain and studies."""

from pathlib import Path
from typing import Annotated, Any

import typer

from heatbench.cli import comfort, schedule
from heatbench.cli.forecast_options import File, Folder, Holidays, Now, Remember, SavedModel
from heatbench.cli.series_options import with_series_options

app = typer.Typer(help="Forecast, explain and audit a room from its sensor readings.", no_args_is_help=True)
app.add_typer(comfort.app)
app.add_typer(schedule.app)

Horizon = Annotated[str, typer.Option(metavar="DURATION", help="How far ahead to forecast, up to 24h.")]
FittedHorizon = Annotated[
    str | None, typer.Option(metavar="DURATION", help="How far ahead. Default: the model's, or 8h.")
]
Effort = Annotated[str, typer.Option(metavar="quick|standard|full", help="full searches the paper's whole grid.")]
TrainShare = Annotated[float, typer.Option(help="The share of the readings to fit on.")]
Seed = Annotated[int, typer.Option(help="Seed of the trees' samples.")]
Quiet = Annotated[bool, typer.Option("-q", "--quiet", help="Print only the result and what is wrong.")]

_SITUATIONS_SHOWN = ["situation", "model", "mae_k", "bias_k", "coverage_90_pct"]
_SUMMARY_SHOWN = ["model", "uses_future_inputs", "mae_k", "mse_k2", "bias_k", "r2", "coverage_90_pct"]


@app.command()
@with_series_options
def backtest(
    file: File,
    out: Folder = None,
    forecasters: Annotated[
        list[str] | None,
        typer.Option("--forecaster", metavar="MODULE:NAME", help="Also score yours, direct-planned or chronos-2."),
    ] = None,
    horizon: Horizon = "8h",
    every: Annotated[str, typer.Option(metavar="DURATION", help="The time between forecasts.")] = "1h",
    train_share: TrainShare = 0.7,
    holidays: Holidays = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    **series: Any,
) -> None:
    """Fit on the start of a series, forecast through the rest, and score each forecaster by lead."""
    from heatbench import forecast

    result = forecast.backtest(
        file,
        out,
        forecasters=forecasters or (),
        every=every,
        horizon=horizon,
        train_share=train_share,
        holidays=holidays,
        effort=effort,
        seed=seed,
        **series,
    )
    for room, rows in result.summary.groupby("room", sort=False):
        typer.echo("\n".join([*result.notes[room], "", f"{room}, over all leads up to {horizon}:"]))
        typer.echo(rows[_SUMMARY_SHOWN].round(3).to_string(index=False, na_rep="") + "\n")
        situations = result.situations[result.situations["room"] == room].sort_values("situation", kind="stable")
        if situations["situation"].nunique() > 1:
            typer.echo(situations[_SITUATIONS_SHOWN].round(3).to_string(index=False, na_rep="") + "\n")
    if out is not None:
        typer.echo(f"Wrote scores.csv, summary.csv, situations.csv, forecasts.parquet and report.html in {out}.")


@app.command()
@with_series_options
def fit(
    file: File,
    out: Annotated[Path, typer.Option("-o", "--out", help="The folder to save the model in.")],
    kind: Annotated[str, typer.Option("--kind", "--model", metavar="direct|paper", help="The forecaster.")] = "direct",
    horizon: Horizon = "8h",
    holidays: Holidays = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    quiet: Quiet = False,
    **series: Any,
) -> None:
    """Fit a forecaster to all the readings, and save it."""
    from heatbench import forecast

    model = forecast.fit(file, out, kind=kind, horizon=horizon, holidays=holidays, effort=effort, seed=seed, **series)
    if not quiet:
        typer.echo("\n".join([*model.account, f"Saved {model.kind} in {out}."]))


@app.command()
@with_series_options
def predict(
    file: File,
    out: Annotated[Path | None, typer.Option("-o", "--out", help="CSV to write. By default, print.")] = None,
    model: SavedModel = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Times with the expected weather, HVAC state or set point.")
    ] = None,
    hvac_off_from: Annotated[
        str | None, typer.Option(metavar="TIME", help="What if the HVAC is off from 17:00, say, or from now.")
    ] = None,
    horizon: FittedHorizon = None,
    holidays: Holidays = None,
    level: Annotated[float, typer.Option(help="The share of readings that the interval should hold.")] = 0.9,
    now: Now = None,
    remember: Remember = False,
    quiet: Quiet = False,
    **series: Any,
) -> None:
    """Forecast from the latest readings."""
    from heatbench import forecast

    table = forecast.predict(
        file,
        out,
        model=model,
        plan=plan,
        hvac_off_from=hvac_off_from,
        horizon=horizon,
        holidays=holidays,
        level=level,
        now=now,
        remember=remember,
        **series,
    )
    if not quiet:
        typer.echo("\n".join(table.attrs["account"]), err=True)
    if out is None:
        shown = ["room"] * (table["room"].nunique() > 1) + ["time", "predicted_c", "low_c", "high_c"]
        rows = table.dropna(subset="predicted_c")[shown]
        if len(rows):
            typer.echo(rows.to_string(index=False, na_rep="", float_format="{:.2f}".format))
    elif not quiet:
        typer.echo(f"Wrote {out}.")
    for room, status in table.groupby("room", sort=False)["status"].first().items():
        if status != "ok":
            typer.echo(f"{room}: {status}")


@app.command()
@with_series_options
def faults(
    file: File,
    out: Annotated[Path | None, typer.Option("-o", "--out", help="CSV to write. By default, only print.")] = None,
    model: SavedModel = None,
    holidays: Holidays = None,
    now: Now = None,
    quiet: Quiet = False,
    **series: Any,
) -> None:
    """Find failed or weak plant, open windows, and stuck, silent or drifting sensors."""
    from heatbench import forecast

    table = forecast.faults(file, out, model=model, holidays=holidays, now=now, **series)
    if not quiet:
        typer.echo("\n".join(table.attrs["account"]), err=True)
    for fault in table.itertuples():
        until = "and still" if fault.ongoing else f"to {fault.end:%Y-%m-%d %H:%M}"
        typer.echo(f"{fault.room}: {fault.kind} from {fault.start:%Y-%m-%d %H:%M} {until}: {fault.evidence}.")
    if not quiet:
        typer.echo(f"Faults found: {len(table)}." + (f" Wrote {out}." if out else ""))


@app.command()
@with_series_options
def explain(
    file: File,
    out: Folder = None,
    model: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="direct, direct-planned, paper, or what `forecast fit` saved.")
    ] = "direct",
    horizon: FittedHorizon = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Also explain the forecast made at this time.")] = None,
    train_share: TrainShare = 0.7,
    holidays: Holidays = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    **series: Any,
) -> None:
    """Show what drives the forecasts: importance, surrogates, SHAP, LIME and PF-FRA."""
    from heatbench.forecast import explaining as pipeline
    from heatbench.report.forecast.explain import findings

    chosen = {"horizon": horizon, "train_share": train_share, "holidays": holidays, "effort": effort, "seed": seed}
    result = pipeline.explain(file, out, model=model, at=at, **chosen, **series)  # type: ignore[arg-type]
    typer.echo("\n".join([*result.room.account, "", *findings(result)]))
    if out is not None:
        typer.echo(f"Wrote {out / pipeline.PAGE_FILE} and its tables.")


@app.command()
@with_series_options
def studies(
    file: File,
    out: Folder = None,
    horizon: Horizon = "8h",
    train_share: TrainShare = 0.7,
    holidays: Holidays = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    **series: Any,
) -> None:
    """Repeat the paper's studies on a room: features, window width, horizon, ACF, PACF and ADF."""
    from heatbench.forecast import paper_studies as pipeline
    from heatbench.report.forecast.studies import findings

    result = pipeline.studies(
        file, out, horizon=horizon, train_share=train_share, holidays=holidays, effort=effort, seed=seed, **series
    )
    typer.echo("\n".join([*result.room.account, "", *findings(result)]))
    if out is not None:
        typer.echo(f"Wrote {out / pipeline.STUDIES_PAGE} and its tables.")
