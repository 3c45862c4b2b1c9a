"""People, gains, outdoor air and set points, as the fields of records.py."""

import numpy as np
import pandas as pd

from heatbench.base.calendar import parse_month_day
from heatbench.base.constants import L_PER_M3
from heatbench.building.catalog import Catalog
from heatbench.building.description import Schedules
from heatbench.building.gains import EQUIPMENT_RADIANT, LIGHTING_RADIANT, LIGHTING_VISIBLE, PEOPLE_RADIANT
from heatbench.physics.records import Fields

SCHEDULE_NAMES = tuple(Schedules.model_fields)

# The engine's sensible heat of a person [W]: rows are powers of the air temperature, columns of the activity.
_SENSIBLE_W = np.array(
    [
        [6.461927, 0.946892, 0.0000255737],
        [7.139322, -0.0627909, 0.0000589172],
        [-0.198550, 0.000940018, -0.00000149532],
    ]
)


def use_fields(table: Fields, schedules: Fields, catalog: Catalog, air_j_m3k: np.ndarray) -> Fields:
    """With a column for each building."""
    program_index, functions = pd.factorize(table["function"])

    def column(name: str) -> np.ndarray:
        return table[name].astype(np.float32)

    def shares(name: str) -> np.ndarray:
        if name in schedules:
            return schedules[name].T.astype(np.float32)
        weeks = [getattr(catalog.programs[function].schedules, name) for function in functions]
        return np.array([week.weekday + week.weekend for week in weeks], np.float32).T[:, program_index]

    def set_point(mode: str) -> np.ndarray:
        setback_c = column(f"{mode}_setback_c")
        return setback_c + shares("thermostat") * (column(f"{mode}_setpoint_c") - setback_c)

    def day_of_year(name: str) -> np.ndarray:
        index, texts = pd.factorize(table[name])
        return np.array([parse_month_day(text).timetuple().tm_yday - 1 for text in texts])[index]

    people_per_m2, activity_w = 1 / column("area_per_person_m2"), column("activity_w")
    lighting = shares("lighting") * column("lighting_w_m2")
    equipment = shares("equipment") * column("equipment_w_m2")
    outdoor_air_l_s_m2 = column("outdoor_air_l_s_person") * people_per_m2 + column("outdoor_air_l_s_m2")
    return {
        "people": shares("occupancy") * people_per_m2,
        "convective": lighting * (1 - LIGHTING_RADIANT - LIGHTING_VISIBLE) + equipment * (1 - EQUIPMENT_RADIANT),
        "radiant": lighting * LIGHTING_RADIANT + equipment * EQUIPMENT_RADIANT,
        "visible": lighting * LIGHTING_VISIBLE,
        "outdoor_air": shares("outdoor_air") * (outdoor_air_l_s_m2 / L_PER_M3 * air_j_m3k).astype(np.float32),
        "heating_c": set_point("heating"),
        "cooling_c": set_point("cooling"),
        "sensible_w": _SENSIBLE_W @ activity_w ** np.arange(3)[:, None],
        "activity_w": activity_w,
        "people_radiant": np.full(len(air_j_m3k), PEOPLE_RADIANT),
        "recovery": column("heat_recovery_fraction"),
        "first_day": day_of_year("heating_start"),
        "last_day": day_of_year("heating_end"),
    }
