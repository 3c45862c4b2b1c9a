"""The weights of `direct`'s parts, by online aggregation of experts on its settled trials.

The constants were chosen on the training parts of five measured rooms, and on simulated events in Harbin and Shanghai.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from heatbench.model.forecast.direct.online.trials import Memory, Trials, exponential_weights


@dataclass(frozen=True)
class Prior:
    """The weights to start from, and how firmly. Persistence gets the weight that is left over."""

    weights: tuple[float, float, float, float]  # of the trees, the linear model, the network and the heat balance
    strength: float
    heeds_faults: bool = True


BOTH_LEARNERS, TREES_FIRST = Prior((0.3, 0.2, 0.4, 0.1), 3), Prior((0.45, 0.25, 0, 0.25), 3)
# A heat balance fitted to a few days takes its own errors for faults.
NETWORK_ALONE = Prior((0, 0, 1, 0), 40, heeds_faults=False)

_MIXES = np.array([mix for mix in product(range(5), repeat=4) if sum(mix) <= 4], np.float32) / 4
_ONLY_THE_BALANCE = np.array([0, 0, 0, 1], np.float32)
# Ten days find the best mix, a day follows a change of habit, and three hours react to an event.
_OWN_MEMORIES, _SHARED_MEMORY = (Memory(240, 0.05, cap=4), Memory(24, 0.2)), Memory(3, 1)
_LAST_SHARED_LEAD = 4

# Each pair is where a ramp from 0 to 1 begins and ends.
_FAULT_IN_USUAL_SIZES = (0.2, 0.8)
_ALARMS_TOO_OFTEN = (0.02, 0.08)
# The last two days are left out, so that a lasting fault does not discredit its own alarm.
_ALARMS_COUNTED_H, _ALARMS_EXCUSED_H = 21 * 24, 48


def learnt_weights(trials: Trials, parts_k: np.ndarray, origins: np.ndarray, prior: Prior) -> np.ndarray:
    """(origins, trial leads, parts): every mix in quarters, averaged with exponential weights on its errors.

    Long memories find the best mix for each lead. A short one drops it within hours when it fails; the short
    leads settle first, so they share that memory with the long ones.
    """
    weights = np.empty((len(origins), *parts_k.shape[1:]), np.float32)
    prior_regret = prior.strength * ((_MIXES - prior.weights) ** 2).sum(axis=1)
    shared = np.zeros((len(origins), len(_MIXES)))
    for column in range(len(trials.leads)):
        errors_k = np.abs(parts_k[:, column] @ _MIXES.T - trials.change_k[:, column, None])
        settled = trials.settled(origins, column)
        if 1 <= column <= _LAST_SHARED_LEAD:
            shared += (trials.regret(errors_k, settled, _SHARED_MEMORY) - shared) / column
        regret = prior_regret + shared + sum(trials.regret(errors_k, settled, memory) for memory in _OWN_MEMORIES)
        weights[:, column] = exponential_weights(regret) @ _MIXES
    return weights


def fault_alarm(fault_k: np.ndarray, size_k: np.ndarray) -> np.ndarray:
    """From 0 to 1: how much a fault that the heat balance has found matters to the forecast."""
    return np.interp(np.abs(fault_k) / size_k, _FAULT_IN_USUAL_SIZES, (0, 1))


def alarm_reliability(trials: Trials, alarms: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """From 1 down to 0 in a room where the alarm often rings: there it shows a poor balance, not a fault."""
    rate = pd.Series(np.r_[0, alarms[:, -1]]).rolling(int(_ALARMS_COUNTED_H * trials.per_hour), 1).mean()
    rate = rate.shift(int(_ALARMS_EXCUSED_H * trials.per_hour)).fillna(0).to_numpy()
    return np.interp(rate[np.searchsorted(trials.origins, origins), None], _ALARMS_TOO_OFTEN, (1, 0))


def overruled(weights: np.ndarray, *reasons: np.ndarray) -> np.ndarray:
    """Past errors say nothing of a novel case, a fault or a silent sensor. There the heat balance decides."""
    share = reduce(np.maximum, reasons)[..., None].astype(np.float32)
    return weights + share * (_ONLY_THE_BALANCE - weights)
