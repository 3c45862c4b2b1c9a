"""Reading the files that EnergyPlus writes. A missing output is a failure, never a zero."""

import re
from dataclasses import dataclass
from math import isclose
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from heatbench.sim.runner.job import RunFailure

_LAST_TIME_STAMP_ID = 6  # lower report numbers mark environments and times, not values
_MESSAGE = re.compile(r"^ +\*\* +(Warning|Severe|Fatal) +\*\* (.*)((?:\n +\*\* +~~~ +\*\*.*)*)", re.MULTILINE)
_CONTINUATION = re.compile(r"\s*\n +\*\* +~~~ +\*\*\s*")
_LONGEST_CAUSE = 400
_HARMLESS_ERRORS = (
    # True of western China, which keeps Beijing time. The engine places the sun correctly all the same.
    "Standard Time Meridian and Time Zone differ",
    # Only the first hours start slightly unsettled, and in generated models those are run-in.
    "CheckWarmupConvergence",
)
# Notes on how heatbench drives the engine, which say nothing about the building.
_EXPECTED = re.compile(
    r'PreprocessorMessage="ExpandObjects" has the following Warning|Version: missing|CheckUsedConstructions'
    r"|PerformancePrecisionTradeoffs|Site:GroundTemperature:BuildingSurface: Some values|Timestep: Requested number"
)
_AREA_TOLERANCE = 0.005
AREA_ROUNDING_M2 = 0.01  # the engine reports each zone's areas so


def read_log(folder: Path) -> str:
    path = folder / "eplusout.err"
    return read_output(path) if path.exists() else ""


def check_log(log: str, tolerated: tuple[str, ...] = ()) -> list[str]:
    """The run's warnings. The engine can report success after a severe error; that fails here,
    unless the error holds one of the `tolerated` phrases."""
    warnings, finished = [], "EnergyPlus Completed Successfully" in log
    for level, text, details in _MESSAGE.findall(log):
        if level != "Warning":
            cause = _CONTINUATION.sub(" ", text + details).strip()
            if not any(phrase in cause for phrase in (*_HARMLESS_ERRORS, *tolerated)):
                # Only an error that the engine got past can be tolerated, so the two read differently.
                raise RunFailure(f"EnergyPlus{'' if finished else ' stopped'}: {cause[:_LONGEST_CAUSE].rstrip('.')}")
        if not _EXPECTED.search(text):
            warnings.append(text.strip())
    if not finished:
        raise RunFailure("EnergyPlus stopped before the end; check free memory and disk, and run again")
    return warnings


class Series:
    """The reported variables and meters of a run, in the engine's units.

    With a `frequency`, such as "Hourly" or "RunPeriod", only those reported so.
    """

    def __init__(self, folder: Path, frequency: str = "") -> None:
        dictionary, _, data = read_output(folder / "eplusout.eso").partition("End of Data Dictionary\n")
        if "\nEnd of Data" not in data:
            raise RunFailure("the engine's output is cut short; check free disk, and run again")
        lines_of_id: dict[str, list[str]] = {}
        self._lines: dict[tuple[str, str], list[str]] = {}
        for entry in dictionary.splitlines()[1:]:
            report_id, _, label = entry.split(",", 2)
            if int(report_id) > _LAST_TIME_STAMP_ID and label.rpartition(" !")[2].startswith(frequency):
                # KEY,Name [unit] !Frequency, where the key can hold brackets too
                key, _, name = label.partition("!")[0].rpartition(" [")[0].upper().rpartition(",")
                self._lines[key, name] = lines_of_id[report_id] = []
        for line in data.splitlines():
            report_id, _, rest = line.partition(",")
            if report_id in lines_of_id:
                lines_of_id[report_id].append(rest)

    def keys(self, name: str) -> list[str]:
        """The objects for which `name` was reported, in capitals. A meter's key is empty."""
        return [key for key, reported in self._lines if reported == name.upper()]

    def last(self, count: int, name: str, key: str = "") -> NDArray[np.float64]:
        """The last `count` values, which leaves out design days and run-in."""
        lines = self._lines.get((key.upper(), name.upper()), [])[-count:]
        values = np.array([line.partition(",")[0] for line in lines], dtype=float)
        if len(values) < count or not np.isfinite(values).all():
            raise RunFailure(f"the output {name!r} is missing or incomplete")
        return values


@dataclass(frozen=True)
class SeenGeometry:
    """Totals as the engine understood the model, zone multipliers included."""

    floor_area_m2: float
    facade_m2: float
    window_m2: float


def read_zones(folder: Path) -> list[SeenGeometry]:
    """Each zone that counts towards the building's floor area."""
    zones = []
    for line in re.findall(r"^ Zone Information,(.*)", read_output(folder / "eplusout.eio"), re.MULTILINE):
        fields = line.split(",")
        copies = int(fields[9]) * int(fields[10])
        floor_m2, facade_m2, _, window_m2 = (copies * float(field) for field in fields[21:25])
        if fields[-1].strip() == "Yes":
            zones.append(SeenGeometry(floor_m2, facade_m2, window_m2))
    return zones


def check_floor_area(zones: list[SeenGeometry], intended_m2: float) -> None:
    seen_m2 = sum(zone.floor_area_m2 for zone in zones)
    if not isclose(seen_m2, intended_m2, rel_tol=_AREA_TOLERANCE, abs_tol=AREA_ROUNDING_M2):
        raise RunFailure(f"the engine saw {seen_m2:g} m2 of floor, not {intended_m2:g}")


def read_output(path: Path) -> str:
    if not path.exists():
        raise RunFailure(f"EnergyPlus wrote no {path.name}")
    return path.read_text(encoding="utf-8", errors="replace")
