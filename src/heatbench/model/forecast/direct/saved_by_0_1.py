"""The `direct-planned` of forecasters that release 0.1 saved: a `direct` whose learners read the plan.

It is only ever loaded. Its trees were fitted to these features, so none of them may change.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from heatbench.model.forecast.days import HOUR
from heatbench.model.forecast.direct.balance.paths import FilteredBalance
from heatbench.model.forecast.direct.features.earlier_days import EarlierDays, mean_over_days
from heatbench.model.forecast.direct.features.kinds import Features, RoomDifference
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.forecaster import Direct
from heatbench.model.forecast.direct.learners import Learners
from heatbench.model.forecast.direct.online.blend import TREES_FIRST, overruled
from heatbench.model.forecast.direct.online.state import Situation

# Each input of a plan, with the features that are made from it.
_FEATURES_OF = {
    "outdoor_c": (
        *("plan_outdoor_change_k", "plan_outdoor_minus_room_k", "plan_outdoor_above_usual_days"),
        "plan_floating_k",
    ),
    "hvac_on": (
        *("plan_hvac_on", "plan_hvac_share", "plan_hvac_share_last_hour", "plan_hvac_unchanged_h"),
        *("plan_hvac_unlike_similar_days", "plan_hvac_above_usual_days", "plan_floating_k", "plan_pull_k"),
    ),
    "mode": ("plan_heating_or_cooling",),
    "setpoint_c": ("plan_setpoint_minus_room_k", "plan_pull_k"),
}
_UNLIKE_HABITS = (0.5, 0.9)  # where a ramp from 0 to 1 begins and ends


class PlanLearners(Learners):
    linear_inputs = (
        *Learners.linear_inputs,
        *("plan_outdoor_change_k", "plan_floating_k", "plan_pull_k"),
        *("plan_hvac_above_usual_days", "plan_outdoor_above_usual_days"),
    )

    def novelty(self, found: Features) -> np.ndarray:
        return np.interp(np.nan_to_num(found["plan_hvac_unlike_similar_days"]), _UNLIKE_HABITS, (0, 1))


class PlannedDirect(Direct):
    uses_future_inputs = True
    prior = TREES_FIRST  # the network reads no plan
    not_supplied: Sequence[str] = ()
    new_setpoints: np.ndarray | float = 0  # at each lead, from 0 to 1: how unlike the room's habits the plan's are

    def _features(self, line: Timeline, filtered: FilteredBalance, origins: np.ndarray, leads: np.ndarray) -> Features:
        now, supplied = origins[:, None], {column: column not in self.not_supplied for column in _FEATURES_OF}
        found = super()._features(line, filtered, origins, leads) | filtered.features(line, origins, leads, supplied)
        found |= _plan(line, now, now + leads) | _against_earlier_days(line, now, now + leads)
        unknown = (name for column in self.not_supplied for name in _FEATURES_OF.get(column, ()))
        return found | {name: np.full(found[name].shape, np.nan) for name in unknown}

    def _situations(
        self, name: str, line: Timeline, filtered: FilteredBalance, origins: np.ndarray, leads: np.ndarray
    ) -> Iterator[tuple[slice, Situation]]:
        """The heat balance also takes over where the plan's set points are new."""
        for batch, situation in super()._situations(name, line, filtered, origins, leads):
            new = overruled(situation.learnt_weights, np.asarray(self.new_setpoints))
            more_balance = new[..., -1:] > situation.weights[..., -1:]
            yield batch, replace(situation, weights=np.where(more_balance, new, situation.weights))


def _against_earlier_days(line: Timeline, now: np.ndarray, targets: np.ndarray) -> Features:
    days = EarlierDays.of(line, now, targets)
    hours_before = np.maximum(line.back(targets, 2), now)
    then_before = np.where(days.ends < 0, -1, days.ends - (targets - hours_before)[:, None, :])
    planned_share = line.mean_between("hvac_on", hours_before, targets)[:, None, :]
    apart = np.abs(planned_share - line.mean_between("hvac_on", then_before, days.ends))
    found = {"plan_hvac_unlike_similar_days": mean_over_days(days.mixes["similar"], np.nan_to_num(apart))}
    for name, column in (("hvac", "hvac_on"), ("outdoor", "outdoor_c")):
        beyond = line.values(column)[targets][:, None, :] - line.values(column)[days.ends]
        found[f"plan_{name}_above_usual_days"] = mean_over_days(days.mixes["usual"], np.nan_to_num(beyond))
    return found


def _plan(line: Timeline, now: np.ndarray, targets: np.ndarray) -> Features:
    """The weather and the HVAC's commands between the origin and the target."""
    now_c, outdoor_c = line.last_c[now], line.values("outdoor_c")
    hvac_share, lead_h = line.mean_between("hvac_on", now, targets), (targets - now) * (line.step / HOUR)
    gap_k = line.mean_between("outdoor_c", now, targets) - now_c
    hvac_on, setpoint_gap_k = line.values("hvac_on")[targets], line.values("setpoint_c")[targets] - now_c
    last_hour = np.maximum(line.back(targets, 1), now)
    return {
        "plan_outdoor_change_k": outdoor_c[targets] - outdoor_c[now],
        "plan_outdoor_minus_room_k": gap_k,
        RoomDifference("plan_floating_k"): gap_k * (1 - hvac_share),
        "plan_hvac_on": hvac_on,
        "plan_hvac_share": hvac_share,
        "plan_hvac_share_last_hour": line.mean_between("hvac_on", last_hour, targets),
        "plan_hvac_unchanged_h": np.minimum(line.hours_unchanged("hvac_on")[targets], lead_h),
        "plan_heating_or_cooling": line.mean_between("mode", now, targets),
        RoomDifference("plan_setpoint_minus_room_k"): setpoint_gap_k,
        RoomDifference("plan_pull_k"): setpoint_gap_k * np.nan_to_num(hvac_on, nan=1),
    }
