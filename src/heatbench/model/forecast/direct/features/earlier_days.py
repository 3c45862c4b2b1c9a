"""What the room did over the same hours on earlier days: seasonal-naive and analogue forecasts, as features."""

from typing import NamedTuple, Self

import numpy as np

from heatbench.model.forecast.direct.features.kinds import room_differences
from heatbench.model.forecast.direct.features.timeline import Timeline

DAYS = np.arange(1, 29)

_SHAPE_HOURS = (0.5, 1, 2, 3, 5, 8, 12)  # the look-backs by which two days are compared
# One mix follows a change of habit within days; the other averages out single odd days.
_RECENT_HALF_LIFE_D, _USUAL_HALF_LIFE_D = 2.0, 10.0
_OTHER_KIND_OF_DAY = 0.03  # above zero, so that a first day off can fall back on working days
_SHARPNESS = 3.0  # a day twice as unlike today as the nearest gets an eighth of its weight


class EarlierDays(NamedTuple):
    """The positions of the origins and targets on earlier days, or -1; and mixes of those days.

    `starts` is (origins, days). The others are (origins, days, leads).
    """

    starts: np.ndarray
    ends: np.ndarray
    changes_k: np.ndarray
    mixes: dict[str, np.ndarray]

    @classmethod
    def of(cls, line: Timeline, now: np.ndarray, targets: np.ndarray) -> Self:
        clock, room_c = line.clock, line.values("room_c")
        starts = clock.days_earlier(now, DAYS)
        ends = starts[:, :, None] + (targets - now)[:, None, :]
        ends[(starts[:, :, None] < 0) | (ends > now[:, :, None])] = -1
        changes_k = room_c[ends] - room_c[starts][:, :, None]

        same_kind = np.where(clock.day_off[ends] == clock.day_off[targets][:, None, :], 1, _OTHER_KIND_OF_DAY)
        same_kind *= np.where(clock.day_off[starts] == clock.day_off[now], 1, 0.3)[:, :, None]
        same_kind = same_kind.astype(np.float32)
        known = ~np.isnan(changes_k)

        def mix(by_day: np.ndarray, kinds: np.ndarray | float) -> np.ndarray:
            weights = np.asarray(by_day, np.float32)[..., None] * kinds * known
            total = weights.sum(axis=1, keepdims=True)
            return weights / np.where(total > 0, total, np.nan)

        usual_by_day = 0.5 ** (DAYS / _USUAL_HALF_LIFE_D)
        mixes = {
            "recent": mix(0.5 ** (DAYS / _RECENT_HALF_LIFE_D), np.sqrt(same_kind)),
            "usual": mix(usual_by_day, same_kind),
            "similar": mix(usual_by_day * _likeness(line, now, starts), np.sqrt(same_kind)),
            "weekly": mix(usual_by_day * (DAYS % 7 == 0), same_kind),
        }
        return cls(starts, ends, changes_k, mixes)


def mean_over_days(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.einsum("odl,odl->ol", weights, np.broadcast_to(values, weights.shape))


def earlier_days(line: Timeline, now: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
    """Changes on single days, and on mixes of days: recent ones, usual ones, and ones that began like today."""
    starts, ends, changes_k, mixes = EarlierDays.of(line, now, targets)
    room_c, now_c, filled_k = line.values("room_c"), line.last_c[now], np.nan_to_num(changes_k)

    def above(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Today's value at the origin minus the mix's. Unknown days count as no different."""
        return mean_over_days(weights, np.nan_to_num(values[now] - values[starts])[:, :, None])

    found = {"yesterday_change_k": changes_k[:, 0], "yesterday_then_minus_now_k": room_c[ends[:, 0]] - now_c}
    found |= {f"{name}_days_change_k": mean_over_days(weights, filled_k) for name, weights in mixes.items()}
    for name in ("recent", "usual", "similar"):
        found[f"above_{name}_days_k"] = above(mixes[name], room_c)
    usual = mixes["usual"]
    found["usual_days_scatter_k"] = mean_over_days(usual, np.abs(filled_k - found["usual_days_change_k"][:, None, :]))
    found["usual_days_then_minus_now_k"] = found["usual_days_change_k"] - found["above_usual_days_k"]
    for hours in (0.5, 2, 6):
        rise_k = (now_c - room_c[line.back(now, hours)]) - (room_c[starts] - room_c[line.back(starts, hours)])
        found[f"unusual_change_{hours:g}h_k"] = mean_over_days(usual, np.nan_to_num(rise_k)[:, :, None])
    found = room_differences(found)
    found["outdoor_above_usual_days_k"] = above(usual, line.values("outdoor_c"))
    found["hvac_above_usual_days"] = above(usual, line.values("hvac_on"))
    for name, column in (("hvac", "hvac_on"), ("setpoint", "setpoint_c")):
        values = line.values(column)
        found[f"recent_days_{name}_change"] = mean_over_days(
            mixes["recent"], np.nan_to_num(values[ends] - values[now][:, :, None])
        )
    return found


def _likeness(line: Timeline, now: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How like today's last hours each earlier day's were, from 1 down towards 0."""
    room_c, now_c = line.values("room_c"), line.last_c[now]
    apart_k = [0.5 * (now_c - room_c[starts])]
    for hours in _SHAPE_HOURS:
        today_k, then_k = now_c - room_c[line.back(now, hours)], room_c[starts] - room_c[line.back(starts, hours)]
        apart_k.append((today_k - then_k) / hours**0.25)
    sizes_k = np.abs(apart_k)
    counts = (~np.isnan(sizes_k)).sum(axis=0)
    distance_k = np.nansum(sizes_k, axis=0) / np.maximum(counts, 1) + 0.02
    distance_k[np.isnan(room_c[starts])] = 1e3
    return (distance_k.min(axis=1, keepdims=True) / distance_k) ** _SHARPNESS
