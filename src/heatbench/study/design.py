"""Designs: from a study's factors to its cases."""

import hashlib
import warnings
from dataclasses import dataclass
from itertools import product
from typing import Generic, TypeVar
from zlib import crc32

from heatbench.building.description import Building
from heatbench.building.variant import Variant
from heatbench.study.factors import levels_of, values_at
from heatbench.study.file import Study

Description = TypeVar("Description", bound=Building | Variant)


@dataclass(frozen=True, slots=True)
class Case(Generic[Description]):
    case_id: str  # follows from the climate's name and the inputs, so it survives changes to the study
    climate: str
    building: Description


def make_case(climate: str, building: Description) -> Case[Description]:
    fingerprint = hashlib.sha256(repr((climate, building.inputs())).encode()).hexdigest()
    return Case(f"case-{fingerprint[:14]}", climate, building)


def design_cases(study: Study) -> list[Case]:
    """Every case of a factorial or Sobol study, each valid and none twice."""
    # Each level alone first, so that a bad one is found at once in a large design.
    first = study.first_levels
    for name, factor in study.factors.items():
        for level in levels_of(factor):
            study.describe(first | {name: level})
    if study.file.design.runs:
        return sobol_cases(study, study.file.design.runs)
    combinations = product(*map(levels_of, study.factors.values()))
    buildings = [study.describe(dict(zip(study.factors, values, strict=True))) for values in combinations]
    return _distinct([make_case(climate, building) for climate in study.file.climates for building in buildings])


def sobol_cases(study: Study, runs: int, seed: int | None = None) -> list[Case]:
    """`runs` cases shared between the climates, which take turns.

    Each climate has its own sequence, so more runs or another climate leave the earlier points in place.
    """
    from scipy.stats import qmc

    climates = list(study.file.climates)
    seed = study.file.seed if seed is None else seed
    points = {}
    for climate in climates:
        sequence = qmc.Sobol(max(1, len(study.factors)), rng=crc32(f"{seed} {climate}".encode()))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # any count, not only powers of 2
            shares = sequence.random(-(-runs // len(climates)))
        columns = {name: values_at(factor, shares[:, i]) for i, (name, factor) in enumerate(study.factors.items())}
        points[climate] = columns
    cases = []
    for number in range(runs):
        row, turn = divmod(number, len(climates))
        inputs = {name: values[row] for name, values in points[climates[turn]].items()}
        cases.append(make_case(climates[turn], study.describe(inputs)))
    return _distinct(cases)


def _distinct(cases: list[Case]) -> list[Case]:
    return list({case.case_id: case for case in cases}.values())
