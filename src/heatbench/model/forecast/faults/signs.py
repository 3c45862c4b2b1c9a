"""The signs of a fault at each step, from the readings up to that step.

Each test compares the readings with what the heat balance of a sound room would have done. Its limit is a multiple of
the largest such difference on all but the worst day of the four weeks before, so a room that the balance describes
badly raises few alarms. The constants were chosen on simulated events in Harbin, Shanghai and Beijing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from heatbench.model.forecast.arrays import held_on, latest_marked, trailing_quantile
from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.balance.kalman import (
    OUTDOOR,
    open_loop_c,
    simulate_along,
    switched_off,
    undisturbed,
)
from heatbench.model.forecast.direct.balance.paths import FilteredBalance
from heatbench.model.forecast.direct.features.timeline import Timeline

_DAYS_COMPARED, _FEWEST_DAYS, _USUAL_DAY_QUANTILE, _OVER_USUAL = 28, 3, 0.95, 1.4
_WINDOW_H, _CHECKED_EVERY_S = 2, 1800
_LEAST_SHORTFALL_K, _LEAST_DRAUGHT_K, _LEAST_DRIFT_K, _LEAST_STILLNESS_K_H = 1.3, 1.8, 1.2, 6.0
# Sound rooms stand still after a calm day, and fall fast after an unusual run of heating. Both raised false alarms.
_CALM_DAY_K, _AFTER_A_STOP_H, _MORE_EVIDENCE = 1.5, 3, 2
_SENSOR_FLICKER_K = 0.3  # a live sensor's noise counts as so much movement, so a long stillness is evidence too
# Shares of the heat that a sound plant would have given. Beyond the last, even a dead plant explains too little.
_WEAK_ABOVE, FAILED_ABOVE, _BEYOND_THE_PLANT = 0.3, 0.7, 1.5
_CLEAR_RECOVERY_K = 2.5
_HELD_WITHIN_K = 1.0  # of its set point: the plant of such a room is doing its job
_CONTROLLED_WITHIN_K = 1.5
_TIGHT_CONTROL_K = 0.5  # a room that is usually further from where it should be held has no second opinion
_LEAST_EFFECT_K, _LEAST_RUN_H, _LIKE_DEMAND = 0.5, 0.25, 0.7
_PLANT_ALARM_LASTS_H = 96  # without new evidence: over a long weekend, but not through a summer
_LEAST_STILL_H, _LONGEST_SILENCE_H = 2.5, 2
_DRIFT_MEAN_H, _DRIFT_EXCUSED_DAYS, _RECOVERY_H = 4, 3, 6
_SUSPECT_SHARE = 1 / 6  # of the drift alarm's limit, so a room that is not tested is never suspected
_DRIFT_AHEAD = 1.5  # a mean of past hours is behind a drift that goes on
_ONSET_SHARE = 0.2


@dataclass(frozen=True)
class Signs:
    """Arrays with a value for each step. The first five say whether that alarm stands."""

    plant: np.ndarray
    window: np.ndarray
    stuck: np.ndarray
    silent: np.ndarray
    drift: np.ndarray
    lost_share: np.ndarray  # of the plant's heat, at each check in which it runs; else NaN
    departed: np.ndarray  # whether this step's own check raised `plant` or `window`
    onset: np.ndarray  # the step at which the room began to leave the balance's path
    still_since: np.ndarray
    read_at: np.ndarray  # the latest step with a reading
    sensor_error_k: np.ndarray  # how much too high the sensor may read, even before an alarm

    @classmethod
    def of(cls, line: Timeline, balance: FilteredBalance) -> Self:
        """`balance` is filtered without `detects_faults`."""
        steps, read_c = np.arange(line.length), line.read_c
        read_at = latest_marked(~np.isnan(read_c)).clip(min=0)
        silent = steps - read_at > max(line.steps(_LONGEST_SILENCE_H), 2)
        moved = np.r_[True, read_c[1:] != read_c[:-1]]
        still_since = latest_marked(moved)
        sound = undisturbed(balance.states)

        unmoved_k = read_c - open_loop_c(sound, balance.felt, moved, balance.room, balance.step_h)
        still_steps = steps - still_since
        still_h = still_steps * balance.step_h * (still_steps >= _least_still_steps(line))
        stillness_k_h = (_largest_since(np.nan_to_num(np.abs(unmoved_k)), moved) + _SENSOR_FLICKER_K) * still_h
        calm = (line.trailing("room_c", 24, "max") - line.trailing("room_c", 24, "min"))[still_since] < _CALM_DAY_K
        stuck_limit_k_h = _limit(line, stillness_k_h, _LEAST_STILLNESS_K_H) * np.where(calm, _MORE_EVIDENCE, 1)
        stuck = _latched(stillness_k_h > stuck_limit_k_h, moved)

        doubtful = stuck | np.isnan(line.values("room_c")[: line.length])
        error_k, effect_k, onset = _departures(line, balance, sound, doubtful, still_since)
        plant, window, lost_share, departed = _plant_and_window(line, balance, error_k, effect_k)

        offset_k, drift_limit_k = _offset(line, balance, sound, doubtful | plant | window)
        drift = _latched(np.abs(offset_k) > drift_limit_k, np.abs(offset_k) < _LEAST_DRIFT_K / 2)
        drift &= ~_latched(plant, None, line.steps(24 * _DRIFT_EXCUSED_DAYS))
        suspected_k = np.where(~stuck & (stillness_k_h > stuck_limit_k_h / 2), unmoved_k, 0)
        suspected_k += np.where(np.abs(offset_k) > _SUSPECT_SHARE * drift_limit_k, _DRIFT_AHEAD * offset_k, 0)
        return cls(plant, window, stuck, silent, drift, lost_share, departed, onset, still_since, read_at, suspected_k)


def sensor_error_k(line: Timeline, balance: HeatBalance, origins: np.ndarray) -> np.ndarray:
    """That of `Signs`, without its cost where neither a drift nor a stuck sensor can be suspected."""
    has_moved = line.read_c[origins] != line.read_c[np.maximum(origins - _least_still_steps(line), 0)]
    if has_moved.all() and not line.has("setpoint_c"):
        return np.zeros(len(origins))
    return Signs.of(line, balance.filtered(line, detects_faults=False)).sensor_error_k[origins]


def _least_still_steps(line: Timeline) -> int:
    return max(line.steps(_LEAST_STILL_H), 2)


def _departures(
    line: Timeline, balance: FilteredBalance, sound: np.ndarray, doubtful: np.ndarray, still_since: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Over the hours before each check: the reading minus a sound room's, the HVAC's part in that room's, the onset."""
    span, room, step_h = max(line.steps(_WINDOW_H), 2), balance.room, balance.step_h
    ends = np.flatnonzero(line.clock.wall_s[: line.length] % _CHECKED_EVERY_S < line.step.total_seconds())
    ends = ends[ends >= 2 * span]
    doubts = np.cumsum(doubtful)
    # The filter needs a while after a gap, and a reading that stands still is the stuck sensor's test to judge.
    ends = ends[(doubts[ends] == doubts[ends - 2 * span]) & (still_since[ends] > ends - span)]
    ends = ends[np.isclose(line.read_c[ends], line.last_c[ends])]  # a spike is no evidence
    starts = ends - span
    running_c = simulate_along(sound, balance.felt, starts, span, room, step_h)
    floating_c = simulate_along(*switched_off(sound, balance.felt), starts, span, room, step_h)
    paths_k = line.read_c[starts[:, None] + np.arange(1, span + 1)] - running_c
    error_k, effect_k, onset = np.full(line.length, np.nan), np.full(line.length, np.nan), np.arange(line.length)
    error_k[ends], effect_k[ends] = paths_k[:, -1], running_c[:, -1] - floating_c[:, -1]
    onset[ends] = starts + np.argmax(paths_k * paths_k[:, -1:] >= _ONSET_SHARE * paths_k[:, -1:] ** 2, axis=1)
    return error_k, effect_k, onset


def _plant_and_window(
    line: Timeline, balance: FilteredBalance, error_k: np.ndarray, effect_k: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`plant`, `window`, `lost_share` and `departed` of `Signs`."""
    steps = np.arange(line.length)
    now_c, before_c = line.last_c[steps], line.last_c[line.back(steps, _WINDOW_H)]
    # A plant that has stopped is no longer on trial, and the balance is at its worst just after a stop.
    running = (balance.running[steps] > 0) & (balance.running[line.back(steps, _LEAST_RUN_H).clip(min=0)] > 0)
    asked_k = np.where(running & (np.abs(effect_k) > _LEAST_EFFECT_K), np.abs(effect_k), np.nan)
    shortfall_k = np.where(np.isnan(asked_k), np.nan, -error_k * np.sign(effect_k))
    lost_share, gained_k = shortfall_k / asked_k, (now_c - before_c) * np.sign(effect_k)

    outdoors_k = balance.drivers[steps, OUTDOOR] - before_c if line.has("outdoor_c") else np.full(line.length, -np.inf)
    outwards = np.sign(outdoors_k)
    # Sun that fails to warm a room is no draught, and a window cannot take a room most of the way to the outdoor air.
    draught_k = np.minimum.reduce([error_k * outwards, 2 * (now_c - before_c) * outwards, np.abs(outdoors_k) / 3])
    stopped = _latched(np.diff(balance.running[steps], prepend=0) < 0, None, line.steps(_AFTER_A_STOP_H))
    draught_limit_k = _limit(line, draught_k, _LEAST_DRAUGHT_K) * np.where(stopped, _MORE_EVIDENCE, 1)
    opened = (draught_k > draught_limit_k) & ~((lost_share > 0) & (lost_share < _BEYOND_THE_PLANT))

    wanting = (shortfall_k > _limit(line, shortfall_k, _LEAST_SHORTFALL_K)) & (lost_share > _WEAK_ABOVE) & ~opened
    held = (now_c - line.values("setpoint_c")[steps]) * np.sign(effect_k) > -_HELD_WITHIN_K
    if not line.has("setpoint_c"):  # A room that is well on its way may only have met its radiator's valve.
        held = gained_k > np.minimum(shortfall_k, _CLEAR_RECOVERY_K)
    wanting &= ~held
    # A weak plant still meets a small demand, so only one like that which it failed shows that it works again.
    like_demand = asked_k > _LIKE_DEMAND * held_on(np.where(wanting, asked_k, np.nan))
    was_dead = held_on(np.where(wanting, lost_share, np.nan)) > FAILED_ABOVE
    works = (lost_share < _WEAK_ABOVE / 2) & like_demand
    works |= (lost_share < _WEAK_ABOVE) & was_dead & (gained_k > 0)
    works |= (gained_k > _CLEAR_RECOVERY_K) & (not line.has("setpoint_c"))
    plant = _latched(wanting, works, line.steps(_PLANT_ALARM_LASTS_H))
    window = _latched(opened & ~plant, draught_k < draught_limit_k / 2, line.steps(3 * _WINDOW_H))
    return plant, window, lost_share, wanting | opened


def _offset(
    line: Timeline, balance: FilteredBalance, sound: np.ndarray, excused: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far the readings have lately lain from a balance that reads none, while a thermostat held the room.

    The thermostat is the only second opinion that one sensor has, so without a set point there is no test.
    """
    if not line.has("setpoint_c"):
        return np.zeros(line.length), np.full(line.length, np.inf)
    free_c = open_loop_c(sound, balance.felt, excused, balance.room, balance.step_h)
    held = (balance.running[: line.length] > 0) & ~excused
    held &= np.abs(free_c - line.values("setpoint_c")[: line.length]) < _CONTROLLED_WITHIN_K
    held &= ~_latched(excused, None, line.steps(_RECOVERY_H))
    differences_k = pd.Series(line.values("room_c")[: line.length] - free_c)[held]
    lately_k = differences_k.rolling(line.steps(_DRIFT_MEAN_H)).mean().reindex(range(line.length))
    lately_k = lately_k.ffill(limit=line.steps(72)).to_numpy()
    offset_k = np.nan_to_num(lately_k - _of_earlier_days(line, lately_k, "mean", 0.5, _DRIFT_EXCUSED_DAYS))
    size_k = np.abs(np.where(offset_k == 0, np.nan, offset_k))
    tight = _of_earlier_days(line, size_k, "max", 0.5, _DRIFT_EXCUSED_DAYS) < _TIGHT_CONTROL_K
    return offset_k, np.where(tight, _limit(line, size_k, _LEAST_DRIFT_K, _DRIFT_EXCUSED_DAYS), np.inf)


def _largest_since(values: np.ndarray, restarts: np.ndarray) -> np.ndarray:
    """The running maximum of values that are not negative, begun afresh at each of `restarts`."""
    floors = np.cumsum(restarts) * (values.max() + 1)
    return np.maximum.accumulate(values + floors) - floors


def _limit(line: Timeline, values_k: np.ndarray, least_k: float, days_excused: int = 1) -> np.ndarray:
    """NaN, which raises no alarm, until there are days to compare with."""
    return np.maximum(least_k, _OVER_USUAL * _of_earlier_days(line, values_k, "max", _USUAL_DAY_QUANTILE, days_excused))


def _of_earlier_days(line: Timeline, values: np.ndarray, statistic: str, quantile: float, lag_days: int) -> np.ndarray:
    """At each step, a quantile of the daily statistic over the latest earlier days that have one."""
    days = line.clock.day(slice(line.length))
    known = ~np.isnan(values)
    known_days, firsts, counts = np.unique(days[known], return_index=True, return_counts=True)
    daily = (
        np.maximum.reduceat(values[known], firsts)
        if statistic == "max"
        else np.add.reduceat(values[known], firsts) / counts
    )
    usual = np.r_[np.nan, trailing_quantile(daily, _DAYS_COMPARED, _FEWEST_DAYS, quantile)]
    return usual[np.searchsorted(known_days, days - lag_days, side="right")]


def _latched(raised: np.ndarray, cleared: np.ndarray | None, longest: float = np.inf) -> np.ndarray:
    """True from each step in `raised` until one in `cleared`, for at most `longest` steps."""
    steps = np.arange(len(raised))
    raised_at, cleared_at = latest_marked(raised), -1 if cleared is None else latest_marked(cleared)
    return (raised_at > cleared_at) & (steps - raised_at <= longest)
