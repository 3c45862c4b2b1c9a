"""Traces of named zones of a user's own model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from heatbench.base.errors import InputError, placed, suggest
from heatbench.base.files import fingerprint
from heatbench.building.variant import EDIT_NAMES, Variant
from heatbench.sim.corpus.idf_job import SitedModel
from heatbench.sim.corpus.modeller import Modeller
from heatbench.sim.corpus.user_model import UserModel
from heatbench.sim.energyplus.outputs import Series
from heatbench.sim.traces.source import Subject, TraceRequest, packed, setpoint_in_use_c
from heatbench.study.design import Case, find_case
from heatbench.templates.own.edits.case import Changes
from heatbench.templates.own.edits.fields import near
from heatbench.templates.own.zone_trace import ZONE_VARIABLES, trace_zone
from heatbench.templates.own.zones import conditioned_zones
from heatbench.templates.room.period import RUN_IN_DAYS

# The keys of [traces] that mean something for a model that brings its own rooms, plant and calendar.
_USED_KEYS = {"climates", "buildings", "zones", "years", "seeds", "start", "days", "sensor"}
_LEAST_CALL_W = 1


@dataclass(frozen=True, eq=False)
class ModelZone:
    building: str
    room: str
    sited: Mapping[str, SitedModel]
    changes: Changes

    # The other events in a room need controls that differ from one model to the next.
    event_kinds = ("open_window",)

    def job(self, request: TraceRequest) -> "ZoneJob":
        return ZoneJob(self.sited[request.climate], self.changes, self.room, request)


@dataclass(frozen=True)
class ZoneJob:
    sited: SitedModel
    changes: Changes
    zone: str
    request: TraceRequest

    @cached_property
    def identity(self) -> str:
        # Not the seed: the model's own schedules say what its occupants do.
        days = repr((self.zone, self.request.period, self.request.events))
        return fingerprint(self.sited.identity, self.changes.content, self.request.weather.sha256, days)

    @property
    def expected_s(self) -> float:
        return self.sited.year_s * (0.3 + (self.request.period.days + RUN_IN_DAYS) / 365)

    @property
    def tolerated_errors(self) -> tuple[str, ...]:
        return self.sited.tolerated_errors

    def write_inputs(self, folder: Path) -> None:
        model = self.sited.edited(self.changes)
        trace_zone(model, self.zone, self.request.period, self.request.events)
        self.sited.write(model, folder)
        self.request.weather.write(folder)

    def read_result(self, folder: Path) -> dict[str, Any]:
        series, period = Series(folder), self.request.period
        steps, kept = period.with_run_in().steps, slice(-period.steps, None)
        has_people = self.zone.upper() in series.keys(ZONE_VARIABLES["people"])
        zone = {
            key: series.last(steps, name, self.zone) if key != "people" or has_people else np.zeros(steps)
            for key, name in ZONE_VARIABLES.items()
        }
        mode = np.sign(zone["call_w"]) * (np.abs(zone["call_w"]) >= _LEAST_CALL_W)
        setpoint_c = setpoint_in_use_c(mode, zone["heating_c"], zone["cooling_c"])
        return packed(zone["room_c"][:-1][kept], mode[kept], setpoint_c[kept], zone["people"][kept] > 0)


def model_zones(user_model: Modeller, cases: Sequence[Case], buildings: Mapping[str, Any], key: str) -> list[Subject]:
    """The study's zones in each of `buildings`, which errors place under `key`."""
    assert isinstance(user_model, UserModel)
    study = user_model.study
    table, model = study.traces, next(iter(user_model.sited.values())).model
    if unused := table.model_fields_set - _USED_KEYS:
        raise InputError(
            f"{study.place}traces.{min(unused)}: applies to generated rooms; a template has its own. Remove it."
        )
    conditioned = conditioned_zones(model)
    names = {name: zone.name for name, zone in model.named("Zone").items() if name in conditioned}
    for zone in table.zones or [""]:
        if zone.strip().upper() not in names:
            cause = f"{zone!r} is not a conditioned zone of the model" if zone else "name the zones to trace"
            raise InputError(f"{study.place}traces.zones: {cause}. {near(zone, names.values())}")
    zones = dict.fromkeys(names[zone.strip().upper()] for zone in table.zones)
    subjects: list[Subject] = []
    for name, entry in buildings.items():
        with placed(f"{study.place}{key}.{name}: "):
            changes = user_model.changes(_variant(user_model, cases, entry))
            changes.applied_to(model)
        subjects += [ModelZone(name, zone, user_model.sited, changes) for zone in zones]
    return subjects


def _variant(user_model: UserModel, cases: Sequence[Case], entry: Any) -> Variant:
    """A case, or the model with the entry's edits and those that the study holds fixed."""
    study = user_model.study
    if not isinstance(entry, Mapping):
        if case := find_case(cases, entry):
            return case.building
        raise InputError(f"{entry!r} is not a case of this study. Give a case_id from --dry-run, or {{ wwr = 0.4 }}.")
    for name, value in entry.items():
        if name not in (known := (*EDIT_NAMES, *study.targets)):
            raise InputError(f"{name!r} is not an edit. {suggest(name, known)}")
        if not isinstance(value, int | float | str):
            raise InputError(f"{name} is not one number or text. Give one value.")
    variant = study.traced(entry, "")
    assert isinstance(variant, Variant)
    return variant
