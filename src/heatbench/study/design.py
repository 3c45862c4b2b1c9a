"""Designs: from a study's factors to its cases."""

import hashlib
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Generic, TypeVar
from zlib import crc32

from heatbench.base.errors import InputError
from heatbench.building.description import Building
from heatbench.building.variant import Variant
from heatbench.study.factors import levels_of, values_at
from heatbench.study.file import Study

Description = TypeVar("Description", bound=Building | Variant)

_CHECK_SHARE = 0.2
_FEWEST_CHECK_RUNS = 12
_MOST_CHECK_RUNS = 100
_FEWEST_CHOSEN_RUNS = 12
_FEWEST_CANDIDATES = 1024
_MOST_ADAPTIVE_RUNS = 20_000


@dataclass(frozen=True, slots=True)
class Case(Generic[Description]):
    case_id: str  # follows from the climate's name and the inputs, so it survives changes to the study
    climate: str
    building: Description


def make_case(climate: str, building: Description) -> Case[Description]:
    fingerprint = hashlib.sha256(repr((climate, building.inputs())).encode()).hexdigest()
    return Case(f"case-{fingerprint[:14]}", climate, building)


def find_case(cases: Iterable[Case], case_id: object) -> Case | None:
    return next((case for case in cases if case.case_id == case_id), None)


def design_cases(study: Study) -> list[Case]:
    """Every case of a study, each valid and none twice. For an adaptive design, all that it may choose."""
    # Each level alone first, so that a bad one is found at once in a large design.
    first = study.first_levels
    for name, factor in study.factors.items():
        for level in levels_of(factor):
            study.describe(first | {name: level})
    if study.file.design.method == "adaptive":
        checks, candidates = adaptive_cases(study)
        return checks + candidates
    if study.file.design.runs:
        return sobol_cases(study, study.file.design.runs)
    combinations = product(*map(levels_of, study.factors.values()))
    buildings = [study.describe(dict(zip(study.factors, values, strict=True))) for values in combinations]
    return _distinct([make_case(climate, building) for climate in study.file.climates for building in buildings])


def adaptive_cases(study: Study) -> tuple[list[Case], list[Case]]:
    """The check runs, on which an adaptive design measures its error, and the candidates that it chooses among."""
    budget, fewest = study.file.design.runs or 0, _FEWEST_CHECK_RUNS + _FEWEST_CHOSEN_RUNS
    if not fewest <= budget <= _MOST_ADAPTIVE_RUNS:
        raise InputError(
            f"{study.place}design.runs: an adaptive design takes {fewest} to {_MOST_ADAPTIVE_RUNS:,} runs. "
            f'Change {budget}, or set method = "sobol".'
        )
    check_runs = min(max(int(_CHECK_SHARE * budget), _FEWEST_CHECK_RUNS), _MOST_CHECK_RUNS)
    checks = sobol_cases(study, check_runs, study.file.seed + 1)
    check_ids = {case.case_id for case in checks}
    drawn = sobol_cases(study, max(_FEWEST_CANDIDATES, 3 * budget))
    candidates = [case for case in drawn if case.case_id not in check_ids]
    if len(candidates) < _FEWEST_CHOSEN_RUNS:
        raise InputError(
            f"{study.place}design.method: the factors give too few cases to choose among. "
            'Give a factor a range, or set method = "factorial".'
        )
    return checks, candidates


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
        points[climate] = {name: values_at(f, shares[:, i]) for i, (name, f) in enumerate(study.factors.items())}
    cases = []
    for number in range(runs):
        row, turn = divmod(number, len(climates))
        inputs = {name: values[row] for name, values in points[climates[turn]].items()}
        cases.append(make_case(climates[turn], study.describe(inputs)))
    return _distinct(cases)


def _distinct(cases: list[Case]) -> list[Case]:
    return list({case.case_id: case for case in cases}.values())
