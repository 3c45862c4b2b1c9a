"""`heatbench forecast comfort`."""

from typing import Annotated, Any

import typer

from heatbench.cli.forecast_options import File, Folder
from heatbench.cli.series_options import with_series_options

app = typer.Typer()


def _condition(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Occupants and air")


@app.command()
@with_series_options
def comfort(
    file: File,
    out: Folder = None,
    activity_met: Annotated[float, _condition("Metabolic rate.")] = 1.15,
    clothing_clo: Annotated[float, _condition("Clothing: 0.5 in summer, 1 in winter.")] = 0.82,
    air_speed_m_s: Annotated[float, _condition("Air speed in the room; the body's movement is added.")] = 0.1,
    rh_low_pct: Annotated[float, _condition("The driest air to allow for.")] = 30,
    rh_high_pct: Annotated[float, _condition("The most humid air to allow for.")] = 70,
    **series: Any,
) -> None:
    """Audit a room: PMV, time in the comfort band, distance from the set point, and what to change."""
    from heatbench.forecast import auditing as pipeline
    from heatbench.report.forecast.comfort import advice, assumptions, findings

    audit = pipeline.comfort(
        file,
        out,
        activity_met=activity_met,
        clothing_clo=clothing_clo,
        air_speed_m_s=air_speed_m_s,
        rh_low_pct=rh_low_pct,
        rh_high_pct=rh_high_pct,
        **series,
    )
    for room in audit.rooms:
        typer.echo("\n".join([*room.account, "", *findings(audit, room), *advice(audit, room), ""]))
    typer.echo(assumptions(audit))
    if out is not None:
        typer.echo(f"Wrote {out / pipeline.SUMMARY_FILE} and {out / pipeline.PAGE_FILE}.")
