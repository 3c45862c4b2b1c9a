"""From a run's hourly meters to the corpus's energy columns."""

import numpy as np
from numpy.typing import NDArray

from heatbench.base.calendar import DAYS_BEFORE_MONTH
from heatbench.base.corpus import MONTHS

J_PER_KWH = 3.6e6


def energy_columns(hourly_j: dict[str, NDArray[np.float64]], floor_area_m2: float) -> dict[str, float]:
    """Annual, peak and monthly corpus columns of each use, from a year of hourly energy."""
    hourly_kwh_m2 = {use: joules / J_PER_KWH / floor_area_m2 for use, joules in hourly_j.items()}
    columns = {f"{use}_kwh_m2": hours.sum() for use, hours in hourly_kwh_m2.items()}
    columns |= {f"peak_{use}_w_m2": 1000 * hours.max() for use, hours in hourly_kwh_m2.items()}
    for use, hours in hourly_kwh_m2.items():
        totals = np.add.reduceat(hours, np.multiply(DAYS_BEFORE_MONTH, 24))
        columns |= {f"{use}_{month}_kwh_m2": total for month, total in zip(MONTHS, totals, strict=True)}
    return {name: round(float(value), 5) for name, value in columns.items()}
