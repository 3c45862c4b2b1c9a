"""Packing storeys into the blocks of the compiled loop, and running them through their climates."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from math import ceil, prod

import numpy as np
import pandas as pd

from heatbench.base.progress import progress
from heatbench.physics.forcing import Forcing
from heatbench.physics.massing import FULLY_SUNLIT, SURFACES
from heatbench.physics.records import LANES, STOREY, USE, WEEK_HOURS, ZONE, ZONES, Aggregation, Fields
from heatbench.physics.scheme import Scheme

_START_C = 23.0
_CACHE_LINE_BYTES = 64


def climate_numbers(forcings: Sequence[Forcing]) -> np.ndarray:
    return pd.factorize(np.array([id(forcing) for forcing in forcings]))[0]


def period_count(forcings: Sequence[Forcing], period: Aggregation) -> int:
    if period == Aggregation.MONTH:
        return 12
    day_counts = {forcing.day_count for forcing in set(forcings)} or {0}
    if len(day_counts) > 1:
        raise ValueError("Loads by the day or the hour need climates of one length.")
    return day_counts.pop() * (24 if period == Aggregation.HOUR else 1)


def run_storeys(
    storeys: Fields, forcings: Sequence[Forcing], scheme: Scheme, period: Aggregation, threads: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Energy [kWh/m2] by use, building and period, and peaks [W/m2] by use and building. Heating is the first use."""
    from numba import config

    from heatbench.physics.balance import compiled_loop

    run_block = compiled_loop(scheme.first_generator)
    lanes, is_used = _lanes(storeys["row"], climate_numbers(forcings))
    shared, zones = _packed(storeys, lanes, STOREY, ()), _packed(storeys, lanes, ZONE, (ZONES,))
    uses = _packed(storeys, lanes, USE, (WEEK_HOURS,))
    rows = np.where(is_used, storeys["row"][lanes], -1)
    drivers = {forcing: (forcing.steps(scheme), forcing.days) for forcing in set(forcings)}
    energy_kwh_m2 = np.zeros((2, len(forcings), period_count(forcings, period)), np.float32)
    peaks_w_m2 = np.zeros((2, len(forcings)), np.float32)

    def run(block: int) -> None:
        records = shared[block : block + 1], zones[block], uses[block], _sunlit(storeys, lanes[block])
        run_block(*records, *drivers[forcings[rows[block, 0]]], rows[block], int(period), energy_kwh_m2, peaks_w_m2)

    # The first call after an install compiles for some seconds. Blocks are independent, so the cores share them.
    loading = nullcontext() if run_block.signatures else progress("Loading the physics model")
    with loading, ThreadPoolExecutor(threads or config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        list(pool.map(run, range(len(lanes))))
    return energy_kwh_m2, peaks_w_m2


def _lanes(row: np.ndarray, climates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The storey in each lane of each block, and whether it counts. A block has whole buildings, in one climate."""
    counts = np.bincount(row)
    starts, place, last_climate = np.zeros(len(counts), int), 0, 0
    order = np.lexsort((-counts, climates))  # buildings of one height leave the fewest lanes spare
    for building, needed, climate in zip(order.tolist(), counts[order].tolist(), climates[order].tolist(), strict=True):
        free = -place % LANES
        if needed > free or climate != last_climate:
            place += free
        starts[building], place, last_climate = place, place + needed, climate
    places = starts[row] + np.arange(len(row)) - (counts.cumsum() - counts)[row]
    lanes = np.full((ceil(place / LANES), LANES), -1)
    lanes.flat[places] = np.arange(len(row))
    return np.where(lanes < 0, lanes[:, :1], lanes), lanes >= 0  # spare lanes repeat the block's first storey


def _sunlit(storeys: Fields, lanes: np.ndarray) -> np.ndarray:
    """A block's shade by the sun's place, surface and lane. It is empty if no lane has any."""
    places = storeys["shade_index"][lanes]
    if (places < 0).all():
        return np.zeros((0, SURFACES, LANES), np.uint8)
    sunlit = storeys["sunlit"][places].reshape(LANES, SURFACES, -1)
    sunlit[places < 0] = FULLY_SUNLIT
    return np.ascontiguousarray(sunlit.T)


def _packed(storeys: Fields, lanes: np.ndarray, record: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    size = len(lanes) * prod(shape) * record.itemsize
    memory = np.zeros(size + _CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES  # so that no field straddles two lines
    records = memory[start : start + size].view(record).reshape(len(lanes), *shape)
    _fill(records, storeys, lanes)
    return records


def _fill(records: np.ndarray, storeys: Fields, lanes: np.ndarray, prefix: str = "") -> None:
    for name in records.dtype.names or ():
        field, values = records[name], storeys.get(prefix + name)
        if field.dtype.names:
            _fill(field, storeys, lanes, f"{name}.")
        elif values is not None:  # a storey's value serves for all its zones
            np.moveaxis(field, 0, -2)[...] = values[..., lanes]
        elif name.endswith("_c"):
            field[...] = _START_C
