"""A generated building's year as a job, with the checks that its run must pass."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import version
from math import isclose
from pathlib import Path
from typing import Any

from heatbench.base.calendar import HOURS_PER_YEAR
from heatbench.base.files import fingerprint
from heatbench.base.results.corpus import MONTHS
from heatbench.building.description import Building
from heatbench.building.geometry import geometry_of
from heatbench.sim.corpus.energy import HOURS, energy_columns, packed_hours
from heatbench.sim.energyplus.outputs import AREA_ROUNDING_M2, Series, check_floor_area, read_zones
from heatbench.sim.runner.job import INPUT_FILE, EngineWeather, RunFailure, require_same_code
from heatbench.templates.fidelity import Fidelity, Resolution
from heatbench.templates.settings import ENERGY_METERS, UNMET_VARIABLES

# Raise it when a description can give another result. tests/sim/test_generator_versions.py notices a changed IDF.
GENERATOR_VERSION = 2

_FACADE_TOLERANCE = 0.005  # as a share of the facade's area
# Unlimited plant lags a jump of the set point by a step or two. More than three hours a day is a fault.
_MOST_UNMET_H = 3 * 365


@cache
def generator_fingerprint() -> str:
    return fingerprint(f"case {GENERATOR_VERSION}", version("honeybee-energy"))


@dataclass(frozen=True)
class CaseJob:
    building: Building
    weather: EngineWeather
    fidelity: Fidelity
    fingerprint: str
    keep_hours: bool = field(default=False, kw_only=True)  # read them back with `energy.hourly_w_m2`
    fault: str = field(default="", kw_only=True)  # why the building cannot be simulated

    tolerated_errors = ()

    @cached_property
    def resolution(self) -> Resolution:
        return self.fidelity.resolution(self.building)

    @cached_property
    def identity(self) -> str:
        kept = self.fault or ("hours" if self.keep_hours else "totals")
        return fingerprint(self.building.content, self.weather.sha256, repr(self.resolution), kept, self.fingerprint)

    @property
    def expected_s(self) -> float:
        return self.resolution.expected_s

    def write_inputs(self, folder: Path) -> None:
        from heatbench.templates.generated.generator import building_idf

        if self.fault:
            raise RunFailure(self.fault)
        require_same_code(self.fingerprint, generator_fingerprint())
        idf = building_idf(self.building, self.weather.monthly_mean_c, self.fidelity)
        (folder / INPUT_FILE).write_text(idf, encoding="utf-8")
        self.weather.write(folder)

    def read_result(self, folder: Path) -> dict[str, Any]:
        self._check_geometry(folder)
        series = Series(folder)
        # Heat recovery is taken off the meters, which can leave a rounding error below zero.
        hourly_j = {use: series.last(HOURS_PER_YEAR, meter).clip(min=0) for use, meter in ENERGY_METERS.items()}
        values: dict[str, Any] = dict(energy_columns(hourly_j, self.building.floor_area_m2))
        if self.keep_hours:
            values[HOURS] = packed_hours(hourly_j, self.building.floor_area_m2)
        for use, variable in UNMET_VARIABLES.items():
            unmet_h = values[f"unmet_{use}_h"] = float(series.last(len(MONTHS), variable, "Facility").sum())
            if unmet_h > _MOST_UNMET_H:
                raise RunFailure(f"the {use} set point was missed for {unmet_h:.0f} h")
        return values

    def _check_geometry(self, folder: Path) -> None:
        zones = read_zones(folder)
        check_floor_area(zones, self.building.floor_area_m2)
        geometry = geometry_of(self.building)
        tolerance_m2 = _FACADE_TOLERANCE * geometry.facade_m2 + AREA_ROUNDING_M2 * len(zones)
        for part, seen_m2, intended_m2 in (
            ("facade", sum(zone.facade_m2 for zone in zones), geometry.facade_m2),
            ("window", sum(zone.window_m2 for zone in zones), geometry.window_m2),
        ):
            if not isclose(seen_m2, intended_m2, abs_tol=tolerance_m2):
                raise RunFailure(f"the engine saw {seen_m2:g} m2 of {part}, not {intended_m2:g}")
