"""Turning a model and scaling its plan."""

import numpy as np

from heatbench.templates.own.model import Model
from heatbench.templates.own.zones import (
    DETAILED,
    OPENING,
    compliance_turn_deg,
    require_vertices,
    set_vertices,
    vertices,
)

_WITH_VERTICES = (*DETAILED, OPENING, "Shading:Site:Detailed", "Shading:Building:Detailed", "Shading:Zone:Detailed")
_COORDINATES: dict[str, tuple[str, ...]] = {
    "Zone": ("X Origin", "Y Origin"),
    "Daylighting:ReferencePoint": ("X-Coordinate", "Y-Coordinate"),
}
# What goes with the facade, and what with the floor. Loads given for a whole zone keep their density.
_WITH_LENGTH = {
    "Construction:FfactorGroundFloor": ("PerimeterExposed",),
    "SurfaceProperty:ExposedFoundationPerimeter": ("Total Exposed Perimeter",),
    "Shading:Overhang": ("Left extension", "Right extension", "Depth"),
    "Shading:Overhang:Projection": ("Left extension", "Right extension", "Depth"),
    "Shading:Fin": ("Left Extension", "Left Depth", "Right Extension", "Right Depth"),
    "Shading:Fin:Projection": ("Left Extension", "Right Extension"),  # its depth follows the window's width
    "ZoneInfiltration:DesignFlowRate": ("Design Flow Rate",),
    "ZoneInfiltration:EffectiveLeakageArea": ("Effective Air Leakage Area",),
    "ZoneInfiltration:FlowCoefficient": ("Flow Coefficient",),
}
_WITH_AREA = {
    "Zone": ("Volume", "Floor Area"),
    "Space": ("Volume", "Floor Area"),
    "Construction:FfactorGroundFloor": ("Area",),
    "InternalMass": ("Surface Area",),
    "People": ("Number of People",),
    "Lights": ("Lighting Level",),
    **{f"{kind}Equipment": ("Design Level",) for kind in ("Electric", "Gas", "HotWater", "Steam", "Other")},
    "DesignSpecification:OutdoorAir": ("Outdoor Air Flow per Zone",),
    "HVACTemplate:Zone:*": ("Outdoor Air Flow Rate per Zone",),
    "ZoneVentilation:DesignFlowRate": ("Design Flow Rate",),
    "ZoneMixing": ("Design Flow Rate",),
    "ZoneCrossMixing": ("Design Flow Rate",),
    "Fan:ZoneExhaust": ("Maximum Flow Rate",),
    "WaterUse:Equipment": ("Peak Flow Rate",),
}
_UNITS_OF_SIZE = ("W", "W/K", "m3/s", "kg/s")


def turn(model: Model, clockwise_deg: float) -> None:
    """Turn the building, with its own shading, from the direction that it has."""
    if not clockwise_deg % 360:
        return
    systems = {value.upper() for rules in model.all("GlobalGeometryRules") for value in rules.values[2:]}
    buildings = model.all("Building")
    if buildings and not systems & {"WORLD", "ABSOLUTE"}:
        buildings[0]["North Axis"] = (buildings[0].number("North Axis", 0) + clockwise_deg) % 360
    else:
        # World coordinates ignore the north axis, but not this.
        model.replace("Compliance:Building", (compliance_turn_deg(model) + clockwise_deg) % 360)


def scale_plan(model: Model, scale: float) -> None:
    from geomeppy.recipes import scale_coords

    require_vertices(model, "Shading:Site", "Shading:Building")
    if scale == 1:
        return
    for item in model.all(*_WITH_VERTICES):
        scaled = scale_coords(vertices(item).tolist(), scale, "xy")
        set_vertices(item, np.array([tuple(point) for point in scaled]))
    for kind, fields in _COORDINATES.items():
        for item in model.all(kind):
            for field in fields:
                item[field] = item.number(field, 0) * scale
    for fields_of_kind, factor in ((_WITH_LENGTH, scale), (_WITH_AREA, scale**2)):
        for kind, fields in fields_of_kind.items():
            for item in model.all(kind):
                for field in fields:
                    item.multiply(field, factor)
    _scale_fixed_sizes(model, scale**2)


def _scale_fixed_sizes(model: Model, factor: float) -> None:
    """Equipment that the engine could have sized, but that the model fixes, must keep up with the loads."""
    for kind, schema in model.schemas.items():
        for field in schema.fields:
            is_size = "Autosize" in field.words and field.unit in _UNITS_OF_SIZE
            if is_size and field.name not in _WITH_AREA.get(schema.kind, ()):
                for item in model.all(kind):
                    item.multiply(field.name, factor)
