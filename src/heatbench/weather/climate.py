"""One entry of a study's [climates], and the weather that it stands for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import Field, model_validator

from heatbench.base.errors import InputError, placed
from heatbench.base.files import PathLike, typed_path
from heatbench.base.notices import say
from heatbench.base.records import MonthDay, Record, Text
from heatbench.base.validation import read_toml, validated
from heatbench.tables.names import name_key
from heatbench.tables.reader import TABLE_SUFFIXES
from heatbench.weather.changes import (
    LARGEST_CHANGE_K,
    LONGEST_SPELL_DAYS,
    warmed,
    with_cold_snap,
    with_heat_wave,
)
from heatbench.weather.generator.statistics import Statistics, fit_statistics, shipped_statistics
from heatbench.weather.normals import Normals
from heatbench.weather.period import WeatherPeriod
from heatbench.weather.stations.lookup import read_weather
from heatbench.weather.year import Site, Weather

MOST_YEARS = 1000
_LAST_CALENDAR_YEAR = 2199
_TABLE_KEYS = ("latitude", "longitude", "elevation_m", "timezone", "day_first")

ClimateEntry = PathLike | Mapping[str, Any]


class _Spell(Record):
    days: float = Field(7, ge=1, le=LONGEST_SPELL_DAYS)
    start: MonthDay | None = None


class ColdSnap(_Spell):
    drop_k: float = Field(ge=0, le=LARGEST_CHANGE_K)


class HeatWave(_Spell):
    rise_k: float = Field(ge=0, le=LARGEST_CHANGE_K)


class ClimateSpec(Record):
    """Where a climate's year comes from, and the changes to it. Plain text stands for `weather`.

    `weather` is a file or a station. `synthetic` is what the generator is fitted to: a city that the package
    carries, a file, a station, or a TOML file of normals. `year` 0 is its typical year; 1, 2, ... differ.
    A `weather` that is a table of measured hours needs its site, and `year` picks one calendar year of it.
    """

    weather: Text | None = None
    synthetic: Text | None = None
    normals: Normals | None = None
    year: int = Field(0, ge=0, le=_LAST_CALENDAR_YEAR)
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    elevation_m: float | None = Field(None, ge=-1000, le=9999)
    timezone: Text | None = None
    day_first: bool | None = None
    warming_k: float = Field(0, ge=-LARGEST_CHANGE_K, le=LARGEST_CHANGE_K)
    cold_snap: ColdSnap | None = None
    heat_wave: HeatWave | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        if isinstance(value, str | Path):
            return {"weather": str(value)}
        if not isinstance(value, dict | cls):
            raise ValueError(f'{value!r} is not a climate. Write "a file or station" or {{ synthetic = "Beijing" }}.')
        return value

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if [self.weather, self.synthetic, self.normals].count(None) != 2:
            raise ValueError('give exactly one of weather = "a file or station", synthetic = "Beijing" and normals.')
        if self.weather and self.year and not self.names_table:
            raise ValueError("a weather file holds one year. For different years, write synthetic for weather.")
        if not self.weather and self.year > MOST_YEARS:
            raise ValueError(f"year: {self.year} is not between 0 and {MOST_YEARS}. Use a value in that range.")
        if not self.names_table and (keys := [key for key in _TABLE_KEYS if getattr(self, key) is not None]):
            raise ValueError(f"{keys[0]} is for a table of measured hours. This climate has its own site: remove it.")
        return self

    @property
    def names_table(self) -> bool:
        """Whether the file is a table of measured hours. A zip holds an EPW, unless it is named like hours.csv.zip."""
        name = (self.weather or self.synthetic or "").lower().removesuffix(".zip")
        return name.endswith(TABLE_SUFFIXES)


def load(climate: ClimateEntry, *, weather_dirs: Sequence[PathLike] = (), seed: int = 0) -> Weather:
    """The year that an entry of a study's [climates] stands for: text, or a table as a dict."""
    return load_climate(entry_spec(climate), relative_to=Path(), weather_dirs=weather_dirs, seed=seed)


def entry_spec(climate: ClimateEntry) -> ClimateSpec:
    return _as_spec(dict(climate) if isinstance(climate, Mapping) else {"weather": str(climate)})


def load_climate(
    spec: ClimateSpec | str,
    *,
    relative_to: Path,
    weather_dirs: Sequence[PathLike] = (),
    seed: int = 0,
    say_notes: bool = True,
) -> Weather:
    """The climate's year. It is synthetic only where `spec` says so. What was mended in a file is said on stderr."""
    spec = _as_spec(spec)
    if spec.weather:
        weather = _read_year(spec, relative_to, weather_dirs)
        return _changed(_with_notes_said(weather) if say_notes else weather, spec)
    return next(climate_years(spec, [spec.year], relative_to=relative_to, weather_dirs=weather_dirs, seed=seed))


def climate_years(
    spec: ClimateSpec | str,
    years: Iterable[int],
    *,
    relative_to: Path,
    weather_dirs: Sequence[PathLike] = (),
    seed: int = 0,
) -> Iterator[Weather]:
    """Synthetic years of a real or synthetic climate, each with its changes. 0 is the typical year."""
    from heatbench.weather.generator.years import synthetic_year

    spec = _as_spec(spec)
    statistics = load_statistics(spec, relative_to=relative_to, weather_dirs=weather_dirs)
    return (_changed(synthetic_year(statistics, seed, year), spec) for year in years)


def load_statistics(spec: ClimateSpec, *, relative_to: Path, weather_dirs: Sequence[PathLike] = ()) -> Statistics:
    """What the generator needs to know of the climate, before its changes."""
    from heatbench.weather.generator.assumptions import statistics_from_normals

    if spec.normals:
        return statistics_from_normals(spec.normals)
    name = spec.synthetic or spec.weather or ""
    shipped = shipped_statistics()
    for city, path in shipped.items():
        if spec.synthetic and name_key(city) == name_key(name):
            return Statistics.load(path)
    if name.lower().endswith(".toml"):
        path = relative_to / typed_path(name)
        content = read_toml(path)
        with placed(f"{path}: "):
            return statistics_from_normals(validated(Normals, content), path.stem)
    if spec.synthetic and name.replace(" ", "").isalpha() and not (relative_to / name).is_file():
        raise InputError(
            f"synthetic: the package carries no statistics for {name!r}. Use one of {', '.join(shipped)}; "
            "an EPW file or a station to fit to; or a TOML file of monthly normals."
        )
    return fit_statistics(_with_notes_said(_read_year(spec, relative_to, weather_dirs)))


def load_period(spec: ClimateSpec, relative_to: Path, usual_site: Site | None = None) -> WeatherPeriod:
    """The measured hours of a climate that names a table, on their own dates."""
    from heatbench.weather.measured.reader import read_measured

    path = relative_to / typed_path(spec.weather or spec.synthetic or "")
    period = read_measured(path, **{key: getattr(spec, key) for key in _TABLE_KEYS}, usual_site=usual_site)
    if not (spec.weather and spec.year):
        return period
    days = period.days[period.days.year == spec.year]
    if days.empty:
        raise InputError(f"{period.source}: its weather runs from {period.dates}. Choose a year within that.")
    return period.between(days[0], days[-1])


def load_as_given(
    climate: "ClimateEntry | Weather | WeatherPeriod | pd.DataFrame",
    table_keys: Mapping[str, Any],
    *,
    weather_dirs: Sequence[PathLike] = (),
    seed: int = 0,
    usual_site: Site | None = None,
) -> Weather | WeatherPeriod:
    """Measured hours on their own dates, and any other climate as its year. Their notes are not said.

    `table_keys` are the site and clock of a table, by the keys of a climate's entry; None is left out. A table that
    names no site, here or in its columns, is taken to be at `usual_site`.
    """
    keys = {key: value for key, value in table_keys.items() if value is not None}
    if isinstance(climate, Weather | WeatherPeriod):
        return climate
    if isinstance(climate, pd.DataFrame):
        from heatbench.weather.measured.reader import read_measured

        return read_measured(climate, **keys, usual_site=usual_site)
    spec = entry_spec(climate)
    if not spec.names_table:  # a clock or an order of dates may be meant for a meter
        keys = {key: value for key, value in keys.items() if key not in ("timezone", "day_first")}
    spec = _as_spec(spec.model_dump(exclude_defaults=True) | keys)
    if spec.weather and spec.names_table and not (spec.warming_k or spec.cold_snap or spec.heat_wave):
        return load_period(spec, Path(), usual_site)
    return load_climate(spec, relative_to=Path(), weather_dirs=weather_dirs, seed=seed, say_notes=False)


def _read_year(spec: ClimateSpec, relative_to: Path, weather_dirs: Sequence[PathLike]) -> Weather:
    if spec.names_table:
        return load_period(spec, relative_to).as_year()
    return read_weather(spec.weather or spec.synthetic or "", relative_to, weather_dirs)


def _with_notes_said(weather: Weather) -> Weather:
    for note in weather.notes:
        say(f"{weather.source}: {note}")
    return weather


def _as_spec(spec: Any) -> ClimateSpec:
    return validated(ClimateSpec, spec)


def _changed(weather: Weather, spec: ClimateSpec) -> Weather:
    if spec.warming_k:
        weather = warmed(weather, spec.warming_k)
    if spec.cold_snap:
        weather = with_cold_snap(weather, **dict(spec.cold_snap))
    if spec.heat_wave:
        weather = with_heat_wave(weather, **dict(spec.heat_wave))
    return weather
