"""Boosted trees on the change from now, with the lead as an input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost

from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.features.matrix import (
    batches,
    features,
    in_usual_sizes,
    stacked,
    usual_size_k,
)
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.protocol import Settings

_FOLDS = 3  # each booster sees two days in three
_LEADS_AN_ORIGIN = 6  # the leads of one origin are much alike, so more origins teach more
_SMOOTHING_K = 0.1  # about a sensor's noise


@dataclass(frozen=True)
class Size:
    """How many examples the trees see at most, and how they grow."""

    examples: int = 150_000
    rounds: int = 100
    learning_rate: float = 0.1
    depth: int = 6


@dataclass(frozen=True)
class ChangeTrees:
    """A booster for each fold of days, fitted on the other folds.

    Their mean forecasts. One alone forecasts the days that it never saw, which gives the room's history an
    honest track record without holding any of it back.
    """

    boosters: Sequence[xgboost.Booster]
    names: Sequence[str]

    @classmethod
    def fit(cls, lines: Sequence[Timeline], balance: HeatBalance, size: Size, settings: Settings) -> Self:
        names, inputs, change_k, size_k, days = training_examples(lines, balance, size.examples, settings.seed)
        parameters = {"max_depth": size.depth, "eta": size.learning_rate, "max_bin": 64, "base_score": 0}
        parameters |= {"colsample_bynode": 0.3, "min_child_weight": 20, "nthread": settings.threads or 0}
        boosters = []
        for fold in range(_FOLDS):
            chosen = days % _FOLDS != fold
            if chosen.any():
                rows = xgboost.QuantileDMatrix(inputs[chosen], max_bin=64, nthread=settings.threads)
                loss = _AbsoluteError(change_k[chosen], size_k[chosen])
                booster = xgboost.train(parameters | {"seed": settings.seed + fold}, rows, size.rounds, obj=loss)
            else:  # all the history lies in this fold, so the booster knows nothing and forecasts no change
                booster = xgboost.train(parameters, xgboost.DMatrix(np.zeros((1, len(names))), [0]), 1)
            boosters.append(booster)
        return cls(boosters, names)

    def change_k(self, found: Features, unseen_days: np.ndarray | None = None) -> np.ndarray:
        """With the day of each origin, each is forecast by the one booster that never saw that day."""
        inputs, size_k = scaled_inputs(found, self.names)
        if unseen_days is None:
            return size_k * np.mean([_predict(booster, inputs) for booster in self.boosters], axis=0)
        change = np.zeros(size_k.shape, np.float32)
        for fold, booster in enumerate(self.boosters):
            if (chosen := unseen_days % len(self.boosters) == fold).any():
                change[chosen] = _predict(booster, inputs[chosen])
        return size_k * change

    def shap_k(self, found: Features) -> np.ndarray:
        """XGBoost's exact SHAP values, as (origins, leads, features and then the base value)."""
        inputs, size_k = scaled_inputs(found, self.names)
        rows = xgboost.DMatrix(inputs.reshape(-1, len(self.names)))
        shares = np.mean([booster.predict(rows, pred_contribs=True) for booster in self.boosters], axis=0)
        return size_k[..., None] * shares.reshape(*size_k.shape, -1)


@dataclass(frozen=True)
class _AbsoluteError:
    """The absolute error in K, smoothed at zero, as reweighted least squares: faster than XGBoost's own."""

    change_k: np.ndarray
    size_k: np.ndarray

    def __call__(self, predicted: np.ndarray, _: xgboost.DMatrix) -> tuple[np.ndarray, np.ndarray]:
        error_k = predicted * self.size_k - self.change_k
        weights = self.size_k**2 / np.sqrt(error_k**2 + _SMOOTHING_K**2)
        weights /= weights.mean()
        return error_k / self.size_k * weights, weights


def _predict(booster: xgboost.Booster, inputs: np.ndarray) -> np.ndarray:
    return booster.inplace_predict(inputs.reshape(-1, inputs.shape[-1])).reshape(inputs.shape[:-1])


def scaled_inputs(found: Features, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    return stacked(in_usual_sizes(found, names), names), usual_size_k(found)


def training_examples(
    lines: Sequence[Timeline], balance: HeatBalance | None, most: int, seed: int
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The features' names; then, for random pairs of origin and lead: inputs, change, usual size and day."""
    random, parts = np.random.default_rng(seed), []
    known = [np.flatnonzero(~np.isnan(line.actual_c)) for line in lines]
    share = min(1, most / _LEADS_AN_ORIGIN / max(1, sum(map(len, known))))
    names: list[str] = []
    for line, positions in zip(lines, known, strict=True):
        filtered = balance.filtered(line) if balance else None
        sample = np.sort(random.choice(positions, int(np.ceil(share * len(positions))), replace=False))
        for batch in batches(len(sample), _LEADS_AN_ORIGIN):
            origins = sample[batch]
            # The power favours short leads, whose small errors would otherwise count for too little.
            leads = 1 + (random.random((len(origins), _LEADS_AN_ORIGIN)) ** 1.3 * line.ahead).astype(int)
            found = features(line, origins, leads, filtered)
            inputs, size_k = scaled_inputs(found, names := list(found))
            change_k = line.actual_c[origins[:, None] + leads] - line.last_c[origins, None]
            days = np.broadcast_to(line.clock.day(origins)[:, None], leads.shape)
            parts.append([part[~np.isnan(change_k)] for part in (inputs, change_k, size_k, days)])
    inputs, change_k, size_k, days = map(np.concatenate, zip(*parts, strict=True))
    return names, inputs, change_k, size_k, days
