"""`heatbench benchmark`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from heatbench.cli.options import WeatherDirs

app = typer.Typer()

_METERS = "Areas and meters (found by the columns' names where left out)"
_BUILDINGS = "The buildings (a column, or one value for all rows)"


def _option(panel: str, metavar: str, text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@app.command()
def benchmark(
    table: Annotated[Path, typer.Argument(help="Real buildings, with floor areas and a year's heating.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="CSV to write, or GeoJSON.")],
    model: Annotated[
        Path | None, typer.Option(help="A folder that `fit` wrote. By default, the shipped model.")
    ] = None,
    level: Annotated[float, typer.Option(help="Share of the peers inside the range.")] = 0.9,
    peers: Annotated[
        str | None,
        typer.Option(metavar="measured|simulated", help="By default, measured where the table has enough buildings."),
    ] = None,
    weather_dirs: WeatherDirs = None,
    floor_area: Annotated[str | None, _option(_METERS, "COLUMN", "Floor area of all storeys.")] = None,
    area_unit: Annotated[str | None, _option(_METERS, "UNIT", "m2 or ft2.")] = None,
    heating: Annotated[
        list[str] | None, _option(_METERS, "COLUMN", "A year's heat or fuel. Repeat it to add meters.")
    ] = None,
    heating_unit: Annotated[str | None, _option(_METERS, "UNIT", "Such as kWh, GJ, kBtu, kWh/m2 or kBtu/ft2.")] = None,
    efficiency: Annotated[
        list[str] | None, _option(_METERS, "NUMBER|COLUMN", "Heat out per unit metered. Once, or once for each meter.")
    ] = None,
    metered_hdd_k_d: Annotated[
        str | None, _option(_METERS, "NUMBER|COLUMN", "The metered year's degree days, base 18.3 C.")
    ] = None,
    hot_water: Annotated[
        bool | None,
        typer.Option(help="Whether the meters count hot water. By default, fuel does.", rich_help_panel=_METERS),
    ] = None,
    electricity: Annotated[
        str | None, _option(_METERS, "COLUMN", "A year's electricity for all uses. It is not counted as heating.")
    ] = None,
    ignore: Annotated[
        list[str] | None, _option(_METERS, "COLUMN", "Leave out a column that looks like a meter or input. Repeat it.")
    ] = None,
    climate: Annotated[
        str | None, _option(_BUILDINGS, "TEXT", "An EPW file, a station, or a name that the model knows.")
    ] = None,
    function: Annotated[str | None, _option(_BUILDINGS, "TEXT", "A program, such as office or residential.")] = None,
    function_map: Annotated[
        list[str] | None, _option(_BUILDINGS, "TYPE=FUNCTION|FILE", "Such as Hotel=residential. Repeat it.")
    ] = None,
    envelope: Annotated[
        str | None, _option(_BUILDINGS, "TEXT", "A preset (us-5-2004), or a family (us-5) to pick from by year.")
    ] = None,
    year_built: Annotated[str | None, _option(_BUILDINGS, "YEAR", "Picks the preset within a family.")] = None,
    heating_start: Annotated[str | None, _option(_BUILDINGS, "MM-DD", "First day of the heating season.")] = None,
    heating_end: Annotated[str | None, _option(_BUILDINGS, "MM-DD", "Its last day.")] = None,
    inputs: Annotated[
        list[str] | None, _option(_BUILDINGS, "NAME=VALUE", "Any other input, such as wwr=0.4. Repeat it.", "--input")
    ] = None,
) -> None:
    """Rate measured heating: a benchmark, a range and a percentile among measured or simulated peers."""
    from heatbench.pipeline.benchmark import benchmark

    is_file = function_map and len(function_map) == 1 and "=" not in function_map[0]
    options = {
        "floor_area": floor_area,
        "area_unit": area_unit,
        "heating": heating,
        "heating_unit": heating_unit,
        "efficiency": efficiency,
        "metered_hdd_k_d": metered_hdd_k_d,
        "electricity": electricity,
        "peers": peers,
        "ignore": ignore,
        "climate": climate,
        "function": function,
        "function_map": function_map[0] if function_map and is_file else _pairs(function_map, "--function-map"),
        "envelope": envelope,
        "year_built": year_built,
        "heating_start": heating_start,
        "heating_end": heating_end,
    }
    given: dict[str, Any] = {name: value for name, value in options.items() if value}
    given |= {"model": model, "level": level, "weather_dirs": weather_dirs or (), "hot_water": hot_water}
    other_inputs = _pairs(inputs, "--input")
    if repeated := sorted(other_inputs.keys() & {*given, "buildings", "out"}):
        raise typer.BadParameter(f"{repeated[0]} is set by an option of its own. Give only that.", param_hint="--input")
    result = benchmark(table, out, **given, **other_inputs)
    typer.echo("\n".join([*result.attrs["account"], f"Wrote {out}."]))


def _pairs(entries: list[str] | None, option: str) -> dict[str, Any]:
    parts = [entry.partition("=") for entry in entries or ()]
    for name, equals, _ in parts:
        if not equals:
            raise typer.BadParameter(f"{name!r} is not NAME=VALUE.", param_hint=option)
    return {name.strip(): value.strip() for name, _, value in parts}
