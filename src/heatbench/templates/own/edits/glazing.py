"""Setting the U-value and solar heat gain of the walls' windows, whether of simple glazing or built of panes."""

from zlib import crc32

from heatbench.base.errors import InputError
from heatbench.templates.own.edits.envelope import refuse_switched_constructions, wall_windows
from heatbench.templates.own.model import GlazingRating, Item, Model
from heatbench.templates.own.zones import layer_names

FACTORS = ("window_u_w_m2k", "window_shgc")
PANES_AND_GAPS = (
    *("WindowMaterial:Glazing", "WindowMaterial:Glazing:RefractionExtinctionMethod"),
    *("WindowMaterial:Gas", "WindowMaterial:GasMixture"),
)
_SIMPLE = "WindowMaterial:SimpleGlazingSystem"
_SHADED = "Construction with Shading Name"
_INSTEAD = "Vary a field of its materials, or the windows' Construction Name."


def set_glazing(model: Model, value: float, field: str) -> None:
    if not (windows := wall_windows(model)):
        raise InputError("the model's walls have no window. Leave this factor out.")
    refuse_switched_constructions(model, windows)
    for control in model.all("WindowShadingControl"):
        if control.key("Shading Type") == "SWITCHABLEGLAZING":
            raise InputError(f"{control} switches between two glazings, so there is no one value to set. Vary a field.")
    _replace_panes(model, windows)
    constructions, simple = model.named("Construction"), model.named(_SIMPLE)
    for window in windows:
        layers = simple.keys() & layer_names(constructions.get(window.key("Construction Name")))
        if not layers:
            raise InputError(
                f"the window construction {window['Construction Name']!r} is neither simple glazing nor plain panes "
                f"and gaps, so it has no one value to set. {_INSTEAD}"
            )
        for name in layers:
            if simple[name].number(field) != value:
                simple[name][field] = value


def pane_contents(model: Model) -> dict[str, str]:
    """For each construction of panes and gaps alone, by its name in capitals: all that its layers' objects hold."""
    materials, contents = model.named(*PANES_AND_GAPS), {}
    for name, construction in model.named("Construction").items():
        if (layers := layer_names(construction)) and materials.keys() >= set(layers):
            contents[name] = repr([(materials[layer].kind, materials[layer].values) for layer in layers])
    return contents


def window_ratings(model: Model, windows: list[Item]) -> dict[Item, GlazingRating]:
    """Of those windows that are built of panes."""
    contents, ratings = pane_contents(model), {}
    for window in windows:
        if content := contents.get(window.key("Construction Name")):
            if content not in model.glazing_ratings:
                raise InputError(
                    f"replaces the panes of {window['Construction Name']!r}, and would undo the factor that edits "
                    "them. Leave one of the two out."
                )
            ratings[window] = model.glazing_ratings[content]
    return ratings


def _replace_panes(model: Model, windows: list[Item]) -> None:
    """By simple glazing of the same rating. On copies, since skylights and inner windows may share the originals."""
    ratings = window_ratings(model, windows)
    of_window = {window.name.upper(): window.key("Construction Name") for window in ratings}
    for item in model.all("WindowProperty:AirflowControl", "WindowProperty:StormWindow"):
        if item.name.upper() in of_window:
            raise InputError(f"{item} needs the window's separate panes. {_INSTEAD}")
    constructions, simple_names = model.named("Construction"), {}
    for window, rating in ratings.items():
        if (original := window.key("Construction Name")) not in simple_names:
            simple_names[original] = name = _simple_name(original)
            model.add(_SIMPLE, name, *rating)
            model.add("Construction", name, name)
        window["Construction Name"] = simple_names[original]
    for control in model.all("WindowShadingControl"):
        controlled = {of_window.get(name.upper(), "") for name in control.values[len(control.schema.fields) :] if name}
        if not any(controlled):
            continue
        if control.key("Shading Type") in ("BETWEENGLASSSHADE", "BETWEENGLASSBLIND"):
            raise InputError(f"{control} puts a shade between the panes, which it needs. {_INSTEAD}")
        if shaded := constructions.get(control.key(_SHADED)):
            if len(controlled) > 1:
                raise InputError(
                    f"{control} also shades skylights or other glazing. Give those a control of their own."
                )
            (original,) = controlled
            control[_SHADED] = _shaded_copy(model, shaded, constructions[original], simple_names[original])


def _shaded_copy(model: Model, shaded: Item, bare: Item, simple_name: str) -> str:
    name, panes = _simple_name(f"{shaded.name} on {bare.name}"), layer_names(bare)
    if name.upper() not in model.named("Construction"):
        layers = (simple_name if layer in panes else layer for layer in layer_names(shaded))
        model.add("Construction", name, *dict.fromkeys(layers))
    return name


def _simple_name(original: str) -> str:
    # The engine's names end at 100 characters, so a checksum tells long ones apart.
    return f"{original[:70]} simple {crc32(original.upper().encode()):08x}"
