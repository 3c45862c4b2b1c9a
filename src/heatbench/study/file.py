"""Reading and validating a study file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from heatbench.base.errors import InputError, placed, suggest
from heatbench.base.files import PathLike, home_expanded, typed_path
from heatbench.base.records import Record, Text
from heatbench.base.validation import read_toml, validated
from heatbench.building.catalog import Catalog, built_in_catalog, resolve_building
from heatbench.building.description import FACTOR_NAMES, Building
from heatbench.building.variant import EDIT_NAMES, FieldTarget, Value, Variant
from heatbench.building.vintages import local_year
from heatbench.study.building_list import ListedBuilding, read_building_list
from heatbench.study.climates import StudyClimate, check_climate_keys
from heatbench.study.control import Control
from heatbench.study.factors import MOST_CASES, Factor, Range, levels_of, parse_factor
from heatbench.study.template import Template, template_factors
from heatbench.study.traces import Stress, Traces
from heatbench.weather.climate import ClimateSpec, load_climate
from heatbench.weather.zones import climate_zone

BUILT_IN_FOLDER = Path(__file__).parent / "built_in"

_MOST_CASES_WITH_HOURS = 200_000  # 1.75 billion rows

StudySource = PathLike | Mapping[str, Any]


class Design(Record):
    method: Literal["factorial", "sobol", "adaptive", "table"] = "factorial"
    cases: Text | None = None
    ignore: list[Text] = []
    runs: Annotated[int, Field(ge=1, le=MOST_CASES)] | None = None
    target_cv_rmse_pct: Annotated[float, Field(gt=0)] | None = None

    @field_validator("cases", mode="before")
    @classmethod
    def _path_as_text(cls, cases: Any) -> Any:
        return str(cases) if isinstance(cases, Path) else cases

    @model_validator(mode="after")
    def _options_suit_the_method(self) -> Self:
        if (self.method == "table") != bool(self.cases):
            raise ValueError('method = "table" and cases = "buildings.csv" go together. Give both, or neither.')
        if self.ignore and not self.cases:
            raise ValueError("ignore names columns of the table in cases. Remove it.")
        is_sampled = self.method in ("sobol", "adaptive")
        if not is_sampled and self.runs:
            raise ValueError(f'a {self.method} design runs every combination. Remove runs, or set method = "sobol".')
        if is_sampled and not self.runs:
            raise ValueError(f"a {self.method} design needs a number of runs. Add runs = 200, say.")
        if self.method != "adaptive" and self.target_cv_rmse_pct:
            raise ValueError('only method = "adaptive" stops at a target. Remove target_cv_rmse_pct.')
        return self


class Simulation(Record):
    fidelity: Literal["standard", "reference", "quick"] = "standard"
    hourly: bool = False
    time_limit_s: Annotated[float, Field(gt=0, le=1e6)] | None = None


class StudyFile(Record):
    """The file's keys, as written."""

    name: str = ""
    seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 0
    include: list[str] = []
    climates: dict[str, StudyClimate]
    factors: dict[str, Any] = {}
    design: Design = Design()
    simulation: Simulation = Simulation()
    programs: dict[str, Any] = {}
    envelopes: dict[str, Any] = {}
    template: Template | None = None
    traces: Traces | None = None
    stress: Stress | None = None
    control: Control | None = None

    @field_validator("climates", mode="before")
    @classmethod
    def _records_as_tables(cls, climates: Any) -> Any:
        if not isinstance(climates, Mapping):
            return climates
        return {
            name: entry.model_dump(exclude_defaults=True) if isinstance(entry, ClimateSpec) else entry
            for name, entry in climates.items()
        }

    @field_validator("climates")
    @classmethod
    def _has_a_named_climate(cls, climates: dict[str, StudyClimate]) -> dict[str, StudyClimate]:
        if not climates or not all(name.strip() for name in climates):
            raise ValueError('no climate, or one without a name. Add a line such as Oslo = "oslo.epw".')
        return climates

    @model_validator(mode="after")
    def _adapts_to_engine_runs(self) -> Self:
        if self.design.method == "adaptive" and self.simulation.fidelity == "quick":
            raise ValueError(
                'design.method: an adaptive design scores a surrogate against EnergyPlus, which fidelity = "quick" '
                'does not run. Set method = "sobol", or another fidelity.'
            )
        return self

    @model_validator(mode="after")
    def _suits_the_template(self) -> Self:
        if self.template is None:
            return self
        unused = [key for key in ("include", "programs", "envelopes") if getattr(self, key)]
        if "fidelity" in self.simulation.model_fields_set:
            unused.append("simulation.fidelity")
        if self.design.cases:
            unused.append("design.cases")
        if unused:
            raise ValueError(f"{unused[0]}: applies to generated buildings; a template keeps its own. Remove it.")
        for name in self.template.ddy:
            if name not in self.climates:
                raise ValueError(f"template.ddy.{name}: not one of the climates. {suggest(name, self.climates)}")
        if self.template.ddy and self.template.site == "model":
            raise ValueError('template.ddy: site = "model" keeps the model\'s design days. Remove one of the two.')
        return self


@dataclass(frozen=True)
class Study:
    file: StudyFile
    name: str
    place: str  # starts every error about this study
    folder: Path  # what its paths are relative to
    factors: dict[str, Factor]
    catalog: Catalog
    targets: dict[str, FieldTarget] = field(default_factory=dict)  # of the factors that name a template's field
    listed: Sequence[ListedBuilding] = ()  # the rows of a table design
    weather_dirs: Sequence[PathLike] = ()
    list_account: Sequence[str] = ()  # which columns of a table design were used, and what was assumed
    _zones: dict[str, str] = field(default_factory=dict, repr=False, compare=False)

    def describe(self, climate: str, inputs: Mapping[str, Value], place: str) -> Building | Variant:
        """What is simulated in a climate, given every input that the study sets there."""
        if self.file.template:
            return Variant.of(inputs, self.targets, place)
        zone = "" if local_year(inputs.get("envelope")) is None else self._zone(climate)
        return resolve_building(inputs, self.catalog, place, zone=zone)

    def climate_inputs(self, climate: str) -> dict[str, Value]:
        """The inputs that are fixed for one climate. They replace a single value in [factors]."""
        return self.file.climates[climate].inputs

    def traced(self, entry: Mapping[str, Any], place: str) -> Building | Variant:
        """The building with the entry's inputs, then those fixed for the traces' climates, then the defaults."""
        climates = [name for name in self.traces.climates if name in self.file.climates] or list(self.file.climates)
        first, *others = (
            self.describe(climate, self._single_values | self.climate_inputs(climate) | dict(entry), place)
            for climate in climates
        )
        if isinstance(first, Building) and (shaped := list(first.departures())):
            raise InputError(f"{place}{shaped[0]}: a traced room is part of a plain box. Trace it in another study.")
        for other in others:
            if differing := [name for name, value in first.inputs().items() if other.inputs().get(name) != value]:
                raise InputError(
                    f"{place}{differing[0]}: differs between the climates, but a traced building is the same in all. "
                    "Give it here, or name one climate in traces.climates."
                )
        return first

    @cached_property
    def varied(self) -> list[str]:
        """The inputs that the study sets, and not to one value in every case."""
        given = [*map(self.climate_inputs, self.file.climates), *(row.inputs for row in self.listed)]
        names = dict.fromkeys([*self.factors, *(name for inputs in given for name in inputs)])
        return [name for name in names if name not in self.fixed]

    @cached_property
    def site_inputs(self) -> list[str]:
        """The footprint and the neighbours, if any listed building has them."""
        return list(dict.fromkeys(name for row in self.listed for name in row.site))

    @property
    def case_count(self) -> int:
        """At most: cases that come out alike count once."""
        return _case_count(self.file, self.factors, self.listed)

    @property
    def first_levels(self) -> dict[str, Value]:
        return {name: levels_of(factor)[0] for name, factor in self.factors.items()}

    @cached_property
    def fixed(self) -> dict[str, Value]:
        """The inputs that the study sets to one value in every case."""
        by_climate = {name: self._single_values | self.climate_inputs(name) for name in self.file.climates}
        by_row = (by_climate[climate] | row.inputs for row in self.listed for climate in row.climates)
        settings = by_row if self.listed else iter(by_climate.values())
        shared = dict(next(settings))
        for inputs in settings:
            shared = {name: value for name, value in shared.items() if inputs.get(name) == value}
        if local_year(shared.get("envelope")) is not None:
            del shared["envelope"]
        return shared

    @property
    def _single_values(self) -> dict[str, Value]:
        return {name: levels_of(factor)[0] for name, factor in self.factors.items() if not _varies(factor)}

    def _zone(self, climate: str) -> str:
        if climate not in self._zones:
            spec, seed = self.file.climates[climate].as_built_for(), self.file.seed
            with placed(f"{self.place}climates.{climate}: "):
                weather = load_climate(spec, relative_to=self.folder, weather_dirs=self.weather_dirs, seed=seed)
            self._zones[climate] = climate_zone(weather)
        return self._zones[climate]

    @property
    def traces(self) -> Traces:
        """The [traces] table, or its defaults."""
        return self.file.traces or Traces()


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob("*.toml"))


def load_study(source: StudySource, weather_dirs: Sequence[PathLike] = ()) -> Study:
    """The study in a file, of a built-in name, or given as the file's content in a dict."""
    if isinstance(source, Mapping):
        return _from_content(source, "study", "study: ", Path(), weather_dirs)
    path = home_expanded(source)
    if not path.is_file():
        if str(source) not in built_in_names():
            raise InputError(
                f"{source}: no such study file. Check the path, or use a built-in study: {', '.join(built_in_names())}."
            )
        path = BUILT_IN_FOLDER / f"{source}.toml"
    return _from_content(read_toml(path), path.stem, f"{source}: ", path.parent, weather_dirs)


def _from_content(
    content: Mapping[str, Any], default_name: str, place: str, folder: Path, weather_dirs: Sequence[PathLike]
) -> Study:
    check_climate_keys(content.get("climates"), EDIT_NAMES if content.get("template") else FACTOR_NAMES, place)
    file = validated(StudyFile, content, place)
    factors, targets = template_factors(file.factors, place) if file.template else (_inputs(file.factors, place), {})
    listed: list[ListedBuilding] = []
    account: list[str] = []
    if file.design.cases:
        storeys = levels_of(factors["storeys"])[0] if "storeys" in factors else None
        cases_file = folder / typed_path(file.design.cases)
        listed, account = read_building_list(cases_file, file.climates, file.design.ignore, storeys)
    _check_overlaps(file, factors, listed, place)
    _check_size(file, factors, listed, place)
    catalog = built_in_catalog()
    for path in (folder / typed_path(included) for included in file.include):
        catalog = catalog.extended(read_toml(path), f"{path}: ")
    catalog = catalog.extended({"programs": file.programs, "envelopes": file.envelopes}, place)
    name = file.name or default_name
    return Study(file, name, place, folder, factors, catalog, targets, listed, weather_dirs, account)


def _inputs(entries: Mapping[str, Any], place: str) -> dict[str, Factor]:
    factors = {}
    for name, entry in entries.items():
        if name not in FACTOR_NAMES:
            raise InputError(f"{place}factors.{name}: unknown input. {suggest(name, FACTOR_NAMES)}")
        factors[name] = parse_factor(entry, f"{place}factors.{name}", whole=name == "storeys")
    return factors


def _varies(factor: Factor) -> bool:
    return isinstance(factor, Range) or len(factor) > 1


def _check_overlaps(
    file: StudyFile, factors: Mapping[str, Factor], listed: Sequence[ListedBuilding], place: str
) -> None:
    """A climate or a row may replace a factor's single value, but not its levels, which would go unused."""
    varied = [name for name, factor in factors.items() if _varies(factor)]
    givers = [(f"{place}climates.{name}.", climate.inputs) for name, climate in file.climates.items()]
    for where, inputs in (*givers, *((f"{row.place}: ", row.inputs) for row in listed)):
        for name in varied:
            if name in inputs:
                raise InputError(f"{where}{name}: given here and varied in [factors]. Remove one of the two.")
    if file.template:
        # An edit has no default, so the corpus could not say what the other climates have.
        edits = {name for climate in file.climates.values() for name in climate.inputs} - factors.keys()
        for where, inputs in givers:
            if lacking := sorted(edits - inputs.keys()):
                raise InputError(f"{where}{lacking[0]}: missing, though another climate has it. Add it.")


def _check_size(file: StudyFile, factors: Mapping[str, Factor], listed: Sequence[ListedBuilding], place: str) -> None:
    if file.design.runs and file.design.runs < len(file.climates):
        raise InputError(f"{place}design.runs: fewer runs than climates. Raise it to {len(file.climates)}.")
    for name, factor in factors.items():
        if not file.design.runs and isinstance(factor, Range) and factor.levels is None:
            raise InputError(f"{place}factors.{name}: a {file.design.method} design needs levels. Add levels = 5, say.")
    cases = _case_count(file, factors, listed)
    if cases > MOST_CASES:
        raise InputError(
            f"{place}factors: {cases:,} cases are more than the limit of {MOST_CASES:,}. "
            'Use fewer levels, or method = "sobol" with a number of runs.'
        )
    if file.simulation.hourly and cases > _MOST_CASES_WITH_HOURS:
        raise InputError(
            f"{place}simulation.hourly: the hours of {cases:,} cases are more than the limit of "
            f"{_MOST_CASES_WITH_HOURS:,}. Use fewer cases, or remove it."
        )


def _case_count(file: StudyFile, factors: Mapping[str, Factor], listed: Sequence[ListedBuilding]) -> int:
    counts = ((factor.levels or 2) if isinstance(factor, Range) else len(factor) for factor in factors.values())
    settings = sum(len(row.climates) for row in listed) or len(file.climates)
    return file.design.runs or settings * prod(counts)
