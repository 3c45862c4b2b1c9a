"""What `direct` has learnt from a room's past by each origin, beyond its fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from heatbench.model.forecast.direct.balance.paths import BALANCE, FAULT
from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.features.matrix import batches, usual_size_k
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.learners import Learners
from heatbench.model.forecast.direct.online.blend import (
    Prior,
    alarm_reliability,
    fault_alarm,
    learnt_weights,
    overruled,
)
from heatbench.model.forecast.direct.online.dead_band import learnt_bands, share_kept
from heatbench.model.forecast.direct.online.intervals import interval_factors
from heatbench.model.forecast.direct.online.linear import DailyRidge
from heatbench.model.forecast.direct.online.replayed import Replayed
from heatbench.model.forecast.direct.online.trials import Trials

_STALE_H = 1
# Where the heat balance overrules the record, the interval grows by this share of the difference that it makes.
_WIDENING_WHEN_OVERRULED = 0.3


@dataclass(frozen=True)
class Situation:
    """All that goes into the forecasts from some origins. Each array starts with (origins, leads)."""

    now_c: np.ndarray
    found: Features
    coefficients: np.ndarray
    weights: np.ndarray
    learnt_weights: np.ndarray
    bands: np.ndarray
    interval_factors: np.ndarray

    def parts_k(self, learners: Learners) -> np.ndarray:
        """The change that the trees, the linear model, the pretrained network and the heat balance each forecast."""
        trees_k, pretrained_k = learners.changes_k(self.found)
        linear_k = pretrained_k + (learners.linear_matrix(self.found, pretrained_k) * self.coefficients).sum(axis=-1)
        return np.stack([trees_k, linear_k, pretrained_k, self.found[BALANCE]], axis=-1)

    def change_k(self, parts_k: np.ndarray) -> np.ndarray:
        return (parts_k * self._kept_weights(parts_k)).sum(axis=-1)

    def half_width_k(self, parts_k: np.ndarray) -> np.ndarray:
        overruling_k = np.abs((parts_k * (self.weights - self.learnt_weights)).sum(axis=-1))
        return self.interval_factors * usual_size_k(self.found) + _WIDENING_WHEN_OVERRULED * overruling_k

    def shap_k(self, learners: Learners, names: Sequence[str]) -> np.ndarray:
        """The share of the change of each of `names`, then the base value. A linear term is its own share."""
        found, place, parts_k = self.found, list(names).index, self.parts_k(learners)
        of_trees, of_linear, of_pretrained, of_balance = np.moveaxis(self._kept_weights(parts_k), -1, 0)
        of_pretrained = of_pretrained + of_linear * (1 + self.coefficients[..., -1])
        shares_k = np.zeros((*of_trees.shape, len(names) + 1))
        for learner, weight in ((learners.trees, of_trees), (learners.pretrained, of_pretrained)):
            if learner:
                shares_k[..., [*map(place, learner.names), -1]] += learner.shap_k(found) * weight[..., None]
        linear_k = (learners.linear_matrix(found, parts_k[..., 2]) * self.coefficients)[..., :-1]
        shares_k[..., list(map(place, learners.linear_inputs))] += linear_k * of_linear[..., None]
        shares_k[..., place(BALANCE)] += found[BALANCE] * of_balance
        return shares_k

    def _kept_weights(self, parts_k: np.ndarray) -> np.ndarray:
        return self.weights * share_kept((parts_k * self.weights).sum(axis=-1), self.bands)[..., None]


@dataclass(frozen=True)
class OnlineState:
    """The arrays have a row for each of `origins`; weights, bands and factors are at the trials' leads."""

    trials: Trials
    ridge: DailyRidge
    origins: np.ndarray
    now_c: np.ndarray
    stale: np.ndarray
    weights: np.ndarray
    reliability: np.ndarray
    bands: np.ndarray
    factors: np.ndarray
    replayed: Replayed

    @classmethod
    def of(
        cls,
        line: Timeline,
        origins: np.ndarray,
        learners: Learners,
        features_at: Callable[[np.ndarray, np.ndarray], Features],
        prior: Prior,
        level: float,
        earlier: Replayed | None = None,
    ) -> Self:
        """With an `earlier` replay of the same series, `origins` must be its last step alone."""
        trials = Trials.of(line, origins.max())
        days, kept = line.clock.day(trials.origins), earlier.rows_for(line, trials) if earlier else slice(0, 0)
        known = kept.stop - kept.start
        earlier = earlier if known else None
        new, new_days = trials.origins[known:], days[known:]
        pieces = [tuple(values[kept] for values in earlier.pieces)] if earlier else []
        for batch in batches(len(new) if earlier else max(1, len(new)), len(trials.leads)):
            found = features_at(new[batch], trials.leads)
            size_k, (trees_k, pretrained_k) = usual_size_k(found), learners.changes_k(found, new_days[batch])
            inputs, alarm = learners.linear_matrix(found, pretrained_k), fault_alarm(found[FAULT], size_k)
            pieces.append((inputs, size_k, learners.novelty(found), alarm, trees_k, found[BALANCE]))
        whole = tuple(map(np.concatenate, zip(*pieces, strict=True)))
        inputs, size_k, novelty, alarm, trees_k, balance_k = whole
        del pieces
        if earlier and earlier.day == days[-1]:
            ridge = DailyRidge.as_it_stands(earlier.coefficients, earlier.linear_k[kept], inputs[known:])
        else:
            ridge = DailyRidge.fit(trials, inputs, days)
        parts_k = np.stack([trees_k, ridge.trial_change_k, inputs[..., -1], balance_k], axis=-1, dtype=np.float32)

        every, count = np.concatenate([new, origins]), len(new)
        weights = learnt_weights(trials, parts_k, every, prior)
        reliability = prior.heeds_faults * alarm_reliability(trials, alarm, every)
        in_force = overruled(weights[:count], novelty[known:], alarm[known:] * reliability[:count])
        new_k = (parts_k[known:] * in_force).sum(axis=-1)
        blended_k = np.concatenate([earlier.blended_k[kept], new_k]) if earlier else new_k
        bands = learnt_bands(trials, blended_k, every)
        new_k = new_k * share_kept(new_k, bands[:count])
        forecast_k = np.concatenate([earlier.forecast_k[kept], new_k]) if earlier else new_k
        factors = interval_factors(trials, np.abs(forecast_k - trials.change_k) / size_k, origins, level)
        now_c, stale = line.last_c[origins, None], np.isnan(line.trailing("room_c", _STALE_H)[origins, None])
        times, day = line.clock.times[trials.origins], int(days.max(initial=0))
        replayed = Replayed(
            line.readings, times, whole, ridge.trial_change_k, blended_k, forecast_k, day, ridge.coefficients[-1]
        )
        learnt = weights[count:], reliability[count:], bands[count:]
        return cls(trials, ridge, origins, now_c, stale, *learnt, factors, replayed)

    def situation(self, rows: slice, found: Features, leads: np.ndarray, novelty: np.ndarray) -> Situation:
        spread = self.trials.spread_over(leads)
        learnt, alarm = spread @ self.weights[rows], fault_alarm(found[FAULT], usual_size_k(found))
        weights = overruled(learnt, novelty, alarm * self.reliability[rows], self.stale[rows])
        coefficients, factors = spread @ self.ridge.at(self.origins[rows]), self.factors[rows] @ spread.T
        return Situation(self.now_c[rows], found, coefficients, weights, learnt, spread @ self.bands[rows], factors)
