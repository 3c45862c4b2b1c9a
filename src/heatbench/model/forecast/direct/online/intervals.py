"""The width of `direct`'s interval, by rolling conformal prediction on its settled trials."""

from math import ceil

import numpy as np
import pandas as pd

from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.online.trials import Trials

_CALIBRATION_H = 21 * 24  # whole weeks, and some 500 trials for the quantile
_FEWEST_TO_CALIBRATE = 20  # with fewer, a 90 % quantile is the largest error or the next
_HALF_LIVES_H = (6, 72)  # the width reacts to an event within hours, and to the season within days
_CHANGE_IN_AN_HOUR_K, _GROWTH_WITH_LEAD = 0.25, 0.75  # our assumptions
# Chosen on simulated events in Harbin and Shanghai. The pair is a ramp over the share of usual days with the HVAC on.
_USUALLY_ON, _FLOATING_OVERSHOOT = (0.3, 0.6), 1.3


def interval_factors(trials: Trials, errors: np.ndarray, origins: np.ndarray, level: float) -> np.ndarray:
    """(origins, trial leads): the half-width. It and the trials' `errors` are in units of a change's usual size.

    It is the recent mean error, times the multiple of that mean which held `level` of three weeks' trials.
    """
    uncalibrated, span = laplace_multiple(level), int(_CALIBRATION_H * trials.per_hour) + _FEWEST_TO_CALIBRATE
    lately = np.mean([_discounted_mean(trials, errors, half_life_h) for half_life_h in _HALF_LIVES_H], axis=0)
    multiples = np.vstack([np.full(len(trials.leads), np.nan), errors / lately[trials.settled_by_lead(trials.origins)]])
    rows, columns = trials.settled_by_lead(origins)
    held = np.column_stack([_quantile_up_to(multiples[:, at], rows[:, at], span, level) for at in columns])
    return (lately[rows, columns] * np.nan_to_num(held, nan=uncalibrated).clip(min=0.5)).astype(np.float32)


def _quantile_up_to(values: np.ndarray, ends: np.ndarray, span: int, level: float) -> np.ndarray:
    """Of the `span` values that end at each of `ends`; NaN where too few are known."""
    first = max(0, ends.min() + 1 - span)
    if len(ends) > 1:
        window = pd.Series(values[first:]).rolling(span, _FEWEST_TO_CALIBRATE)
        return window.quantile(level, interpolation="higher").to_numpy()[ends - first]
    values = values[first : ends[0] + 1]  # A running model asks for one, and a sort is ten times faster for that.
    known = np.sort(values[~np.isnan(values)])
    return known[[ceil(level * (len(known) - 1))]] if len(known) >= _FEWEST_TO_CALIBRATE else np.full(1, np.nan)


def least_half_width_k(found: Features, level: float) -> np.ndarray:
    """With no earlier day in the last four weeks, as after a long gap, the room may move as any room does."""
    return np.where(
        np.isnan(found["usual_days_change_k"]), laplace_multiple(level) * usual_change_k(found["lead_h"]), 0
    )


def reach_towards_floating(found: Features) -> np.ndarray:
    """The share of the way from the forecast to a room with no HVAC by which the interval is stretched.

    HVAC that is off at an hour when it usually runs may stay off, and past errors say little of that. The share
    exceeds 1 because a balance fitted to a served room understates how far it drifts.
    """
    return np.interp(-np.nan_to_num(found["hvac_above_usual_days"]), _USUALLY_ON, (0, _FLOATING_OVERSHOOT))


def usual_change_k(lead_h: np.ndarray) -> np.ndarray:
    """How far a room of which nothing is known moves, on average."""
    return _CHANGE_IN_AN_HOUR_K * lead_h**_GROWTH_WITH_LEAD


def laplace_multiple(level: float) -> float:
    """The quantile of Laplace errors' size over their mean size: -ln(1 - level)."""
    return -np.log(1 - level)


def _discounted_mean(trials: Trials, errors: np.ndarray, half_life_h: float) -> np.ndarray:
    # One imagined trial that missed by the usual size starts it off.
    return (trials.discounted_sum(errors, half_life_h) + 1) / (
        trials.discounted_sum(~np.isnan(errors) * 1.0, half_life_h) + 1
    )
