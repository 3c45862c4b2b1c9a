"""A generated building's year as a job, with the checks that its run must pass."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from math import isclose
from pathlib import Path
from typing import Any

from heatbench.base.calendar import HOURS_PER_YEAR
from heatbench.base.corpus import MONTHS
from heatbench.building.description import Building
from heatbench.sim.energy import energy_columns
from heatbench.sim.fingerprint import code_fingerprint, require_same_code
from heatbench.sim.job import INPUT_FILE, EngineWeather, RunFailure, digest
from heatbench.sim.outputs import Series, check_floor_area, read_zones
from heatbench.templates.settings import ENERGY_METERS, UNMET_VARIABLES, Fidelity

_GENERATOR_SOURCES = (
    "base/calendar.py",
    # The catalog and its data files act only through the resolved description, which is in the key.
    *(f"building/{name}.py" for name in ("gains", "geometry", "layers", "slab")),
    *(f"templates/{name}.py" for name in ("constructions", "generator", "program", "rooms", "settings")),
    *(f"sim/{name}.py" for name in ("case_job", "energy", "outputs")),
)
_WWR_TOLERANCE = 0.005
# Unlimited plant lags a jump of the set point by a step or two. More than three hours a day is a fault.
_MOST_UNMET_H = 3 * 365


@cache
def generator_fingerprint() -> str:
    return digest(version("honeybee-energy"), code_fingerprint(*_GENERATOR_SOURCES))


@dataclass(frozen=True)
class CaseJob:
    building: Building
    weather: EngineWeather
    fidelity: Fidelity
    fingerprint: str

    tolerated_errors = ()

    @cached_property
    def identity(self) -> str:
        return digest(self.building.content, self.weather.sha256, repr(self.fidelity), self.fingerprint)

    @property
    def expected_s(self) -> float:
        return self.fidelity.expected_s(self.building.storeys)

    def write_inputs(self, folder: Path) -> None:
        from heatbench.templates.generator import building_idf

        require_same_code(self.fingerprint, generator_fingerprint())
        idf = building_idf(self.building, self.weather.monthly_mean_c, self.fidelity)
        (folder / INPUT_FILE).write_text(idf, encoding="utf-8")
        self.weather.write(folder)

    def read_result(self, folder: Path) -> dict[str, Any]:
        self._check_geometry(folder)
        series = Series(folder)
        values = energy_columns(
            {use: series.last(HOURS_PER_YEAR, meter) for use, meter in ENERGY_METERS.items()},
            self.building.floor_area_m2,
        )
        for use, variable in UNMET_VARIABLES.items():
            unmet_h = values[f"unmet_{use}_h"] = float(series.last(len(MONTHS), variable, "Facility").sum())
            # The engine's heat recovery is all or nothing, so in cold weather it can overheat a core zone.
            if unmet_h > _MOST_UNMET_H and not (use == "cooling" and self.building.heat_recovery_fraction):
                raise RunFailure(f"the {use} set point was missed for {unmet_h:.0f} h")
        return values

    def _check_geometry(self, folder: Path) -> None:
        zones = read_zones(folder)
        check_floor_area(zones, self.building.floor_area_m2)
        wwr = sum(zone.window_m2 for zone in zones) / sum(zone.facade_m2 for zone in zones)
        if not isclose(wwr, self.building.wwr, abs_tol=_WWR_TOLERANCE):
            raise RunFailure(f"the engine saw a window ratio of {wwr:.3f}, not {self.building.wwr:g}")
