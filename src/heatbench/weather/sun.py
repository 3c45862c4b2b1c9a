"""Where the sun is in each hour, and the irradiance that follows from it. Importing this loads pvlib."""

from functools import lru_cache

import pandas as pd
from pvlib import irradiance, solarposition

from heatbench.weather.year import HOURS, Site


@lru_cache(maxsize=64)
def sun_position(site: Site) -> pd.DataFrame:
    """At the middle of each hour: zenith_deg, azimuth_deg (clockwise from north), extraterrestrial_w_m2."""
    mid_hours = (HOURS + pd.Timedelta(hours=0.5 - site.utc_offset_h)).tz_localize("UTC")
    position = solarposition.ephemeris(mid_hours, site.latitude_deg, site.longitude_deg)
    return pd.DataFrame(
        {
            "zenith_deg": position["zenith"],
            "azimuth_deg": position["azimuth"],
            "extraterrestrial_w_m2": irradiance.get_extra_radiation(mid_hours),
        }
    ).set_axis(HOURS)


def complete_irradiance(site: Site, hourly: pd.DataFrame) -> pd.DataFrame:
    """ghi_w_m2, dni_w_m2 and dhi_w_m2, with gaps filled from one another and with 0 at night."""
    zenith_deg = sun_position(site)["zenith_deg"]
    given = hourly[["ghi_w_m2", "dni_w_m2", "dhi_w_m2"]]
    beam_w_m2 = irradiance.beam_component(0, 0, zenith_deg, 0, given["dni_w_m2"])
    ghi_w_m2 = given["ghi_w_m2"].fillna(beam_w_m2 + given["dhi_w_m2"])
    split = irradiance.erbs(ghi_w_m2, zenith_deg, HOURS)
    dhi_w_m2 = given["dhi_w_m2"].fillna((ghi_w_m2 - beam_w_m2).clip(lower=0)).fillna(split["dhi"])
    dni_w_m2 = irradiance.dni(ghi_w_m2, dhi_w_m2, zenith_deg).fillna(0).where(ghi_w_m2.notna())
    filled = given.fillna({"ghi_w_m2": ghi_w_m2, "dni_w_m2": dni_w_m2, "dhi_w_m2": dhi_w_m2})
    return filled.where(zenith_deg < 90, filled.fillna(0), axis=0)
