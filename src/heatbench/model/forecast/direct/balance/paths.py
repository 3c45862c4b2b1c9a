"""Running the heat balance on from an origin: through the plan where there is one, else through an earlier day."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heatbench.model.forecast.arrays import latest_marked
from heatbench.model.forecast.direct.balance.kalman import (
    COOLING,
    COOLING_SETPOINT,
    GAINS,
    HEATING,
    HEATING_SETPOINT,
    OUTDOOR,
    Array,
    RoomParameters,
    simulate_ahead,
    switched_off,
    without_faults,
)
from heatbench.model.forecast.direct.features.kinds import RoomDifference
from heatbench.model.forecast.direct.features.timeline import Timeline

# For each input whose future the user gave: True, or a mark for each origin.
Supplied = Mapping[str, np.ndarray | bool]

BALANCE, FAULT = RoomDifference("heat_balance_change_k"), RoomDifference("fault_effect_k")


@dataclass(frozen=True)
class FilteredBalance:
    """The filter's state and the drivers at each step of one series, and the parts of the gains."""

    states: Array
    drivers: Array
    felt: Array  # `as_felt` of the drivers
    room: RoomParameters
    step_h: float
    sign: Array
    gains_by_clock: Array
    gains_by_hvac: Array
    gains_by_weather: Array
    gains_by_sun: Array

    @cached_property
    def running(self) -> Array:
        return np.maximum(self.drivers[:, HEATING], self.drivers[:, COOLING])

    def features(self, line: Timeline, origins: np.ndarray, leads: np.ndarray, supplied: Supplied) -> dict[str, Array]:
        """The change from the last reading, and how much of it comes from lost capacity or an opening."""
        drivers, states, rows = self.ahead(line, origins, supplied), self.states[origins], np.arange(len(origins))
        found_c, sound_c = (
            simulate_ahead(start, drivers, self.room, self.step_h)[rows[:, None], leads - 1]
            for start in (states, without_faults(states))
        )
        return {BALANCE: found_c - line.last_c[origins, None], FAULT: found_c - sound_c}

    def floating_c(self, origins: np.ndarray, drivers: Array) -> Array:
        """The air at each step ahead, had the plant given nothing."""
        return simulate_ahead(*switched_off(self.states[origins], drivers), self.room, self.step_h)[:, :-1]

    def ahead(self, line: Timeline, origins: np.ndarray, supplied: Supplied) -> Array:
        """The drivers from each origin to the horizon, both included: (origins, steps, columns)."""
        now = origins[:, None]
        steps = now + np.arange(line.ahead + 1)
        given = {
            column: np.reshape(supplied.get(column, False), (-1, 1))
            for column in ("outdoor_c", "sun_w_m2", "hvac_on", "mode", "setpoint_c")
        }
        yesterday = line.clock.days_earlier(steps, 1)
        yesterday = np.where(
            (yesterday < 0) | np.isnan(line.values("room_c")[yesterday]), now, np.minimum(yesterday, now)
        )
        weather = np.where(given["outdoor_c"], steps, yesterday)
        running = self.running
        on = np.where(given["hvac_on"], running[steps], _usual_commands(line, running, steps))
        sign = self.sign[np.where(given["mode"], steps, now)]
        both = self.room.monotone and line.serves_both_duties
        hvac = np.stack([on * (both | (sign > 0)), on * (both | (sign < 0))], axis=-1)

        drivers = np.empty((*steps.shape, self.drivers.shape[1]))
        drivers[..., GAINS] = self.gains_by_clock[steps] + hvac @ self.gains_by_hvac + self.gains_by_weather[weather]
        drivers[..., GAINS] += self.gains_by_sun[np.where(given["sun_w_m2"], steps, yesterday)]
        drivers[..., [HEATING, COOLING]] = hvac
        drivers[..., OUTDOOR] = (
            self.drivers[weather, OUTDOOR] + self.drivers[now, OUTDOOR] - self.drivers[weather[:, :1], OUTDOOR]
        )
        usual = now
        if self.room.monotone:  # The set point of a plant that was off says little of what it would run at.
            last_running = latest_marked(running > 0)
            usual = last_running[np.where(line.like_day[steps] < 0, now, np.minimum(line.like_day[steps], now))]
            usual = np.where((usual < 0) | (steps == now), now, usual)
        for column in (HEATING_SETPOINT, COOLING_SETPOINT):
            drivers[..., column] = self.drivers[np.where(given["setpoint_c"], steps, usual), column]
        return drivers


def _usual_commands(line: Timeline, running: Array, steps: np.ndarray) -> Array:
    """As on the last day of the kind; but a state that has differed from that day's for an hour is kept."""
    now = steps[:, :1]
    hour_ago, alike = np.maximum(line.back(now, 1), 0), np.clip(line.like_day[steps], 0, now)
    usual = np.where(np.isnan(line.values("hvac_on")[alike]), running[now], running[alike])
    differs = (
        np.abs(running[now] - usual[:, :1] + running[hour_ago] - running[np.maximum(line.like_day[hour_ago], 0)]) > 1.5
    )
    kept = (differs & np.logical_and.accumulate(usual == usual[:, :1], axis=1)) | (steps == now)
    return np.where(kept, running[now], usual)
