"""What a climate does to any building, hour by hour, and the calendar that its days lie on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from heatbench.base.calendar import DAYS_BEFORE_MONTH, DAYS_PER_MONTH, days_off
from heatbench.base.constants import AIR_GAS_CONSTANT_J_KGK, KELVIN, STEFAN_BOLTZMANN_W_M2K4
from heatbench.physics.air import AIR_SPECIFIC_HEAT_J_KGK
from heatbench.physics.records import DAY, HOUR, HOUR_NAMES
from heatbench.physics.scheme import Scheme
from heatbench.physics.steps import GROUND_VIEW, step_records
from heatbench.physics.summary import MONTH_OF_DAY, stand_in_year, summarise
from heatbench.weather.air import dew_point_c, standard_pressure_pa
from heatbench.weather.year import HOURS, Site, Weather

WINDWARD_POWER, LEEWARD_POWER = 0.89, 0.617  # of the wind speed, in the DOE-2 model
# As in the generator, uncounted days come first, and the first of them is repeated to start with.
_WARM_UP_DAYS, _RUN_IN_DAYS = 3, 13


@dataclass(frozen=True, eq=False)
class Forcing:
    """One climate, ready for the physics model. It is plain arrays, and needs neither its file nor pvlib."""

    _arrays: Mapping[str, np.ndarray]
    _steps: dict[Scheme, np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, weather: Weather) -> Self:
        """A typical year, on the generator's calendar."""
        return cls(_climate_arrays(weather.site, weather.hourly, weather.monthly_mean_c))

    @classmethod
    def measured(
        cls, site: Site, hourly: pd.DataFrame, days_off: Sequence[bool] | np.ndarray, monthly_mean_c: Sequence[float]
    ) -> Self:
        """Weather on its real calendar, of any start and length.

        `hourly` is as in `Weather`, for whole consecutive days. `days_off` says of each day whether the weekend's
        schedules hold. The twelve `monthly_mean_c`, from January, set the ground's temperature.
        """
        times = pd.DatetimeIndex(hourly.index)
        if times.empty or not times.equals(pd.date_range(times[0].normalize(), periods=24 * len(days_off), freq="h")):
            raise ValueError(f"Measured weather must hold every hour of its {len(days_off)} days, from midnight.")
        calendar = {"day_of_year": _day_of_year(times[::24]), "days_off": np.asarray(days_off, bool)}
        return cls(_climate_arrays(site, hourly, monthly_mean_c) | calendar)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(dict(arrays))

    def arrays(self) -> dict[str, np.ndarray]:
        return dict(self._arrays)

    def summarised(self) -> Self:
        """This typical year without its hours, for weather that may not be passed on. See summary.py."""
        arrays = self.arrays()
        if "hours" in arrays:
            del arrays["hours"]
            arrays |= summarise(self.hours.view(np.float32).reshape(-1, len(HOUR_NAMES)))
        return type(self)(arrays)

    @cached_property
    def hours(self) -> np.ndarray:
        """HOUR records."""
        table = self._arrays["hours"] if "hours" in self._arrays else stand_in_year(self._arrays)
        if table.shape[1] < len(HOUR_NAMES):
            table = _with_later_columns(table)
        return np.array(table, np.float32, order="C").view(HOUR).reshape(-1)

    def steps(self, scheme: Scheme) -> np.ndarray:
        """STEP records."""
        if scheme not in self._steps:
            self._steps[scheme] = step_records(self.hours, scheme)
        return self._steps[scheme]

    @cached_property
    def days(self) -> np.ndarray:
        """DAY records, in the order of the run."""
        if "days_off" in self._arrays:
            day_of_year, is_off = self._arrays["day_of_year"], self._arrays["days_off"]
            # Nothing is known of the days before, so the first ones stand in for them.
            run_in = np.arange(_RUN_IN_DAYS + 1) % len(is_off)
            run_in_off = is_off[run_in]
        else:
            dates = pd.date_range(end=HOURS[-24], periods=_RUN_IN_DAYS + len(MONTH_OF_DAY)).date.tolist()
            day_of_year = np.arange(len(MONTH_OF_DAY))
            run_in_off, is_off = np.split(np.array(days_off(dates, None)), [_RUN_IN_DAYS])
            run_in = day_of_year[-_RUN_IN_DAYS:]
        days = np.zeros(len(run_in) + len(is_off), DAY)
        days["number"] = np.concatenate([run_in, np.arange(len(is_off))])
        days["is_off"] = np.concatenate([run_in_off, is_off])
        days["counts"][len(run_in) :] = 1
        days["of_year"] = day_of_year[days["number"]]
        days["month"] = MONTH_OF_DAY[days["of_year"]]
        return np.concatenate([days[:1].repeat(_WARM_UP_DAYS), days])

    @property
    def day_count(self) -> int:
        return len(self._arrays.get("days_off", MONTH_OF_DAY))

    def by_month(self, values: np.ndarray) -> np.ndarray:
        """Days or hours, on the last axis, summed into the twelve months."""
        daily = values.reshape(*values.shape[:-1], self.day_count, -1).sum(axis=-1)
        return daily @ np.eye(len(DAYS_PER_MONTH))[self.days["month"][-self.day_count :]]

    @property
    def monthly_mean_c(self) -> list[float]:
        return list(self._arrays["monthly_mean_c"].tolist())

    @cached_property
    def room_air_j_m3k(self) -> float:
        """The engine turns a flow of supply air into a mass at 20 C and the site's standard pressure."""
        return float(_air_j_m3k(20.0, standard_pressure_pa(float(self._arrays["elevation_m"]))))


def _day_of_year(days: pd.DatetimeIndex) -> np.ndarray:
    """Counted from 0 in a year of 365 days, where 29 February is another 28th."""
    month = days.month.to_numpy() - 1
    return np.take(DAYS_BEFORE_MONTH, month) + np.minimum(days.day.to_numpy(), np.take(DAYS_PER_MONTH, month)) - 1


def _climate_arrays(site: Site, hourly: pd.DataFrame, monthly_mean_c: Sequence[float]) -> dict[str, np.ndarray]:
    columns = _air(hourly) | _sun(site, hourly)
    return {
        "hours": np.column_stack([columns[name] for name in HOUR_NAMES]).astype(np.float32),
        "elevation_m": np.asarray(site.elevation_m, float),
        "monthly_mean_c": np.asarray(monthly_mean_c, float),
    }


def _with_later_columns(table: np.ndarray) -> np.ndarray:
    """0.1.0 stored neither the sun's height nor the dew point, for which each day's lowest temperature stands."""
    columns = dict(zip(HOUR_NAMES, table.T, strict=False))
    height = np.sqrt((1 - columns["sun_east"] ** 2 - columns["sun_north"] ** 2).clip(min=1e-6))
    columns["sun_up"] = np.where(columns["roof_w_m2"] > 0, height, -height)
    columns["dew_point_c"] = columns["outdoor_c"].reshape(-1, 24).min(axis=1).repeat(24)
    return np.column_stack([columns[name] for name in HOUR_NAMES])


def _air_j_m3k(temperature_c: np.ndarray | float, pressure_pa: np.ndarray | float) -> np.ndarray | float:
    return AIR_SPECIFIC_HEAT_J_KGK * pressure_pa / (AIR_GAS_CONSTANT_J_KGK * (temperature_c + KELVIN))


def _air(table: pd.DataFrame) -> dict[str, np.ndarray | float]:
    hourly = {name: column.to_numpy() for name, column in table.items()}
    outdoor_c, wind_m_s = hourly["dry_bulb_c"], hourly["wind_speed_m_s"]
    outdoor_k = outdoor_c + KELVIN
    wind_rad = np.radians(hourly["wind_direction_deg"])
    return {
        "outdoor_c": outdoor_c,
        # The engine takes its humidity from the relative humidity, with which a file's dew point may disagree.
        "dew_point_c": dew_point_c(outdoor_c, hourly["rh_pct"]) if "rh_pct" in hourly else hourly["dew_point_c"],
        "air_j_m3k": _air_j_m3k(outdoor_c, hourly["pressure_pa"]),
        "sky_deficit_w_m2": STEFAN_BOLTZMANN_W_M2K4 * outdoor_k**4 - hourly["sky_infrared_w_m2"],
        "black_body_w_m2k": 4 * STEFAN_BOLTZMANN_W_M2K4 * outdoor_k**3,
        "windward_w_m2k": 3.26 * wind_m_s**WINDWARD_POWER,
        "leeward_w_m2k": 3.55 * wind_m_s**LEEWARD_POWER,
        "wind_east": np.sin(wind_rad),
        "wind_north": np.cos(wind_rad),
    }


def _sun(site: Site, hourly: pd.DataFrame) -> dict[str, np.ndarray | float]:
    from pvlib import atmosphere, irradiance

    from heatbench.weather.sun import sun_position

    times = pd.DatetimeIndex(hourly.index)
    sun = sun_position(site).iloc[24 * _day_of_year(times) + times.hour.to_numpy()]
    zenith_deg, azimuth_deg = sun["zenith_deg"].to_numpy(), sun["azimuth_deg"].to_numpy()
    level, up = np.sin(np.radians(zenith_deg)).clip(min=0.01), np.cos(np.radians(zenith_deg))
    beam_w_m2, sky_w_m2 = hourly["dni_w_m2"].to_numpy(), hourly["dhi_w_m2"].to_numpy()
    # The engine's form of Perez's sky: a fixed solar constant, and an air mass that falls a tenth each kilometre.
    air_mass = atmosphere.get_relative_airmass(zenith_deg, "kasten1966") * (1 - site.elevation_m / 10_000)
    # A wall that faces the sun gets every part of the sky's light, and the opposite wall only the even part.
    # Light in an hour whose middle is dark comes from an even sky.
    facing, opposite = (
        np.where(
            up > 0,
            np.nan_to_num(irradiance.perez(90, wall_deg, sky_w_m2, beam_w_m2, 1353, zenith_deg, azimuth_deg, air_mass)),
            sky_w_m2 / 2,
        )
        for wall_deg in (azimuth_deg, azimuth_deg + 180)
    )
    roof_w_m2 = beam_w_m2 * up.clip(min=0) + sky_w_m2
    return {
        "sun_east": level * np.sin(np.radians(azimuth_deg)),
        "sun_north": level * np.cos(np.radians(azimuth_deg)),
        "sun_up": up,
        "beam_w_m2": beam_w_m2,
        "circumsolar_w_m2": (facing - opposite) / level,
        "facade_diffuse_w_m2": opposite + GROUND_VIEW * roof_w_m2,
        "roof_w_m2": roof_w_m2,
    }
