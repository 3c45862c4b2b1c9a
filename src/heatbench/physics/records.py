"""The memory that the hourly loop works on.

A block holds LANES storeys, of any buildings in one climate, and each field has a value for each lane.
Records keep their fields at fixed offsets, which lets the compiler step all lanes with one instruction.
Areas are shares of the storey's floor. A link is a conductance [W/m2K], a gain is a flux [W/m2], and
a rise is how far 1 W/m2 warms a node in a step [K]. Moisture is given as the rise in air temperature that
its latent heat is worth [K], so that it shares the air's links.
"""

from enum import IntEnum

import numpy as np

from heatbench.building.geometry import FACADES

Fields = dict[str, np.ndarray]  # by name ("wall.area"), each with the storeys as its last axis

LANES = 16
SIDES = len(FACADES)
ZONES = SIDES + 1  # the core comes last
WEEK_HOURS = 48  # a weekday, then a weekend day


class Aggregation(IntEnum):
    MONTH = 0
    DAY = 1
    HOUR = 2


def _record(*groups: str, **parts: np.dtype) -> np.dtype:
    """A float32 for each lane under each name; `name*3` has three."""
    names = (name.partition("*") for group in groups for name in group.split())
    fields = [(name, np.float32, (int(count), LANES) if count else LANES) for name, _, count in names]
    return np.dtype([*fields, *parts.items()])


# In each record, the last group of names changes through the year.
SURFACE = _record(
    "area radiation",  # the link to the zone's radiant node, at 20 C
    # `behind_c` is the first node behind the surface at the step's start, and `node_c` is its mean over the step.
    "face_c behind_c node_c gain convection of_air of_node",
)

# The link from a surface to that node, its rise, and the link on from it.
MASS = _record("link rise back_link")

ZONE = _record(
    "leakage_m3_s normal_east normal_north",
    "core_link next_link",  # through the partitions to the core and to the next zone
    "per_emitting_area per_absorbing_area per_facing_area per_floor_area per_partition_area",
    "wall_view glass_view",  # their shares of the radiant node
    "wall_sky glass_sky wall_horizon glass_horizon",  # the shares of that light which shade leaves
    "air_c radiant_c room_c outer_block_c render_c beam_gain diffuse_gain pane_gain air_gain neighbour_gain "
    "render_gain glass_link wall_sunlit glass_sunlit supplied leaked cooled vapour_gain moisture_k "
    "node_of_air surface_gain surface_loss",
    **dict.fromkeys(("wall", "glass", "floor", "ceiling", "partition"), SURFACE),
    decks_c=np.dtype((np.float32, 3 * LANES)),  # a spare place, the ceilings, the floors, and spare places
)

STOREY = _record(
    "outer_block_rise render_link render_capacity screed_capacity partition_film_m2k_w",
    "glass_m2k_w glass_transmittance*4 glass_absorptance*4 diffuse_transmittance diffuse_absorptance",
    "air_capacity convection glass_laminar glass_turbulent*2 frame_convection",
    "opaque_absorptance windward leeward roof_wind roof_sky lapse_k roof_lapse_k monthly_ground_c*12",
    "sensible_w*3 activity_w people_radiant",  # a person's heat is a polynomial in the air temperature
    "floor_mixing ceiling_mixing",  # the share of a deck that the lane before, or after, holds
    "floor_own_mixing ceiling_own_mixing",  # and the share that a storey like this one holds
    "air_lag foresight recovery first_day last_day share",
    "roof_sunlit roof_c ground_c heating_off_k heating cooling",
    **dict.fromkeys(("wall", "floor", "ceiling", "partition"), MASS),
)

# One hour of the week, per m2 of floor.
USE = _record("people convective radiant visible outdoor_air heating_c cooling_c")

HOUR_NAMES = (
    "outdoor_c",
    "air_j_m3k",
    "sky_deficit_w_m2",  # a black body at the air's temperature, less the sky's infrared
    "black_body_w_m2k",
    "windward_w_m2k",  # forced convection on glass, at the weather station's wind speed
    "leeward_w_m2k",
    "wind_east",  # towards where the wind comes from
    "wind_north",
    "sun_east",
    "sun_north",
    "beam_w_m2",
    "circumsolar_w_m2",  # like the beam, on a plane that faces the sun
    "facade_diffuse_w_m2",  # from the rest of the sky and the ground: the same on every facade
    "roof_w_m2",
    "sun_up",
    "dew_point_c",
)
HOUR = np.dtype([(name, np.float32) for name in HOUR_NAMES])

_STEP_NAMES = (
    *HOUR_NAMES[:-4],
    *("facade_sky_w_m2", "facade_horizon_w_m2", "facade_ground_w_m2"),
    *("roof_sun_w_m2", "roof_sky_w_m2"),  # the first has the circumsolar light
    "sun_bin",  # the sun's place in the tables of shade
    "specific_heat_ratio",  # of the outdoor air, against that in `air_j_m3k`
    "moisture_k",
    "coil_moisture_k",  # the most that the cooling air holds
)
STEP = np.dtype([(name, np.float32) for name in _STEP_NAMES])

# A day of the run: its place in the weather and in the year, both from 0, and whether its loads count.
DAY = np.dtype([(name, np.int64) for name in ("number", "of_year", "month", "is_off", "counts")])
