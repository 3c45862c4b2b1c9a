"""What corrects the heat balance. No term reads the HVAC's plan, so no correction can reverse the plan's effect."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.online.trials import Trials

_DAYS = np.arange(1, 15)
_HALF_LIVES_D = {"recent": 1.5, "usual": 7}
_OTHER_KIND_OF_DAY = 0.1
_PRIOR_DAYS = 0.03  # of no error, so that a mix of only old or unlike days says little
_GAIN_HALF_LIVES_H = (3, 24)


@dataclass(frozen=True)
class Terms:
    """`missed_k` is each trial's reading minus the balance's forecast, and `effect_k` the HVAC's part in that forecast.

    Every method gives arrays that broadcast to (origins, trial leads).
    """

    line: Timeline
    trials: Trials
    missed_k: np.ndarray
    effect_k: np.ndarray

    def of_offset(self, origins: np.ndarray, floating_k: np.ndarray, outdoor_change_k: np.ndarray) -> Features:
        """Terms that add to the forecast. `floating_k` is the change that the balance forecasts with no HVAC."""
        line, now = self.line, origins[:, None]
        now_c, room_c = line.last_c[now], line.values("room_c")
        found = {f"change_{hours:g}h_k": now_c - room_c[line.back(now, hours)] for hours in (0.25, 0.5, 1, 3)}
        found |= {f"above_{hours}h_mean_k": now_c - line.trailing("room_c", hours)[now] for hours in (24, 168)}
        found |= {"floating_change_k": floating_k, "plan_outdoor_change_k": outdoor_change_k}
        latest = self.trials.origins.searchsorted(now - self.trials.leads, side="right") - 1
        found["latest_miss_k"] = self._padded["missed"][latest, np.arange(len(self.trials.leads))]
        rows = self._trial_on_earlier_days(origins)
        for name, weights in self._earlier_days(origins, rows).items():
            found[f"{name}_days_miss_k"] = (weights * np.nan_to_num(self._padded["missed"])[rows]).sum(axis=1)
            found[f"above_{name}_days_k"] = (
                weights.sum(axis=2)
                / weights.shape[2]
                * np.nan_to_num(now_c - room_c[line.clock.days_earlier(now, _DAYS)])
            ).sum(axis=1, keepdims=True)
        for name in ("outdoor_c", "outdoor_rh_pct", "room_rh_pct"):
            found[f"{name}_above_24h_mean"] = line.values(name)[now] - line.trailing(name, 24)[now]
        found["outdoor_change_3h_k"] = line.values("outdoor_c")[now] - line.values("outdoor_c")[line.back(now, 3)]
        before = line.like_day[now]
        for hours in (0.5, 2, 6):
            found[f"like_day_change_{hours:g}h_k"] = room_c[before] - room_c[line.back(before, hours)]
        found["change_6h_k"] = now_c - room_c[line.back(now, 6)]
        found["hvac_on"] = line.values("hvac_on")[now] - line.trailing("hvac_on", 168)[now]
        found["occupied"] = line.values("occupied")[now] - line.trailing("occupied", 168)[now]
        found["usual_miss"] = np.ones(now.shape)
        return found

    def of_gain(self, origins: np.ndarray) -> Features:
        """Terms that scale the HVAC's effect."""
        found, settled = {}, self.trials.settled_by_lead(origins)
        for half_life_h in _GAIN_HALF_LIVES_H:
            products, squares = (
                self.trials.discounted_sum(values, half_life_h)
                for values in (self.missed_k * self.effect_k, self.effect_k**2 * ~np.isnan(self.missed_k))
            )
            surplus = products[settled].sum(axis=1) / (squares[settled].sum(axis=1) + 1)
            found[f"surplus_{half_life_h}h"] = surplus[:, None]
        angle = self.line.clock.hour(origins[:, None] + self.trials.leads) * np.pi / 12
        return found | {"sine": 0.1 * np.sin(angle), "cosine": 0.1 * np.cos(angle)}

    def habit_k(self, origins: np.ndarray) -> np.ndarray:
        """The change over the same hours of a usual day."""
        rows = self._trial_on_earlier_days(origins)
        return (self._earlier_days(origins, rows)["usual"] * np.nan_to_num(self._padded["change"])[rows]).sum(axis=1)

    @cached_property
    def _padded(self) -> dict[str, np.ndarray]:
        """With a last row of NaN, which the position -1 reads."""
        unknown = np.full((1, len(self.trials.leads)), np.nan)
        return {"missed": np.vstack([self.missed_k, unknown]), "change": np.vstack([self.trials.change_k, unknown])}

    def _trial_on_earlier_days(self, origins: np.ndarray) -> np.ndarray:
        """(origins, days): the trial of the same hour, or -1."""
        starts = self.line.clock.days_earlier(origins[:, None], _DAYS)
        rows = self.trials.origins.searchsorted(starts, side="right") - 1
        return np.where(starts - np.r_[self.trials.origins, 0][rows] < self.line.steps(1), rows, -1)

    def _earlier_days(self, origins: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
        """For each mix, the weights (origins, days, leads)."""
        now, day_off = origins[:, None], self.line.clock.day_off
        ends = np.r_[self.trials.origins, 0][rows, None] + self.trials.leads
        known = ~np.isnan(self._padded["missed"][rows]) & (ends <= now[..., None])
        alike = known * np.where(day_off[ends] == day_off[now + self.trials.leads][:, None], 1, _OTHER_KIND_OF_DAY)
        mixes = {name: alike * 0.5 ** (_DAYS[:, None] / half_life_d) for name, half_life_d in _HALF_LIVES_D.items()}
        return {name: mix / (mix.sum(axis=1, keepdims=True) + _PRIOR_DAYS) for name, mix in mixes.items()}
