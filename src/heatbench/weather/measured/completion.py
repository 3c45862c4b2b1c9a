"""From measured hours with gaps, and perhaps only temperature, to all that a heat balance needs."""

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.weather import air
from heatbench.weather.epw.gaps import bridged_by_usual_cycle
from heatbench.weather.epw.radiation import SunHeight
from heatbench.weather.epw.rows import run_lengths
from heatbench.weather.period import LONGEST_FILLED_GAP_DAYS, day_of_common_year
from heatbench.weather.year import DECIMALS, Site

# Our assumptions.
_USUAL_WIND_M_S = 3.5
_CLEARNESS_PER_ROOT_K = 0.16  # a clear day has a wide range of temperature, after Hargreaves
_OVERCAST_CLEARNESS, _CLEAR_CLEARNESS = 0.2, 0.72
_POSSIBLE_MEAN_CLEARNESS = (0.12, 0.9)
_LEAST_JUDGED_WH_M2 = 50_000  # less sun than this may all be of one dull spell
_SWING_K_PER_DEG = 0.2  # the yearly wave's amplitude for each degree of latitude, where few months are measured
_COLDEST_NORTHERN_DAY = 20
_FEWEST_DAYS_OF_A_MONTH = 20


def sun_at(site: Site, hours: pd.DatetimeIndex) -> SunHeight:
    return SunHeight(*(year[24 * day_of_common_year(hours) + hours.hour] for year in SunHeight.at(site)))


def long_gap_days(dry_bulb_c: pd.Series) -> pd.DatetimeIndex:
    in_long_gap = run_lengths(dry_bulb_c.isna()) > 24 * LONGEST_FILLED_GAP_DAYS
    return pd.DatetimeIndex(dry_bulb_c.index[in_long_gap]).normalize().unique()


def completed(given: pd.DataFrame, site: Site) -> tuple[pd.DataFrame, list[str]]:
    """The columns of `Weather.hourly` with no gap, and a note on each quantity that was estimated."""
    hours, notes = given.reindex(columns=list(DECIMALS)), []

    def fill(name: str, label: str, values: pd.Series | float, method: str) -> None:
        if missing_h := int(hours[name].isna().sum()):
            extent = "not given" if missing_h == len(hours) else f"missing in {missing_h:,} of {len(hours):,} hours"
            notes.append(f"{label} is {extent}: {method}.")
            hours[name] = hours[name].fillna(values)

    fill("dry_bulb_c", "Temperature", bridged_by_usual_cycle(hours["dry_bulb_c"]), "filled with the nearby days' cycle")
    dry_bulb_c = hours["dry_bulb_c"]
    lowest_c, highest_c = (dry_bulb_c.resample("D").transform(end) for end in ("min", "max"))
    hours["dew_point_c"] = hours["dew_point_c"].fillna(air.dew_point_c(dry_bulb_c, hours["rh_pct"]))
    fill("dew_point_c", "Humidity", lowest_c, "the dew point is taken as each day's lowest temperature")
    hours["rh_pct"] = air.relative_humidity_pct(dry_bulb_c, hours["dew_point_c"])
    wind_m_s = hours["wind_speed_m_s"].mean() if hours["wind_speed_m_s"].any() else _USUAL_WIND_M_S
    fill("wind_speed_m_s", "Wind", wind_m_s, f"taken as {wind_m_s:.1f} m/s")

    sun = sun_at(site, pd.DatetimeIndex(hours.index))
    top_w_m2 = pd.Series(sun.top_of_atmosphere_w_m2, hours.index)
    from_parts_w_m2 = hours["dni_w_m2"] * sun.on_level + hours["dhi_w_m2"]
    hours["ghi_w_m2"] = _checked_sun(hours["ghi_w_m2"].fillna(from_parts_w_m2).clip(lower=0), top_w_m2)
    guess = (_CLEARNESS_PER_ROOT_K * np.sqrt(highest_c - lowest_c)).clip(_OVERCAST_CLEARNESS, _CLEAR_CLEARNESS)
    fill("ghi_w_m2", "Sun", guess * top_w_m2, "estimated from each day's range of temperature")
    _split_sun(hours, sun)
    cover = _cloud_tenths(hours["ghi_w_m2"], top_w_m2)
    rest = {
        "total_sky_cover_tenths": cover,
        "opaque_sky_cover_tenths": cover,
        "sky_infrared_w_m2": air.sky_infrared_w_m2(dry_bulb_c, hours["dew_point_c"], cover),
        "pressure_pa": air.standard_pressure_pa(site.elevation_m),
        "wind_direction_deg": hours["wind_direction_deg"].ffill().fillna(180),
    }
    return hours.assign(**rest).fillna(0), notes


def monthly_means_c(dry_bulb_c: pd.Series, site: Site) -> tuple[float, ...]:
    """Each month's measured mean. A month with few days follows a yearly wave through the measured ones."""
    daily_c = dry_bulb_c.resample("D").mean().dropna()
    days = pd.DatetimeIndex(daily_c.index)

    def wave(day: np.ndarray) -> np.ndarray:
        return -np.cos(2 * np.pi * (day - _COLDEST_NORTHERN_DAY) / 365)

    shape, usual_k = wave(day_of_common_year(days)), _SWING_K_PER_DEG * site.latitude_deg
    centred = shape - shape.mean()
    # The usual swing counts as much as a few days at the year's extremes would.
    swing_k = (centred @ daily_c.to_numpy() + 5 * usual_k) / (centred @ centred + 5)
    estimates_c = daily_c.mean() + swing_k * (wave((np.arange(12) + 0.5) * 365 / 12) - shape.mean())
    months = daily_c.groupby(days.month).agg(["mean", "count"]).reindex(range(1, 13))
    return tuple(np.where(months["count"] >= _FEWEST_DAYS_OF_A_MONTH, months["mean"], estimates_c).tolist())


def _checked_sun(ghi_w_m2: pd.Series, top_w_m2: pd.Series) -> pd.Series:
    """With NaN for sunless days that a logger wrote as zeros, and 0 at night."""
    day_wh_m2, top_wh_m2 = (values.resample("D").transform("sum") for values in (ghi_w_m2, top_w_m2))
    ghi_w_m2 = ghi_w_m2.mask((day_wh_m2 == 0) & (top_wh_m2 > 500))
    possible_wh_m2 = max(top_w_m2[ghi_w_m2.notna()].sum(), 1)
    low, high = _POSSIBLE_MEAN_CLEARNESS
    clearness = ghi_w_m2.sum() / possible_wh_m2
    if max(possible_wh_m2, ghi_w_m2.sum()) > _LEAST_JUDGED_WH_M2 and not low <= clearness <= high:
        raise InputError(
            f"its sun is {100 * clearness:.0f} % of what reaches the top of the atmosphere, which no sky gives. "
            "Check the latitude and its sign, and end the sun's heading with its unit, such as (W/m2) or (kJ/m2)."
        )
    return ghi_w_m2 if ghi_w_m2.isna().all() else ghi_w_m2.mask(ghi_w_m2.isna() & (top_w_m2 == 0), 0)


def _split_sun(hours: pd.DataFrame, sun: SunHeight) -> None:
    """Fill the diffuse by Erbs's correlation, and the direct with what is left of the global."""
    from pvlib import irradiance

    ghi_w_m2, zenith_deg = hours["ghi_w_m2"], pd.Series(np.degrees(np.arccos(sun.sine)), hours.index)
    left_w_m2 = (ghi_w_m2 - hours["dni_w_m2"] * sun.on_level).clip(lower=0)
    diffuse_w_m2 = irradiance.erbs(ghi_w_m2, zenith_deg, pd.DatetimeIndex(hours.index).day_of_year.to_numpy())["dhi"]
    hours["dhi_w_m2"] = hours["dhi_w_m2"].fillna(left_w_m2).fillna(pd.Series(diffuse_w_m2, hours.index)).clip(lower=0)
    direct_w_m2 = irradiance.dni(ghi_w_m2, hours["dhi_w_m2"], zenith_deg).clip(upper=0.8 * sun.extraterrestrial_w_m2)
    hours["dni_w_m2"] = hours["dni_w_m2"].fillna(direct_w_m2).clip(lower=0)


def _cloud_tenths(ghi_w_m2: pd.Series, top_w_m2: pd.Series) -> pd.Series:
    day_wh_m2, top_wh_m2 = (values.resample("D").transform("sum") for values in (ghi_w_m2, top_w_m2))
    cloud = (_CLEAR_CLEARNESS - day_wh_m2 / top_wh_m2.where(top_wh_m2 > 0)) / (_CLEAR_CLEARNESS - _OVERCAST_CLEARNESS)
    return 10 * cloud.clip(0, 1).fillna(0.5)
