"""Moist air, with the constants of the engine's psychrometrics."""

import numpy as np

from heatbench.base.constants import AIR_GAS_CONSTANT_J_KGK, KELVIN

AIR_SPECIFIC_HEAT_J_KGK = 1012.0  # at a winter room's humidity
DRY_AIR_J_KGK, VAPOUR_J_KGK = 1004.84, 1858.95
VAPOUR_ENTHALPY_J_KG = 2.547e6  # at 25 C
COOLING_AIR_C = 13.0  # as in the generator's plant
_MOLAR_MASS_RATIO = 0.62198  # of water to dry air


def moist_air(hours: np.ndarray) -> dict[str, np.ndarray]:
    """The fields of STEP records that follow the outdoor air's humidity, from HOUR records."""
    density_kg_m3 = hours["air_j_m3k"] / AIR_SPECIFIC_HEAT_J_KGK
    pressure_pa = density_kg_m3 * AIR_GAS_CONSTANT_J_KGK * (hours["outdoor_c"] + KELVIN)

    def humidity_ratio(dew_point_c: np.ndarray | float) -> np.ndarray:
        vapour_pa = 610.94 * np.exp(17.625 * dew_point_c / (243.04 + dew_point_c))
        return _MOLAR_MASS_RATIO * vapour_pa / (pressure_pa - vapour_pa)

    outdoor_kg_kg, k_per_kg_kg = humidity_ratio(hours["dew_point_c"]), VAPOUR_ENTHALPY_J_KG / AIR_SPECIFIC_HEAT_J_KGK
    return {
        # Vapour takes the place of dry air: 3 % of it on a humid day.
        "air_j_m3k": hours["air_j_m3k"] / (1 + outdoor_kg_kg / _MOLAR_MASS_RATIO),
        "specific_heat_ratio": (DRY_AIR_J_KGK + VAPOUR_J_KGK * outdoor_kg_kg) / AIR_SPECIFIC_HEAT_J_KGK,
        "moisture_k": k_per_kg_kg * outdoor_kg_kg,
        "coil_moisture_k": k_per_kg_kg * humidity_ratio(COOLING_AIR_C),
    }
