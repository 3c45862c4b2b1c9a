"""The plan that keeps a room in its band at the least cost, by local search.

A plan costs the sum of the prices of the steps in which it runs. The forecaster is not linear in the plan, since a
thermostat holds the HVAC back, so a linear programme would not do.
"""

from dataclasses import dataclass

import numpy as np

from heatbench.model.control.search import Forecasts, Goal

_OVERSHOOT_PRICES_PER_K = 100  # a step 1 K past the band costs as much as this many of the dearest steps
_LEAST_PRICE_SHARE = 1e-3  # of the dearest price: a free or paid hour is no reason to run without need
_LEAST_LOSS_K = 1e-3
_MOST_SWAPS_TRIED = 300


def cheapest(forecasts: Forecasts, goal: Goal, prices: np.ndarray, shortest: np.ndarray, block: int) -> np.ndarray:
    """A plan that meets the goal as well as `shortest` does, and costs no more. It switches in `block`s of steps.

    Three plans are improved until no move helps: `shortest`, running all the time, and running only just in time.
    """
    dearest = np.abs(prices).max() or 1
    always = (np.arange(len(prices)) < goal.periods()[-1][-1]).astype(int)
    usual = forecasts(shortest[None])
    fallback_c = np.where(goal.margin_k(usual) < 0, usual.predicted_c - goal.sign * _LEAST_LOSS_K, np.nan)[0]
    blocks = np.arange(len(prices)) // block == np.arange(-(-len(prices) // block))[:, None]
    search = _Search(
        forecasts,
        goal,
        fallback_c,
        np.maximum(prices / dearest, _LEAST_PRICE_SHARE),
        blocks & always.astype(bool),
    )
    found = np.array([search.improved(plan) for plan in (shortest, always, search.just_in_time(always))])
    cost, spare_k = search.scored(found)
    return found[np.argmin(np.where(spare_k >= 0, cost, np.inf))]


@dataclass(frozen=True)
class _Search:
    forecasts: Forecasts
    goal: Goal
    fallback_c: np.ndarray  # the forecast that will do at the steps where the goal cannot be met; else NaN
    prices: np.ndarray
    blocks: np.ndarray  # (blocks, steps): which steps each one holds

    def scored(self, plans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each plan's cost, and the margin that it has to spare."""
        forecast = self.forecasts(plans)
        overshoot_k = self.goal.overshoot_k(forecast).sum(axis=1)
        spare_k = np.fmax(self.goal.margin_k(forecast), self.goal.sign * (forecast.predicted_c - self.fallback_c))
        return plans @ self.prices + _OVERSHOOT_PRICES_PER_K * overshoot_k, spare_k.min(axis=1)

    def improved(self, plan: np.ndarray) -> np.ndarray:
        plan = self._pruned(plan)
        while (moved := self._with_a_block_moved(plan)) is not None:
            plan = self._pruned(moved)
        return plan

    def just_in_time(self, plan: np.ndarray) -> np.ndarray:
        """Off in each block, from the first on, that the later ones can make up for. It hugs the band's near edge."""
        for block in self.blocks[self.blocks.any(axis=1)]:
            if self.scored((without := plan * ~block)[None])[1][0] >= 0:
                plan = without
        return plan

    def _pruned(self, plan: np.ndarray) -> np.ndarray:
        """Switch off block after block, each time the one that saves most for the margin that it takes."""
        while True:
            running = self.blocks[self.blocks @ plan > 0]
            plans = np.vstack([plan, plan * ~running])
            cost, spare_k = self.scored(plans)
            worth = (cost[0] - cost) / np.maximum(spare_k[0] - spare_k, _LEAST_LOSS_K) * (spare_k >= 0)
            if worth[1:].max(initial=0) <= 0:
                return plan
            plan = plans[1 + worth[1:].argmax()]

    def _with_a_block_moved(self, plan: np.ndarray) -> np.ndarray | None:
        """The best cheaper plan that runs in one or two neighbouring blocks in place of another, if one passes."""
        running = self.blocks[self.blocks @ plan > 0]
        additions = np.vstack([self.blocks, self.blocks[1:] | self.blocks[:-1]])
        additions = np.unique(additions & (plan == 0), axis=0)
        plans = ((plan * ~running)[:, None] | additions).reshape(-1, len(plan))
        plans = plans[(plans - plan) @ self.prices < -_LEAST_PRICE_SHARE / 2]
        # The moves that save least change the room least, so they are the likeliest to pass.
        plans = np.vstack([plan, plans[np.argsort(-plans @ self.prices, kind="stable")[:_MOST_SWAPS_TRIED]]])
        cost, spare_k = self.scored(plans)
        best = np.argmin(np.where(spare_k >= 0, cost, np.inf))
        return plans[best] if spare_k[best] >= 0 and cost[best] < cost[0] else None
