"""A room's past, replayed once. From each origin it then answers any plan at the cost of one run of the heat balance.

    corrected balance = last reading + floating change + offset + gain * (the HVAC's effect in the heat balance)

The offset and the gain are learnt from the room's trials and never read the HVAC's plan. The gain is positive and the
balance is monotone, so more heat never forecasts a colder room, and more cooling never a warmer one. The blend with
`direct` keeps that.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.balance.kalman import (
    COOLING,
    COOLING_SETPOINT,
    HEATING,
    HEATING_SETPOINT,
    OUTDOOR,
    as_felt,
    simulate_ahead,
    switched_off,
)
from heatbench.model.forecast.direct.balance.paths import Supplied
from heatbench.model.forecast.direct.features.kinds import Features
from heatbench.model.forecast.direct.features.matrix import batches
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.online.linear import DailyRidge
from heatbench.model.forecast.direct.online.trials import Trials
from heatbench.model.forecast.faults.signs import Signs
from heatbench.model.forecast.planned.blend import Blend, Mix, Rivals
from heatbench.model.forecast.planned.intervals import Circumstances, ConformalErrors
from heatbench.model.forecast.planned.kept import KeptTrials
from heatbench.model.forecast.planned.terms import Terms
from heatbench.model.forecast.protocol import Forecast
from heatbench.model.forecast.situations import SETTLED_AFTER_H, SITUATIONS, situations_of

_PENALTY = 15.0  # as strong as so many trials in which the balance was right
_GAINS = (0.6, 1.5)
_ALERT_AFTER_FAULT_H = 12
_WIDER_IN_A_FAULT = 2.0  # the room is where the fit never saw it, and the fault may end at any time
_UNREAD_DOUBLES_H = 8  # after so long without a reading, the error of the longest lead is added to all


class Replay:
    """The filter, the alarms and the trials of one series, up to the step `until`.

    `blind_k` is the change that `direct` forecast in each trial.
    With an `earlier` replay, it forecasts only from `until`.
    """

    def __init__(
        self,
        line: Timeline,
        balance: HeatBalance,
        supplied: Supplied,
        until: int,
        blind_k: np.ndarray,
        earlier: KeptTrials | None,
    ) -> None:
        self.line, self.supplied = line, supplied
        self.balance = balance.filtered(line, detects_faults=False)
        self.signs = signs = Signs.of(line, self.balance)
        # The filter that reacts to every surprise is right in a fault, and misled by ordinary days in most real rooms.
        self.faulty = signs.plant | signs.window | signs.stuck
        steps, self.states = np.arange(line.length), self.balance.states
        if self.faulty.any():
            last_fault = np.maximum.accumulate(np.where(self.faulty, steps, -np.inf))
            alert = steps - last_fault <= line.steps(_ALERT_AFTER_FAULT_H)
            self.states = np.where(alert[:, None], balance.filtered(line).states, self.states)
        unread = signs.stuck | np.isnan(line.values("room_c")[: line.length])
        self.unread_h = np.where(unread, steps - np.where(signs.stuck, signs.still_since, signs.read_at), 0)
        self.unread_h = np.where(unread, np.maximum(self.unread_h, 1), 0) * self.balance.step_h
        trials = Trials.of(line, until)
        self.kept = KeptTrials.of(line, trials, until, earlier)
        self._learn(trials, unread, blind_k)

    def _learn(self, trials: Trials, unread: np.ndarray, blind_k: np.ndarray) -> None:
        kept, at, pieces = self.kept, trials.leads - 1, []
        new, starts = trials.origins[kept.count :], trials.origins[:, None]
        for batch in batches(max(1, len(new)), len(at)):
            paths = Paths(self, new[batch])
            effect_k, group = paths.effect_k(paths.drivers), paths.groups(paths.drivers)
            found = paths.floating_k, paths.outdoor_change_k, effect_k, group, paths.usual_k
            pieces.append([values[:, at] for values in found])
        floating_k, outdoor_change_k, effect_k, group, usual_k = map(np.concatenate, zip(*pieces, strict=True))
        ends = np.minimum(starts + trials.leads, self.line.length - 1)
        change_k = np.where(unread[starts] | unread[ends], np.nan, trials.change_k)
        # A fault teaches nothing about the sound room, but its errors do widen the interval.
        self.trials = replace(trials, change_k=np.where(self.faulty[starts] | self.faulty[ends], np.nan, change_k))
        missed_k = self.trials.change_k - kept.completed("balance", floating_k + effect_k)
        self.terms = Terms(self.line, self.trials, missed_k, kept.completed("effect", effect_k))

        offsets = _matrix(self.terms.of_offset(new, floating_k, outdoor_change_k), effect_k.shape)
        gains = _matrix(self.terms.of_gain(new), effect_k.shape)
        inputs = np.dstack([offsets, gains * effect_k[..., None], floating_k + effect_k])
        inputs = kept.completed("inputs", inputs.astype(np.float32))
        days = self.line.clock.day(trials.origins)
        self.ridge = kept.ridge = kept.ridge or DailyRidge.fit(self.trials, inputs, days, _PENALTY)

        shares_k, gain = self.corrections(new, offsets, gains, floating_k)
        rivals = _rivals(floating_k, shares_k, gain, effect_k, usual_k, blind_k[kept.count :])
        all_rivals = Rivals(*map(kept.completed, Rivals._fields, rivals))
        self.blend = Blend.of(replace(trials, change_k=change_k), all_rivals, kept.count)
        forecast_k = self.blend.at(new).change_k(rivals)
        self.errors_k = kept.completed("forecast", forecast_k) - change_k
        met = Circumstances(effect_k, forecast_k - self.terms.habit_k(new), group)
        self.met = Circumstances(*map(kept.completed, Circumstances._fields, met))

    def corrections(
        self, origins: np.ndarray, offsets: np.ndarray, gains: np.ndarray, floating_k: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """At the trials' leads: each term's share of the offset, and the gain."""
        trusted = ~self.faulty[origins] & (self.unread_h[origins] == 0)
        coefficients, count = self.ridge.at(origins) * trusted[:, None, None], offsets.shape[-1]
        of_balance = coefficients[..., -1]
        gain = 1 + of_balance + (gains * coefficients[..., count:-1]).sum(axis=-1)
        return np.dstack([offsets * coefficients[..., :count], of_balance * floating_k]), gain.clip(*_GAINS)


@dataclass(frozen=True)
class Paths:
    """The heat balance from some origins. `drivers` has a row for each origin, or any number for a single origin."""

    replay: Replay
    origins: np.ndarray

    @cached_property
    def drivers(self) -> np.ndarray:
        return self.replay.balance.ahead(self.replay.line, self.origins, self.replay.supplied)

    @cached_property
    def now_c(self) -> np.ndarray:
        return self.replay.line.last_c[self.origins, None]

    @cached_property
    def floating_k(self) -> np.ndarray:
        return self._floating_c(self.drivers) - self.now_c

    @cached_property
    def usual_k(self) -> np.ndarray:
        """With no plan, as `direct` has none. The last axis has the HVAC's effect and the floating change."""
        drivers = self.replay.balance.ahead(self.replay.line, self.origins, {})
        floating_c = self._floating_c(drivers)
        return np.dstack([self._served_c(drivers) - floating_c, floating_c - self.now_c])

    @property
    def outdoor_change_k(self) -> np.ndarray:
        return self.drivers[:, 1:, OUTDOOR] - self.drivers[:, :1, OUTDOOR]

    def effect_k(self, drivers: np.ndarray) -> np.ndarray:
        return self._served_c(drivers) - self.now_c - self.floating_k

    def groups(self, drivers: np.ndarray) -> np.ndarray:
        """At each lead, the situation and whether the HVAC runs, as one number."""
        settling = self.replay.line.steps(SETTLED_AFTER_H)
        earlier = np.maximum(np.broadcast_to(self.origins, len(drivers))[:, None] - np.arange(settling, 0, -1), 0)
        both = np.concatenate([self.replay.balance.drivers[earlier], drivers], axis=1)
        cools = both[..., COOLING] > both[..., HEATING]
        hvac = np.where(cools, -1, both[..., HEATING])
        setpoint_c = np.where(cools, both[..., COOLING_SETPOINT], both[..., HEATING_SETPOINT])
        return (situations_of(hvac, setpoint_c, settling) + len(SITUATIONS) * (hvac != 0))[:, settling + 1 :]

    def _floating_c(self, drivers: np.ndarray) -> np.ndarray:
        return self._air_c(*switched_off(self.replay.states[self.origins], drivers))

    def _served_c(self, drivers: np.ndarray) -> np.ndarray:
        states = self.replay.states[np.broadcast_to(self.origins, len(drivers))]
        return self._air_c(states, as_felt(drivers, self.replay.balance.room))

    def _air_c(self, states: np.ndarray, drivers: np.ndarray) -> np.ndarray:
        return simulate_ahead(states, drivers, self.replay.balance.room, self.replay.balance.step_h)[:, :-1]


class Corrected:
    """Forecasts from origins that share one calibration: they lie between two of the ridge's daily fits.

    `blind_k` is the change that `direct` forecasts from each.
    """

    def __init__(self, replay: Replay, origins: np.ndarray, blind_k: np.ndarray) -> None:
        self.paths = paths = Paths(replay, origins)
        trials, at = replay.trials, replay.trials.leads - 1
        floating_k = paths.floating_k[:, at]
        self.terms = replay.terms.of_offset(origins, floating_k, paths.outdoor_change_k[:, at])
        offsets, gains = (_matrix(terms, floating_k.shape) for terms in (self.terms, replay.terms.of_gain(origins)))
        shares_k, gain = replay.corrections(origins, offsets, gains, floating_k)
        spread = trials.spread_over(np.arange(1, replay.line.ahead + 1))
        self.shares_k, self.gain = spread @ shares_k, gain @ spread.T
        self._blind_k, self._mix = blind_k, Mix(*(spread @ values for values in replay.blend.at(origins)))
        self._habit_k = replay.terms.habit_k(origins) @ spread.T
        until = replay.ridge.fitted_at[np.searchsorted(replay.ridge.fitted_at, origins[0], side="right") - 1]
        self._calibration = ConformalErrors.of(
            trials, replay.errors_k, replay.met, until, origins, replay.balance.step_h
        )

    def parts_k(self) -> Features:
        """The parts whose sum is the change forecast under the series' own plan."""
        paths, shares_k = self.paths, np.moveaxis(self.shares_k, -1, 0)
        parts_k = {f"from_{name}": share_k for name, share_k in zip(self.terms, shares_k, strict=False)}
        effect_k, share = paths.effect_k(paths.drivers), self._mix.balance_share
        parts_k |= {"floating_change_k": paths.floating_k + shares_k[-1], "plan_hvac_effect_k": self.gain * effect_k}
        departures_k = self._mix.departures_k(self._rivals(effect_k))
        return {name: share * part_k for name, part_k in parts_k.items()} | {
            "change_without_plan_k": (1 - share) * self._blind_k,
            "unusual_hvac_effect_k": departures_k[..., 0],
            "unusual_weather_effect_k": departures_k[..., 1],
        }

    def forecast(self, drivers: np.ndarray, level: float) -> Forecast:
        paths, replay = self.paths, self.paths.replay
        effect_k = paths.effect_k(drivers)
        change_k = self._mix.change_k(self._rivals(effect_k))
        met = Circumstances(effect_k, change_k - self._habit_k, paths.groups(drivers))
        margins_k = self._calibration.margins_k(met, level)
        margins_k *= np.where(replay.faulty[paths.origins, None], _WIDER_IN_A_FAULT, 1)
        unread = np.sqrt(replay.unread_h[paths.origins, None] / _UNREAD_DOUBLES_H)
        below_k, above_k = margins_k + np.minimum(unread, 2) * margins_k[..., -1:].mean(axis=0)
        predicted_c = paths.now_c + change_k
        # The interval is for the room, so it also covers the case that the sensor is wrong.
        sensor_k = replay.signs.sensor_error_k[paths.origins, None]
        return Forecast(predicted_c, predicted_c - below_k, predicted_c + above_k).stretched_by(-sensor_k)

    def _rivals(self, effect_k: np.ndarray) -> Rivals:
        return _rivals(self.paths.floating_k, self.shares_k, self.gain, effect_k, self.paths.usual_k, self._blind_k)


def _rivals(
    floating_k: np.ndarray,
    shares_k: np.ndarray,
    gain: np.ndarray,
    effect_k: np.ndarray,
    usual_k: np.ndarray,
    blind_k: np.ndarray,
) -> Rivals:
    departures_k = np.broadcast_arrays(gain * (effect_k - usual_k[..., 0]), floating_k - usual_k[..., 1])
    return Rivals(floating_k + shares_k.sum(axis=-1) + gain * effect_k, blind_k, np.dstack(departures_k))


def _matrix(terms: Features, shape: tuple[int, ...]) -> np.ndarray:
    return np.nan_to_num(np.stack([np.broadcast_to(values, shape) for values in terms.values()], axis=-1))
