"""Holding an EPW's three irradiances against the sun and against each other.

The engine uses the direct and the diffuse, and the sun's place at the site and the clock time. Radiation that
contradicts those gives a wrong result and no error. The limits are our assumptions. Each lies outside the range,
given beside it, of 69 published files (TMY3, TMYx, CSWD, Meteonorm, PVGIS and actual years).
"""

import calendar
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.weather.epw.rows import FIELDS, IRRADIANCE, run_lengths
from heatbench.weather.year import HOURS, Site

GLOBAL, DIRECT, DIFFUSE = IRRADIANCE

_SOLAR_CONSTANT_W_M2 = 1367
_LARGEST_LAG_H = {GLOBAL: 1.6, DIFFUSE: 1.6, DIRECT: 2.5}  # published: up to 1.35, 1.0 and 1.9 h
_NOTABLE_LAG_H = 0.75  # half an hour is usual: many files give the irradiance at the stamp
_LEAST_DAILY_SWING = 0.2  # of the sun's height; within a few degrees of a pole it tells no time
_NIGHT_SINE = -0.14  # the sun 8 degrees below the horizon
_LARGEST_NIGHT_SHARE = 0.03  # published: up to 0.003
_LARGEST_MONTHLY_CLEARNESS = 0.9  # published: up to 0.77
_TWILIGHT_WH_M2 = 3000  # a month's, in the polar night
_LEAST_YEARLY_CLEARNESS = 0.2  # published: from 0.30
_PARTS_OVER_GLOBAL = (0.75, 1.3)  # published: 0.80 to 1.21
_LARGEST_MISFIT = 0.3  # published: up to 0.26
_NOTABLE_MISFIT = 0.12
_NOTABLE_DAY_WH_M2 = 500
_FEWEST_ZERO_DAYS = 10  # in a row; published files have single days of zeros, and short runs of them


class SunHeight(NamedTuple):
    """At the middle of each hour: the sine of the sun's elevation, and its irradiance above the atmosphere."""

    sine: np.ndarray
    extraterrestrial_w_m2: np.ndarray

    @classmethod
    def at(cls, site: Site) -> Self:
        """To about a degree. That is enough to judge a file by, and spares every reader the import of pvlib."""
        hours = np.arange(len(HOURS)) + 0.5
        season = 2 * np.pi * (hours / 24 - 80) / 365  # from the March equinox
        declination, latitude = np.radians(23.45) * np.sin(season), np.radians(site.latitude_deg)
        equation_of_time_min = 9.87 * np.sin(2 * season) - 7.53 * np.cos(season) - 1.5 * np.sin(season)
        solar_h = hours + site.longitude_deg / 15 - site.utc_offset_h + equation_of_time_min / 60
        sine = np.sin(latitude) * np.sin(declination)
        sine -= np.cos(latitude) * np.cos(declination) * np.cos(2 * np.pi * solar_h / 24)
        return cls(sine, _SOLAR_CONSTANT_W_M2 * (1 + 0.033 * np.cos(2 * np.pi * hours / len(hours))))

    @property
    def on_level(self) -> np.ndarray:
        """The share of the direct normal irradiance that falls on level ground."""
        return self.sine.clip(0)

    @property
    def top_of_atmosphere_w_m2(self) -> np.ndarray:
        return self.extraterrestrial_w_m2 * self.on_level


def mend_radiation(given: pd.DataFrame, sun: SunHeight) -> tuple[pd.DataFrame, list[str]]:
    """The irradiances in their right columns, with NaN where a value has to be derived again, and notes."""
    notes = _check_timing(given, sun)
    mended, zero_notes = _without_false_zeros(given, sun)
    # An empty column would fit as the direct of an overcast year, so only whole columns are read anew.
    if (given.sum() > 0).all() and (misread := _in_other_terms(given, sun)):
        return misread[0], [*notes, misread[1]]
    return mended, notes + zero_notes


def check_radiation(irradiance: pd.DataFrame, sun: SunHeight) -> list[str]:
    """Refuse complete irradiances that no sky can give. Notes on lesser disagreement."""
    global_w_m2, parts_w_m2 = irradiance[GLOBAL], _sum_of_parts(irradiance, sun)
    top_w_m2 = pd.Series(sun.top_of_atmosphere_w_m2, HOURS)
    monthly_wh_m2, top_wh_m2 = (values.groupby(HOURS.month).sum() for values in (global_w_m2, top_w_m2))
    excess_wh_m2 = monthly_wh_m2 - _LARGEST_MONTHLY_CLEARNESS * top_wh_m2
    if excess_wh_m2.max() > _TWILIGHT_WH_M2:
        month = excess_wh_m2.idxmax()
        raise InputError(
            f"{calendar.month_name[month]} has {monthly_wh_m2[month] / 1000:.0f} kWh/m2 of sun, more than a clear sky "
            f"gives at this latitude ({top_wh_m2[month] / 1000:.0f} reach the top of the atmosphere). Check the "
            "latitude and its sign, and that the radiation is in Wh/m2."
        )
    for name in (GLOBAL, DIFFUSE):
        night_wh_m2, year_wh_m2 = irradiance.loc[sun.sine < _NIGHT_SINE, name].sum(), irradiance[name].sum()
        if night_wh_m2 > _LARGEST_NIGHT_SHARE * year_wh_m2:
            raise InputError(
                f"{100 * night_wh_m2 / year_wh_m2:.0f} % of the {FIELDS[name].label} falls at night. Check that "
                "LOCATION is the site's, and that every row is in its local standard time."
            )
    if (clearness := global_w_m2.sum() / top_w_m2.sum()) < _LEAST_YEARLY_CLEARNESS:
        raise InputError(
            f"the year has {global_w_m2.sum() / 1000:.0f} kWh/m2 of sun, only {100 * clearness:.0f} % of what reaches "
            "the top of the atmosphere: no climate is so dark. Give the radiation (fields 14 to 16) in Wh/m2."
        )
    ratio, misfit = parts_w_m2.sum() / global_w_m2.sum(), _misfit(irradiance, sun)
    finding = (
        f"irradiance add up to {100 * ratio:.0f} % of the global over the year, and miss it by "
        f"{100 * misfit:.0f} % hour by hour"
    )
    if misfit > _LARGEST_MISFIT or not _PARTS_OVER_GLOBAL[0] <= ratio <= _PARTS_OVER_GLOBAL[1]:
        raise InputError(
            f"the radiation columns contradict each other: direct and diffuse {finding}. Correct fields 14 to 16, "
            "or fill the wrong one with 9999 to have it derived from the others."
        )
    return [f"Direct and diffuse {finding}. The engine uses those two, as given."] if misfit > _NOTABLE_MISFIT else []


def daily_cycle(hourly: pd.Series) -> complex:
    """The 24-hour harmonic of values that are indexed by their times, summed over the days."""
    return complex((hourly * np.exp(2j * np.pi * pd.DatetimeIndex(hourly.index).hour.to_numpy() / 24)).sum())


def cycle_lag_h(cycle: complex, reference: complex) -> float:
    """By how much one daily cycle follows another, from -12 to 12 h."""
    return float(np.angle(cycle / reference)) * 12 / np.pi


def _check_timing(irradiance: pd.DataFrame, sun: SunHeight) -> list[str]:
    """Compare the phase of each column's daily cycle with the sun's."""
    sun_cycle = daily_cycle(pd.Series(sun.on_level, HOURS))
    if abs(sun_cycle) < _LEAST_DAILY_SWING * sun.on_level.sum():
        return []
    lags_h = {}
    for name, values in irradiance.items():
        cycle = daily_cycle(values)
        if abs(cycle) > _LEAST_DAILY_SWING * values.sum():
            lags_h[name] = cycle_lag_h(cycle, sun_cycle)
    for name, lag_h in lags_h.items():
        if abs(lag_h) > _LARGEST_LAG_H[name]:
            raise InputError(
                f"the {FIELDS[name].label} {_lag_in_words(lag_h)}, so the sun shines at night. Are the rows in UTC? "
                "Give them in local standard time, and check the longitude and the time zone in LOCATION."
            )
    if abs(lag_h := lags_h.get(GLOBAL, 0)) > _NOTABLE_LAG_H:
        return [f"The global irradiance {_lag_in_words(lag_h)}. It is used as given: check the time zone."]
    return []


def _lag_in_words(lag_h: float) -> str:
    return f"peaks {abs(lag_h):.1f} h {'after' if lag_h > 0 else 'before'} the sun does at this site"


def _in_other_terms(given: pd.DataFrame, sun: SunHeight) -> tuple[pd.DataFrame, str] | None:
    """A reading of the columns under which they add up far better than as they stand, and the note on it."""
    good_enough = min(_NOTABLE_MISFIT, _misfit(given, sun) / 3)
    for order in permutations(IRRADIANCE):
        reordered = given.set_axis(list(order), axis="columns")[IRRADIANCE]
        if _misfit(reordered, sun) < good_enough:
            found = ", ".join(FIELDS[name].label.split()[0] for name in order)
            return reordered, f"The irradiances are in the order {found}: put in the order global, direct, diffuse."
    overhead = sun._replace(sine=np.ones(len(given)))
    if _misfit(given, overhead) < good_enough:
        note = "Direct irradiance is given on level ground, where it should face the sun: taken as missing."
        return given.assign(**{DIRECT: np.nan}), note
    return None


def _without_false_zeros(given: pd.DataFrame, sun: SunHeight) -> tuple[pd.DataFrame, list[str]]:
    """Converters write 0 for "missing". A column counts as missing in long runs of days when it cannot be 0."""
    day = given.groupby(HOURS.day_of_year).transform("sum")
    top_wh_m2 = pd.Series(sun.top_of_atmosphere_w_m2, HOURS).groupby(HOURS.day_of_year).transform("sum")
    is_zero = ((day == 0) & given.notna()).apply(run_lengths) >= 24 * _FEWEST_ZERO_DAYS
    daylit = top_wh_m2 > 4 * _NOTABLE_DAY_WH_M2
    diffuse_known = given[DIFFUSE].notna().groupby(HOURS.day_of_year).transform("all")
    beam_expected = diffuse_known & (day[GLOBAL] - day[DIFFUSE] > _NOTABLE_DAY_WH_M2)
    false = is_zero.mul(daylit, axis="index")
    false[DIRECT] = is_zero[DIRECT] & (beam_expected | false[DIFFUSE])
    if not given[DIRECT].any() and given[DIRECT].notna().any():
        false[DIRECT] = given[DIRECT].notna()
        # With no beam all year, a diffuse that equals the global is only a copy of it.
        if given[DIFFUSE].sum() > (1 - _NOTABLE_MISFIT) * given[GLOBAL].sum() > 0:
            false[DIFFUSE] = True
    notes = [
        f"{FIELDS[name].label.capitalize()} is {'0' if is_zero.loc[hours, name].all() else 'a copy of the global'} "
        f"throughout {hours.groupby(HOURS.day_of_year).any().sum()} days, which cannot be: taken as missing."
        for name, hours in false.items()
        if hours.any()
    ]
    return given.mask(false), notes


def _sum_of_parts(irradiance: pd.DataFrame, sun: SunHeight) -> pd.Series:
    return irradiance[DIRECT] * sun.on_level + irradiance[DIFFUSE]


def _misfit(irradiance: pd.DataFrame, sun: SunHeight) -> float:
    """The sum of |direct x sin(elevation) + diffuse - global| over that of the global, in complete hours."""
    error_w_m2 = (_sum_of_parts(irradiance, sun) - irradiance[GLOBAL]).abs()
    return float(error_w_m2.sum() / max(irradiance.loc[error_w_m2.notna(), GLOBAL].sum(), 1))
