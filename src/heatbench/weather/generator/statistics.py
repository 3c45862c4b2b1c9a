"""The monthly statistics that the generator reproduces: fitted to a year, or carried by the package."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from heatbench.base.files import PathLike
from heatbench.base.formats import Format
from heatbench.weather.generator.measures import (
    clearness,
    daily_range_k,
    dull_cold_k_d,
    hdd_k_d,
    hours_from_noon,
    sun_height,
    sun_lag_h,
    sun_warmth_k,
    variation,
)
from heatbench.weather.generator.months import (
    CLOCK_H,
    IS_WEEKEND,
    anomaly,
    daily_mean,
    monthly_mean,
    monthly_sum,
    persistence_of,
    scores,
    spread,
    within_days,
)
from heatbench.weather.year import Site, Weather

Monthly = dict[str, np.ndarray]

DATA_FOLDER = Path(__file__).parent / "data"
# At one step an hour the engine wets outside surfaces when rain was observed. At more steps it wets them
# from this much rain in an hour, and assumes 2 mm where rain was observed but not measured.
WET_HOUR_MM, _UNMEASURED_RAIN_MM = 0.8, 2.0
# The daily cycle is two harmonics of the clock.
HARMONICS = {
    f"{wave.__name__}{order}": wave(2 * np.pi * order * CLOCK_H / 24) for order in (1, 2) for wave in (np.cos, np.sin)
}

_FORMAT = Format("climate statistics", 1)


@dataclass(frozen=True, eq=False)
class Statistics:
    """`monthly` holds twelve values under each name; `fit_statistics` defines them.

    `persistence` is the correlation of a day with the day before, for temperature, sun, humidity and wind.
    """

    site: Site
    source: str
    monthly: Monthly
    persistence: dict[str, float]
    ground_c: tuple[float, ...] = ()

    def save(self, path: PathLike) -> None:
        monthly = {name: (values.round(3) + 0.0).tolist() for name, values in self.monthly.items()}
        _FORMAT.write_json(Path(path), asdict(self) | {"monthly": monthly})

    @classmethod
    def load(cls, path: PathLike) -> "Statistics":
        stored = _FORMAT.read_json(Path(path))
        monthly = {name: np.array(values) for name, values in stored["monthly"].items()}
        site = Site(**stored["site"])
        return cls(site, stored["source"], monthly, stored["persistence"], tuple(stored["ground_c"]))


def shipped_statistics() -> dict[str, Path]:
    return {path.stem: path for path in sorted(DATA_FOLDER.glob("*.json"))}


def fit_statistics(weather: Weather) -> Statistics:
    from heatbench.weather.sun import sun_position

    hourly = {str(name): values.to_numpy() for name, values in weather.hourly.items()}
    sun = sun_position(weather.site)
    height = sun_height(sun["zenith_deg"].to_numpy())
    dry_bulb_c, wind_m_s = hourly["dry_bulb_c"], hourly["wind_speed_m_s"]
    # What reaches the building. The engine ignores the global field, and in some files it says otherwise.
    dni_w_m2 = hourly["dni_w_m2"] * (height > 0)
    received_w_m2 = dni_w_m2 * height + hourly["dhi_w_m2"] * (height > 0)
    day = {
        "temperature": scores(daily_mean(dry_bulb_c)),
        "sun": scores(clearness(received_w_m2, height)),
        "humidity": scores(daily_mean(hourly["rh_pct"])),
        "wind": scores(daily_mean(wind_m_s)),
    }
    cloud_tenths = daily_mean(hourly["opaque_sky_cover_tenths"])
    unmeasured = (hourly["rain_observed"] > 0) & (hourly["rain_mm"] == 0)
    rain_mm = np.where(unmeasured, _UNMEASURED_RAIN_MM, hourly["rain_mm"])
    wind_from = monthly_mean(wind_m_s * np.exp(1j * np.radians(hourly["wind_direction_deg"])))
    monthly = {
        "mean_c": monthly_mean(dry_bulb_c),
        "daily_sd_k": spread(anomaly(daily_mean(dry_bulb_c))),
        "daily_skew": monthly_mean(day["temperature"] ** 3),
        "daily_range_k": daily_range_k(dry_bulb_c),
        "hdd_k_d": hdd_k_d(daily_mean(dry_bulb_c)),
        "dull_cold_k_d": dull_cold_k_d(daily_mean(dry_bulb_c), sun_warmth_k(dni_w_m2, hourly["dhi_w_m2"])),
        "temperature_weekend_r": monthly_mean(day["temperature"] * scores(IS_WEEKEND)),
        **_daily_cycle("temperature", dry_bulb_c),
        "ghi_kwh_m2": monthly_sum(hourly["ghi_w_m2"]) / 1000,
        "received_kwh_m2": monthly_sum(received_w_m2) / 1000,
        "beam_kwh_m2": monthly_sum(dni_w_m2 * height) / 1000,
        "dni_kwh_m2": monthly_sum(dni_w_m2) / 1000,
        "sun_daily_cv": variation(clearness(received_w_m2, height)),
        "sun_lag_h": sun_lag_h(received_w_m2, hours_from_noon(weather.site)),
        "dni_lag_h": sun_lag_h(dni_w_m2, hours_from_noon(weather.site)),
        "sun_temperature_r": monthly_mean(day["sun"] * day["temperature"]),
        "rh_pct": monthly_mean(hourly["rh_pct"].clip(max=100)),
        "dryness_daily_cv": variation(daily_mean((dry_bulb_c - hourly["dew_point_c"]).clip(min=0))),
        "humidity_sun_r": monthly_mean(day["humidity"] * day["sun"]),
        **_daily_cycle("dew_point", hourly["dew_point_c"]),
        "wind_speed_m_s": monthly_mean(wind_m_s),
        "wind_daily_cv": variation(daily_mean(wind_m_s)),
        "wind_temperature_r": monthly_mean(day["wind"] * day["temperature"]),
        "wind_direction_deg": np.degrees(np.angle(wind_from)) % 360,
        **_daily_cycle("wind", wind_m_s),
        "opaque_sky_cover_tenths": monthly_mean(hourly["opaque_sky_cover_tenths"]),
        "cloud_daily_sd_tenths": spread(anomaly(cloud_tenths)),
        "cloud_sun_r": monthly_mean(scores(cloud_tenths) * day["sun"]),
        "sky_infrared_w_m2": monthly_mean(hourly["sky_infrared_w_m2"]),
        "wet_hours": monthly_sum(1.0 * (rain_mm >= WET_HOUR_MM)),
        "rain_observed_hours": monthly_sum(hourly["rain_observed"]),
        "rain_mm": monthly_sum(rain_mm),
        "pressure_pa": monthly_mean(hourly["pressure_pa"]),
    }
    persistence = {name: round(persistence_of(z), 3) for name, z in day.items()}
    return Statistics(weather.site, weather.source, monthly, persistence, weather.ground_c)


def _daily_cycle(name: str, hours: np.ndarray) -> dict[str, np.ndarray]:
    cycle = within_days(hours)
    return {f"{name}_{term}": 2 * monthly_mean(cycle * wave) for term, wave in HARMONICS.items()}
