"""Named programs and envelopes, and the defaults that they give to a building."""

import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import field_validator

from heatbench.base.errors import InputError, placed, suggest
from heatbench.base.records import Record
from heatbench.base.validation import validated
from heatbench.building.description import (
    FACADE_WWR_NAMES,
    FACTOR_NAMES,
    SITE_NAMES,
    Building,
    Envelope,
    Program,
    SurveyedBuilding,
)
from heatbench.building.presets import EnvelopePreset, ProgramPreset
from heatbench.building.vintages import local_preset, local_year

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
# Other inputs' defaults follow these, besides the function, the envelope and the floor area.
LEADING_INPUTS = ("wwr", "storey_height_m", "outdoor_air_l_s_m2", "heating_setpoint_c", "cooling_setpoint_c")
_ALL_NAMES = frozenset((*FACTOR_NAMES, *SITE_NAMES))
_AREA_TOLERANCE = 0.01
_BASES = {"programs": "function", "envelopes": "envelope"}
# An entry that gives a value does not inherit the rule that would replace it.
_RULE_FOR = {
    "window_u_w_m2k": "window_steps",
    "infiltration_l_s_m2": "home_infiltration_l_s_m2",
    "outdoor_air_l_s_m2": "air_follows_envelope",
    "outdoor_air_l_s_person": "air_follows_envelope",
}


class Catalog(Record):
    programs: dict[str, ProgramPreset] = {}
    envelopes: dict[str, EnvelopePreset] = {}

    @field_validator("programs")
    @classmethod
    def _marks_homes(cls, programs: dict[str, ProgramPreset]) -> dict[str, ProgramPreset]:
        """A catalog stored by 0.1.0 does not say that `residential` is a home."""
        home = programs.get("residential")
        if home is None or "is_home" in home.model_fields_set:
            return programs
        follows = "air_follows_envelope" not in home.model_fields_set or home.air_follows_envelope
        return programs | {"residential": home.model_copy(update={"is_home": True, "air_follows_envelope": follows})}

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
    replaced = {_RULE_FOR[key] for key in entry if key in _RULE_FOR}
    merged = {key: value for key, value in base.items() if key not in replaced}
    if "air_follows_envelope" in replaced:
        merged["air_follows_envelope"] = False
    merged |= {key: value for key, value in entry.items() if key not in ("based_on", "source")}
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
        catalog = catalog.extended(tomllib.loads(path.read_text(encoding="utf-8")), f"{path}: ")
    return catalog


def default_storeys(floor_area_m2: float) -> int:
    """Our assumption: 1 storey at 100 m2, 6 at 10,000 m2 and 16 at 100,000 m2."""
    return max(1, round((floor_area_m2 / 100) ** 0.4))


def resolve_building(
    given: Mapping[str, Any], catalog: Catalog | None = None, place: str = "", *, zone: str = ""
) -> Building:
    """The building that has the `given` inputs and defaults for the rest. Errors start with `place`.

    An envelope `local-YEAR` needs the climate's `zone`, from `heatbench.weather.zones.climate_zone`.
    """
    catalog = catalog or built_in_catalog()
    if unknown := [name for name in given if name not in _ALL_NAMES]:
        raise InputError(f"{place}{unknown[0]}: unknown input. {suggest(unknown[0], FACTOR_NAMES)}")
    chosen = DEFAULTS | dict(given)
    chosen["function"] = _known_name(chosen["function"], catalog.programs, f"{place}function")
    program = catalog.programs[chosen["function"]]
    if (year := local_year(chosen["envelope"])) is not None and chosen["envelope"] not in catalog.envelopes:
        chosen["envelope"] = local_preset(
            year, zone, catalog.envelopes, is_home=program.is_home, place=f"{place}envelope"
        )
    chosen["envelope"] = _known_name(chosen["envelope"], catalog.envelopes, f"{place}envelope")
    envelope = catalog.envelopes[chosen["envelope"]]
    values = {name: getattr(program, name) for name in Program.model_fields}
    values |= {name: getattr(envelope, name) for name in Envelope.model_fields} | chosen
    try:
        if given.get("footprint_wkt"):
            with placed(place):
                _fit_to_footprint(values, given)
        elif "storeys" not in given:
            storeys = default_storeys(max(float(values["floor_area_m2"]), 0))
            values["storeys"] = min(storeys, program.most_default_storeys or storeys)
        mean_wwr = _fit_facades(values)
        if "window_u_w_m2k" not in given:
            values["window_u_w_m2k"] = envelope.window_u_at(mean_wwr)
        if program.air_follows_envelope and "outdoor_air_l_s_m2" not in given:
            _fit_home_air(values, given, envelope)
        _fit_setbacks(values, given, program)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        values.setdefault("storeys", 1)  # validation below names the value that is not a number
    return validated(SurveyedBuilding if given.get("footprint_wkt") else Building, values, place)


def _fit_to_footprint(values: dict[str, Any], given: Mapping[str, Any]) -> None:
    from heatbench.building.footprints.outlines import read_outline

    for name, default in (("shape", "rectangle"), ("aspect_ratio", DEFAULTS["aspect_ratio"])):
        if given.get(name, default) != default:
            raise InputError(f"{name}: the footprint gives the plan. Remove one of the two.")
    if "storeys" not in given:
        raise InputError("storeys: missing, and a footprint needs it. Give it.")
    area_m2 = round(read_outline(given["footprint_wkt"]).area * float(given["storeys"]), 3)
    if abs(float(given.get("floor_area_m2", area_m2)) - area_m2) > _AREA_TOLERANCE * area_m2:
        raise InputError(f"floor_area_m2: the footprint and its storeys give {area_m2:g}. Leave it out.")
    values["floor_area_m2"] = area_m2


def _fit_facades(values: dict[str, Any]) -> float:
    """The facades' mean window ratio. One that only repeats `wwr` is dropped, so the building is the same case."""
    wwr = float(values["wwr"])
    ratios = {name: float(values[name]) for name in FACADE_WWR_NAMES if values.get(name) is not None}
    for name in (name for name, ratio in ratios.items() if ratio == wwr):
        del values[name]
    return round(fmean(ratios.get(name, wwr) for name in FACADE_WWR_NAMES), 12) if ratios else wwr


def _fit_home_air(values: dict[str, Any], given: Mapping[str, Any], envelope: EnvelopePreset) -> None:
    """A code's air change is all the air that enters a home, so a public building's leakage is not added."""
    if envelope.home_air_changes_per_h is not None:
        litres_m2 = 1000 * float(values["storey_height_m"])
        values["outdoor_air_l_s_m2"] = round(envelope.home_air_changes_per_h * litres_m2 / 3600, 2)
    if envelope.home_infiltration_l_s_m2 is not None and "infiltration_l_s_m2" not in given:
        values["infiltration_l_s_m2"] = envelope.home_infiltration_l_s_m2


def _fit_setbacks(values: dict[str, Any], given: Mapping[str, Any], program: Program) -> None:
    """A default setback never crosses its set point, and a program without one follows the set point."""
    for mode, keep in (("heating", min), ("cooling", max)):
        setpoint, setback = f"{mode}_setpoint_c", f"{mode}_setback_c"
        if setback not in given:
            has_setback = getattr(program, setback) != getattr(program, setpoint)
            values[setback] = keep(values[setback], float(values[setpoint])) if has_setback else values[setpoint]
