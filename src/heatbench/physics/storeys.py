"""From a table of buildings to the fields of records.py, with one column for each simulated storey."""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from heatbench.base.constants import L_PER_M3
from heatbench.building.catalog import Catalog
from heatbench.building.layers import (
    INTERIOR_FLOOR,
    PARTITION,
    RENDER,
    SCREED,
    SOLAR_ABSORPTANCE,
    THERMAL_EMITTANCE,
    Layers,
    Resistance,
    resistance_m2k_w,
    roof_layers,
    wall_layers,
)
from heatbench.building.slab import Slab
from heatbench.physics.forcing import LEEWARD_POWER, WINDWARD_POWER, Forcing
from heatbench.physics.glazing import Pane
from heatbench.physics.ladder import HOUR_S, TWO_NODES, Ladder
from heatbench.physics.massing import StoreyGeometry, storey_geometry
from heatbench.physics.records import SIDES, Fields
from heatbench.physics.scheme import Scheme
from heatbench.physics.use import use_fields

_LAPSE_K_M, _STATION_HEIGHT_M = 0.0065, 1.5
_BLACK_BODY_W_M2K = 5.71  # at 20 C
_GLASS_EMITTANCE = 0.84
_SEA_LEVEL_AIR_J_M3K = 1219
_PARTITION_FILM_M2K_W = 0.14
# Of a jump in the air's temperature, the part that the faces have not followed within the step.
_UNFOLLOWED_SHARE = 0.7


def storey_fields(
    buildings: Fields, forcings: Sequence[Forcing], schedules: Fields, catalog: Catalog, scheme: Scheme
) -> Fields:
    """Besides the records' fields, `row` is the storey's building. A building's storeys follow one another, upwards."""
    values = zip(*(column.tolist() for column in buildings.values()), strict=True)
    rows: list[Any] = [SimpleNamespace(**dict(zip(buildings, inputs, strict=True))) for inputs in values]
    bands = [_bands(int(building.storeys), scheme.storeys_under_top) for building in rows]
    row = np.repeat(np.arange(len(rows)), [len(each) for each in bands])
    lowest, multiplier = np.concatenate(bands).T
    table = {name: column[row] for name, column in buildings.items()}
    count, height_m = table["storeys"], table["storey_height_m"].astype(float)
    level = lowest + ((multiplier - 1) // 2 if scheme.first_generator else (multiplier - 1) / 2)
    on_ground, roofed = lowest == 0, lowest == count - 1
    air_j_m3k = np.array([forcing.room_air_j_m3k for forcing in forcings])
    geometry = storey_geometry(buildings, row, lowest, multiplier)
    edges_m_m2 = geometry.facade_m_m2[:, on_ground].sum(axis=0).tolist()
    slabs = [Slab.of(b, f.monthly_mean_c, edge) for b, f, edge in zip(rows, forcings, edges_m_m2, strict=True)]

    fields = _glass(table, geometry, air_j_m3k[row]) | _shade(geometry)
    fields |= _exposure(geometry, (level + 0.5) * height_m, (level + 1) * height_m)
    fields |= _rooms(table, geometry, roofed, fields)
    fields |= _elements(table, slabs, row, on_ground, roofed)
    fields |= {name: values[..., row] for name, values in use_fields(buildings, schedules, catalog, air_j_m3k).items()}
    is_stacked = count <= 3 if scheme.first_generator else np.full(len(row), True)
    fields |= _decks(multiplier, is_stacked & ~on_ground, is_stacked & ~roofed)
    fields |= {
        "air_capacity": air_j_m3k[row] * height_m / HOUR_S,
        "air_lag": np.full(len(row), scheme.air_lag),
        "foresight": np.full(len(row), _UNFOLLOWED_SHARE * (1 - scheme.air_lag)),
        "row": row,
        "share": multiplier / count,
    }
    return fields | {name: fields[name] * factor for name, factor in scheme.factors}


@cache
def _bands(storeys: int, under_top: int) -> np.ndarray:
    """For each storey that is modelled, the lowest of those that it stands for and their number."""
    edges = sorted({0, 1, *range(max(storeys - 1 - under_top, 0), storeys + 1)})
    return np.column_stack([edges[:-1], np.diff(edges)])


def _decks(multiplier: np.ndarray, open_below: np.ndarray, open_above: np.ndarray) -> Fields:
    """Of the decks of a storey that stands for several, one meets the next model and the others meet its own."""
    floor, ceiling = (Ladder.adiabatic(side).capacities_j_m2k[0] for side in (INTERIOR_FLOOR, INTERIOR_FLOOR[::-1]))
    held_below, held_above = open_below * ceiling / (floor + ceiling), open_above * floor / (floor + ceiling)
    return {
        "floor_mixing": held_below / multiplier,
        "floor_own_mixing": held_below * (1 - 1 / multiplier),
        "ceiling_mixing": held_above / multiplier,
        "ceiling_own_mixing": held_above * (1 - 1 / multiplier),
    }


def _with_core(sides: np.ndarray) -> np.ndarray:
    return np.vstack([sides, np.zeros_like(sides[0])])


def _shade(geometry: StoreyGeometry) -> Fields:
    glass, wall = slice(SIDES), slice(SIDES, 2 * SIDES)
    return {
        "glass_sky": _with_core(geometry.sky_share[glass]),
        "wall_sky": _with_core(geometry.sky_share[wall]),
        "roof_sky": geometry.sky_share[-1],
        "glass_horizon": _with_core(geometry.horizon_share[glass]),
        "wall_horizon": _with_core(geometry.horizon_share[wall]),
        **dict.fromkeys(("glass_sunlit", "wall_sunlit", "roof_sunlit"), np.ones(len(geometry.shade_index))),
        "shade_index": geometry.shade_index,
        "sunlit": geometry.sunlit,
    }


def _glass(table: Fields, geometry: StoreyGeometry, air_j_m3k: np.ndarray) -> Fields:
    pane = Pane.of(table["window_u_w_m2k"].astype(float), table["window_shgc"].astype(float))
    wwr = np.average(geometry.wwr, axis=0, weights=geometry.wwr * geometry.facade_m_m2 + 1e-12)
    window_height_m = table["storey_height_m"] * wwr.clip(min=0.01) ** 0.5
    # ISO 15099's convection on an upright pane, which is weaker in thin air.
    density = air_j_m3k / _SEA_LEVEL_AIR_J_M3K
    return {
        "glass_m2k_w": pane.resistance_m2k_w,
        "glass_transmittance": pane.transmittance,
        "glass_absorptance": pane.absorptance,
        "diffuse_transmittance": pane.diffuse_transmittance,
        "diffuse_absorptance": pane.diffuse_absorptance,
        "frame_convection": pane.convection_ratio,
        "glass_laminar": pane.convection_ratio * 1.435 * density**0.5 / window_height_m**0.25,
        "glass_turbulent": pane.convection_ratio * np.array([1.6 * density ** (2 / 3), 7.3 / window_height_m]),
    }


def _exposure(geometry: StoreyGeometry, facade_height_m: np.ndarray, roof_height_m: np.ndarray) -> Fields:
    def wind_share(height_m: np.ndarray) -> np.ndarray:
        """The wind in a city, against that at 10 m in the open."""
        return (270 / 10) ** 0.14 * (height_m / 460) ** 0.33

    azimuth_rad = np.radians(geometry.azimuth_deg)
    return {
        "normal_east": _with_core(np.sin(azimuth_rad)),
        "normal_north": _with_core(np.cos(azimuth_rad)),
        "windward": wind_share(facade_height_m) ** WINDWARD_POWER,
        "leeward": wind_share(facade_height_m) ** LEEWARD_POWER,
        "roof_wind": wind_share(roof_height_m) ** WINDWARD_POWER,
        "lapse_k": _LAPSE_K_M * (facade_height_m - _STATION_HEIGHT_M),
        "roof_lapse_k": _LAPSE_K_M * (roof_height_m - _STATION_HEIGHT_M),
        "opaque_absorptance": np.full(len(roof_height_m), SOLAR_ABSORPTANCE),
        "convection": np.ones(len(roof_height_m)),
    }


def _rooms(table: Fields, geometry: StoreyGeometry, roofed: np.ndarray, glass: Fields) -> Fields:
    """The areas of each zone, and how its surfaces share radiation."""
    floor, height_m = geometry.floor_share, table["storey_height_m"]
    inner, end = geometry.core_m_m2 * height_m, geometry.next_m_m2 * height_m
    facade, partition = _with_core(geometry.facade_m_m2 * height_m), geometry.partition_m_m2 * height_m
    window = facade * _with_core(geometry.wwr)
    opaque = 2 * floor + partition + facade - window
    partition_w_m2k = 1 / (resistance_m2k_w(PARTITION) + 2 * _PARTITION_FILM_M2K_W)
    escaping = glass["diffuse_transmittance"] + glass["diffuse_absorptance"]

    # Carroll's radiant node: a large surface sees the others better than its share of the area says.
    areas = np.array([floor, facade, partition / 3])
    views = np.ones_like(areas)
    for _ in range(4):
        seen = areas * views
        views = 1 / (1 - seen / (2 * seen[0] + seen[1] + 3 * seen[2]))
    radiation = _BLACK_BODY_W_M2K / (1 / views + 1 / THERMAL_EMITTANCE - 1)
    wall, glass_radiation = facade - window, radiation[1] * _GLASS_EMITTANCE / THERMAL_EMITTANCE
    seen = radiation[1] * wall, glass_radiation * window, 2 * radiation[0] * floor, radiation[2] * partition
    return {
        "floor.area": floor,
        "ceiling.area": floor,
        "wall.area": wall,
        "glass.area": window,
        "partition.area": partition,
        "floor.radiation": radiation[0],
        "ceiling.radiation": radiation[0],
        "wall.radiation": radiation[1],
        "glass.radiation": glass_radiation,
        "partition.radiation": radiation[2],
        "wall_view": seen[0] / sum(seen),
        "glass_view": seen[1] / sum(seen),
        "partition_film_m2k_w": np.full(len(table["storeys"]), _PARTITION_FILM_M2K_W),
        "per_floor_area": 1 / floor,
        "per_partition_area": 1 / partition,
        "leakage_m3_s": (facade + floor * roofed) * table["infiltration_l_s_m2"].astype(float) / L_PER_M3,
        "core_link": _with_core(inner) * partition_w_m2k,
        "next_link": _with_core(end) * partition_w_m2k,
        "per_emitting_area": 1 / (THERMAL_EMITTANCE * opaque + _GLASS_EMITTANCE * window),
        "per_absorbing_area": 1 / (SOLAR_ABSORPTANCE * opaque + escaping * window),
        "per_facing_area": 1 / (2 * floor + partition),
    }


def _elements(
    table: Fields, slabs: Sequence[Slab], row: np.ndarray, on_ground: np.ndarray, roofed: np.ndarray
) -> Fields:
    def stepped(outer: Ladder, inner: Ladder, is_outer: np.ndarray) -> list[np.ndarray]:
        pairs = zip(outer.stepped(count), inner.stepped(count), strict=True)
        return [np.where(is_outer, a, b) for a, b in pairs]

    count = len(table["storeys"])
    u_values: Any = table["wall_u_w_m2k"], table["roof_u_w_m2k"]
    slab, roof = Ladder.of(_merged([slab.layers for slab in slabs], row)), Ladder.of(roof_layers(u_values[1]))
    floor_link, floor_rise = stepped(slab, Ladder.adiabatic(INTERIOR_FLOOR), on_ground)
    ceiling_link, ceiling_rise = stepped(roof, Ladder.adiabatic(INTERIOR_FLOOR[::-1]), roofed)
    wall_link, wall_rise = Ladder.of(wall_layers(u_values[0]), TWO_NODES).stepped(count)
    board_link, board_rise = Ladder.of(PARTITION).stepped(count)
    return {
        "wall.link": wall_link[0],
        "wall.rise": wall_rise[0],
        "wall.back_link": wall_link[1],
        "outer_block_rise": wall_rise[1],
        "render_link": wall_link[2],
        "render_capacity": np.full(count, RENDER.capacity_j_m2k / HOUR_S),
        "screed_capacity": np.full(count, SCREED.capacity_j_m2k / HOUR_S),
        "floor.link": floor_link[0],
        "floor.rise": floor_rise[0],
        "floor.back_link": floor_link[1],
        "ceiling.link": ceiling_link[0],
        "ceiling.rise": ceiling_rise[0],
        "ceiling.back_link": ceiling_link[1],
        "partition.link": board_link[0],
        "partition.rise": board_rise[0],
        "monthly_ground_c": np.array([slab.ground_monthly_c for slab in slabs]).T[:, row],
    }


def _merged(constructions: Sequence[Layers], row: np.ndarray) -> Layers:
    """Constructions that differ only in their massless layers, as one whose resistances are arrays."""
    resistances: Any = np.array([[layer.resistance_m2k_w for layer in layers] for layers in constructions]).T
    return tuple(
        Resistance(layer.name, resistance[row]) if isinstance(layer, Resistance) else layer
        for layer, resistance in zip(constructions[0], resistances, strict=True)
    )
