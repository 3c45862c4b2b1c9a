"""Streets of invented buildings in Shanghai, as GeoJSON, for timings and pictures."""

import json
from math import ceil, cos, radians, sqrt

import numpy as np
import shapely
from shapely import affinity

LONGITUDE_DEG, LATITUDE_DEG = 121.4, 31.2
METRES_PER_DEGREE = 111_000
PLOT_M, STREET_M, PLOTS_PER_BLOCK = 32, 14, 3


def invented_district(count: int, seed: int = 0) -> str:
    """Boxes, L shapes and courtyards of 1 to 12 storeys. Those that fill their plot share walls with their like."""
    random, across = np.random.default_rng(seed), ceil(sqrt(1.6 * count))
    east_deg_m, north_deg_m = 1 / (METRES_PER_DEGREE * cos(radians(LATITUDE_DEG))), 1 / METRES_PER_DEGREE
    features = []
    for number in range(count):
        north_m, east_m = (plot * PLOT_M + plot // PLOTS_PER_BLOCK * STREET_M for plot in divmod(number, across))
        on_plot = affinity.translate(_outline_m(random), east_m, north_m)
        on_earth = affinity.affine_transform(on_plot, [east_deg_m, 0, 0, north_deg_m, LONGITUDE_DEG, LATITUDE_DEG])
        properties = {"storeys": int(random.choice([1, 2, 3, 3, 4, 6, 12]))}
        features.append({"type": "Feature", "geometry": shapely.geometry.mapping(on_earth), "properties": properties})
    return json.dumps({"type": "FeatureCollection", "features": features})


def _outline_m(random: np.random.Generator) -> shapely.Polygon:
    width_m, depth_m = random.choice([PLOT_M, random.uniform(14, 28)]), random.uniform(14, 28)
    box = shapely.box(0, 0, width_m, depth_m)
    corner = shapely.box(width_m / 2, depth_m / 2, width_m, depth_m)
    court = affinity.scale(box, 0.4, 0.4)
    return [box, box, box - corner, box - court][random.integers(4)]
