"""A small heat balance of the room, fitted to its readings and run forward through the planned weather and HVAC.

Trees learn what usually happens at an hour. This learns what the HVAC and the weather do, so it stays right when
they do something new, and it carries on through readings that are missing or wrong.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from joblib import cpu_count
from scipy.optimize import least_squares

from heatbench.base.threads import one_blas_thread
from heatbench.model.forecast.arrays import held_on, trailing_mean
from heatbench.model.forecast.days import HOUR
from heatbench.model.forecast.direct.balance.duty import BY_THE_WEATHER, hvac_commands, hvac_sign, learnt_signs
from heatbench.model.forecast.direct.balance.kalman import (
    GAINS,
    Array,
    RoomParameters,
    as_felt,
    filtered_states,
    simulate_along,
)
from heatbench.model.forecast.direct.balance.paths import FilteredBalance
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.series.names import DUTY_SETPOINTS

_OFFSETS = ("heating_offset_k", "cooling_offset_k")
# Towards the usual room and towards no gains, so that a few days of readings cannot give an absurd one.
_PHYSICAL_PENALTY, _GAINS_PENALTY = 0.7, 1.4
_FARTHEST_LOG = 8  # keeps the optimiser's trial steps from overflowing
_MOST_SERIES = 3
_FITTED_DAYS = 90  # about one season, since the gains do not vary with it
_FITTED_LEADS_H = (1 / 6, 0.5, 1, 2, 3, 4.5, 6, 8)
_FITTED_EVERY_H = 11 / 6  # so that the origins go round the clock
_LARGE_ERROR_K = 0.4  # beyond it an error counts by its size, not its square
_MOST_ITERATIONS = 12  # bounds the fit's time
_HAT_WIDTH_H = 3  # gains vary with the clock as a sum of hat functions this far apart
# The columns of `_Inputs.gains`.
_CLOCK_GAINS, _HVAC_GAINS, _WEATHER_GAINS, _SUN_GAINS = slice(14), slice(14, 16), slice(16, 24), slice(24, None)
_BRIGHT_W_M2 = 300
# A radiator's output falls slowly as the room warms. From a thermostat's narrow band the optimiser does not find that.
_RADIATOR_BAND_K, _RADIATOR_K_H = 30.0, 8.0


@dataclass(frozen=True)
class HeatBalance:
    """Its fields are JSON values."""

    weights: Sequence[float]
    mean_c: float
    noise_k2: float
    setpoints_c: Sequence[float]  # of heating and of cooling, for a room that logs none
    # Whether a set point alone means that the HVAC is enabled. Not in models that release 0.1 saved.
    follows_setpoint: bool = False
    monotone: bool = False  # the form that answers plans. It also reads the sun, and a set point for each duty
    radiator: bool = False  # whether the fit began from a radiator with no thermostat
    duties: Sequence[float] = BY_THE_WEATHER

    @classmethod
    def fit(cls, lines: Sequence[Timeline], monotone: bool = False, threads: int | None = None) -> Self:
        """Robust least squares on the errors at several leads, with a ridge penalty on the weights.

        It minimises sum(e^2 / sqrt(1 + (e / 0.4 K)^2)) + sum((penalty * weight)^2) over the last weeks of each series.
        One-step errors would be mostly the sensor's noise.
        """
        lines = lines[:: -(-len(lines) // _MOST_SERIES)]
        room_c = np.concatenate([line.values("room_c") for line in lines]).astype(float)
        duties = learnt_signs(lines) if monotone else BY_THE_WEATHER
        mean_c, signs = float(np.nanmean(room_c)), np.concatenate([hvac_commands(line, True, duties) for line in lines])
        heated_c, cooled_c = (np.nanmedian(np.r_[room_c[signs * sign > 0], mean_c]) for sign in (1, -1))
        # The second difference of white noise has six times its variance.
        noise_k2 = max(float(np.nanmean(np.r_[np.diff(room_c, 2), 0] ** 2)) / 6, 1e-4)
        start = cls([], mean_c, noise_k2, (float(heated_c), float(cooled_c)), True, monotone, duties=duties)
        starts = [start]
        if monotone and (signs > 0).any() and not any(line.has("setpoint_c") for line in lines):
            starts.append(replace(start, radiator=True))
        windows = [start._training_window(line) for line in lines]
        gain_terms = windows[0].inputs.gains.shape[1]
        penalty = np.r_[np.full(len(start._fitted_parameters), _PHYSICAL_PENALTY), np.full(gain_terms, _GAINS_PENALTY)]

        def residuals(weights: Array, form: HeatBalance) -> Array:
            errors_k = np.concatenate([form._errors_k(weights, window) for window in windows])
            return np.r_[errors_k / (1 + (errors_k / _LARGE_ERROR_K) ** 2) ** 0.25, penalty * weights]

        usual = np.zeros(len(penalty))
        # The cores share the Jacobian's columns, and BLAS's own threads would only compete for them.
        with ThreadPoolExecutor(threads or cpu_count()) as pool, one_blas_thread():
            search = partial(least_squares, residuals, usual, ftol=3e-3, max_nfev=_MOST_ITERATIONS, workers=pool.map)
            fits = [search(args=(form,)) for form in starts]
        best = int(np.argmin([fit.cost for fit in fits]))
        return replace(starts[best], weights=fits[best].x.tolist())

    def error_k(self, line: Timeline) -> float:
        """The mean absolute error that the fit would see in a series."""
        errors_k = self._errors_k(np.array(self.weights), self._training_window(line))
        return float(np.abs(errors_k).sum() / max(1, len(errors_k)))

    def filtered(self, line: Timeline, *, detects_faults: bool = True) -> "FilteredBalance":
        return self._filtered(np.array(self.weights), _Inputs.of(line, self), detects_faults=detects_faults)

    @property
    def _fitted_parameters(self) -> Sequence[str]:
        names = RoomParameters._fields
        return names[: names.index("monotone" if self.monotone else "capacity_variance_per_h")]

    def _room_parameters(self, weights: Array) -> RoomParameters:
        """A weight is the log of a parameter's ratio to its usual value, which keeps it positive; or an offset."""
        usual, ratios = RoomParameters(monotone=self.monotone), np.exp(weights.clip(-_FARTHEST_LOG, _FARTHEST_LOG))
        if self.radiator:
            usual = usual._replace(heating_band_k=_RADIATOR_BAND_K, full_heating_k_h=_RADIATOR_K_H)
        fitted: dict[str, Any] = {
            name: float(weight if name in _OFFSETS else getattr(usual, name) * ratio)
            for name, weight, ratio in zip(self._fitted_parameters, weights, ratios, strict=True)
        }
        return usual._replace(**fitted)

    def _filtered(self, weights: Array, inputs: "_Inputs", *, detects_faults: bool) -> "FilteredBalance":
        physical, gains = np.split(weights, [len(self._fitted_parameters)])
        room = self._room_parameters(physical)
        # Gains that come with the HVAC, as people's do, could have either sign.
        by_hvac = np.zeros(2) if self.monotone else gains[_HVAC_GAINS]
        by_weather = inputs.gains[:, _WEATHER_GAINS] @ gains[_WEATHER_GAINS]
        by_sun = inputs.gains[:, _SUN_GAINS] @ gains[_SUN_GAINS]
        by_clock = inputs.gains[:, _CLOCK_GAINS] @ gains[_CLOCK_GAINS] + room.building_per_h * self.mean_c
        drivers = inputs.drivers.copy()
        drivers[:, GAINS] = by_clock + inputs.gains[:, _HVAC_GAINS] @ by_hvac + by_weather + by_sun
        felt, step_h = as_felt(drivers, room), inputs.step_h
        states = filtered_states(inputs.readings_c, felt, room, step_h, self.noise_k2, detects_faults)
        return FilteredBalance(states, drivers, felt, room, step_h, inputs.sign, by_clock, by_hvac, by_weather, by_sun)

    def _training_window(self, line: Timeline) -> "_TrainingWindow":
        whole = _Inputs.of(line, self)
        latest_read = np.flatnonzero(~np.isnan(whole.readings_c))[-line.steps(24 * _FITTED_DAYS) :]
        first = latest_read[0] if len(latest_read) else 0
        inputs = _Inputs(
            whole.readings_c[first:], whole.drivers[first:], whole.gains[first:], whole.sign[first:], whole.step_h
        )
        leads = np.unique([line.steps(hours) for hours in _FITTED_LEADS_H])
        origins = np.arange(line.steps(12), len(inputs.readings_c) - leads[-1], line.steps(_FITTED_EVERY_H))
        return _TrainingWindow(inputs, origins[~np.isnan(inputs.readings_c[origins])], leads)

    def _errors_k(self, weights: Array, window: "_TrainingWindow") -> Array:
        inputs, origins, leads = window
        filtered = self._filtered(weights, inputs, detects_faults=False)
        paths_c = simulate_along(filtered.states, filtered.felt, origins, leads[-1], filtered.room, filtered.step_h)
        return np.nan_to_num(paths_c[:, leads - 1] - inputs.readings_c[origins[:, None] + leads]).ravel()


@dataclass(frozen=True)
class _Inputs:
    readings_c: Array
    drivers: Array  # these two run on past the readings, to the horizon
    gains: Array  # terms whose weighted sum is the heat from sun, people and appliances
    sign: Array
    step_h: float

    @classmethod
    def of(cls, line: Timeline, balance: HeatBalance) -> Self:
        def held(column: str, otherwise: float | Array) -> Array:
            return held_on(line.values(column), otherwise)

        hvac, outdoor_c = (
            hvac_commands(line, balance.follows_setpoint, balance.duties),
            held("outdoor_c", balance.mean_c),
        )
        heating, cooling = hvac.clip(min=0), -hvac.clip(max=0)
        setpoint_c = held("setpoint_c", np.where(hvac < 0, balance.setpoints_c[1], balance.setpoints_c[0]))
        setpoints_c = [setpoint_c, setpoint_c]
        if balance.monotone:
            pairs = zip(DUTY_SETPOINTS, balance.setpoints_c, strict=True)
            setpoints_c = [held(column, held("setpoint_c", usual_c)) for column, usual_c in pairs]
            if line.serves_both_duties:
                heating = cooling = np.abs(hvac)
        steps = np.minimum(np.arange(len(hvac)), len(line.clock.times) - 1)
        hours, hour_of_step = np.unique(line.clock.hour(steps), return_inverse=True)
        from_peak_h = np.abs((hours[:, None] - np.arange(0, 24, _HAT_WIDTH_H) + 12) % 24 - 12)
        hats, working = np.maximum(0, 1 - from_peak_h / _HAT_WIDTH_H)[hour_of_step], ~line.clock.day_off[steps, None]
        daylight, outdoor = hats[:, 3:6], pd.Series(outdoor_c)
        # A sunny day shows in how far the outdoor air warms, and in how dry it is.
        warming_k = outdoor_c - outdoor.rolling(line.steps(12), min_periods=1).min().to_numpy()
        gains = [
            np.ones(len(steps)),
            hats,
            hats[:, 2:7] * working,
            heating,
            cooling,
            daylight * warming_k[:, None] / 5,
            daylight * (held("outdoor_rh_pct", 60)[:, None] - 60) / 20,
            hats[:, 3:7].sum(axis=1) * working[:, 0] * (outdoor_c - balance.mean_c) / 20,  # air that people let in
            (outdoor_c - trailing_mean(outdoor_c, line.steps(24))) / 5,
        ]
        if balance.monotone:  # Also by the hour, since the sun reaches a window only from some directions.
            sun = held("sun_w_m2", 0)[:, None] / _BRIGHT_W_M2
            gains += [2 * sun, hats[:, 2:7] * sun]
        drivers = np.column_stack([outdoor_c, heating, cooling, *setpoints_c, np.zeros(len(steps))])
        readings_c = line.values("room_c")[: line.length].astype(float)
        return cls(readings_c, drivers, np.column_stack(gains), hvac_sign(line, balance.duties), line.step / HOUR)


class _TrainingWindow(NamedTuple):
    """The last weeks that have readings, and the origins and leads to fit on."""

    inputs: _Inputs
    origins: np.ndarray
    leads: np.ndarray
