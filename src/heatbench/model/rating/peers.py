"""A building's peers: simulated buildings that share what the table says of it, and vary in the rest.

Every spread here is our assumption. The presets describe buildings as designed, and `Stock` how those in use differ.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import qmc

from heatbench.building.description import SMALLEST_FOOTPRINT_M2, Building
from heatbench.model.rating.emulator import mean_share

PEERS = 256

# Standard deviations of the logarithm: where the envelope's preset is known, and where it is not.
_ENVELOPE_SPREADS = {
    "wall_u_w_m2k": (0.25, 0.5),
    "roof_u_w_m2k": (0.25, 0.5),
    "window_u_w_m2k": (0.15, 0.3),
    "infiltration_l_s_m2": (0.5, 0.7),
}
_SPREADS = {
    "window_shgc": 0.15,
    "slab_insulation_m2k_w": 0.4,
    "wwr": 0.35,
    "storeys": 0.5,
    "aspect_ratio": 0.35,
    "storey_height_m": 0.1,
    "area_per_person_m2": 0.35,
    "activity_w": 0.15,
    "lighting_w_m2": 0.3,
    "equipment_w_m2": 0.4,
    "outdoor_air_l_s_person": 0.4,
    "outdoor_air_l_s_m2": 0.4,
}
_SETPOINT_SPREAD_K = 1.5
# Hours of use, controls and the plant's real efficiency, which no input of the model describes.
UNMODELLED_SPREAD = 0.15
# For a model that knows nothing of envelopes or operation, in place of all the above.
WHOLE_SPREAD = 0.4
_HOT_WATER_SPREAD = 0.5
_LOSS_SPREAD = 0.5

_RENEWED_INPUTS = ("window_u_w_m2k", "roof_u_w_m2k")
# The US presets' leakage is a design value. The DOE reference buildings keep these shares of it while their fans run.
_LEAKAGE_WITH_FANS = {"us-office": 0.25, "hotel": 0.25, "hospital": 0.25, "us-commercial": 0.5, "school": 0.5}
# Beyond the usual hot water, outside China: homes' larger draws and circulation loops, and hospitals' reheat and
# sterilising. Both were set by Chicago's meters.
FURTHER_HEAT_KWH_M2 = {"us-residential": 13.0, "hospital": 250.0}

VARIED_INPUTS = ("heating_setpoint_c", "heating_setback_c", *_ENVELOPE_SPREADS, *_SPREADS)
_DRAWS = ("quality", "unmodelled", "surrogate", "hot water", "losses", *VARIED_INPUTS, "renewal")


@cache
def normal_draws() -> dict[str, np.ndarray]:
    """The same evenly spread draws for every building, so its simulated peers never depend on the other rows."""
    points = qmc.Sobol(len(_DRAWS), rng=0).random(PEERS)
    draws = dict(zip(_DRAWS, ndtri(points).T, strict=True))
    # A building with poor walls tends to have poor windows too.
    return draws | {name: (draws["quality"] + draws[name]) / np.sqrt(2) for name in _ENVELOPE_SPREADS}


@dataclass(frozen=True)
class Stock:
    """How the buildings in use of one program and zone depart from the presets of the years that they were built."""

    # Windows and roofs are replaced in time, so the peers' lie anywhere between those as built and this one's.
    newest: Building
    # The year's mean leakage over the preset's.
    leakage_share: float

    @classmethod
    def of(cls, newest: Building, *, has_us_presets: bool) -> Self:
        with_fans = _LEAKAGE_WITH_FANS.get(newest.function, 1) if has_us_presets else 1
        return cls(newest, 1 - (1 - with_fans) * mean_share(newest.schedules.outdoor_air))

    def factors(self, as_built: Mapping[str, np.ndarray]) -> dict[str, np.ndarray | float]:
        renewal = ndtr(normal_draws()["renewal"])
        renewed = {
            name: (getattr(self.newest, name) / as_built[name]).clip(max=1) ** renewal for name in _RENEWED_INPUTS
        }
        return renewed | {"infiltration_l_s_m2": self.leakage_share}


def peer_inputs(buildings: pd.DataFrame, is_known: pd.DataFrame, stock: Stock | None = None) -> dict[str, np.ndarray]:
    """Each numeric input of each building's (rows) peers (columns). One that never varies has a single column.

    `buildings` has every input, resolved. `is_known` says which of VARIED_INPUTS, and whether the envelope, were given.
    An envelope that was given is taken as it is, whatever the `stock`.
    """
    draws, own, known = normal_draws(), as_columns(buildings.select_dtypes("number")), as_columns(is_known)

    def unless_known(name: str, values: np.ndarray) -> np.ndarray:
        return np.where(known[name], own[name], values.clip(*_limits(name)))

    varied = {name: own[name] * np.exp(spread * draws[name]) for name, spread in _SPREADS.items()}
    for name, spreads in _ENVELOPE_SPREADS.items():
        varied[name] = own[name] * np.exp(np.where(known["envelope"], *spreads) * draws[name])
    for name, factor in (stock.factors(own) if stock else {}).items():
        varied[name] *= np.where(known["envelope"], 1, factor)
    varied["storeys"] = varied["storeys"].round().clip(max=own["floor_area_m2"] // SMALLEST_FOOTPRINT_M2)
    setpoint_c = own["heating_setpoint_c"] + _SETPOINT_SPREAD_K * draws["heating_setpoint_c"]
    lowest_c = np.where(known["heating_setback_c"], own["heating_setback_c"], -np.inf)
    varied["heating_setpoint_c"] = setpoint_c.clip(lowest_c, own["cooling_setpoint_c"])
    peers = own | {name: unless_known(name, values) for name, values in varied.items()}
    # Half the peers set back as far as the program does; the others less, down to not at all.
    share = np.minimum(2 * ndtr(draws["heating_setback_c"]), 1)
    depth_k = own["heating_setpoint_c"] - own["heating_setback_c"]
    peers["heating_setback_c"] = unless_known("heating_setback_c", peers["heating_setpoint_c"] - share * depth_k)
    return peers


def as_columns(table: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): column.to_numpy()[:, None] for name, column in table.items()}


@dataclass(frozen=True)
class Services:
    """What the buildings' meters count besides space heating."""

    hot_water_kwh_m2: pd.Series
    # The heat that pipes and controls lose, for each unit that they bring to use.
    loss_ratio: pd.Series

    def at_the_meter(self, space_heating_kwh_m2: pd.DataFrame) -> pd.DataFrame:
        """The heat that leaves the plant of each peer (columns) of each building (rows)."""
        rows, draws = space_heating_kwh_m2.index, normal_draws()
        hot_water = np.outer(self.hot_water_kwh_m2[rows], np.exp(_HOT_WATER_SPREAD * draws["hot water"]))
        losses = np.outer(self.loss_ratio[rows], np.exp(_LOSS_SPREAD * draws["losses"]))
        return (space_heating_kwh_m2 + hot_water) * (1 + losses)


@cache
def _limits(name: str) -> tuple[float, float]:
    rules = Building.model_fields[name].metadata
    low, high = (next(getattr(rule, side) for rule in rules if hasattr(rule, side)) for side in ("ge", "le"))
    return low, high
