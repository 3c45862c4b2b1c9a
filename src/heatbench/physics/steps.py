"""From a climate's hours to the loop's steps: each is the mean of the weather that the engine's own steps see."""

import numpy as np

from heatbench.physics.air import moist_air
from heatbench.physics.massing import sun_bins
from heatbench.physics.records import STEP
from heatbench.physics.scheme import Scheme

GROUND_VIEW = 0.2 / 2  # the engine's ground reflectance, over the half of a facade's view that is ground
_LOWEST_SUN = 0.0872  # the sine of 5 degrees, below which Perez's circumsolar light grows no further
_AT_THE_HOURS_END = (
    "outdoor_c air_j_m3k sky_deficit_w_m2 black_body_w_m2k windward_w_m2k leeward_w_m2k wind_east wind_north"
)


def step_records(hours: np.ndarray, scheme: Scheme) -> np.ndarray:
    """STEP records from HOUR records."""
    per_hour, count = scheme.engine_steps_per_hour, len(hours)
    ends_h = np.arange(1, len(hours) * per_hour + 1) / per_hour
    # The engine interpolates linearly to each step's end, so a mean of steps is the value at their mean end.
    mean_ends_h, hour_ends_h = ends_h.reshape(count, -1).mean(axis=1), np.arange(1, len(hours) + 1)
    columns = {name: hours[name] for name in _AT_THE_HOURS_END.split()} | moist_air(hours)
    if scheme.first_generator:
        columns |= {"air_j_m3k": hours["air_j_m3k"], "specific_heat_ratio": np.ones(count)}
    columns = {name: np.interp(mean_ends_h, hour_ends_h, values) for name, values in columns.items()}
    # At one step an hour, the engine takes the sun at the hour's middle.
    columns |= _sun(hours, ends_h if per_hour > 1 else ends_h - 0.5, count)
    steps = np.zeros(count, STEP)
    for name, values in columns.items():
        steps[name] = values
    return steps


def _sun(hours: np.ndarray, times_h: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """An hour's irradiance is that at its middle. The engine interpolates it, and drops it while the sun is down."""

    def sampled(values: np.ndarray) -> np.ndarray:
        return np.interp(times_h, np.arange(len(hours)) + 0.5, values).reshape(count, -1).T

    east, north, up = (sampled(hours[name]) for name in ("sun_east", "sun_north", "sun_up"))
    is_day = up > 0
    level_sky = hours["roof_w_m2"] - hours["beam_w_m2"] * hours["sun_up"].clip(min=0)
    facade_sky = hours["facade_diffuse_w_m2"] - GROUND_VIEW * hours["roof_w_m2"]
    level_circumsolar = hours["circumsolar_w_m2"] * hours["sun_up"].clip(min=_LOWEST_SUN)
    beam = is_day * sampled(hours["beam_w_m2"])
    circumsolar = is_day * sampled(level_circumsolar) / up.clip(min=_LOWEST_SUN)
    roof = beam * up + is_day * sampled(level_sky)
    even_sky = is_day * sampled(level_sky - level_circumsolar)
    east, north, up = (np.average(part, axis=0, weights=beam + circumsolar + 1e-6) for part in (east, north, up))
    light_w_m2 = {
        "beam_w_m2": beam,
        "circumsolar_w_m2": circumsolar,
        "facade_sky_w_m2": even_sky / 2,
        "facade_horizon_w_m2": is_day * sampled(facade_sky) - even_sky / 2,
        "facade_ground_w_m2": GROUND_VIEW * roof,
        "roof_sun_w_m2": roof - even_sky,
        "roof_sky_w_m2": even_sky,
    }
    sun_bin = sun_bins(np.degrees(np.arctan2(east, north)), np.degrees(np.arcsin(up.clip(0, 1))))
    position = {"sun_east": east, "sun_north": north, "sun_bin": sun_bin}
    return position | {name: values.mean(axis=0) for name, values in light_w_m2.items()}
