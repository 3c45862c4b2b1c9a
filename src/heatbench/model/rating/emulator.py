"""A quick stand-in for the model, for one program in one climate, since predicting every peer would be slow.

    heating = H r^2,  r = a quadratic in set point, setback, gains / H, sun / H, the parts of H and the core's share

H is the heat loss coefficient per m2 of floor, so r^2 is in effect the degree hours that are left to heat. They grow
about as the square of the balance temperature, which makes r smooth. It is fitted to the model's predictions for a wide
sample of buildings, so rough coefficients serve in H and the gains.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import qmc

from heatbench.building.description import FACADE_WWR_NAMES, Building, Schedules, WeekProfile
from heatbench.building.geometry import DEEPEST_PERIMETER_SHARE, Box, geometry_of

SAMPLE_SIZE = 256

# The sample spreads evenly over the logarithms of these.
_SAMPLED = {
    "footprint_m2": (40, 15_000),
    "storeys": (0.8, 25),
    "storey_height_m": (2.6, 7),
    "wwr": (0.08, 0.9),
    "window_shgc": (0.2, 0.8),
    "slab_insulation_m2k_w": (0.05, 4),
    "wall_u_w_m2k": (0.1, 2.5),
    "roof_u_w_m2k": (0.1, 2),
    "window_u_w_m2k": (0.8, 6.5),
    "infiltration_l_s_m2": (0.02, 3),
    "outdoor_air_l_s_m2": (0.06, 4),
    "gains_over_usual": (0.25, 2.5),
}
_SAMPLED_SETPOINTS_C = (14, 26)
_DEEPEST_SETBACK_K = 18

_AIR_J_LK = 1.2
_SENSIBLE_SHARE = 0.65
# Under a slab: the floor's own resistance, and the soil's for each m2 of slab per m of its edge.
_FLOOR_M2K_W, _SOIL_MK_W = 0.8, 0.6
# A deeper setback, or gains that warm the rooms by more, make less and less difference.
_SETBACK_SCALE_K, _GAINS_SCALE_K = 6, 15
# Keeps the fit defined where a feature does not vary.
_RIDGE = 0.05
# In standard deviations past the sample. A quadratic cannot be trusted further.
_MARGIN = 0.5


def sample_like(building: Building) -> pd.DataFrame:
    """Plain boxes of this building's program, from tight to leaky and from towers to sheds."""
    names = [*_SAMPLED, "setpoint", "setback"]
    shares = dict(zip(names, qmc.Sobol(len(names), rng=0).random(SAMPLE_SIZE).T, strict=True))
    sample = pd.DataFrame({name: low * (high / low) ** shares[name] for name, (low, high) in _SAMPLED.items()})
    gains, footprint_m2, storeys = sample.pop("gains_over_usual"), sample.pop("footprint_m2"), sample["storeys"].round()
    lowest_c, highest_c = _SAMPLED_SETPOINTS_C
    lowest_c = np.clip(building.heating_setpoint_c - 5, 5, lowest_c)  # a warehouse is kept colder
    setpoint_c = lowest_c + (highest_c - lowest_c) * shares["setpoint"]
    cooling_c = np.maximum(building.cooling_setpoint_c, setpoint_c)
    return sample.assign(
        function=building.function,
        shape="rectangle",
        **dict.fromkeys(FACADE_WWR_NAMES, sample["wwr"]),
        storeys=storeys,
        floor_area_m2=footprint_m2 * storeys,
        aspect_ratio=building.aspect_ratio,
        perimeter_depth_m=building.perimeter_depth_m,
        activity_w=building.activity_w,
        area_per_person_m2=(building.area_per_person_m2 / gains).clip(1, 1000),
        lighting_w_m2=(building.lighting_w_m2 * gains).clip(upper=50),
        equipment_w_m2=(building.equipment_w_m2 * gains).clip(upper=100),
        outdoor_air_l_s_person=0.0,
        heat_recovery_fraction=0.0,
        heating_setpoint_c=setpoint_c,
        heating_setback_c=(setpoint_c - _DEEPEST_SETBACK_K * shares["setback"] ** 2).clip(min=0),
        cooling_setpoint_c=cooling_c,
        cooling_setback_c=np.maximum(building.cooling_setback_c, cooling_c),
    )


def departures_from_box(building: Building) -> dict[str, float]:
    """What the emulator reads of wings, party walls and facades with their own window ratio."""
    ratios = [ratio for name in FACADE_WWR_NAMES if (ratio := getattr(building, name)) is not None]
    return {
        "facade_over_box": geometry_of(building).summary()["facade_m2"] / Box.of(building).facade_m2,
        "stated_facade_share": len(ratios) / len(FACADE_WWR_NAMES),
        "stated_glass_share": sum(ratios) / len(FACADE_WWR_NAMES),
    }


@dataclass(frozen=True)
class Emulator:
    schedules: Schedules
    # Of the sample's features, the last two after they are standardised.
    means: np.ndarray
    sds: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    # r = z' C z, where z is a one and the standardised features.
    coefficients: np.ndarray

    @classmethod
    def fit(cls, sample: pd.DataFrame, heating_kwh_m2: np.ndarray, schedules: Schedules) -> Self:
        loss_w_m2k, features = _features({str(name): sample[name].to_numpy() for name in sample}, schedules)
        means, sds = features.mean(axis=0), features.std(axis=0) + np.finfo(float).eps
        scores = (features - means) / sds
        linear = np.insert(scores, 0, 1, axis=-1)
        pairs = np.triu_indices(linear.shape[1])
        design = linear[:, pairs[0]] * linear[:, pairs[1]]
        response = np.sqrt(heating_kwh_m2.clip(min=0) / loss_w_m2k)
        coefficients = np.zeros((linear.shape[1], linear.shape[1]))
        coefficients[pairs] = np.linalg.solve(design.T @ design + _RIDGE * np.eye(design.shape[1]), design.T @ response)
        return cls(schedules, means, sds, scores.min(axis=0) - _MARGIN, scores.max(axis=0) + _MARGIN, coefficients)

    def root_heating(self, inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The root of heating [kWh/m2], for resolved inputs whose arrays broadcast together."""
        loss_w_m2k, features = _features(inputs, self.schedules)
        linear = np.insert(((features - self.means) / self.sds).clip(self.lowest, self.highest), 0, 1, axis=-1)
        return np.sqrt(loss_w_m2k) * (linear @ self.coefficients * linear).sum(axis=-1).clip(min=0)


def _features(inputs: Mapping[str, np.ndarray], schedules: Schedules) -> tuple[np.ndarray, np.ndarray]:
    """H [W/K], and the arguments of r along a last axis. Areas, losses and gains are per m2 of floor."""
    footprint_m2 = inputs["floor_area_m2"] / inputs["storeys"]
    length_m = np.sqrt(footprint_m2 * inputs["aspect_ratio"])
    depth_m = footprint_m2 / length_m
    inset_m = np.minimum(inputs["perimeter_depth_m"], DEEPEST_PERIMETER_SHARE * np.minimum(length_m, depth_m))
    core = (length_m - 2 * inset_m) * (depth_m - 2 * inset_m) / footprint_m2
    edge_m_m2 = 2 * (length_m + depth_m) / footprint_m2 * inputs.get("facade_over_box", 1)
    facade, roof = edge_m_m2 * inputs["storey_height_m"], 1 / inputs["storeys"]
    wwr = inputs.get("stated_glass_share", 0) + (1 - inputs.get("stated_facade_share", 0)) * inputs["wwr"]
    glass, people = facade * wwr, 1 / inputs["area_per_person_m2"]

    leakage_w_m2k = _AIR_J_LK * inputs["infiltration_l_s_m2"]
    air_l_s_m2 = inputs["outdoor_air_l_s_m2"] + inputs["outdoor_air_l_s_person"] * people
    sides = (facade - glass) * inputs["wall_u_w_m2k"] + glass * inputs["window_u_w_m2k"] + facade * leakage_w_m2k
    top = roof * (inputs["roof_u_w_m2k"] + leakage_w_m2k)
    ground = roof * edge_m_m2 / (edge_m_m2 * (inputs["slab_insulation_m2k_w"] + _FLOOR_M2K_W) + _SOIL_MK_W)
    air = _AIR_J_LK * air_l_s_m2 * (1 - inputs["heat_recovery_fraction"]) * mean_share(schedules.outdoor_air)
    loss = sides + top + ground + air
    gains = (
        inputs["lighting_w_m2"] * mean_share(schedules.lighting)
        + inputs["equipment_w_m2"] * mean_share(schedules.equipment)
        + _SENSIBLE_SHARE * inputs["activity_w"] * people * mean_share(schedules.occupancy)
    )
    features = np.broadcast_arrays(
        inputs["heating_setpoint_c"],
        np.exp((inputs["heating_setback_c"] - inputs["heating_setpoint_c"]) / _SETBACK_SCALE_K),
        gains / (gains + _GAINS_SCALE_K * loss),
        np.sqrt(glass * inputs["window_shgc"] / loss),
        air / loss,
        top / loss,
        ground / loss,
        np.sqrt(leakage_w_m2k * (facade + roof) / loss),
        core,
        np.log(loss),
    )
    return loss, np.stack(features, axis=-1)


def mean_share(week: WeekProfile) -> float:
    return (5 * sum(week.weekday) + 2 * sum(week.weekend)) / (7 * 24)
