"""Peers learnt from the table itself: what its other buildings would use if they were like this one.

log(heat + c) = log(simulated benchmark + c) + f(facts) + s(facts) e, where f and s are Bayesian regressions, and e is
distributed as the other buildings' errors are. In a large table with coordinates, a forest adds to f what is local to
a district. Each building is compared with a fit that saw none of its rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from heatbench.base.progress import progress
from heatbench.model.rating.peers import PEERS
from heatbench.model.rating.regression import Regression, RegressionTerms

# With fewer, the ends of a 90 % range would rest on one or two buildings.
FEWEST_BUILDINGS = 50
FEWEST_ALIKE = 10
FOLDS = 10

# The c above. Without it, the buildings that use least would rule the fit.
_OFFSET_KWH_M2 = 30.0
# More take longer, and no longer change the fit.
_MOST_BUILDINGS_FITTED = 10_000
_CHUNK_ROWS = 10_000
# As a share of the mean spread, since a linear model of the spread could reach zero.
_LEAST_SPREAD = 0.4
# With fewer, a district has too few buildings to show more than noise.
_FEWEST_LOCATED = 500
_TREES, _FEWEST_IN_A_LEAF = 100, 5
# About the usual error. Cut off there, the errors' mean is near their median, which the benchmark is.
_LARGEST_LOCAL_ERROR = 0.3


def peer_heating(facts: pd.DataFrame, heat_kwh_m2: pd.Series) -> Iterator[pd.DataFrame]:
    """The heating [kWh/m2] of each row's peers, for some rows at a time. Rows with too few peers are left out.

    `facts` has each row's `building` number, `function`, `simulated_kwh_m2` and what `RegressionTerms` reads.
    """
    located = is_located(facts)
    facts = facts.assign(log_simulated=np.log(facts["simulated_kwh_m2"] + _OFFSET_KWH_M2))
    excess = np.log(heat_kwh_m2[facts.index] + _OFFSET_KWH_M2) - facts["log_simulated"]
    functions = facts["function"].fillna("")
    alike = facts.loc[excess.notna(), "building"].groupby(functions).nunique()
    facts = facts[functions.map(alike) >= FEWEST_ALIKE]
    metered = facts[excess[facts.index].notna()]
    if metered["building"].nunique() < FEWEST_BUILDINGS:
        return
    terms = RegressionTerms.of(facts)
    ranks = _ranks(facts) if located else None
    metered = metered[metered["building"].rank(method="dense") <= _MOST_BUILDINGS_FITTED]
    with progress("Learning from the table", FOLDS) as advance:
        for fold, rows in facts.groupby(facts["building"] % FOLDS):
            others = metered[metered["building"] % FOLDS != fold]
            fit = _Fit.of(terms, ranks, others, excess[others.index].to_numpy())
            for start in range(0, len(rows), _CHUNK_ROWS):
                yield fit.peer_heating(rows.iloc[start : start + _CHUNK_ROWS])
            advance(1)


def is_located(facts: pd.DataFrame) -> bool:
    """Whether enough buildings have coordinates for these to count."""
    has_both = facts.reindex(columns=["latitude", "longitude"]).notna().all(axis="columns")
    return facts.loc[has_both, "building"].nunique() >= _FEWEST_LOCATED


def _ranks(facts: pd.DataFrame) -> pd.DataFrame:
    """What the forest splits by. Ranks make its random cuts finest where buildings are densest."""
    names = ["latitude", "longitude", "floor_area_m2", "year_built", "storeys", "electricity_kwh_m2", "log_simulated"]
    ranks = facts[[*names, "has_district_heat"]].astype(float).rank(pct=True).fillna(0.5)
    return ranks.join(pd.get_dummies(facts["program"], prefix="is", dtype=float))


@dataclass(frozen=True)
class _LocalEffects:
    """Extremely randomised trees on the regression's errors: neighbours of one age often share a kind of plant."""

    ranks: pd.DataFrame
    forest: Any

    @classmethod
    def fit(cls, ranks: pd.DataFrame, building_ranks: np.ndarray, building_errors: np.ndarray) -> Self:
        from sklearn.ensemble import ExtraTreesRegressor

        forest = ExtraTreesRegressor(
            _TREES, min_samples_leaf=_FEWEST_IN_A_LEAF, max_features=0.5, bootstrap=True, oob_score=True, random_state=0
        )
        errors = (building_errors - np.median(building_errors)).clip(-_LARGEST_LOCAL_ERROR, _LARGEST_LOCAL_ERROR)
        # Rounded, so that the order of the table's rows cannot tip a split.
        return cls(ranks, forest.fit(building_ranks.round(6), errors.round(6)))

    def predict(self, rows: pd.Index) -> np.ndarray:
        return self.forest.predict(self.ranks.loc[rows].to_numpy())


@dataclass(frozen=True)
class _Fit:
    terms: RegressionTerms
    centre: Regression
    local: _LocalEffects | None
    spread: Regression
    # Evenly spaced quantiles of the errors, each over its building's spread.
    errors: np.ndarray

    @classmethod
    def of(cls, terms: RegressionTerms, ranks: pd.DataFrame | None, facts: pd.DataFrame, excess: np.ndarray) -> Self:
        """A building counts once, as the mean of its years. The errors are those of single years."""
        buildings = pd.factorize(facts["building"], sort=True)[0]

        def by_building(values: np.ndarray) -> np.ndarray:
            return pd.DataFrame(values).groupby(buildings).mean().to_numpy()

        main_effects = terms.main_effects(facts)
        every_term = [*main_effects, *terms.interactions(facts)]
        centre = Regression.fit(list(map(by_building, every_term)), by_building(excess)[:, 0], heavy_tails=True)
        errors = excess - centre.predict(every_term) + centre.optimism[buildings]
        local = None
        if ranks is not None:
            local = _LocalEffects.fit(ranks, by_building(ranks.loc[facts.index].to_numpy()), by_building(errors)[:, 0])
            errors -= local.forest.oob_prediction_[buildings]
        sizes = by_building(abs(errors))[:, 0]
        # Wild meters would otherwise widen the ranges of all buildings like them.
        sizes = sizes.clip(max=np.quantile(sizes, 0.98)) + np.finfo(float).eps
        spread = Regression.fit(list(map(by_building, main_effects)), sizes / sizes.mean() - 1, heavy_tails=False)
        spreads = np.maximum(1 + spread.predict(main_effects) - spread.optimism[buildings], _LEAST_SPREAD)
        # Weibull's positions are those at which a new building falls below a quantile as often as it says.
        quantiles = np.quantile(errors / spreads, (np.arange(PEERS) + 0.5) / PEERS, method="weibull")
        return cls(terms, centre, local, spread, quantiles)

    def peer_heating(self, facts: pd.DataFrame) -> pd.DataFrame:
        main_effects = self.terms.main_effects(facts)
        centre = facts["log_simulated"].to_numpy() + self.centre.predict(
            [*main_effects, *self.terms.interactions(facts)]
        )
        if self.local:
            centre += self.local.predict(facts.index)
        spread = np.maximum(1 + self.spread.predict(main_effects), _LEAST_SPREAD)
        heating = np.exp(centre[:, None] + spread[:, None] * self.errors) - _OFFSET_KWH_M2
        return pd.DataFrame(heating.clip(min=0), index=facts.index)
