"""Reading a table of measured hours into a `WeatherPeriod`."""

from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError, placed
from heatbench.tables.account import TableAccount
from heatbench.tables.reader import place, read_table
from heatbench.tables.times.series import read_times, standard_offset_h
from heatbench.weather.epw.radiation import cycle_lag_h, daily_cycle
from heatbench.weather.epw.rows import IRRADIANCE
from heatbench.weather.measured.columns import read_columns
from heatbench.weather.measured.completion import completed, long_gap_days, monthly_means_c, sun_at
from heatbench.weather.period import WeatherPeriod
from heatbench.weather.year import UNNAMED_SITE, Site

MOST_YEARS = 50

_LONGEST_STEP_H = 6
_FEWEST_HOURS_OF_A_DAY = 18
# Stamps at the hour's end, and summer time, each move the sun by up to an hour.
_LARGEST_STAMP_LAG_H = 2
_LARGEST_ZONE_LAG_H = 4
_HOUR = pd.Timedelta(hours=1)


def read_measured(
    source: Path | pd.DataFrame,
    *,
    latitude: float | None = None,
    longitude: float | None = None,
    elevation_m: float | None = None,
    timezone: str | None = None,
    day_first: bool | None = None,
    usual_site: Site | None = None,
) -> WeatherPeriod:
    """The weather in a table with times and temperature, and any of sun, humidity and wind.

    Its `notes` say which columns were used, and what was estimated.
    """
    table = read_table(source, as_text=True)
    name = source.name if isinstance(source, Path) else "the weather table"
    account = TableAccount([str(column) for column in table])
    times = read_times(table, account, day_first=day_first, timezone=timezone)
    step_h = _step_h(table, times.dropna())
    values = read_columns(table, account, step_h)
    latitude, longitude = _coordinate(values, "latitude", latitude), _coordinate(values, "longitude", longitude)
    if latitude is None and longitude is None and usual_site:
        latitude, longitude = usual_site.latitude_deg, usual_site.longitude_deg
        elevation_m = usual_site.elevation_m if elevation_m is None else elevation_m
        account.assume(f"the site is at {latitude:g}, {longitude:g} (set it with --latitude and --longitude)")
    if latitude is None or longitude is None:
        raise InputError(
            f"{place(table)}: a table of weather needs its site, for the sun. Give --latitude and --longitude, "
            "north and east positive; in a study, the keys latitude and longitude."
        )
    if elevation_m is None:
        account.assume("the site is at sea level (in a climate's entry, set elevation_m)")
    values = values.drop(columns=["latitude", "longitude"], errors="ignore").set_axis(times)[times.notna()]
    with placed(f"{place(table)}: "):
        site = Site(Path(name).stem or UNNAMED_SITE, latitude, longitude, round(longitude / 15), elevation_m or 0)
        values, site = _in_standard_time(values, site, times.tz, step_h, account)
        hourly = _whole_days(_hours(values, step_h))
        _align_sun(hourly, site, account)
        whole, notes = completed(hourly, site)
    dry_bulb_c = hourly["dry_bulb_c"]
    means_c, gap_days = monthly_means_c(dry_bulb_c, site), long_gap_days(dry_bulb_c)
    return WeatherPeriod(site, whole, name, means_c, gap_days=gap_days, notes=(*account.lines(), *notes))


def _coordinate(values: pd.DataFrame, name: str, given: float | None) -> float | None:
    return float(values[name].median()) if given is None and name in values else given


def _step_h(table: pd.DataFrame, times: pd.DatetimeIndex) -> float:
    distinct = times.unique().sort_values()
    if len(distinct) < len(times) * 0.9:
        raise InputError(f"{place(table)}: many times come more than once. Keep one station, with a row for each hour.")
    step_h = float(np.median((distinct[1:] - distinct[:-1]) / _HOUR)) if len(distinct) > 1 else np.inf
    if step_h > _LONGEST_STEP_H:
        raise InputError(
            f"{place(table)}: its rows are more than {_LONGEST_STEP_H} hours apart, and the model follows each day's "
            "cycle. Give hourly weather, or a typical year."
        )
    if distinct[-1].year - distinct[0].year > MOST_YEARS:
        raise InputError(
            f"{place(table)}: it runs from {distinct[0].year} to {distinct[-1].year}, over the limit of {MOST_YEARS} "
            "years. Correct the dates, or keep the years that you need."
        )
    return step_h


def _in_standard_time(
    values: pd.DataFrame, site: Site, zone: tzinfo | None, step_h: float, account: TableAccount
) -> tuple[pd.DataFrame, Site]:
    """Times with no zone are the site's standard time, unless its sun shows them to be UTC."""
    times = pd.DatetimeIndex(values.index)
    if zone is not None:
        offset_h = standard_offset_h(times)
        if offset_h != 0 or abs(site.utc_offset_h) <= 1:  # else the stamps are in UTC, whatever the site's clocks say
            site = replace(site, utc_offset_h=offset_h)
        return values.set_axis(times.tz_convert(None) + site.utc_offset_h * _HOUR), site
    lag_h = _sun_lag_h(_hours(values, step_h), site)
    if abs(lag_h) <= _LARGEST_STAMP_LAG_H:
        account.assume(f"times are the site's standard time, UTC{site.utc_offset_h:+g} (set it with --timezone)")
    elif abs((lag_h + site.utc_offset_h + 12) % 24 - 12) <= _LARGEST_STAMP_LAG_H:
        account.assume("times are in UTC, as the sun shows")
        values = values.set_axis(times + site.utc_offset_h * _HOUR)
    elif abs(lag_h) <= _LARGEST_ZONE_LAG_H:
        site = replace(site, utc_offset_h=site.utc_offset_h + round(lag_h))
        account.assume(f"times are in UTC{site.utc_offset_h:+g}, as the sun shows")
    return values, site


def _hours(values: pd.DataFrame, step_h: float) -> pd.DataFrame:
    """In the conventions of `Weather.hourly`: the sun over each hour, and the rest at its end."""
    times = pd.DatetimeIndex(values.index)
    is_sun = values.columns.isin(IRRADIANCE)
    air = values.loc[:, ~is_sun].groupby((times + _HOUR / 2).floor("h") - _HOUR).mean()
    if "wind_direction_deg" in air:
        air["wind_direction_deg"] = values["wind_direction_deg"].groupby((times + _HOUR / 2).floor("h") - _HOUR).first()
    sun = values.loc[:, is_sun].groupby(times.floor("h")).mean()
    hours = pd.date_range(times.min().normalize(), times.max().normalize() + 23 * _HOUR, freq="h", name="time")
    hourly = pd.concat([air.reindex(hours), sun.reindex(hours)], axis="columns")
    # Hours between coarser rows, and the last one, whose end is the next day's first row, are no gaps.
    return hourly.interpolate(limit=int(np.ceil(step_h)))


def _whole_days(hourly: pd.DataFrame) -> pd.DataFrame:
    """Without the days at either end that are mostly missing."""
    counts = hourly["dry_bulb_c"].resample("D").count()
    full = counts.index[counts >= _FEWEST_HOURS_OF_A_DAY]
    if full.empty:
        raise InputError("it has no whole day of temperatures. Give at least one.")
    return hourly.loc[full[0] : full[-1] + 23 * _HOUR].copy()


def _sun_lag_h(hourly: pd.DataFrame, site: Site) -> float:
    """By how much the measured sun's daily cycle follows the true one's; 0 if there is none."""
    names = [name for name in IRRADIANCE if name in hourly and hourly[name].sum() > 0]
    if not names:
        return 0.0
    measured = hourly[names[0]].dropna()
    hours = pd.DatetimeIndex(measured.index)
    true_cycle = daily_cycle(pd.Series(sun_at(site, hours).on_level, hours))
    return cycle_lag_h(daily_cycle(measured), true_cycle) if abs(true_cycle) > 1 else 0.0


def _align_sun(hourly: pd.DataFrame, site: Site, account: TableAccount) -> None:
    """Loggers stamp the sun at the start, the middle or the end of the hour that it covers. Move it to the start."""
    lag_h = _sun_lag_h(hourly, site)
    if abs(lag_h) > _LARGEST_STAMP_LAG_H:
        raise InputError(
            f"its sun peaks {abs(lag_h):.1f} h {'after' if lag_h > 0 else 'before'} the true sun does. Check "
            "--longitude (east is positive), and give the times' zone with --timezone."
        )
    if shift_h := round(2 * lag_h) / 2:
        names = [name for name in IRRADIANCE if name in hourly]
        earlier, later = (hourly[names].shift(-int(whole(shift_h))) for whole in (np.floor, np.ceil))
        hourly[names] = ((earlier + later) / 2).fillna(hourly[names])
        account.assume(f"the sun is stamped {abs(shift_h):g} h {'late' if shift_h > 0 else 'early'}, and is moved")
