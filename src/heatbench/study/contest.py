"""The contest's fixed tasks. They differ in their training runs, and are all scored on one draw of test buildings."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from heatbench.base.errors import InputError, suggest

# The engine's package has these years, so no task needs a download.
CLIMATES = {
    "Chicago": "USA_IL_Chicago-OHare.Intl.AP.725300_TMY3",
    "Denver": "USA_CO_Denver-Aurora-Buckley.AFB.724695_TMY3",
    "Newark": "USA_NJ_Newark.Intl.AP.725020_TMY3",
    "Oklahoma City": "USA_OK_Oklahoma.City-Will.Rogers.World.AP.723530_TMY3",
    "Phoenix": "USA_AZ_Phoenix-Sky.Harbor.Intl.AP.722780_TMY3",
    "San Francisco": "USA_CA_San.Francisco.Intl.AP.724940_TMY3",
}
_OTHER_US_CLIMATES = ("Colorado Springs", "Dallas", "Fresno", "Las Vegas", "Miami", "New York", "Orlando")

TEST_RUNS = 48
# No hours ship, so this task's training runs are simulated.
HOURLY_TASK, HOURLY_TRAINING_RUNS = "hourly", 12
TRAINING_CORPORA = ("inputs", "climates", "shapes")
# The few runs beyond this, with every input at a limit, would rule any least-squares fit.
_MOST_HEATING_KWH_M2 = 1000
_SMALLEST_TEST_M2 = 1000
_FEW_RUNS = 50


def _ranges(**limits: tuple[float, float]) -> dict[str, Any]:
    return {name: {"min": low, "max": high} for name, (low, high) in limits.items()}


# Our assumption of ordinary buildings. With so many inputs drawn at once, no test building has a near twin.
_EVERY_INPUT: dict[str, Any] = {
    "function": ["office", "residential", "commercial"],
    "shape": ["rectangle", "L", "U", "courtyard"],
    "floor_area_m2": {"min": _SMALLEST_TEST_M2, "max": 20000, "scale": "log"},
    "storeys": [1, 2],  # a run's cost follows its storeys
    "heating_start": ["09-15", "10-15", "11-15"],
    "heating_end": ["03-15", "04-15", "05-15"],
} | _ranges(
    wwr_south=(0.05, 0.7),
    wwr_east=(0.05, 0.7),
    wwr_north=(0.05, 0.7),
    wwr_west=(0.05, 0.7),
    overhang_m=(0, 1.5),
    aspect_ratio=(0.5, 3),
    orientation_deg=(0, 360),
    perimeter_depth_m=(3, 6),
    storey_height_m=(2.8, 4.5),
    wall_u_w_m2k=(0.15, 1.8),
    roof_u_w_m2k=(0.12, 1.5),
    slab_insulation_m2k_w=(0, 3),
    window_u_w_m2k=(1, 5.5),
    window_shgc=(0.2, 0.75),
    infiltration_l_s_m2=(0.05, 1.5),
    activity_w=(80, 200),
    area_per_person_m2=(6, 50),
    lighting_w_m2=(3, 16),
    equipment_w_m2=(2, 20),
    outdoor_air_l_s_person=(2, 12),
    outdoor_air_l_s_m2=(0, 0.6),
    heat_recovery_fraction=(0, 0.8),
    heating_setpoint_c=(18, 23),
    heating_setback_c=(10, 18),
    cooling_setpoint_c=(24, 28),
    cooling_setback_c=(28, 35),
)

# The tasks of annual heating, each with the runs that it takes from `training_pool`.
ANNUAL_TASKS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "all-inputs": lambda pool: pool,
    "unseen-climates": lambda pool: pool[~pool["climate"].isin([*CLIMATES, *_OTHER_US_CLIMATES])],
    "extrapolation": lambda pool: pool[pool["floor_area_m2"] < _SMALLEST_TEST_M2],
    "few-runs": lambda pool: pool.sort_values("case_id").head(_FEW_RUNS),  # an id is a hash, so this is a fair sample
}
TASKS = (*ANNUAL_TASKS, HOURLY_TASK)


def check_task(name: str) -> None:
    if name not in TASKS:
        raise InputError(f"{name!r} is not a task of the contest. {suggest(name, TASKS)}")


def training_pool(shipped: pd.DataFrame) -> pd.DataFrame:
    """The runs of TRAINING_CORPORA, less the extreme ones and those whose outlines no column of numbers describes."""
    is_surveyed = shipped["footprint_wkt"].fillna("") != ""
    return shipped[~is_surveyed & (shipped["heating_kwh_m2"] <= _MOST_HEATING_KWH_M2)]


def contest_study(seed: int | None, fidelity: str = "standard") -> dict[str, Any]:
    """The study of the test buildings with this seed or, with none, that of the hourly task's training runs."""
    return {
        "name": "contest",
        "seed": 0 if seed is None else seed + 1,  # so that no seed draws the training runs
        "climates": CLIMATES,
        "factors": _EVERY_INPUT,
        "design": {"method": "sobol", "runs": HOURLY_TRAINING_RUNS if seed is None else TEST_RUNS},
        "simulation": {"fidelity": fidelity, "hourly": True},
    }
