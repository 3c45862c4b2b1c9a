"""A study's template: the user's own model, read once, moved to each climate and checked against every factor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from heatbench.base.errors import InputError, placed
from heatbench.base.files import fingerprint, typed_path
from heatbench.building.variant import Value, Variant
from heatbench.sim.corpus.idf_glazing import rate_glazing
from heatbench.sim.corpus.idf_job import IdfJob, SitedModel, editor_fingerprint
from heatbench.sim.energyplus.engine import Engine
from heatbench.sim.runner.job import INPUT_FILE, EngineWeather, RunFailure
from heatbench.study.design import Case
from heatbench.study.factors import levels_of
from heatbench.study.file import Study
from heatbench.study.template import Template, file_levels
from heatbench.templates.own import require_extra
from heatbench.templates.own.attachments import Attachments, names_a_file
from heatbench.templates.own.dictionary import find_dictionary, release
from heatbench.templates.own.edits import glazing
from heatbench.templates.own.edits.case import Changes
from heatbench.templates.own.edits.fields import check_numbers, find
from heatbench.templates.own.formats.source import read_source
from heatbench.templates.own.model import Model, build_model, read_model_text
from heatbench.templates.own.notices import glazing_notices, ground_notices, shading_notices
from heatbench.templates.own.reporting import drop_outputs, run_for_a_year
from heatbench.templates.own.site import location as site
from heatbench.weather.climate import load_climate
from heatbench.weather.stations.design_days import design_day_file
from heatbench.weather.stations.lookup import weather_file
from heatbench.weather.year import Weather

# A trial costs about a fifth of a run.
_FEWEST_CASES_WORTH_A_TRIAL = 50


@dataclass(frozen=True)
class UserModel:
    study: Study
    template: Template
    sited: dict[str, SitedModel]  # by climate
    file_levels: dict[tuple[str, Value], str]  # the attached name of each level of a factor that names a file
    about: dict[str, Any]

    @classmethod
    def open(
        cls, study: Study, climates: Mapping[str, Weather], weather_dirs: Sequence[Path], engine: Engine
    ) -> "UserModel":
        template = study.file.template
        assert template is not None
        require_extra(f"{study.place}template: your own IDF ")
        given = template.in_memory
        path = given.folder / given.name if given else study.folder / typed_path(template.idf)
        attachments, edits = Attachments(path.parent), _edited_names(study)
        with placed(f"{study.place}template.idf: "):
            text = given.text if given else read_model_text(path)
            with placed(f"{path}: "):
                model, notes = _read_model(text, engine, attachments)
                if edits & set(glazing.FACTORS):
                    any_weather = EngineWeather.of(next(iter(climates.values())))
                    model.glazing_ratings = rate_glazing(model, attachments.contents, any_weather, engine)
        sited, design_days = {}, {}
        tolerated = tuple(template.tolerated_errors)
        for name, weather in climates.items():
            with placed(f"{study.place}climates.{name}: "):
                moved, design_days[name] = _in_climate(model, study, template, name, weather, weather_dirs)
            sited[name] = SitedModel(
                moved, EngineWeather.of(weather), attachments.contents, tolerated, editor_fingerprint()
            )
        sha256 = fingerprint(text.encode() if given else path.read_bytes())
        about: dict[str, Any] = {"idf": path.name, "sha256": sha256, "design_days": design_days}
        is_moved = any(sited_model.model is not model for sited_model in sited.values())
        about["notes"] = [*notes, *(ground_notices(model) if is_moved else []), *shading_notices(model, edits)]
        opened = cls(
            study, template, sited, _attach_levels(study, next(iter(sited.values())).model, attachments), about
        )
        opened._check_levels()
        about["notes"] += glazing_notices(model)
        return opened

    def changes(self, variant: Variant) -> Changes:
        values = {name: self.file_levels.get((name, value), value) for name, value in variant.values.items()}
        return Changes(values, self.study.targets)

    def jobs(self, cases: Sequence[Case]) -> list[IdfJob]:
        hourly = self.study.file.simulation.hourly
        return [replace(self._job(case.climate, case.building), keep_hours=hourly) for case in cases]

    def trial(self, cases: Sequence[Case]) -> IdfJob | None:
        """Only the engine knows which meters and variables a model has."""
        if not (self.template.meters or self.template.variables or len(cases) >= _FEWEST_CASES_WORTH_A_TRIAL):
            return None
        # The case with the most glass, and never without any, has the outputs of every window.
        case = max(cases, key=lambda case: case.building.inputs().get("wwr", 0))
        values = {name: value for name, value in case.building.inputs().items() if (name, value) != ("wwr", 0)}
        return replace(self._job(case.climate, Variant(values)), trial=True)

    def derived(self, case: Case) -> dict[str, float]:
        return {}

    def labels(self) -> dict[str, str]:
        return {"heating_basis": "fuel", "fidelity": "template"}

    def provenance(self) -> dict[str, Any]:
        versions = {package: version(package) for package in ("eppy", "geomeppy", "idfkit")}
        return {"template": self.about, "versions": versions | {"editor": editor_fingerprint()}}

    def files(self, case: Case) -> dict[str, bytes]:
        job = self._job(case.climate, case.building)
        try:
            files = job.sited.inputs(job.model(), commented=True)
        except RunFailure as failure:
            raise InputError(f"{self.study.place}{failure}.") from None
        return {f"{case.case_id}.idf" if name == INPUT_FILE else name: content for name, content in files.items()}

    def _job(self, climate: str, variant: Variant) -> IdfJob:
        variables = tuple((variable.key, variable.name) for variable in self.template.variables)
        return IdfJob(self.sited[climate], self.changes(variant), tuple(self.template.meters), variables)

    def _check_levels(self) -> None:
        """Make each factor's extreme edits now, so that a bad one is found before anything is simulated."""
        first = self.study.first_levels
        tried = [first]
        for name, factor in self.study.factors.items():
            levels = levels_of(factor)
            numbers = sorted(level for level in levels if not isinstance(level, str))
            extremes = {*numbers[:1], *numbers[-1:], *(level for level in levels if isinstance(level, str))}
            tried += [first | {name: level} for level in sorted(extremes - {first[name]}, key=str)]
        first_climate, *other_climates = self.sited.values()
        trials = [(first_climate, values) for values in tried]
        # Only fields can name what differs between the climates.
        if self.study.targets:
            trials += [(sited, first) for sited in other_climates]
        for sited, values in trials:
            variant = Variant.of(values, self.study.targets, f"{self.study.place}factors.")
            with placed(self.study.place):
                self.changes(variant).applied_to(sited.model)


def _edited_names(study: Study) -> set[str]:
    """The factors that any case or traced building has."""
    traced = [entry for entry in study.traces.buildings.values() if isinstance(entry, Mapping)]
    return set(study.factors).union(*map(study.climate_inputs, study.file.climates), *traced)


def _read_model(text: str, engine: Engine, attachments: Attachments) -> tuple[Model, list[str]]:
    """The model for this engine, and notes on how it came to be."""
    dictionary = find_dictionary(engine.folder, release(engine.build))
    source = read_source(text, dictionary)
    model = build_model(source.objects, dictionary, source.former_names)
    if model.all("HVACTemplate:*"):
        engine.require_expand_objects()
    attachments.attach_all(model)
    drop_outputs(model)
    check_numbers(model)
    run_for_a_year(model)
    return model, source.notes


def _in_climate(
    model: Model, study: Study, template: Template, name: str, weather: Weather, weather_dirs: Sequence[Path]
) -> tuple[Model, str]:
    """The model for a climate, and where its design days come from."""
    spec = study.file.climates[name]
    at_home = site.is_at(model, weather.site) and not spec.warming_k and name not in template.ddy
    if template.site == "model" or (template.site == "auto" and at_home):
        site.check_own_site(model)
        return model, "the model's own"
    if spec.cold_snap or spec.heat_wave:  # a plant is not sized for the spell that is to test it
        normal = spec.model_copy(update={"cold_snap": None, "heat_wave": None})
        weather = load_climate(normal, relative_to=study.folder, weather_dirs=weather_dirs, seed=study.file.seed)
    ddy = None
    if name in template.ddy:
        ddy = study.folder / typed_path(template.ddy[name])
    elif spec.weather:
        ddy = design_day_file(weather_file(spec.weather, study.folder, weather_dirs))
    moved = model.copy()
    if ddy and (days := site.days_of_ddy(ddy, model)):
        site.move(moved, weather, days, spec.warming_k)
        return moved, ddy.name
    if name in template.ddy:
        raise InputError(f"{ddy}: lacks a winter or a summer design day. Remove it from template.ddy to derive them.")
    site.move(moved, weather, site.days_of_weather(weather))
    return moved, "derived from the weather"


def _attach_levels(study: Study, model: Model, attachments: Attachments) -> dict[tuple[str, Value], str]:
    attached: dict[tuple[str, Value], str] = {}
    for name, target in study.targets.items():
        with placed(f"{study.place}factors.{name}: "):
            (item, *_), place = find(model, target)
            if names_a_file(item.schema.field_at(place)):
                paths = file_levels(study.file.factors[name])
                for level in levels_of(study.factors[name]):
                    attached[name, level] = attachments.attach(paths.get(str(level), str(level)))
    return attached
