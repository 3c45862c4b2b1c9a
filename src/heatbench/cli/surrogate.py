"""`fit`, `predict`, `contest` and `score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from heatbench.cli.options import Jobs, Latitude, Longitude, Out, Scheduler, TimeZone, WeatherDirs, files_and_inputs

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

_DECIMALS = {
    **dict.fromkeys(("cv_rmse_pct", "cv_rmse_low_pct", "cv_rmse_high_pct", "nmbe_pct"), 2),
    **dict.fromkeys(("r2", "median_r2", "lowest_tenth_r2"), 4),
    "coverage_90_pct": 0,
}
_LEAGUE_SHOWN = ["model", "task", "split", "output", "blind", *_DECIMALS, "note"]


@app.command()
def fit(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="DIR_OR_TABLE...", help="A results folder, a table or a shipped corpus's name. Several are joined."
        ),
    ],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Folder to write. By default DIR, or TABLE-fit.")
    ] = None,
    allow_failed: Annotated[bool, typer.Option("--allow-failed", help="Fit although runs failed.")] = False,
    allow_outliers: Annotated[
        bool, typer.Option("--allow-outliers", help="Fit although a table's values are far out of line.")
    ] = False,
    target: Annotated[str, typer.Option(help="The column to predict, such as cooling_kwh_m2.")] = "heating_kwh_m2",
    inputs: Annotated[
        list[str] | None, typer.Option("--input", help="A column to learn from. Repeat it for each.")
    ] = None,
    surrogates: Annotated[
        list[str] | None,
        typer.Option("--surrogate", metavar="MODULE:NAME", help="A scikit-learn-style regressor to score too."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the splits and the samplers.")] = 0,
) -> None:
    """Fit surrogates to a corpus, and score them on runs held out."""
    import heatbench
    from heatbench.model.surrogate.files import FitPlace

    if len(sources) > 1 and out is None:
        raise typer.BadParameter("several corpora need a folder for their results. Add -o DIR.")
    result = heatbench.fit(
        sources,
        out,
        allow_failed=allow_failed,
        allow_outliers=allow_outliers,
        target=target,
        inputs=inputs or (),
        surrogates=surrogates or (),
        seed=seed,
    )
    typer.echo("\n".join(result.account))
    show_league(result.league)
    assert result.folder is not None
    written = result.folder / FitPlace.of(result.model.target.column).subfolder
    typer.echo(f"Wrote {written}. Its default model is {result.model.name}.")


@app.command(context_settings={"ignore_unknown_options": True})
def predict(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[TABLE] [--INPUT VALUE]...", help="The buildings.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="CSV or GeoJSON to write. By default, print.")] = None,
    model: Annotated[
        Path | None, typer.Option(help="A folder that `fit` wrote. By default, the shipped model.")
    ] = None,
    surrogate: Annotated[str | None, typer.Option(help="Which of that folder's models, such as paper.")] = None,
    level: Annotated[float, typer.Option(help="Probability that the interval holds.")] = 0.9,
    months: Annotated[bool, typer.Option("--months", help="Add each month's heating and cooling.")] = False,
    hourly: Annotated[
        Path | None, typer.Option(metavar="FILE.parquet", help="Write every building's hours to this file.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write a page that maps buildings with footprints.")
    ] = None,
    latitude: Latitude = None,
    longitude: Longitude = None,
    timezone: TimeZone = None,
    weather_dirs: WeatherDirs = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave out a column that looks like an input. Repeat it.")
    ] = None,
) -> None:
    """Predict the heating, cooling and peaks of a table of buildings, or of one given as options.

    Any input is an option: --climate Harbin --function office --floor-area-m2 3000 --wwr 0.25
    """
    import heatbench

    tables, inputs = files_and_inputs(words or [])
    if len(tables) > 1:
        raise typer.BadParameter(f"{', '.join(tables)}: give one table, and inputs as --name value.")
    result = heatbench.predict(
        next(iter(tables), None),
        out,
        model=model,
        surrogate=surrogate,
        level=level,
        months=months,
        hourly=hourly,
        report=report,
        latitude=latitude,
        longitude=longitude,
        timezone=timezone,
        weather_dirs=weather_dirs or (),
        ignore=ignore or (),
        **inputs,
    )
    for line in result.attrs.get("account", []):
        typer.echo(line, err=True)
    if out is None:
        shown = result.round(2)
        typer.echo(shown.iloc[0].to_string() if len(shown) == 1 else shown.to_string(index=False, na_rep=""))
    else:
        outside = (result["outside_training"] != "").sum()
        typer.echo(f"Wrote {out}. Buildings: {len(result):,}; outside the trained range: {outside:,}.")
    for path in filter(None, (hourly, report)):
        typer.echo(f"Wrote {path}.", err=out is None)


@app.command()
def contest(
    tasks: Annotated[
        list[str] | None,
        typer.Argument(help="Any of all-inputs, unseen-climates, extrapolation, few-runs and hourly. By default, all."),
    ] = None,
    out: Out = Path("contest"),
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the training runs of the fixed tasks on which surrogates compete."""
    import heatbench

    training = heatbench.contest(tasks or (), out, jobs=jobs, scheduler=scheduler)
    for line in training.attrs["account"]:
        typer.echo(line)
    typer.echo(f"Wrote {len(training)} runs to {out / 'training.csv'}.")
    typer.echo(f"Draw test buildings with `heatbench score --corpus {out} --seed 1`.")


@app.command()
def score(
    corpus: Annotated[Path, typer.Option(help="The folder that `fit` or `contest` wrote.")],
    predictions: Annotated[
        list[Path] | None, typer.Argument(help="For each model, a table of case_id and heating_kwh_m2.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The model's name. By default, the file's.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Chooses a contest's test buildings. Without predictions, they are written.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Score a surrogate made in any language, and add it to the league table."""
    import heatbench

    paths = predictions or []
    by_name = {path.stem: path for path in paths}
    if len(by_name) < len(paths):
        raise typer.BadParameter("two files would give their models one name. Rename one.")
    entries = paths[0] if len(paths) == 1 else by_name
    rows = heatbench.score(entries, corpus, name=name, seed=seed, jobs=jobs, scheduler=scheduler)
    typer.echo("\n".join(rows.attrs["account"]))
    if paths:
        show_league(rows)


def show_league(league: "pd.DataFrame") -> None:
    shown = league.filter(_LEAGUE_SHOWN).round(_DECIMALS)
    typer.echo("\n".join(line.rstrip() for line in shown.to_string(index=False, na_rep="").splitlines()))
