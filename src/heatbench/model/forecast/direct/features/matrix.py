"""What `direct` knows at an origin about each lead. Temperatures enter as differences, so no level is new to it."""

from collections.abc import Sequence

import numpy as np

from heatbench.model.forecast.days import HOUR
from heatbench.model.forecast.direct.balance.paths import FilteredBalance
from heatbench.model.forecast.direct.features.earlier_days import earlier_days
from heatbench.model.forecast.direct.features.kinds import Features, RoomDifference, room_differences
from heatbench.model.forecast.direct.features.timeline import Timeline

_PAIRS_IN_A_BATCH = 12_000


def features(
    line: Timeline, origins: np.ndarray, leads: np.ndarray, filtered: FilteredBalance | None = None
) -> Features:
    """Arrays that broadcast to (origins, leads). `leads` is in steps: one row for all origins, or one for each."""
    now = origins[:, None]
    targets = now + leads
    found = _calendar(line, now, targets) | room_differences(_room(line, now)) | _surroundings(line, now)
    found |= earlier_days(line, now, targets)
    return found | filtered.features(line, origins, leads, {}) if filtered else found


def usual_size_k(found: Features) -> np.ndarray:
    """How large a change this room makes over these hours. In this unit, calm and lively seasons look alike.

    It is the mean of what earlier days did and of the last day's spread, grown as a random walk would. The floor of
    0.05 K is about a sensor's resolution.
    """
    earlier_k = found["usual_days_scatter_k"] + 0.5 * np.abs(found["usual_days_change_k"])
    lately_k = np.nan_to_num(found["spread_24h_k"]) * np.sqrt(found["lead_h"] / 8)
    return (0.5 * np.where(np.isnan(earlier_k), lately_k, earlier_k) + 0.5 * lately_k + 0.05).astype(np.float32)


def in_usual_sizes(found: Features, names: Sequence[str]) -> Features:
    """The features, with those of `names` that are room differences divided by `usual_size_k`."""
    size_k = usual_size_k(found)
    scaled = {name for name in found if isinstance(name, RoomDifference)}.intersection(names)
    return found | {name: found[name] / size_k for name in scaled}


def stacked(found: Features, names: Sequence[str]) -> np.ndarray:
    """The named features as one array of (origins, leads, features)."""
    matrix = np.empty((len(names), *found["hour_then"].shape), np.float32)
    for layer, name in zip(matrix, names, strict=True):
        layer[...] = found[name]
    return np.ascontiguousarray(np.moveaxis(matrix, 0, -1))


def batches(count: int, leads: int) -> list[slice]:
    """Origins a few at a time, which bounds memory and keeps the arrays of earlier days in the cache."""
    size = max(1, _PAIRS_IN_A_BATCH // leads)
    return [slice(start, start + size) for start in range(0, count, size)]


def _calendar(line: Timeline, now: np.ndarray, targets: np.ndarray) -> Features:
    clock = line.clock
    return {
        "lead_h": (targets - now) * (line.step / HOUR),
        "hour_now": clock.hour(now),
        "hour_then": clock.hour(targets),
        "weekday_then": clock.weekday(targets),
        "day_off_now": clock.day_off[now],
        "day_off_then": clock.day_off[targets],
    }


def _room(line: Timeline, now: np.ndarray) -> Features:
    now_c, room_c = line.last_c[now], line.values("room_c")
    found = {f"change_{hours * 60:g}min_k": now_c - room_c[line.back(now, hours)] for hours in (1 / 6, 0.5)}
    found |= {f"change_{hours}h_k": now_c - room_c[line.back(now, hours)] for hours in (1, 2, 4, 8, 24)}
    found |= {f"above_{hours}h_mean_k": now_c - line.trailing("room_c", hours)[now] for hours in (1, 3, 24, 168)}
    return found | {
        "below_24h_high_k": line.trailing("room_c", 24, "max")[now] - now_c,
        "above_24h_low_k": now_c - line.trailing("room_c", 24, "min")[now],
        "spread_24h_k": line.trailing("room_c", 24, "std")[now],
        "spread_2h_k": line.trailing("room_c", 2, "std")[now],
    }


def _surroundings(line: Timeline, now: np.ndarray) -> Features:
    now_c, outdoor_c, setpoint_c = line.last_c[now], line.values("outdoor_c"), line.values("setpoint_c")
    found = {f"outdoor_change_{hours}h_k": outdoor_c[now] - outdoor_c[line.back(now, hours)] for hours in (1, 3, 24)}
    for name, column in (("humidity", "room_rh_pct"), ("outdoor_humidity", "outdoor_rh_pct")):
        found[f"{name}_above_24h_mean_pct"] = line.values(column)[now] - line.trailing(column, 24)[now]
    return found | {
        "outdoor_minus_room_k": outdoor_c[now] - now_c,
        "outdoor_24h_mean_minus_room_k": line.trailing("outdoor_c", 24)[now] - now_c,
        "outdoor_above_24h_mean_k": outdoor_c[now] - line.trailing("outdoor_c", 24)[now],
        "outdoor_spread_24h_k": line.trailing("outdoor_c", 24, "std")[now],
        RoomDifference("setpoint_minus_room_k"): setpoint_c[now] - now_c,
        "hvac_on": line.values("hvac_on")[now],
        "hvac_unchanged_h": np.minimum(line.hours_unchanged("hvac_on")[now], 48),
        "hvac_share_24h": line.trailing("hvac_on", 24)[now],
        "heating_or_cooling_24h": line.trailing("mode", 24)[now],
        "occupied": line.values("occupied")[now],
    }
