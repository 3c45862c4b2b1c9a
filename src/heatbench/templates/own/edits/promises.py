"""What the engine must report if a case's edits did what they say."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import atan2, degrees

import numpy as np

from heatbench.building.variant import Value
from heatbench.templates.own.edits import envelope, glazing
from heatbench.templates.own.edits.setpoints import MODES, MainSetpoint, Mode, main_setpoint
from heatbench.templates.own.model import Item, Model
from heatbench.templates.own.reporting import add_variable
from heatbench.templates.own.zones import (
    DETAILED,
    compliance_turn_deg,
    is_clockwise,
    is_relative,
    surface_type,
    vertices,
    zone_copies,
)

SETPOINT_VARIABLES = {mode: f"Zone Thermostat {mode.title()} Setpoint Temperature" for mode in MODES}
OCCUPANTS_VARIABLE = "Zone People Occupant Count"
AZIMUTH = "Azimuth"

_U_WITH_FILM = "U-Factor with Film"
# The engine turns simple glazing into an equivalent pane, whose values are only near those given.
# Each column has its relative and absolute tolerance.
_GLAZING = {"window_u_w_m2k": ("Glass U-Factor", 0.05, 0.0), "window_shgc": ("Glass SHGC", 0.0, 0.03)}
_U_TOLERANCE, _U_ROUNDING_W_M2K = 0.006, 0.0011
_AREA_TOLERANCE, _AREA_ROUNDING_M2 = 0.01, 0.02
_AZIMUTH_TOLERANCE_DEG = 0.5
_SMALLEST_CHECKED_M2 = 1  # the engine drops slivers, and mends their vertices


@dataclass(frozen=True)
class Promise:
    """A cell of the engine's envelope summary."""

    factor: str
    surface: str
    column: str
    value: float
    tolerance: float


@dataclass
class Promises:
    surfaces: list[Promise] = field(default_factory=list)
    setpoints: dict[Mode, MainSetpoint] = field(default_factory=dict)

    @classmethod
    def of(cls, fields_edited: Model, edited: Model, values: Mapping[str, Value]) -> "Promises":
        """From the values asked for and the model as it was before the built-in edits, not from their result."""
        promises = cls([*_of_geometry(fields_edited, values), *_of_envelope(fields_edited, edited, values)])
        for mode in MODES:
            if (wanted_c := values.get(f"{mode}_setpoint_c")) is not None:
                main = main_setpoint(fields_edited, mode)
                if main.witness_zone:
                    promises.setpoints[mode] = MainSetpoint(float(wanted_c), main.witness_zone, main.by_occupants)
        return promises

    def add_outputs(self, model: Model) -> None:
        if self.surfaces:
            model.all("Output:Table:SummaryReports")[0].values.append("EnvelopeSummary")
        for mode, main in self.setpoints.items():
            add_variable(model, main.witness_zone, SETPOINT_VARIABLES[mode], "Hourly")
        for zone in sorted({main.witness_zone for main in self.setpoints.values() if main.by_occupants}):
            add_variable(model, zone, OCCUPANTS_VARIABLE, "Hourly")


def _of_envelope(before: Model, edited: Model, values: Mapping[str, Value]) -> Iterator[Promise]:
    u_w_m2k: dict[str, tuple[str, float]] = {}  # a later edit overrules an earlier one
    if "insulation_scale" in values:
        for element in envelope.insulated_elements(before):
            added_m2k_w = (float(values["insulation_scale"]) - 1) * element.insulation_m2k_w
            u_w_m2k[element.surface.name] = ("insulation_scale", 1 / (1 / element.u_w_m2k + added_m2k_w))
    for factor, part in envelope.U_VALUE_PARTS.items():
        if factor in values:
            for element in envelope.elements_of(before, part):
                u_w_m2k[element.surface.name] = (factor, float(values[factor]))
    for surface, (factor, value) in u_w_m2k.items():
        yield Promise(factor, surface, _U_WITH_FILM, value, _U_TOLERANCE * value + _U_ROUNDING_W_M2K)
    for factor, (column, relative, absolute) in _GLAZING.items():
        if factor in values:
            value = float(values[factor])
            for window in envelope.wall_windows(edited):
                yield Promise(factor, window.name, column, value, relative * value + absolute)
        elif given := [name for name in _GLAZING if name in values]:
            # Panes that give way to simple glazing must keep the value that was not set.
            for window, rating in glazing.window_ratings(before, envelope.wall_windows(before)).items():
                value = rating.u_w_m2k if factor == "window_u_w_m2k" else rating.shgc
                yield Promise(given[0], window.name, column, value, relative * value + absolute)


def _of_geometry(before: Model, values: Mapping[str, Value]) -> Iterator[Promise]:
    if not values.keys() & {"plan_scale", "orientation_deg"}:
        return
    scale, copies, norths_deg = float(values.get("plan_scale", 1)), zone_copies(before), _norths_deg(before)
    outwards = -1 if is_clockwise(before) else 1
    for surface in before.all(*DETAILED):
        if surface.key("Outside Boundary Condition") != "OUTDOORS":
            continue
        zone, normal = surface.key("Zone Name"), outwards * _area_vector_m2(surface, scale)
        if (area_m2 := float(np.linalg.norm(normal))) < _SMALLEST_CHECKED_M2:
            continue
        if "plan_scale" in values:
            area_m2 *= copies.get(zone, 1)
            tolerance_m2 = _AREA_TOLERANCE * area_m2 + _AREA_ROUNDING_M2
            yield Promise("plan_scale", surface.name, "Gross Area", area_m2, tolerance_m2)
        if "orientation_deg" in values and surface_type(surface) == "WALL" and np.hypot(*normal[:2]) > abs(normal[2]):
            azimuth_deg = degrees(atan2(*normal[:2])) + norths_deg.get(zone, 0) + float(values["orientation_deg"])
            yield Promise("orientation_deg", surface.name, AZIMUTH, azimuth_deg % 360, _AZIMUTH_TOLERANCE_DEG)


def _area_vector_m2(surface: Item, plan_scale: float) -> np.ndarray:
    points = vertices(surface) * (plan_scale, plan_scale, 1)
    points -= points[0]
    return np.cross(points[:-1], points[1:]).sum(axis=0) / 2


def _norths_deg(model: Model) -> dict[str, float]:
    """The clockwise turn that the engine gives to each zone's coordinates."""
    turn_deg = compliance_turn_deg(model)
    if not is_relative(model):
        return dict.fromkeys(model.named("Zone"), turn_deg)
    turn_deg += sum(building.number("North Axis", 0) for building in model.all("Building"))
    return {
        name: turn_deg + zone.number("Direction of Relative North", 0) for name, zone in model.named("Zone").items()
    }
