"""`heatbench forecast schedule`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from heatbench.cli.forecast_options import File, Holidays, Now, Remember, SavedModel
from heatbench.cli.series_options import with_series_options

app = typer.Typer()


@app.command()
@with_series_options
def schedule(
    file: File,
    reach: Annotated[float, typer.Option(metavar="C", help="At least this warm if heated; this cool if cooled.")],
    by: Annotated[list[str], typer.Option(metavar="TIME", help="When use starts, such as 08:00. Repeatable.")],
    out: Annotated[Path | None, typer.Option("-o", "--out", help="CSV to write. It serves as a --plan.")] = None,
    until: Annotated[list[str] | None, typer.Option(metavar="TIME", help="When use ends: one for each --by.")] = None,
    limit: Annotated[float | None, typer.Option(metavar="C", help="The comfort band's other edge.")] = None,
    confidence: Annotated[float, typer.Option(help="The chance of being in the band at each time of use.")] = 0.9,
    duty: Annotated[
        str | None, typer.Option(metavar="heating|cooling", help="Default: what the HVAC did last, or the weather's.")
    ] = None,
    tariff: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Times and prices. The plan is then the cheapest.")
    ] = None,
    weather: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A weather forecast. Default: as yesterday.")
    ] = None,
    model: SavedModel = None,
    holidays: Holidays = None,
    now: Now = None,
    remember: Remember = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only what is wrong.")] = False,
    **series: Any,
) -> None:
    """Find the latest start and earliest stop that keep each room comfortable in its hours of use."""
    from heatbench import forecast

    table = forecast.schedule(
        file,
        out,
        reach=reach,
        by=by,
        until=until or (),
        limit=limit,
        confidence=confidence,
        duty=duty,
        tariff=tariff,
        weather=weather,
        model=model,
        holidays=holidays,
        now=now,
        remember=remember,
        **series,
    )
    if not quiet:
        typer.echo("\n".join(table.attrs["account"]), err=True)
    for room, summary in table.attrs["summary"].items():
        if summary["status"] != "ok":
            typer.echo(f"{room}: {summary['status']}")
        if not quiet and "verdict" in summary:
            typer.echo(f"{room}: {summary['verdict']}")
    if out is not None and not quiet:
        typer.echo(f"Wrote {out}.")
