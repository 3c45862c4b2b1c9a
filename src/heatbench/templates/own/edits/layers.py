"""The layers of opaque constructions, and copies of them with other insulation."""

from collections.abc import Sequence
from zlib import crc32

from heatbench.base.errors import InputError
from heatbench.templates.own.model import Item, Model
from heatbench.templates.own.zones import layer_names

# Our assumptions. They keep carpets and timber from passing for insulation.
LEAST_INSULATION_M2K_W = 0.3
_MOST_CONDUCTIVE_INSULATION_W_MK = 0.1
# A ceiling tile can pass both of those tests, but not this one.
CLEAR_INSULATION_M2K_W = 0.5
THINNEST_LAYER_M2K_W = 0.001
_GREEN_ROOF = "Material:RoofVegetation"
_OPAQUE = ("Material", "Material:NoMass", "Material:AirGap", _GREEN_ROOF)
_FINISH = ("Thermal Absorptance", "Solar Absorptance", "Visible Absorptance")
_MOST_LAYERS = 10
_HEAT_SOURCE = "ConstructionProperty:InternalHeatSource"


def resistance_m2k_w(layer: Item) -> float:
    if layer.kind == _GREEN_ROOF:
        return layer.number("Thickness", 0.1) / layer.number("Conductivity", 0.35)  # the dictionary's defaults
    if layer.kind == "Material":
        return layer.number("Thickness") / layer.number("Conductivity")
    return layer.number("Thermal Resistance")


def insulation_of(layers: Sequence[Item]) -> list[Item]:
    """The layers that are clearly insulation; failing those, the thin ones that may be."""
    possible = [layer for layer in layers if _may_insulate(layer)]
    return [layer for layer in possible if resistance_m2k_w(layer) >= CLEAR_INSULATION_M2K_W] or possible


class Constructions:
    """A model's constructions. Changes are made on copies, since partitions may share the originals."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._constructions, self._materials = model.named("Construction"), model.named(*_OPAQUE)

    def layers(self, surface: Item) -> list[Item]:
        """From outside to inside. Empty if any is not an opaque material."""
        names = layer_names(self._constructions.get(surface.key("Construction Name")))
        return [self._materials[name] for name in names] if self._materials.keys() >= set(names) else []

    def scale_insulation(self, surface: Item, scale: float) -> None:
        layers = self.layers(surface)
        insulation = insulation_of(layers)
        self._rebuild(surface, [self._scaled(layer, scale) if layer in insulation else layer for layer in layers])

    def add_insulation(self, surface: Item, added_m2k_w: float, mirrored: bool) -> None:
        """Behind the cladding, if there is any. `mirrored` is for the far side of a surface between two zones."""
        layers = self.layers(surface)[:: -1 if mirrored else 1]
        if len(layers) == _MOST_LAYERS or self._referring(surface.key("Construction Name"), _HEAT_SOURCE):
            raise InputError(
                f"the construction {surface['Construction Name']!r} has a heat source or no room for a layer. "
                "Vary its materials' fields."
            )
        outer = layers[0]
        name = _derived_name(f"Insulation at {outer.name}", added_m2k_w)
        if name.upper() not in self._materials:
            # The layer may become the outermost, and must not change how the surface takes sun and wind.
            finish = [outer[field] for field in _FINISH] if outer.kind != "Material:AirGap" else []
            roughness = (outer["Roughness"] if finish else "") or "MediumRough"
            self._materials[name.upper()] = self._model.add("Material:NoMass", name, roughness, added_m2k_w, *finish)
        layers.insert(1 if len(layers) > 1 or outer.kind == _GREEN_ROOF else 0, self._materials[name.upper()])
        self._rebuild(surface, layers[:: -1 if mirrored else 1])

    def _scaled(self, layer: Item, scale: float) -> Item:
        # Named after what it is, so that the two sides of a surface get the same material.
        name = _derived_name(layer.name, scale * resistance_m2k_w(layer))
        if name.upper() not in self._materials:
            copy = self._materials[name.upper()] = self._model.add_copy(layer, name)
            copy.multiply("Thickness" if layer.kind == "Material" else "Thermal Resistance", scale)
            for properties in self._model.all("MaterialProperty:*"):
                if properties.kind == "MaterialProperty:VariableAbsorptance":
                    if properties.key("Reference Material Name") == layer.name.upper():
                        self._model.add_copy(properties, name)["Reference Material Name"] = name
                elif properties.name.upper() == layer.name.upper():
                    self._model.add_copy(properties, name)
        return self._materials[name.upper()]

    def _rebuild(self, surface: Item, layers: list[Item]) -> None:
        original = surface["Construction Name"]
        name = _derived_name(original, sum(map(resistance_m2k_w, layers)), layers[0].name)
        if name.upper() not in self._constructions:
            self._constructions[name.upper()] = self._model.add("Construction", name, *(item.name for item in layers))
            for item in self._referring(original, _HEAT_SOURCE, "SurfaceProperty:HeatTransferAlgorithm:Construction"):
                self._model.add_copy(item, name)["Construction Name"] = name
        surface["Construction Name"] = name

    def _referring(self, construction: str, *kinds: str) -> list[Item]:
        return [item for item in self._model.all(*kinds) if item.key("Construction Name") == construction.upper()]


def _derived_name(original: str, resistance_m2k_w: float, outer_layer: str = "") -> str:
    # The engine's names end at 100 characters, so a checksum tells long ones apart.
    checksum = crc32(f"{original}{resistance_m2k_w:.7f}{outer_layer}".upper().encode())
    return f"{original[:60]} R{resistance_m2k_w:.3f} {checksum:08x}"


def _may_insulate(layer: Item) -> bool:
    if layer.kind == "Material" and layer.number("Conductivity") > _MOST_CONDUCTIVE_INSULATION_W_MK:
        return False
    return layer.kind in ("Material", "Material:NoMass") and resistance_m2k_w(layer) >= LEAST_INSULATION_M2K_W
