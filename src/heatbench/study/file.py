"""Reading and validating a study file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from heatbench.base.errors import InputError, suggest
from heatbench.base.files import PathLike, typed_path
from heatbench.base.records import Record
from heatbench.base.validation import read_toml, validated
from heatbench.building.catalog import Catalog, built_in_catalog, resolve_building
from heatbench.building.description import INPUT_NAMES, Building
from heatbench.building.variant import FieldTarget, Value, Variant
from heatbench.study.factors import MOST_CASES, Factor, Range, levels_of, parse_factor
from heatbench.study.template import Template, template_factors
from heatbench.study.traces import Stress, Traces
from heatbench.weather.climate import ClimateSpec

BUILT_IN_FOLDER = Path(__file__).parent / "built_in"

StudySource = PathLike | Mapping[str, Any]


class Design(Record):
    method: Literal["factorial", "sobol", "adaptive"] = "factorial"
    runs: Annotated[int, Field(ge=1, le=MOST_CASES)] | None = None
    target_cv_rmse_pct: Annotated[float, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _options_suit_the_method(self) -> Self:
        if self.method == "factorial" and self.runs:
            raise ValueError('a factorial design runs every combination. Remove runs, or set method = "sobol".')
        if self.method != "factorial" and not self.runs:
            raise ValueError(f"a {self.method} design needs a number of runs. Add runs = 200, say.")
        if self.method != "adaptive" and self.target_cv_rmse_pct:
            raise ValueError('only method = "adaptive" stops at a target. Remove target_cv_rmse_pct.')
        return self


class Simulation(Record):
    fidelity: Literal["standard", "reference"] = "standard"
    time_limit_s: Annotated[float, Field(gt=0, le=1e6)] | None = None


class StudyFile(Record):
    """The file's keys, as written."""

    name: str = ""
    seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 0
    include: list[str] = []
    climates: dict[str, ClimateSpec]
    factors: dict[str, Any] = {}
    design: Design = Design()
    simulation: Simulation = Simulation()
    programs: dict[str, Any] = {}
    envelopes: dict[str, Any] = {}
    template: Template | None = None
    traces: Traces | None = None
    stress: Stress | None = None

    @field_validator("climates")
    @classmethod
    def _has_a_named_climate(cls, climates: dict[str, ClimateSpec]) -> dict[str, ClimateSpec]:
        if not climates or not all(name.strip() for name in climates):
            raise ValueError('no climate, or one without a name. Add a line such as Oslo = "oslo.epw".')
        return climates

    @model_validator(mode="after")
    def _suits_the_template(self) -> Self:
        if self.template is None:
            return self
        unused = [key for key in ("include", "programs", "envelopes") if getattr(self, key)]
        if "fidelity" in self.simulation.model_fields_set:
            unused.append("simulation.fidelity")
        if unused:
            raise ValueError(f"{unused[0]}: applies to generated buildings; a template keeps its own. Remove it.")
        for name in self.template.ddy.keys() - self.climates.keys():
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

    def describe(self, inputs: Mapping[str, Value]) -> Building | Variant:
        """What is simulated for one value of each factor."""
        if self.file.template:
            return Variant.of(inputs, self.targets, f"{self.place}factors.")
        return resolve_building(inputs, self.catalog, f"{self.place}factors.")

    @property
    def varied(self) -> list[str]:
        return [name for name, factor in self.factors.items() if isinstance(factor, Range) or len(factor) > 1]

    @property
    def first_levels(self) -> dict[str, Value]:
        return {name: levels_of(factor)[0] for name, factor in self.factors.items()}

    @property
    def fixed(self) -> dict[str, Value]:
        """The inputs that the study sets to one value."""
        return {name: level for name, level in self.first_levels.items() if name not in self.varied}

    @property
    def traces(self) -> Traces:
        """The [traces] table, or its defaults."""
        return self.file.traces or Traces()


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN_FOLDER.glob("*.toml"))


def load_study(source: StudySource) -> Study:
    """The study in a file, of a built-in name, or given as the file's content in a dict."""
    if isinstance(source, Mapping):
        return _from_content(source, "study", "study: ", Path())
    path = Path(source)
    if not path.is_file():
        if str(source) not in built_in_names():
            raise InputError(
                f"{source}: no such study file. Check the path, or use a built-in study: {', '.join(built_in_names())}."
            )
        path = BUILT_IN_FOLDER / f"{source}.toml"
    return _from_content(read_toml(path), path.stem, f"{source}: ", path.parent)


def _from_content(content: Mapping[str, Any], default_name: str, place: str, folder: Path) -> Study:
    file = validated(StudyFile, content, place)
    factors, targets = template_factors(file.factors, place) if file.template else (_inputs(file.factors, place), {})
    _check_size(file, factors, place)
    catalog = built_in_catalog()
    for path in (folder / typed_path(included) for included in file.include):
        catalog = catalog.extended(read_toml(path), f"{path}: ")
    catalog = catalog.extended({"programs": file.programs, "envelopes": file.envelopes}, place)
    return Study(file, file.name or default_name, place, folder, factors, catalog, targets)


def _inputs(entries: Mapping[str, Any], place: str) -> dict[str, Factor]:
    factors = {}
    for name, entry in entries.items():
        if name not in INPUT_NAMES:
            raise InputError(f"{place}factors.{name}: unknown input. {suggest(name, INPUT_NAMES)}")
        factors[name] = parse_factor(entry, f"{place}factors.{name}", whole=name == "storeys")
    return factors


def _check_size(file: StudyFile, factors: Mapping[str, Factor], place: str) -> None:
    if file.design.runs:
        if file.design.runs < len(file.climates):
            raise InputError(f"{place}design.runs: fewer runs than climates. Raise it to {len(file.climates)}.")
        return
    counts = {name: f.levels if isinstance(f, Range) else len(f) for name, f in factors.items()}
    for name, count in counts.items():
        if count is None:
            raise InputError(f"{place}factors.{name}: a factorial design needs levels. Add levels = 5, say.")
    cases = len(file.climates) * prod(filter(None, counts.values()))
    if cases > MOST_CASES:
        raise InputError(
            f"{place}factors: {cases:,} cases are more than the limit of {MOST_CASES:,}. "
            'Use fewer levels, or method = "sobol" with a number of runs.'
        )
