"""Named programs and envelopes, and the defaults that they give to a building."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from heatbench.base.errors import InputError, suggest
from heatbench.base.records import Record
from heatbench.base.validation import read_toml, validated
from heatbench.building.description import INPUT_NAMES, Building, Envelope, Program

DATA_FOLDER = Path(__file__).parent / "data"

# Our assumptions, but for the window ratio and the activity: those are the paper's reference case.
DEFAULTS: dict[str, Any] = {
    "function": "office",
    "envelope": "cold-2015",
    "floor_area_m2": 3000.0,
    "wwr": 0.25,
    "activity_w": 100.0,
    "aspect_ratio": 1.5,
    "orientation_deg": 0.0,
    "perimeter_depth_m": 4.57,
    "heat_recovery_fraction": 0.0,
    "heating_start": "01-01",
    "heating_end": "12-31",
}
_BASES = {"programs": "function", "envelopes": "envelope"}


class Catalog(Record):
    programs: dict[str, Program] = {}
    envelopes: dict[str, Envelope] = {}

    def extended(self, tables: Mapping[str, Any], place: str) -> "Catalog":
        """This catalog with the `[programs.NAME]` and `[envelopes.NAME]` tables of a TOML file."""
        content = self.model_dump()
        for kind, entries in tables.items():
            if kind not in _BASES:
                raise InputError(f"{place}{kind}: unknown key. {suggest(kind, _BASES)}")
            if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
                raise InputError(f"{place}{kind}: not a set of tables. Write [{kind}.NAME] above the values.")
            for name, entry in entries.items():
                content[kind][name] = _with_base(entry, content[kind], f"{place}{kind}.{name}.based_on")
        return validated(Catalog, content, place)


def _with_base(entry: Mapping[str, Any], known: Mapping[str, Any], place: str) -> dict[str, Any]:
    base = known[_known_name(entry["based_on"], known, place)] if "based_on" in entry else {}
    merged = base | {key: value for key, value in entry.items() if key not in ("based_on", "source")}
    if isinstance(entry.get("schedules"), dict):
        merged["schedules"] = base.get("schedules", {}) | entry["schedules"]
    return merged


def _known_name(name: object, known: Iterable[str], place: str) -> str:
    if isinstance(name, str) and name in known:
        return name
    for candidate in known:
        if candidate.casefold() == str(name).strip().casefold():
            return candidate
    raise InputError(f"{place}: {name!r} is not known. {suggest(name, known)}")


@cache
def built_in_catalog() -> Catalog:
    catalog = Catalog()
    for path in sorted(DATA_FOLDER.glob("*.toml")):
        catalog = catalog.extended(read_toml(path), f"{path}: ")
    return catalog


def default_storeys(floor_area_m2: float) -> int:
    """Our assumption: 1 storey at 100 m2, 6 at 10,000 m2 and 16 at 100,000 m2."""
    return max(1, round((floor_area_m2 / 100) ** 0.4))


def resolve_building(given: Mapping[str, Any], catalog: Catalog | None = None, place: str = "") -> Building:
    """The building that has the `given` inputs and defaults for the rest. Errors start with `place`."""
    catalog = catalog or built_in_catalog()
    for name in given.keys() - INPUT_NAMES:
        raise InputError(f"{place}{name}: unknown input. {suggest(name, INPUT_NAMES)}")
    chosen = DEFAULTS | dict(given)
    chosen["function"] = _known_name(chosen["function"], catalog.programs, f"{place}function")
    chosen["envelope"] = _known_name(chosen["envelope"], catalog.envelopes, f"{place}envelope")
    values = vars(catalog.programs[chosen["function"]]) | vars(catalog.envelopes[chosen["envelope"]]) | chosen
    try:
        if "storeys" not in given:
            values["storeys"] = default_storeys(max(float(values["floor_area_m2"]), 0))
        _fit_setbacks(values, given, catalog.programs[chosen["function"]])
    except (TypeError, ValueError, OverflowError):
        values.setdefault("storeys", 1)  # validation below names the value that is not a number
    return validated(Building, values, place)


def _fit_setbacks(values: dict[str, Any], given: Mapping[str, Any], program: Program) -> None:
    """A default setback never crosses its set point, and a program without one follows the set point."""
    for mode, keep in (("heating", min), ("cooling", max)):
        setpoint, setback = f"{mode}_setpoint_c", f"{mode}_setback_c"
        if setback not in given:
            has_setback = getattr(program, setback) != getattr(program, setpoint)
            values[setback] = keep(values[setback], float(values[setpoint])) if has_setback else values[setpoint]
