"""The interval of a forecast under a plan: conformal prediction on the settled trials of the same situation.

    error to expect = base[lead] + slope * sqrt(|HVAC's effect|) + 0.35 * |the move that is unlike the room's habit|
    distance to a bound = multiple[situation, side] * lately * error to expect

`lately` is how the last hours' errors compare with those expected. Each side has its own multiple, which left
(1 - level) / 2 of four weeks' errors beyond it: a warm-up can overshoot its forecast by more than it falls short.
The form and the constants were chosen by the interval score, on the training parts of nine measured rooms, and by
the share held in simulated events in Harbin and Shanghai.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from heatbench.model.forecast.direct.online.intervals import laplace_multiple, usual_change_k
from heatbench.model.forecast.direct.online.trials import Trials
from heatbench.model.forecast.situations import SITUATIONS

GROUPS = 2 * len(SITUATIONS)  # each situation with the HVAC off, and on

_CALIBRATION_H = 28 * 24
_UNLIKE_HABIT = 0.35  # the balance errs by about this share of a move that the room does not usually make
_ALWAYS_UNLIKE_K = 1.0  # beyond this, the part of a move that the HVAC explains is left to the slope
_LEAST_ERROR_K = 0.02
_LATELY_HALF_LIFE_H = 8
# Our assumptions until trials outweigh them: this many trials, with this error where the HVAC's effect is 1 K.
_PRIOR_TRIALS, _PRIOR_SLOPE = 3, 0.25
_PRIOR_PAIRS = 200  # of origin and lead, with which the multiple of all situations counts in each one's
_PRIOR_PAIRS_OVERALL = 60  # with which Laplace's multiple counts in that of all situations
_TAIL_AIMED_AT = 0.8  # of the one asked for: errors come in runs, so four weeks show too few of the large ones
_LEAST_OF_LAPLACES = 0.15  # keeps the forecast inside its interval after weeks of errors of one sign


class Circumstances(NamedTuple):
    """What sets the width of forecasts, as arrays of (forecasts, leads)."""

    effect_k: np.ndarray
    unlike_habit_k: np.ndarray
    group: np.ndarray

    @property
    def root_effect(self) -> np.ndarray:
        """A warm room loses more heat, and its plant gives less, so errors grow more slowly than the effect."""
        return np.sqrt(np.abs(self.effect_k))

    def expected_error_k(self, base_k: np.ndarray, slope: float) -> np.ndarray:
        unlike_k = np.abs(self.unlike_habit_k)
        unlike_k = np.maximum(np.minimum(unlike_k, _ALWAYS_UNLIKE_K), unlike_k - np.abs(self.effect_k))
        return base_k + slope * self.root_effect + _UNLIKE_HABIT * unlike_k


@dataclass(frozen=True)
class ConformalErrors:
    """What the trials that had ended by some step say. `lately` has a value for each origin."""

    base_k: np.ndarray  # at each step ahead
    slope: float
    multiples: np.ndarray  # sorted; positive where the forecast was too warm
    groups: np.ndarray  # of each multiple
    lately: np.ndarray

    @classmethod
    def of(
        cls, trials: Trials, errors_k: np.ndarray, met: Circumstances, until: int, origins: np.ndarray, step_h: float
    ) -> Self:
        """`errors_k`, forecast minus reading, and `met` are the trials'. No origin is before `until`."""
        first = max(0, np.searchsorted(trials.origins, until) - int(_CALIBRATION_H * trials.per_hour))
        rows = slice(first, np.searchsorted(trials.origins, origins.max()))
        recent = Trials(trials.origins[rows], trials.leads, trials.change_k[rows], trials.per_hour)
        errors_k, met = errors_k[rows], Circumstances(*(values[rows] for values in met))
        counted = (recent.origins[:, None] + recent.leads <= until) & ~np.isnan(errors_k)
        base_k, slope = _error_line(np.abs(errors_k), met.root_effect, counted, usual_change_k(trials.leads * step_h))
        ratios = errors_k / met.expected_error_k(base_k, slope)
        lately = _lately(recent, np.abs(ratios), np.concatenate([recent.origins, origins]))
        multiples = (ratios / lately[: len(ratios), None])[counted]
        order, every_base_k = np.argsort(multiples), np.interp(1 + np.arange(trials.leads[-1]), trials.leads, base_k)
        return cls(every_base_k, slope, multiples[order], met.group[counted][order], lately[len(ratios) :])

    def margins_k(self, met: Circumstances, level: float) -> np.ndarray:
        """(2, forecasts, leads): how far the interval reaches below the forecast, and above it."""
        tail, laplaces = _TAIL_AIMED_AT * (1 - level) / 2, np.full(2, laplace_multiple(level))
        overall = _shrunk_quantiles(self.multiples, tail, laplaces, _PRIOR_PAIRS_OVERALL)
        of_groups = (self.multiples[self.groups == group] for group in range(GROUPS))
        multiples = np.column_stack([_shrunk_quantiles(own, tail, overall, _PRIOR_PAIRS) for own in of_groups])
        multiples = np.maximum(multiples, _LEAST_OF_LAPLACES * laplaces[:, None])
        return multiples[:, met.group] * self.lately[:, None] * met.expected_error_k(self.base_k, self.slope)


def _error_line(
    errors_k: np.ndarray, cause: np.ndarray, counted: np.ndarray, prior_k: np.ndarray
) -> tuple[np.ndarray, float]:
    """The least-squares line of the error's size on its cause: an intercept for each lead, and one slope."""
    errors_k, cause, count = np.where(counted, errors_k, 0), cause * counted, counted.sum(axis=0) + _PRIOR_TRIALS
    mean_error_k, mean_cause = (errors_k.sum(axis=0) + _PRIOR_TRIALS * prior_k) / count, cause.sum(axis=0) / count
    centred = (cause - mean_cause) * counted
    slope = max(0, ((centred * errors_k).sum() + _PRIOR_TRIALS * _PRIOR_SLOPE) / ((centred**2).sum() + _PRIOR_TRIALS))
    return np.maximum(mean_error_k - slope * mean_cause, mean_error_k / 4) + _LEAST_ERROR_K, float(slope)


def _lately(trials: Trials, ratios: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Halfway between 1 and the recent mean of the errors over their expected size, at all leads together."""
    sums, counts = (trials.discounted_sum(values, _LATELY_HALF_LIFE_H) for values in (ratios, ~np.isnan(ratios) * 1.0))
    settled = trials.settled_by_lead(origins)
    return 0.5 + 0.5 * (sums[settled].sum(axis=1) + 1) / (counts[settled].sum(axis=1) + 1)


def _shrunk_quantiles(ascending: np.ndarray, tail: float, prior: np.ndarray, prior_count: int) -> np.ndarray:
    """The size of the value with `tail` of them above it, and of that with `tail` below; drawn towards a prior."""
    count = len(ascending)
    if not count:
        return prior
    beyond = max(0, int(tail * (count + 1)) - 1)
    own = np.array([ascending[-1 - beyond], -ascending[beyond]])
    return (count * own + prior_count * prior) / (count + prior_count)
