"""The geometry of the storeys that the loop simulates: four facade zones and a core, whatever the footprint."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from heatbench.building.description import FACADE_WWR_NAMES, PLAIN_BOX, Building
from heatbench.building.geometry import DEEPEST_PERIMETER_SHARE
from heatbench.physics.records import SIDES

if TYPE_CHECKING:
    from heatbench.building.footprints.prism import Prism

# As in building.footprints, which plain boxes need not load.
SURFACES, AZIMUTHS, ALTITUDES = 9, 36, 30
FULLY_SUNLIT = 200

_FACADE_AZIMUTHS_DEG = np.array([180.0, 90, 0, 270])
# A facade without walls keeps a zone this small, so that the loop has nothing to skip.
_LEAST_FLOOR_SHARE = 1e-4
_LEAST_PARTITION_M_M2 = 0.1  # of the zone's own floor
_SIZES = ("floor_area_m2", "storeys", "storey_height_m", "aspect_ratio", "orientation_deg", "perimeter_depth_m", "wwr")


@dataclass
class StoreyGeometry:
    """The last axis is the lanes. Zones are in the order of FACADES, then the core. Lengths are per m2 of footprint."""

    floor_share: np.ndarray
    facade_m_m2: np.ndarray  # exposed, as a mean over the lane's storeys
    core_m_m2: np.ndarray  # the partition between a facade's zone and the core
    next_m_m2: np.ndarray  # and that to the next facade's zone
    partition_m_m2: np.ndarray  # all of a zone's inside walls, party walls included
    azimuth_deg: np.ndarray
    wwr: np.ndarray
    # By surface: the facades' glass, their walls, and the roof. Shares of what an unshaded one would get.
    sky_share: np.ndarray
    horizon_share: np.ndarray
    shade_index: np.ndarray  # the lane's place in `sunlit`, or -1
    sunlit: np.ndarray  # the beam's share times FULLY_SUNLIT, by shaded lane, surface, azimuth and altitude


def sun_bins(azimuth_deg: np.ndarray, altitude_deg: np.ndarray) -> np.ndarray:
    """The place of each position of the sun in the last two axes of `sunlit`, taken as one."""
    azimuths = (np.asarray(azimuth_deg) % 360 * AZIMUTHS / 360).astype(int) % AZIMUTHS
    return azimuths * ALTITUDES + (np.asarray(altitude_deg) * ALTITUDES / 90).astype(int).clip(0, ALTITUDES - 1)


def storey_geometry(
    buildings: pd.DataFrame | Mapping[str, Any], row: np.ndarray, first_storey: np.ndarray, storey_count: np.ndarray
) -> StoreyGeometry:
    """A lane stands for `storey_count` storeys of the building at `row`. A building's lanes are adjacent.

    `buildings` has resolved inputs, each an array or one value for all. Those of a shape may be absent or NaN.
    """

    def by_lane(name: str) -> np.ndarray:
        values = np.asarray(buildings[name])
        return values[row] if values.ndim else np.full(len(row), values)

    inputs = {name: by_lane(name).astype(float) for name in _SIZES}
    is_prism = np.zeros(len(row), bool)
    for name, default in PLAIN_BOX.items():
        if name in buildings:
            values = by_lane(name)
            is_facade_wwr = name in FACADE_WWR_NAMES
            inputs[name] = np.where(pd.isna(values), inputs["wwr"] if is_facade_wwr else default, values)
            is_prism |= False if is_facade_wwr else inputs[name] != default
    geometry = _boxes(inputs)
    if is_prism.any():
        bands = [range(first, first + count) for first, count in zip(first_storey, storey_count, strict=True)]
        _set_prisms(geometry, inputs, np.flatnonzero(is_prism), row, bands)
    return geometry


def _boxes(inputs: Mapping[str, np.ndarray]) -> StoreyGeometry:
    """The zones of `Box`, for all lanes at once."""
    footprint_m2 = inputs["floor_area_m2"] / inputs["storeys"]
    length_m = np.sqrt(footprint_m2 * inputs["aspect_ratio"])
    outer_m = np.array([length_m, footprint_m2 / length_m] * 2)
    depth_m = np.minimum(inputs["perimeter_depth_m"], DEEPEST_PERIMETER_SHARE * outer_m.min(axis=0))
    inner_m, end_m = outer_m - 2 * depth_m, np.tile(np.sqrt(2) * depth_m, (SIDES, 1))
    lanes = len(footprint_m2)
    return StoreyGeometry(
        floor_share=np.vstack([(outer_m - depth_m) * depth_m, inner_m[0] * inner_m[1]]) / footprint_m2,
        facade_m_m2=outer_m / footprint_m2,
        core_m_m2=inner_m / footprint_m2,
        next_m_m2=end_m / footprint_m2,
        partition_m_m2=np.vstack([inner_m + 2 * end_m, inner_m.sum(axis=0)]) / footprint_m2,
        azimuth_deg=inputs["orientation_deg"] + _FACADE_AZIMUTHS_DEG[:, None],
        wwr=np.array([inputs.get(name, inputs["wwr"]) for name in FACADE_WWR_NAMES], float),
        sky_share=np.ones((SURFACES, lanes)),
        horizon_share=np.ones((SURFACES, lanes)),
        shade_index=np.full(lanes, -1),
        sunlit=np.empty((0, SURFACES, AZIMUTHS, ALTITUDES), np.uint8),
    )


def _set_prisms(
    geometry: StoreyGeometry, inputs: Mapping[str, np.ndarray], lanes: np.ndarray, row: np.ndarray, bands: list[range]
) -> None:
    from heatbench.building.footprints.prism import Prism
    from heatbench.building.footprints.shade import shade_of

    sunlit = np.empty((len(lanes), SURFACES, AZIMUTHS, ALTITUDES), np.uint8)
    shaded_lanes = 0
    for _, of_building in groupby(lanes.tolist(), key=row.__getitem__):
        own = list(of_building)
        values = {name: column[own[0]] for name, column in inputs.items()}
        building = Building.model_construct(**values)
        prism, own_bands = Prism.of(building), [bands[lane] for lane in own]
        normals = _facade_normals(prism)
        geometry.azimuth_deg[:, own] = building.orientation_deg + np.degrees(np.arctan2(*normals.T))[:, None]
        _set_plan(geometry, own, prism, own_bands)
        # Even an unshaded facade gets another beam than its mean plane, unless it is one wall.
        if prism.overhang_m or len(prism.neighbours) or len(prism.edges) > SIDES or len(prism.recessed_edges):
            shade = shade_of(prism, own_bands, building.orientation_deg, normals)
            geometry.sky_share[:, own], geometry.horizon_share[:, own] = shade.sky_share.T, shade.horizon_share.T
            geometry.shade_index[own] = places = shaded_lanes + np.arange(len(own))
            sunlit[places] = (FULLY_SUNLIT * shade.beam_share + 0.5).clip(max=255)
            shaded_lanes += len(own)
    geometry.sunlit = sunlit[:shaded_lanes]


def _facade_normals(prism: "Prism") -> np.ndarray:
    """Each facade's mean outward direction, weighted by exposed area."""
    azimuths_rad = np.radians(_FACADE_AZIMUTHS_DEG)
    sums = 1e-9 * np.column_stack([np.sin(azimuths_rad), np.cos(azimuths_rad)])  # for a facade that has none
    for wall in prism.walls:
        (x0, y0), (x1, y1), exposed = wall.start_m, wall.end_m, prism.storeys - wall.party_storeys
        sums[wall.facade] += exposed * (y1 - y0), exposed * (x0 - x1)
    return sums / np.hypot(*sums.T)[:, None]


def _set_plan(geometry: StoreyGeometry, lanes: list[int], prism: "Prism", bands: list[range]) -> None:
    from heatbench.building.footprints.outlines import lengths_m
    from heatbench.building.footprints.zones import zoning

    zones, footprint_m2 = zoning(prism.outline, prism.perimeter_depth_m), prism.footprint_m2
    between_m = np.zeros((SIDES + 1, SIDES + 1))
    for pair, segments in zones.partitions.items():
        between_m[pair] = between_m[pair[::-1]] = lengths_m(segments).sum()
    exposed_m, party_m = np.zeros((SIDES, len(lanes))), np.zeros((SIDES + 1, len(lanes)))
    for wall in prism.walls:
        party_shares = np.array([min(max(wall.party_storeys - band.start, 0) / len(band), 1) for band in bands])
        party_m[wall.facade] += wall.length_m * party_shares
        exposed_m[wall.facade] += wall.length_m * (1 - party_shares)
    floor_share = np.array([[max(floor.area / footprint_m2, _LEAST_FLOOR_SHARE)] for floor in zones.floors])
    partition_m_m2 = (between_m.sum(axis=1, keepdims=True) + party_m) / footprint_m2
    is_missing = floor_share == _LEAST_FLOOR_SHARE
    sides = np.arange(SIDES)
    geometry.floor_share[:, lanes] = floor_share / floor_share.sum()
    geometry.facade_m_m2[:, lanes] = exposed_m / footprint_m2
    geometry.core_m_m2[:, lanes] = between_m[sides, SIDES, None] / footprint_m2
    geometry.next_m_m2[:, lanes] = between_m[sides, (sides + 1) % SIDES, None] / footprint_m2
    geometry.partition_m_m2[:, lanes] = partition_m_m2 + is_missing * _LEAST_PARTITION_M_M2 * floor_share
