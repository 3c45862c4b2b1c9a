"""Readings that are not a building's heating: above all, those of one that is heated through its electricity meter."""

from dataclasses import dataclass

import pandas as pd

from heatbench.model.rating.metered import MeteredHeat
from heatbench.model.rating.sheet import Sheet

# Our assumptions, as shares of the simulated benchmark. No plausible envelope gets down to the first.
_FAR_TOO_LITTLE, _TOO_LITTLE, _LITTLE = 0.1, 0.25, 0.5
# Where the benchmark is lower than this, a building may well need no heat.
_LEAST_NEED_KWH_M2 = 20
# Twice what laboratories and swimming pools reach.
_MOST_KWH_M2 = 3000

_REMEDY = "Add its meter with --heating."
_MOSTLY_ELECTRIC = (
    f"Little fuel, and more electricity: probably heated by electricity in part, unlike simulated peers. {_REMEDY} "
    "If fuel gives all its heat, --ignore the electricity."
)
_CAUTION = "It may be partly heated by electricity, which is not counted. A low percentile need not mean efficiency."


def reject_impossible(sheet: Sheet, readings: MeteredHeat, electricity_kwh_m2: pd.Series) -> None:
    """Reject the rows with no heating, or with more than any building uses."""
    heat = readings.heat_kwh_m2
    has_only_electricity = ~(heat > 0) & electricity_kwh_m2.notna()
    sheet.reject(
        has_only_electricity, f"No heating is given, but electricity is: probably heated by electricity. {_REMEDY}"
    )
    sheet.reject(heat.isna(), "No heating is given.")
    sheet.reject(heat == 0, "The heating given is 0. It may be heated by electricity.")
    sheet.reject(
        heat > _MOST_KWH_M2,
        f"The heating is over {_MOST_KWH_M2:,} kWh/m2. Check the units, and that the meter serves no other building.",
    )


@dataclass(frozen=True)
class Doubts:
    """Rows with little fuel, which may be partly heated by electricity."""

    has_little_fuel: pd.Series
    # Those of them that are known to use more electricity than heat.
    is_mostly_electric: pd.Series

    def reject_among_simulated(self, sheet: Sheet, has_measured_peers: pd.Series) -> None:
        """Simulated peers get all their heat from fuel, and would flatter these. Measured ones are heated like them."""
        sheet.reject(self.is_mostly_electric & ~has_measured_peers, _MOSTLY_ELECTRIC)

    def cautions(self, sheet: Sheet) -> pd.Series:
        return (self.has_little_fuel & (sheet.reasons == "")).map({True: _CAUTION, False: ""})


def flag_electric_heating(
    sheet: Sheet, readings: MeteredHeat, electricity_kwh_m2: pd.Series, simulated_kwh_m2: pd.Series
) -> Doubts:
    """Reject the rows whose fuel is too little to be their heating, and find the doubtful ones.

    A row with a meter of heat itself, of a heat pump or of electric heating is taken at its word.
    """
    has_submeter = readings.rows_with([meter for meter in readings.meters if not meter.serves_whole_building])
    share = (readings.heat_kwh_m2 / simulated_kwh_m2).where(~has_submeter & (simulated_kwh_m2 > _LEAST_NEED_KWH_M2))
    sheet.reject(
        (share < _FAR_TOO_LITTLE) | ((share < _TOO_LITTLE) & (electricity_kwh_m2 > simulated_kwh_m2)),
        f"Too little fuel to heat it: probably heated by electricity, or else the unit is wrong. {_REMEDY}",
    )
    has_little_fuel = (share < _LITTLE) & ~(electricity_kwh_m2 < readings.heat_kwh_m2)
    return Doubts(has_little_fuel, has_little_fuel & electricity_kwh_m2.notna())
