"""What is believed of a building before its meter is seen. Every spread here is our assumption."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from heatbench.base.errors import InputError, suggest
from heatbench.building import plant
from heatbench.building.catalog import Catalog, resolve_building
from heatbench.building.description import FACADE_WWR_NAMES, FACTOR_NAMES, Building
from heatbench.tables.names import name_key

# What a calibration has besides the building's description.
EFFICIENCY, HOT_WATER, DAYS_OFF_USE = "plant_efficiency", "hot_water_kwh_m2", "days_off_use_fraction"
STANDING_LOSS = "standing_loss_kwh_m2"  # of boiler and pipes in a year, were the heating never switched off
OPERATION_LIMITS = {
    EFFICIENCY: (0.2, 8.0),
    HOT_WATER: (0.0, 1000.0),
    STANDING_LOSS: (0.0, 1000.0),
    DAYS_OFF_USE: (0.0, 1.0),
}
# These act between the rooms and the meter.
PLANT_INPUTS = (EFFICIENCY, HOT_WATER, STANDING_LOSS)
# The metered period's heating over that of the typical year which stands in for it.
WEATHER_FACTOR = "weather_factor"
ALL_INPUTS = (*FACTOR_NAMES, *OPERATION_LIMITS)
# The centre of the prior where no envelope is stated, and its centre for a meter too low for that.
USUAL_ENVELOPE, NEW_ENVELOPE = "local-1990", "local-2020"

_Z_95 = NormalDist().inv_cdf(0.95)
# 90 % of buildings lie within these factors of a value that is stated, that a stated preset gives, or that is assumed.
_ENVELOPE_FACTORS = {
    "wall_u_w_m2k": (1.3, 1.5, 2.2),
    "roof_u_w_m2k": (1.3, 1.5, 2.4),
    "window_u_w_m2k": (1.15, 1.3, 1.6),
    "infiltration_l_s_m2": (1.6, 2.0, 2.5),
}
_GLAZING_FACTORS = {"window_shgc": (1.15, 1.25, 1.6), "wwr": (1.1, 1.6, 1.6)}
_USE_FACTORS = {
    "outdoor_air_l_s_person": (1.3, 1.6, 2.2),
    "outdoor_air_l_s_m2": (1.3, 1.6, 2.2),
    "equipment_w_m2": (1.3, 1.7, 2.5),
    "lighting_w_m2": (1.2, 1.5, 1.8),
}
_STATED_WITHIN_K, _ASSUMED_WITHIN_K = 1.2, 2.5
# A building of unknown age that has poor walls tends to have poor windows too.
_ENVELOPE_CORRELATION = 0.4
# A building of unknown use lies between an office and a home.
_ANY_USE = {"equipment_w_m2": 8.0, "heating_setpoint_c": 20.5, "heating_setback_c": 14.0}
_ANY_USE_HOT_WATER_KWH_M2, _LEAST_HOT_WATER_KWH_M2, _STANDING_LOSS_KWH_M2 = 16.0, 3.0, 6.0
_HEAT_PUMP_COP = 2.8
_RANGE = re.compile(r"\s*(.+?)\s*(?:\.\.|\bto\b)\s*(.+?)\s*")


@dataclass(frozen=True)
class Unknown:
    """An input's prior, by its 5, 50 and 95 % points. A point beyond the limits puts weight on the limit itself.

    Each half is normal in log(value + `log_offset`), or in the value where that is None.
    """

    name: str
    low: float
    median: float
    high: float
    least: float
    most: float
    log_offset: float | None = None


@dataclass(frozen=True)
class BuildingPrior:
    """`building` and `operation` hold the central value of every input, and `unknowns` those that vary."""

    building: Building
    operation: dict[str, float]
    unknowns: list[Unknown]
    stated: list[str]

    @cached_property
    def names(self) -> list[str]:
        return [unknown.name for unknown in self.unknowns]

    @property
    def centre(self) -> dict[str, Any]:
        """Every input's central value."""
        return self.building.inputs() | self.operation

    def inputs(self, normals: np.ndarray) -> dict[str, np.ndarray]:
        """The unknown inputs for independent standard normal numbers, a row for each draw."""
        normals = normals @ self._mixing
        low, median, high, least, most, offset, is_log = self._columns
        points = median + normals / _Z_95 * np.where(normals < 0, median - low, high - median)
        points = np.where(is_log, np.exp(points * is_log) - offset, points)
        values = dict(zip(self.names, np.minimum(np.maximum(points, least), most).T, strict=True))
        if "heating_setback_c" in values:
            setpoint_c = values.get("heating_setpoint_c", self.building.heating_setpoint_c)
            values["heating_setback_c"] = np.minimum(values["heating_setback_c"], setpoint_c)
        return values

    def with_weather_factor(self) -> Self:
        return replace(self, unknowns=[*self.unknowns, Unknown(WEATHER_FACTOR, 1 / 1.12, 1, 1.12, 0.5, 2, 0)])

    @cached_property
    def _columns(self) -> np.ndarray:
        """The unknowns' fields as arrays, with the three points on the scale on which they are normal."""
        rows = []
        for unknown in self.unknowns:
            points, offset = np.array([unknown.low, unknown.median, unknown.high]), unknown.log_offset
            points = points if offset is None else np.log(points + offset)
            rows.append([*points, unknown.least, unknown.most, offset or 0, offset is not None])
        return np.array(rows).T

    @cached_property
    def _mixing(self) -> np.ndarray:
        is_assumed = [name in _ENVELOPE_FACTORS and not {name, "envelope"} & set(self.stated) for name in self.names]
        correlation = _ENVELOPE_CORRELATION * np.outer(is_assumed, is_assumed)
        np.fill_diagonal(correlation, 1)
        return np.linalg.cholesky(correlation).T


def named_inputs(given: Mapping[str, Any]) -> dict[str, Any]:
    """The values under their inputs' own names, whatever the case and the punctuation."""
    known = {name_key(name): name for name in ALL_INPUTS} | {"efficiency": EFFICIENCY}
    for name in given:
        if name_key(name) not in known:
            raise InputError(f"{name}: not an input or an option. {suggest(name.lstrip('-'), ALL_INPUTS)}")
    return {known[name_key(name)]: value for name, value in given.items() if value is not None}


def is_calibratable(name: str) -> bool:
    """Whether the input is a number that can vary between draws. The floor area sets the meter's scale, so cannot."""
    return name in OPERATION_LIMITS or (Building.model_fields[name].annotation is float and name != "floor_area_m2")


def limits_of(name: str) -> tuple[float, float]:
    if name in OPERATION_LIMITS:
        return OPERATION_LIMITS[name]
    bounds = Building.model_fields[name].metadata
    least, most = (next(getattr(bound, end) for bound in bounds if hasattr(bound, end)) for end in ("ge", "le"))
    return float(least), float(most)


def prior_of(
    given: Mapping[str, Any], carrier: str, zone: str, catalog: Catalog | None = None, *, is_new: bool = False
) -> BuildingPrior:
    """`given` has the inputs that the user states: each a value, or a 90 % range as a pair or as "0.3..0.6"."""
    ranges = {name: ends for name, value in given.items() if (ends := _as_range(name, value))}
    stated = dict(given) | {name: _middle(name, *ends) for name, ends in ranges.items()}
    described = {name: value for name, value in stated.items() if name not in OPERATION_LIMITS}
    assumed: dict[str, Any] = {} if "function" in given else dict(_ANY_USE)
    assumed["envelope"] = NEW_ENVELOPE if is_new else USUAL_ENVELOPE
    if "heating_setback_c" in assumed and "heating_setpoint_c" in given:
        setpoint_c = checked_number("heating_setpoint_c", stated["heating_setpoint_c"])
        assumed["heating_setback_c"] = min(assumed["heating_setback_c"], setpoint_c)
    building = resolve_building(assumed | described, catalog, zone=zone)
    if "heating_setback_c" in given:
        require_setback(building)
    operation = _usual_operation(building, carrier, knows_use="function" in given)
    operation |= {name: checked_number(name, stated[name]) for name in OPERATION_LIMITS if name in stated}
    unknowns = {
        u.name: u for u in [*_description_unknowns(building, given), *_operation_unknowns(building, operation, given)]
    }
    if set(FACADE_WWR_NAMES) <= set(given):
        del unknowns["wwr"]  # no facade follows it
    for name, (low, high) in ranges.items():
        is_ratio = low > 0 and not name.endswith("_c")
        unknowns[name] = Unknown(name, low, stated[name], high, *limits_of(name), 0 if is_ratio else None)
    return BuildingPrior(building, operation, [u for u in unknowns.values() if u.low < u.high], list(given))


def is_set_back(building: Building) -> bool:
    thermostat = building.schedules.thermostat
    return min(thermostat.weekday + thermostat.weekend) < 1


def require_setback(building: Building) -> None:
    if not is_set_back(building):
        raise InputError(
            f"heating_setback_c: the function {building.function} keeps its set point at all hours, so a setback "
            "would do nothing. Give a lower mean heating_setpoint_c instead."
        )


def _as_range(name: str, value: Any) -> tuple[float, float] | None:
    match = _RANGE.fullmatch(value) if isinstance(value, str) else None
    ends = match.groups() if match else value
    if not isinstance(ends, tuple | list):
        return None
    if not is_calibratable(name):
        raise InputError(f"{name}: cannot be calibrated, so it takes no range. Give one value.")
    numbers = [checked_number(name, end) for end in ends]
    if len(numbers) != 2 or numbers[0] > numbers[1]:
        raise InputError(f"{name}: {value!r} is not a range. Give the low end, then the high one, such as 0.3..0.6.")
    return numbers[0], numbers[1]


def checked_number(name: str, value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name}: {value!r} is not a number. Give one, or a range such as 0.3..0.6.") from None
    least, most = limits_of(name)
    if not least <= number <= most:
        hint = (
            f"For {number:g} %, write {number / 100:g}." if least <= number / 100 <= 1 else "Use a value in that range."
        )
        raise InputError(f"{name}: {number:g} is not between {least:g} and {most:g}. {hint}")
    return number


def _middle(name: str, low: float, high: float) -> float:
    return (low * high) ** 0.5 if 0 < low < high and not name.endswith("_c") else (low + high) / 2


def _usual_operation(building: Building, carrier: str, *, knows_use: bool) -> dict[str, float]:
    hot_water_kwh_m2 = max(plant.hot_water_kwh_m2(building), _LEAST_HOT_WATER_KWH_M2)
    return {
        EFFICIENCY: (plant.usual_efficiency(carrier) or _HEAT_PUMP_COP) * plant.DISTRIBUTION_EFFICIENCY,
        HOT_WATER: hot_water_kwh_m2 if knows_use else _ANY_USE_HOT_WATER_KWH_M2,
        STANDING_LOSS: _STANDING_LOSS_KWH_M2,
        DAYS_OFF_USE: 0.0 if knows_use else 0.4,
    }


def _description_unknowns(building: Building, given: Mapping[str, Any]) -> list[Unknown]:
    unknowns = []
    for preset, table in (("envelope", _ENVELOPE_FACTORS | _GLAZING_FACTORS), ("function", _USE_FACTORS)):
        for name, factors in table.items():
            factor = factors[0 if name in given else 1 if preset in given else 2]
            value, (least, most) = getattr(building, name), limits_of(name)
            unknowns.append(Unknown(name, max(value / factor, least), value, min(value * factor, most), least, most, 0))

    def within(name: str, below: float, above: float) -> Unknown:
        value = getattr(building, name)
        return Unknown(name, value - below, value, value + above, *limits_of(name))

    spread_k = _STATED_WITHIN_K if "heating_setpoint_c" in given else _ASSUMED_WITHIN_K
    unknowns.append(within("heating_setpoint_c", spread_k, spread_k))
    if is_set_back(building):
        # Many buildings are set back far less than their program says.
        depth_k = building.heating_setpoint_c - building.heating_setback_c
        spreads_k = (_ASSUMED_WITHIN_K if "function" in given else depth_k, max(0.75 * depth_k, _ASSUMED_WITHIN_K))
        stated_k = (_STATED_WITHIN_K, _STATED_WITHIN_K)
        unknowns.append(within("heating_setback_c", *(stated_k if "heating_setback_c" in given else spreads_k)))
    if building.heat_recovery_fraction:
        unknowns.append(within("heat_recovery_fraction", 0.15, 0.05))
    return unknowns


def _operation_unknowns(building: Building, operation: Mapping[str, float], given: Mapping[str, Any]) -> list[Unknown]:
    efficiency, days_off_use = operation[EFFICIENCY], operation[DAYS_OFF_USE]
    most = 1.0 if efficiency <= 1 else OPERATION_LIMITS[EFFICIENCY][1]
    factor = 1.07 if EFFICIENCY in given else 1.15 if efficiency <= 1 else 1.4
    unknowns = [Unknown(EFFICIENCY, efficiency / factor, efficiency, min(efficiency * factor, most), 0.2, most, 0)]
    # Some meters have none of these, and a kitchen or a long run of bare pipes takes many times the usual.
    for name, low, high in ((HOT_WATER, -0.15, 5), (STANDING_LOSS, -0.3, 7)):
        usual = operation[name]
        if name in given:
            unknowns.append(Unknown(name, usual / 1.3, usual, usual * 1.3, *limits_of(name), 0))
        else:
            unknowns.append(Unknown(name, low * usual, usual, high * usual, *limits_of(name), 0.4 * usual))
    thermostat = building.schedules.thermostat
    if thermostat.weekday != thermostat.weekend and DAYS_OFF_USE not in given:
        points = (-0.8, -0.15, 0.7) if "function" in given else (-0.2, days_off_use, 1.1)
        unknowns.append(Unknown(DAYS_OFF_USE, *points, *limits_of(DAYS_OFF_USE)))
    return unknowns
