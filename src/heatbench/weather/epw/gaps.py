"""Filling what an EPW leaves out and saying so, or refusing the file where a gap would matter."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.weather import air
from heatbench.weather.epw.radiation import SunHeight
from heatbench.weather.epw.rows import FIELDS, IRRADIANCE, run_lengths
from heatbench.weather.year import Site


class _Allowance(NamedTuple):
    in_all_h: int
    in_a_row_h: int


# Our assumptions: the more a year's heating and its peak depend on a quantity, the less of it may be estimated.
# Only daylight hours count for the sun.
_ALLOWED = {
    "dry_bulb_c": _Allowance(438, 72),
    "rh_pct": _Allowance(2190, 2190),
    "wind_speed_m_s": _Allowance(2190, 2190),
    **dict.fromkeys(IRRADIANCE, _Allowance(438, 438)),
}
_LONGEST_HELD_H = 6
_NEARBY_DAYS = 31
_BY_NEARBY_DAYS = "the mean at that hour of the nearby days"

# What the engine assumes until a file gives a value. After that it repeats the last one.
_BEFORE_ANY_VALUE = {
    "wind_direction_deg": 180,
    "total_sky_cover_tenths": 5,
    "opaque_sky_cover_tenths": 5,
    "snow_depth_cm": 0,
}


def fill_gaps(given: pd.DataFrame, site: Site, sun: SunHeight, path: Path) -> tuple[pd.DataFrame, list[str]]:
    """The hours without a gap, and a note on each quantity that was filled."""
    gaps = _Gaps(given.copy(), path)
    _fill_air(gaps)
    _fill_sun(gaps, site, sun)
    hours = gaps.hours
    standard_pa = air.standard_pressure_pa(site.elevation_m)
    held = hours.ffill().fillna(_BEFORE_ANY_VALUE | {"pressure_pa": standard_pa})
    gaps.fill("pressure_pa", held["pressure_pa"], "the last value, or else the standard one at that height")
    gaps.fill("wind_direction_deg", held["wind_direction_deg"], "the last value, or else south")
    if hours["sky_infrared_w_m2"].isna().any():  # cloud acts through the infrared alone
        gaps.fill("opaque_sky_cover_tenths", held["opaque_sky_cover_tenths"], "the last value, or else 5 tenths")
    hours.fillna({name: held[name] for name in _BEFORE_ANY_VALUE} | {"rain_mm": 0}, inplace=True)
    infrared_w_m2 = air.sky_infrared_w_m2(hours["dry_bulb_c"], hours["dew_point_c"], hours["opaque_sky_cover_tenths"])
    gaps.fill("sky_infrared_w_m2", infrared_w_m2, "the value that temperature, dew point and cloud give")
    return hours, gaps.notes


class _Gaps:
    """A year's hours as they are filled, with the account of it."""

    def __init__(self, hours: pd.DataFrame, path: Path) -> None:
        self.hours, self.path = hours, path
        self.notes: list[str] = []

    def fill(self, name: str, values: pd.Series, method: str) -> None:
        filled = self.hours[name].isna() & values.notna()
        if count := int(filled.sum()):
            self.hours[name] = self.hours[name].fillna(values)
            self.notes.append(
                f"{FIELDS[name].label.capitalize()} is missing or unusable in {count} hour{'s' * (count > 1)}, the "
                f"first at line {self.hours.loc[filled, 'line'].iloc[0]}: filled with {method}."
            )

    def refuse_if_it_matters(self, name: str) -> None:
        missing, allowed, field = self.hours[name].isna(), _ALLOWED[name], FIELDS[name]
        lengths_h = run_lengths(missing)
        if missing.sum() > allowed.in_all_h:
            line, extent = self.hours.loc[missing, "line"].iloc[0], f"{missing.sum()} hours"
            most_h = allowed.in_all_h
        elif lengths_h.max() > allowed.in_a_row_h:
            line, extent = self.hours.loc[lengths_h.idxmax(), "line"], f"{lengths_h.max()} hours in a row"
            most_h = allowed.in_a_row_h
        else:
            return
        raise InputError(
            f"{self.path}, line {line}: {field.label} (field {field.position + 1}) is missing or unusable in "
            f"{extent} from here on, and over {most_h} cannot be estimated. Fill it in, or use another file."
        )


def _fill_air(gaps: _Gaps) -> None:
    hours = gaps.hours
    # Converters write 0 for what they lack, and humidity as a fraction.
    for name in ("dry_bulb_c", "dew_point_c", "wind_speed_m_s"):
        if not hours[name].any():
            hours[name] = np.nan
    if not (hours["rh_pct"] > 2).any():
        hours["rh_pct"] = np.nan
    gaps.refuse_if_it_matters("dry_bulb_c")
    if hours["dry_bulb_c"].isna().any():
        method = "the nearby days' cycle, joined to the values on either side"
        gaps.fill("dry_bulb_c", bridged_by_usual_cycle(hours["dry_bulb_c"]), method)
    dry_bulb_c = hours["dry_bulb_c"]
    gaps.fill("rh_pct", air.relative_humidity_pct(dry_bulb_c, hours["dew_point_c"]), "the value at the dew point")
    for name in ("rh_pct", "wind_speed_m_s"):
        gaps.refuse_if_it_matters(name)
        if (missing := hours[name].isna()).any():
            brief = run_lengths(missing) <= _LONGEST_HELD_H
            gaps.fill(name, hours[name].ffill().where(brief), "the last value")
            gaps.fill(name, _usual_by_hour(hours[name]), _BY_NEARBY_DAYS)
    gaps.fill("dew_point_c", air.dew_point_c(dry_bulb_c, hours["rh_pct"]), "the value at that humidity")


def _fill_sun(gaps: _Gaps, site: Site, sun: SunHeight) -> None:
    hours = gaps.hours
    if not hours[IRRADIANCE].isna().any(axis=None):
        return
    from heatbench.weather.sun import complete_irradiance

    derived = complete_irradiance(site, hours)
    for name in IRRADIANCE:
        hours[name] = hours[name].fillna(derived[name].where(sun.sine <= 0))
        gaps.fill(name, derived[name], "the value that the other irradiances give")
    for name in IRRADIANCE:
        gaps.refuse_if_it_matters(name)
        gaps.fill(name, _usual_by_hour(hours[name]), _BY_NEARBY_DAYS)


def bridged_by_usual_cycle(values: pd.Series) -> pd.Series:
    """With each gap following the nearby days' cycle, moved to meet the values on either side."""
    usual = _usual_by_hour(values)
    return usual + (values - usual).interpolate(limit_direction="both")


def _usual_by_hour(values: pd.Series) -> pd.Series:
    """The mean at each hour of the day over the month around it, bridged where that month has no value."""
    by_day = pd.DataFrame(values.to_numpy().reshape(-1, 24))
    means = by_day.rolling(_NEARBY_DAYS, center=True, min_periods=1).mean().interpolate(limit_direction="both")
    # An hour of the day that is never given, as in three-hourly observations, follows its neighbours.
    return pd.Series(means.to_numpy().ravel(), values.index).interpolate(limit_direction="both")
