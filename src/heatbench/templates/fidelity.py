"""The two fidelities: how finely each divides a building's year and its height.

`reference` is the same for every building. `standard` is as coarse as keeps a building within 3 % or 1 kWh/m2 of
`reference` in a year, and 5 % or 2 W/m2 in a peak. The thresholds were chosen on trials against `reference`;
scripts/validation/check_fidelity.py tests them on other buildings.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import ceil
from statistics import fmean

from heatbench.base.constants import AIR_J_LK
from heatbench.building.description import Building, WeekProfile
from heatbench.building.geometry import Box, geometry_of

Storeys = tuple[tuple[int, int], ...]  # those that get zones, counted from 0, each with the number that it stands for

_REFERENCE_STEPS = 6

# The more heat a building loses, the further it falls in a setback and the more closely it follows the weather.
_LOW_LOSS_W_M2K = 2.6
_HIGH_LOSS_W_M2K = 6
_EXTREME_LOSS_W_M2K = 20
_STEEPEST_RAMP = 0.6  # of the way from setback to set point, in an hour
_NIGHT_H = 12
_SUNNY_M2K_W = 0.075  # solar aperture over loss coefficient; above it, the sun swings rooms between their set points

# Where gains keep rooms off their set points, heat crosses the floors next to the roof, and then those next to
# the ground. A multiplied storey passes none, so those storeys are modelled one by one.
_CORE_FLOATS_K = 11
_GAINS_DOMINATE_K = 20
# The roof's loss over the rest. Under a wide or poor roof, heat rises to the top storey from several below it.
_LARGE_ROOF_SHARE = 0.2
_DOMINANT_ROOF_SHARE = 0.5
# Rooms that no set point holds for weeks on end feel a smaller roof.
_LARGE_ROOF_SHARE_WHEN_FLOATING = 0.08
_WIDE_DEAD_BAND_K = 10
_TALLEST_BAND_M = 150  # outdoor air is 1 K colder at its top than at its foot
# Shade thins out with height, so a shaded building has more bands.
_SHADED_BAND_STOREYS = 5
_MOST_SHADED_BANDS = 3
_LEAST_LOSS_W_M2K = 0.001  # of a storey with party walls all round and no outdoor air

# On one core of an AMD EPYC server.
_START_S = 0.3
_STOREY_STEP_S = 0.3


@dataclass(frozen=True)
class Resolution:
    steps_per_hour: int
    storeys: Storeys
    quick_solver: bool

    @property
    def expected_s(self) -> float:
        return _START_S + _STOREY_STEP_S * self.steps_per_hour * len(self.storeys)


@dataclass(frozen=True)
class Fidelity:
    name: str
    resolution: Callable[[Building], Resolution]


def every_storey(storeys: int) -> Storeys:
    return tuple((storey, 1) for storey in range(storeys))


def grouped_storeys(building: Building, lowest: int = 1, highest: int = 1) -> Storeys:
    """The lowest and the highest storeys one by one, and those between in bands, each a storey with a multiplier."""
    singles, between = every_storey(building.storeys), building.storeys - lowest - highest
    if between <= 1:
        return singles
    bands = ceil(between * building.storey_height_m / _TALLEST_BAND_M)
    geometry, party_tops = geometry_of(building), set()
    if not isinstance(geometry, Box) and len(geometry.obstacles):
        # Neither of two storeys is their middle.
        bands = 2 if between == 2 else max(bands, min(ceil(between / _SHADED_BAND_STOREYS), _MOST_SHADED_BANDS))
        party_tops = {wall.party_storeys for wall in geometry.walls if lowest < wall.party_storeys < lowest + between}
    edges = sorted({lowest + between * band // bands for band in range(bands + 1)} | party_tops)
    middle = (((first + end - 1) // 2, end - first) for first, end in pairwise(edges))
    return (*singles[:lowest], *middle, *singles[-highest:])


def _reference(building: Building) -> Resolution:
    return Resolution(_REFERENCE_STEPS, every_storey(building.storeys), quick_solver=False)


def _standard(building: Building) -> Resolution:
    lowest = 2 if _free_warming_k(building) > _GAINS_DOMINATE_K else 1
    storeys = grouped_storeys(building, lowest, _storeys_that_feel_the_roof(building))
    return Resolution(_steps_per_hour(building), storeys, quick_solver=True)


def _storeys_that_feel_the_roof(building: Building) -> int:
    roof_share = _roof_w_m2k(building) / _middle_storey_w_m2k(building)
    if roof_share > _DOMINANT_ROOF_SHARE:
        return 5
    dead_band_k = building.cooling_setpoint_c - building.heating_setpoint_c
    floats = _has_heating_season(building) or dead_band_k > _WIDE_DEAD_BAND_K
    if roof_share > (_LARGE_ROOF_SHARE_WHEN_FLOATING if floats else _LARGE_ROOF_SHARE):
        return 3
    return 2 if _free_warming_k(building) > _CORE_FLOATS_K else 1


def _steps_per_hour(building: Building) -> int:
    """The engine's surfaces and air each see the other's last step, so every quick change costs accuracy."""
    loss_w_m2k, schedules = _loss_w_m2k(building), building.schedules
    thermostat = _week(schedules.thermostat)
    has_setback = len(set(thermostat)) > 1 and (
        building.heating_setback_c < building.heating_setpoint_c
        or building.cooling_setback_c > building.cooling_setpoint_c
    )
    starts_abruptly = has_setback and max(b - a for a, b in pairwise(2 * thermostat)) > _STEEPEST_RAMP
    if loss_w_m2k > _EXTREME_LOSS_W_M2K:
        return _REFERENCE_STEPS
    if loss_w_m2k > _HIGH_LOSS_W_M2K:
        return _REFERENCE_STEPS if starts_abruptly else 4
    cools_quickly = loss_w_m2k > _LOW_LOSS_W_M2K
    if starts_abruptly or _has_heating_season(building):
        return 4 if cools_quickly else 3
    if _solar_aperture(building) > _SUNNY_M2K_W * loss_w_m2k:
        return 3
    if has_setback:
        return 3 if cools_quickly and _longest_setback_h(thermostat) > _NIGHT_H else 2
    steady_air = len(set(_week(schedules.outdoor_air))) == 1
    return 1 if steady_air and not cools_quickly and _free_warming_k(building) <= _GAINS_DOMINATE_K else 2


def _has_heating_season(building: Building) -> bool:
    return (building.heating_start, building.heating_end) != ("01-01", "12-31")


def _longest_setback_h(thermostat: tuple[float, ...]) -> int:
    spells = groupby(2 * thermostat, key=lambda share: share < max(thermostat))
    return max(len(list(hours)) for is_set_back, hours in spells if is_set_back)


def _outdoor_air_w_m2k(building: Building) -> float:
    per_person_l_s_m2 = building.outdoor_air_l_s_person / building.area_per_person_m2
    return AIR_J_LK * (per_person_l_s_m2 + building.outdoor_air_l_s_m2)


def _facade_w_m2k(building: Building) -> float:
    """Conduction and leakage through walls and windows, per m2 of floor."""
    geometry = geometry_of(building)
    wwr = geometry.window_m2 / geometry.facade_m2 if geometry.facade_m2 else 0
    u_w_m2k = wwr * building.window_u_w_m2k + (1 - wwr) * building.wall_u_w_m2k
    facade_w_k = geometry.facade_m2 * (u_w_m2k + AIR_J_LK * building.infiltration_l_s_m2)
    return facade_w_k / building.floor_area_m2


def _roof_w_m2k(building: Building) -> float:
    """Conduction and leakage through the roof, per m2 of the whole building's floor."""
    return (building.roof_u_w_m2k + AIR_J_LK * building.infiltration_l_s_m2) / building.storeys


def _middle_storey_w_m2k(building: Building) -> float:
    """A week's mean loss coefficient of a storey with neither roof nor slab."""
    air_w_m2k = _outdoor_air_w_m2k(building) * fmean(_week(building.schedules.outdoor_air))
    return max(_facade_w_m2k(building) + air_w_m2k, _LEAST_LOSS_W_M2K)


def _loss_w_m2k(building: Building) -> float:
    """The heat loss coefficient to outdoor air per m2 of floor, at full ventilation and before recovery."""
    return _facade_w_m2k(building) + _roof_w_m2k(building) + _outdoor_air_w_m2k(building)


def _solar_aperture(building: Building) -> float:
    """Window area times its solar heat gain coefficient, per m2 of floor."""
    return geometry_of(building).window_m2 * building.window_shgc / building.floor_area_m2


def _free_warming_k(building: Building) -> float:
    """How far a week's internal gains would lift a middle storey above the outdoor temperature."""
    schedules = building.schedules
    gains_w_m2 = (
        building.activity_w / building.area_per_person_m2 * fmean(_week(schedules.occupancy))
        + building.lighting_w_m2 * fmean(_week(schedules.lighting))
        + building.equipment_w_m2 * fmean(_week(schedules.equipment))
    )
    return gains_w_m2 / _middle_storey_w_m2k(building)


def _week(profile: WeekProfile) -> tuple[float, ...]:
    return 5 * profile.weekday + 2 * profile.weekend


STANDARD = Fidelity("standard", _standard)
REFERENCE = Fidelity("reference", _reference)
FIDELITIES = {fidelity.name: fidelity for fidelity in (STANDARD, REFERENCE)}
