"""`calibrate`, `baseline` and `retrofit`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from heatbench.cli.options import (
    DayFirst,
    EnergyPlus,
    Jobs,
    Latitude,
    Longitude,
    TimeZone,
    WeatherDirs,
    files_and_inputs,
)

app = typer.Typer()

_METER = "Reading the meter (found by names and cells where left out)"
_CLIMATE_HELP = "A table of measured hours, an EPW file or a station."
_MOST_LINES_SHOWN = 40

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `calibrate` wrote.")]
Csv = Annotated[Path | None, typer.Option("--out", "-o", help="CSV to write. By default, print.")]
Level = Annotated[float, typer.Option(help="Probability that the interval holds.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the draws.")]
Heating = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="The meter's column. Repeat it to add meters.", rich_help_panel=_METER),
]
HeatingUnit = Annotated[
    str | None, typer.Option(metavar="UNIT", help="Such as kWh, GJ, therms or m3.", rich_help_panel=_METER)
]
Ignore = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Leave out a column. Repeat it.", rich_help_panel=_METER)
]
Zeros = Annotated[
    str, typer.Option(metavar="auto|missing|real", help="What a reading of 0 means.", rich_help_panel=_METER)
]


@app.command(context_settings={"ignore_unknown_options": True})
def calibrate(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="METER... [--INPUT VALUE]...", help="Bills or readings; a file for each building, or one for all."
        ),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write.")],
    climate: Annotated[str, typer.Option(help=_CLIMATE_HELP)],
    latitude: Latitude = None,
    longitude: Longitude = None,
    timezone: TimeZone = None,
    holidays: Annotated[
        str | None, typer.Option(metavar="COUNTRY", help="Whose days off apply, such as CN or GB-ENG.")
    ] = None,
    buildings: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Inputs, with a row for each building.")
    ] = None,
    include: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Your own programs and envelopes, as a study includes.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    weather_dirs: WeatherDirs = None,
    heating: Heating = None,
    heating_unit: HeatingUnit = None,
    ignore: Ignore = None,
    day_first: DayFirst = None,
    zeros: Zeros = "auto",
) -> None:
    """Fit the physics model to a building's bills, or its daily or hourly readings.

    Any input is an option, as a value or a 90 % range: --floor-area-m2 2400 --function office --wall-u-w-m2k 0.4..0.9
    """
    import heatbench
    from heatbench.model.calibration.priors import named_inputs
    from heatbench.report.calibration import verdict

    meters, inputs = files_and_inputs(words)
    if not meters:
        raise typer.BadParameter("give the meter's file.")
    choices: dict[str, Any] = {"zeros": zeros} | named_inputs(inputs)
    result = heatbench.calibrate(
        meters,
        out,
        climate=climate,
        latitude=latitude,
        longitude=longitude,
        timezone=timezone,
        holidays=holidays,
        buildings=buildings,
        include=include,
        heating=heating,
        heating_unit=heating_unit,
        ignore=ignore or (),
        day_first=day_first,
        weather_dirs=weather_dirs or (),
        seed=seed,
        jobs=jobs,
        **choices,
    )
    _say(result.account)
    if result.is_portfolio:
        count = len(result.posteriors)
        _say([f"Calibrated {count:,} of {count + len(result.failures):,} buildings; see summary.csv."])
    else:
        _say([*result.posteriors[0].notes, verdict(result.posteriors[0])])
    _say([f"Warning: {text}" for text in result.warnings])
    typer.echo(f"Wrote {out / 'report.html'}.")


@app.command()
def baseline(
    folder: Folder,
    climate: Annotated[str, typer.Option(help=_CLIMATE_HELP)],
    out: Csv = None,
    latitude: Latitude = None,
    longitude: Longitude = None,
    timezone: TimeZone = None,
    by: Annotated[str, typer.Option(metavar="day|month|year|total", help="What a row covers.")] = "day",
    start: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The first day.")] = None,
    end: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="The last day.")] = None,
    level: Level = 0.9,
    meter: Annotated[Path | None, typer.Option(help="Readings since a change, to give its savings.")] = None,
    seed: Seed = 0,
    weather_dirs: WeatherDirs = None,
    heating: Heating = None,
    heating_unit: HeatingUnit = None,
    ignore: Ignore = None,
    day_first: DayFirst = None,
    zeros: Zeros = "auto",
) -> None:
    """Give the use to expect of a calibrated building in another period or climate."""
    import heatbench

    choices: dict[str, Any] = {"by": by, "zeros": zeros}
    result = heatbench.baseline(
        folder,
        out,
        climate=climate,
        latitude=latitude,
        longitude=longitude,
        timezone=timezone,
        start=start,
        end=end,
        level=level,
        meter=meter,
        heating=heating,
        heating_unit=heating_unit,
        ignore=ignore or (),
        day_first=day_first,
        weather_dirs=weather_dirs or (),
        seed=seed,
        **choices,
    )
    _show(result, out)


@app.command()
def retrofit(
    folder: Folder,
    out: Csv = None,
    measures: Annotated[Path | None, typer.Option(help="A TOML file of measures. By default, a usual set.")] = None,
    price_per_kwh: Annotated[float | None, typer.Option(help="Of a kWh on the meter, in any currency.")] = None,
    co2_kg_per_kwh: Annotated[float | None, typer.Option(help="Of a kWh on the meter.")] = None,
    budget: Annotated[float | None, typer.Option(help="Add the packages that save most for this much.")] = None,
    level: Level = 0.9,
    climate: Annotated[str | None, typer.Option(help=f"{_CLIMATE_HELP} By default, the calibration's.")] = None,
    latitude: Latitude = None,
    longitude: Longitude = None,
    timezone: TimeZone = None,
    check: Annotated[int, typer.Option(metavar="DRAWS", help="Also run this many draws in EnergyPlus.")] = 0,
    jobs: Jobs = None,
    energyplus: EnergyPlus = None,
    seed: Seed = 0,
    weather_dirs: WeatherDirs = None,
) -> None:
    """Give the savings of measures and packages in a calibrated building."""
    import heatbench

    result = heatbench.retrofit(
        folder,
        out,
        measures=measures,
        climate=climate,
        latitude=latitude,
        longitude=longitude,
        timezone=timezone,
        price_per_kwh=price_per_kwh,
        co2_kg_per_kwh=co2_kg_per_kwh,
        budget=budget,
        level=level,
        check=check,
        jobs=jobs,
        energyplus=energyplus,
        weather_dirs=weather_dirs or (),
        seed=seed,
    )
    _show(result, out)


def _show(table: Any, out: Path | None) -> None:
    _say(table.attrs["account"])
    typer.echo(f"Wrote {out}." if out else table.to_string(index=False, na_rep="", float_format="{:,.1f}".format))


def _say(lines: list[str]) -> None:
    for line in lines[:_MOST_LINES_SHOWN]:
        typer.echo(line)
    if len(lines) > _MOST_LINES_SHOWN:
        typer.echo(f"... and {len(lines) - _MOST_LINES_SHOWN:,} more lines.")
