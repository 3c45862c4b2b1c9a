"""What several edits need to know about a model's zones and surfaces."""

import numpy as np
from numpy.typing import NDArray

from heatbench.base.errors import InputError
from heatbench.templates.own.model import Item, Model, as_number, as_text

DETAILED = ("BuildingSurface:Detailed", "Wall:Detailed", "RoofCeiling:Detailed", "Floor:Detailed")
OPENING = "FenestrationSurface:Detailed"
# Given by a corner, a direction and two lengths.
RECTANGULAR = (
    *("Wall:Exterior", "Wall:Adiabatic", "Wall:Underground", "Wall:Interzone", "Roof", "Ceiling:*"),
    *("Floor:GroundContact", "Floor:Adiabatic", "Floor:Interzone"),
    *("Window", "Door", "GlazedDoor", "Window:Interzone", "Door:Interzone", "GlazedDoor:Interzone"),
)
_FIRST_VERTEX = "Vertex 1 X-coordinate"


def require_vertices(model: Model, *also: str) -> None:
    if others := model.all(*RECTANGULAR, *also):
        raise InputError(
            f"needs surfaces that are given by their vertices, and {others[0]} is not. "
            "Convert the model's geometry to the Detailed objects, or leave this factor out."
        )


def vertices(item: Item) -> NDArray[np.float64]:
    numbers = [as_number(text) for text in item.values[item.place(_FIRST_VERTEX) :] if text]
    if None in numbers or len(numbers) < 9 or len(numbers) % 3:
        raise InputError(f"{item}: its vertices are not three or more sets of three numbers. Correct the model.")
    return np.array(numbers).reshape(-1, 3)


def set_vertices(item: Item, points: NDArray[np.float64]) -> None:
    first = item.place(_FIRST_VERTEX)
    item.put(first - 1, len(points))
    item.values[first:] = [as_text(round(value, 7)) for value in points.ravel().tolist()]


def conditioned_zones(model: Model) -> set[str]:
    """The zones that have HVAC equipment, by their names in capitals."""
    zone_of_space = {name: space.key("Zone Name") for name, space in model.named("Space").items()}
    equipped = model.named("ZoneHVAC:EquipmentConnections", "SpaceHVAC:EquipmentConnections", "HVACTemplate:Zone:*")
    return {zone_of_space.get(name, name) for name in equipped} | set(equipped)


def zones_by_name(model: Model) -> dict[str, list[str]]:
    """The zones that the name of a zone, a space or a list of either stands for. All names are in capitals."""
    zone_of_space = {name: space.key("Zone Name") for name, space in model.named("Space").items()}
    zones = {name: [zone] for name, zone in zone_of_space.items()}
    for name, listed in model.named("SpaceList").items():
        zones[name] = [*dict.fromkeys(zone_of_space.get(space, space) for space in map(str.upper, listed.values[1:]))]
    for name, listed in model.named("ZoneList").items():
        zones[name] = [zone.upper() for zone in listed.values[1:] if zone]
    return zones | {name: [name] for name in model.named("Zone")}


def actuators(model: Model, *component_types: str) -> list[Item]:
    """The handles by which the model's own programs override components of these types."""
    wanted = {kind.upper() for kind in component_types}
    return [
        item for item in model.all("EnergyManagementSystem:Actuator") if item.key("Actuated Component Type") in wanted
    ]


def is_clockwise(model: Model) -> bool:
    return any(rules.key("Vertex Entry Direction") == "CLOCKWISE" for rules in model.all("GlobalGeometryRules"))


def is_relative(model: Model) -> bool:
    """Whether vertices are given from their zone's origin."""
    return any(rules.key("Coordinate System") == "RELATIVE" for rules in model.all("GlobalGeometryRules"))


def compliance_turn_deg(model: Model) -> float:
    """The clockwise turn that the engine adds to the whole building, in any coordinate system."""
    return sum(item.number("Building Rotation", 0) for item in model.all("Compliance:Building"))


def layer_names(construction: Item | None) -> list[str]:
    """From outside to inside, in capitals."""
    return [name.upper() for name in construction.values[1:] if name] if construction else []


def zone_copies(model: Model) -> dict[str, float]:
    """How many zones each one stands for."""
    copies = {name: zone.number("Multiplier", 1) for name, zone in model.named("Zone").items()}
    lists = model.named("ZoneList")
    for group in model.all("ZoneGroup"):
        if listed := lists.get(group.key("Zone List Name")):
            for name in copies.keys() & map(str.upper, listed.values[1:]):
                copies[name] *= group.number("Zone List Multiplier", 1)
    return copies


def surface_type(surface: Item) -> str:
    """WALL, ROOF, CEILING or FLOOR."""
    if surface.kind == DETAILED[0]:
        return surface.key("Surface Type")
    return {"Wall:Detailed": "WALL", "RoofCeiling:Detailed": "ROOF", "Floor:Detailed": "FLOOR"}[surface.kind]
