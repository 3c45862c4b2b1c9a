"""The room's heat balance as a grey-box RC model, and an extended Kalman filter on it.

With the air at T [C], a quick and a slow mass at Tq and Ts, the outdoor air at To, and time in hours:

    dT/dt = a_q (Tq - T) + a_s (Ts - T) + (a_o + opening) (To - T) - a_i T + capacity * hvac + gains + disturbance
    dTq/dt = (T - Tq) / tau_q        dTs/dt = (T - Ts) / tau_s

Each rate a is a conductance over the air's heat capacity. `hvac` [K/h] is a proportional controller about the set
point. The rest of the building is at a constant temperature, whose share of the a_i term is in `gains`.

In the `monotone` form, which answers plans, the plant's readiness lags its command, as a radiator does, and the
controller acts on the temperature at the end of the step. Every new temperature then rises with every old one, with
the heating's command and with each set point, and falls with the cooling's command, at any step and for any parameters.

Besides T, the filter estimates three states that are constant in a sound room: an unexplained heat flow
(`disturbance`), the share of the HVAC's `capacity` that works, and an `opening` to the outdoors. Their process noise
grows while the innovations keep one sign, so they move quickly after a fault and hardly at all otherwise.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from heatbench.model.forecast.arrays import compiled

# The state. The filter's covariance covers the first four.
AIR, _DISTURBANCE, CAPACITY, OPENING, _QUICK_MASS, _SLOW_MASS, _HEATER, _COOLER = range(8)
# The columns of `drivers`: each holds from its step to the next.
OUTDOOR, HEATING, COOLING, HEATING_SETPOINT, COOLING_SETPOINT, GAINS = range(6)


class RoomParameters(NamedTuple):
    """The defaults are our assumptions for a usual room. A saved model holds its weights in this order."""

    quick_mass_per_h: float = 0.3
    slow_mass_per_h: float = 0.1
    outdoor_per_h: float = 0.03
    building_per_h: float = 0.02
    quick_time_constant_h: float = 1.5
    slow_time_constant_h: float = 12.0
    full_heating_k_h: float = 5.0
    full_cooling_k_h: float = 5.0
    heating_band_k: float = 3.0
    cooling_band_k: float = 3.0
    disturbance_time_constant_h: float = 3.0
    disturbance_variance_per_h: float = 0.02
    air_variance_per_h: float = 0.01
    heating_offset_k: float = 0.0
    cooling_offset_k: float = 0.0
    # Only the monotone form fits these. The first lets the capacity follow a slow change that raises no alarm.
    capacity_variance_per_h: float = 1e-4
    repair_time_constant_h: float = 300.0  # with which it returns to normal: plant stays broken for days
    start_time_constant_h: float = 0.15  # with these two, the plant's readiness follows its command
    stop_time_constant_h: float = 0.15
    early_share: float = 0.1  # of a step, in which the next reading's command already holds: logs do not time a switch
    monotone: bool = False


# The values below were chosen on simulated outages, open windows and sensor faults in Harbin and Shanghai.
_OPENING_H = 8.0  # the time constant with which an opening's estimate returns to none: windows get shut
# Those with which a fault's uncertainty fades, so that the estimate settles once the alarm stops.
_CAPACITY_VARIANCE_H, _OPENING_VARIANCE_H = 8.0, 4.0
# The alarm is an exponentially weighted mean of the standardised innovations, beyond so many of its own deviations.
_INNOVATION_MEMORY_H, _ALARM_SIGMAS = 0.17, 1.6
# The process variance that a unit of alarm adds in an hour.
_DISTURBANCE_ALARM, _CAPACITY_ALARM, _OPENING_ALARM = 0.005, 0.05, 0.001
_MOST_CAPACITY = 1.2  # the fitted capacity may be a little low
# A sensor is stuck if it stands still this long while the model moves this far.
_STUCK_AFTER_H, _STUCK_K = 1.0, 1.5
# A jump of this size is a spike, unless it outlasts this many readings.
_SPIKE_SIGMAS, _SPIKE_K, _LONGEST_SPIKE = 4.0, 1.5, 2

_COLD_PLANT = 1e-3  # a readiness below this is none

_inlined = njit(cache=True, nogil=True, error_model="numpy", forceinline=True)

Array = NDArray[np.float64]
Jacobian = tuple[float, float, float, float]


@_inlined
def _demands(air_c: float, drivers: Array, room: RoomParameters) -> tuple[float, float]:
    """The shares of full heating and of full cooling that the controller asks for, before its limits of 0 and 1."""
    heating = 0.5 + (drivers[HEATING_SETPOINT] + room.heating_offset_k - air_c) / room.heating_band_k
    return heating, 0.5 - (drivers[COOLING_SETPOINT] + room.cooling_offset_k - air_c) / room.cooling_band_k


@_inlined
def _move_air(
    state: Array, drivers: Array, room: RoomParameters, step_h: float, slope_k_h: float, rate: float
) -> tuple[float, float, float]:
    """`slope_k_h` and `rate` are those without HVAC. Returns dT'/dT, dT'/d(slope) and the HVAC's heat [K/h]."""
    heating, cooling = _demands(state[AIR], drivers, room)
    full_heating, full_cooling = drivers[HEATING] * room.full_heating_k_h, drivers[COOLING] * room.full_cooling_k_h
    hvac_k_h = full_heating * min(max(heating, 0), 1) - full_cooling * min(max(cooling, 0), 1)
    rate += state[CAPACITY] * full_heating / room.heating_band_k * (0 < heating < 1)
    rate += state[CAPACITY] * full_cooling / room.cooling_band_k * (0 < cooling < 1)
    # Half implicit, and more so as the step grows, so that no parameter makes the air oscillate.
    stiffness = rate * step_h
    span_h = step_h / (1 + stiffness * (0.5 + stiffness / (6 + 2 * stiffness)))
    state[AIR] += span_h * (slope_k_h + state[CAPACITY] * hvac_k_h)
    return 1 - span_h * rate, span_h, hvac_k_h


@_inlined
def _move_air_monotonely(
    state: Array, drivers: Array, room: RoomParameters, step_h: float, slope_k_h: float, rate: float
) -> tuple[float, float, float]:
    """As `_move_air`, by the implicit Euler method. The controller's equation is linear in pieces, so it is exact."""
    state[_HEATER] = _readiness(state[_HEATER], drivers[HEATING], room, step_h)
    state[_COOLER] = _readiness(state[_COOLER], drivers[COOLING], room, step_h)
    span_h = step_h / (1 + rate * step_h)
    air_c, working_h = state[AIR] + span_h * slope_k_h, span_h * state[CAPACITY]
    full_heating, full_cooling = state[_HEATER] * room.full_heating_k_h, state[_COOLER] * room.full_cooling_k_h
    heating_feedback = 1 + working_h * full_heating / room.heating_band_k
    heating = min(max(_demands(air_c, drivers, room)[0] / heating_feedback, 0), 1)
    air_c += working_h * full_heating * heating
    cooling_feedback = 1 + working_h * full_cooling / room.cooling_band_k
    cooling = min(max(_demands(air_c, drivers, room)[1] / cooling_feedback, 0), 1)
    state[AIR] = air_c - working_h * full_cooling * cooling
    feedback = (heating_feedback if 0 < heating < 1 else 1) * (cooling_feedback if 0 < cooling < 1 else 1)
    return (1 - span_h * rate) / feedback, span_h / feedback, full_heating * heating - full_cooling * cooling


@_inlined
def _readiness(ready: float, command: float, room: RoomParameters, step_h: float) -> float:
    lag_h = room.start_time_constant_h if command > ready else room.stop_time_constant_h
    ready += (command - ready) * step_h / (lag_h + step_h)
    return ready if ready > _COLD_PLANT else 0.0


@_inlined
def _advance(state: Array, drivers: Array, room: RoomParameters, step_h: float) -> Jacobian:
    """Move the state on by a step. Returns the new air temperature's derivatives by the four filtered states."""
    air_c = state[AIR]
    outdoor_k = drivers[OUTDOOR] - air_c
    slope_k_h = (
        room.quick_mass_per_h * (state[_QUICK_MASS] - air_c)
        + room.slow_mass_per_h * (state[_SLOW_MASS] - air_c)
        + (room.outdoor_per_h + state[OPENING]) * outdoor_k
        - room.building_per_h * air_c
        + drivers[GAINS]
        + state[_DISTURBANCE]
    )
    rate = room.quick_mass_per_h + room.slow_mass_per_h + room.outdoor_per_h + room.building_per_h + state[OPENING]
    if room.monotone:
        kept, span_h, hvac_k_h = _move_air_monotonely(state, drivers, room, step_h, slope_k_h, rate)
    else:
        kept, span_h, hvac_k_h = _move_air(state, drivers, room, step_h, slope_k_h, rate)
    state[_QUICK_MASS] += (state[AIR] - state[_QUICK_MASS]) * step_h / (room.quick_time_constant_h + step_h)
    state[_SLOW_MASS] += (state[AIR] - state[_SLOW_MASS]) * step_h / (room.slow_time_constant_h + step_h)
    state[_DISTURBANCE] *= room.disturbance_time_constant_h / (room.disturbance_time_constant_h + step_h)
    state[CAPACITY] += (1 - state[CAPACITY]) * step_h / (room.repair_time_constant_h + step_h)
    state[OPENING] *= _OPENING_H / (_OPENING_H + step_h)
    return kept, span_h, span_h * hvac_k_h, span_h * outdoor_k


@compiled
def _update(state: Array, covariance: Array, innovation_k: float, innovation_variance_k2: float) -> None:
    """The Kalman update for a reading of the air: x += K v and P -= K S K', with the gain K = P[air] / S."""
    with_air = covariance[AIR, 0], covariance[AIR, 1], covariance[AIR, 2], covariance[AIR, 3]
    for i in range(4):
        state[i] += with_air[i] * innovation_k / innovation_variance_k2
        for j in range(4):
            covariance[i, j] -= with_air[i] * with_air[j] / innovation_variance_k2
    state[CAPACITY], state[OPENING] = min(max(state[CAPACITY], 0), _MOST_CAPACITY), max(state[OPENING], 0)


@compiled
def _propagate(covariance: Array, jacobian: Jacobian, room: RoomParameters, step_h: float, alarm: float) -> None:
    """The covariance a step later: P = F P F' + Q, where `jacobian` is the air's row of F."""
    for j in range(4):
        covariance[AIR, j] = _dot(jacobian, covariance[:, j])
    for i in range(4):
        covariance[i, AIR] = _dot(jacobian, covariance[i])
    for i, lasting_h in (
        (_DISTURBANCE, room.disturbance_time_constant_h),
        (CAPACITY, _CAPACITY_VARIANCE_H),
        (OPENING, _OPENING_VARIANCE_H),
    ):
        kept = lasting_h / (lasting_h + step_h)
        for j in range(4):
            covariance[i, j] *= kept
            covariance[j, i] *= kept
    hvac_runs = jacobian[CAPACITY] != 0
    covariance[AIR, AIR] += step_h * room.air_variance_per_h
    covariance[_DISTURBANCE, _DISTURBANCE] += step_h * (room.disturbance_variance_per_h + alarm * _DISTURBANCE_ALARM)
    covariance[CAPACITY, CAPACITY] += step_h * (room.capacity_variance_per_h + alarm * _CAPACITY_ALARM * hvac_runs)
    covariance[OPENING, OPENING] += step_h * alarm * _OPENING_ALARM


@compiled
def _dot(jacobian: Jacobian, values: Array) -> float:
    return jacobian[0] * values[0] + jacobian[1] * values[1] + jacobian[2] * values[2] + jacobian[3] * values[3]


@compiled
def filtered_states(
    readings_c: Array, drivers: Array, room: RoomParameters, step_h: float, noise_k2: float, detects_faults: bool
) -> Array:
    """The state at each step, from the readings up to it. `noise_k2` is the sensor's variance."""
    states = np.empty((len(readings_c), 8))
    first_c = readings_c[np.argmax(~np.isnan(readings_c))]
    state, covariance = np.array([first_c, 0, 1, 0, first_c, first_c, 0, 0]), np.diag(np.array([1.0, 0, 0, 0]))
    open_loop = state.copy()  # the state, had the filter ignored the readings since they last changed
    unchanged_h, unread_h, stuck, mean_innovation, spikes = 0.0, 0.0, False, 0.0, 0
    smoothing = step_h / (_INNOVATION_MEMORY_H + step_h)
    for step, reading_c in enumerate(readings_c):
        repeated = step > 0 and reading_c == readings_c[step - 1]
        unchanged_h = unchanged_h + step_h if repeated else 0.0
        model_moved = abs(open_loop[AIR] - reading_c) > _STUCK_K
        if detects_faults and not stuck and unchanged_h > _STUCK_AFTER_H and model_moved:
            stuck, state[:] = True, open_loop
        stuck = stuck and repeated
        innovation_k = reading_c - state[AIR]
        is_spike = innovation_k**2 > max(_SPIKE_SIGMAS**2 * (covariance[AIR, AIR] + noise_k2), _SPIKE_K**2)
        spikes = spikes + 1 if is_spike else 0
        if np.isnan(reading_c) or stuck or (0 < spikes <= _LONGEST_SPIKE and unread_h < _STUCK_AFTER_H):
            unread_h, mean_innovation = unread_h + step_h, 0.0
        else:
            if spikes or unread_h > _STUCK_AFTER_H:  # The room has really moved, and its mass with it.
                covariance[AIR, AIR] += innovation_k**2
                state[_QUICK_MASS] += innovation_k * unread_h / (unread_h + room.quick_time_constant_h)
                state[_SLOW_MASS] += innovation_k * unread_h / (unread_h + room.slow_time_constant_h)
            innovation_variance_k2 = covariance[AIR, AIR] + noise_k2
            _update(state, covariance, innovation_k, innovation_variance_k2)
            mean_innovation += smoothing * (innovation_k / np.sqrt(innovation_variance_k2) - mean_innovation)
            unread_h = 0.0
        states[step] = state
        # Such a mean of unit normal innovations has the variance smoothing / (2 - smoothing).
        alarm = detects_faults * max(mean_innovation**2 * (2 - smoothing) / smoothing - _ALARM_SIGMAS**2, 0)
        _propagate(covariance, _advance(state, drivers[step], room, step_h), room, step_h, alarm)
        if repeated and detects_faults:
            _advance(open_loop, drivers[step], room, step_h)
        else:
            open_loop[:] = state
    return states


@compiled
def simulate_ahead(states: Array, drivers: Array, room: RoomParameters, step_h: float) -> Array:
    """The air temperature after each step, from each of `states` through its own `drivers` (states, steps, columns)."""
    air_c, state = np.empty(drivers.shape[:2]), np.empty(8)
    for row in range(len(states)):
        state[:] = states[row]
        for lead in range(drivers.shape[1]):
            _advance(state, drivers[row, lead], room, step_h)
            air_c[row, lead] = state[AIR]
    return air_c


@compiled
def simulate_along(
    states: Array, drivers: Array, origins: np.ndarray, steps: int, room: RoomParameters, step_h: float
) -> Array:
    """As `simulate_ahead`, from some `origins` of one series through the series' own `drivers` (steps, columns)."""
    air_c, state = np.empty((len(origins), steps)), np.empty(8)
    for row, origin in enumerate(origins):
        state[:] = states[origin]
        for lead in range(steps):
            _advance(state, drivers[origin + lead], room, step_h)
            air_c[row, lead] = state[AIR]
    return air_c


@compiled
def open_loop_c(states: Array, drivers: Array, restarts: np.ndarray, room: RoomParameters, step_h: float) -> Array:
    """The air temperature at each step, from no reading later than the last step marked in `restarts`."""
    air_c, state = np.empty(len(states)), states[0].copy()
    for step in range(len(states)):
        if restarts[step]:
            state[:] = states[step]
        air_c[step] = state[AIR]
        _advance(state, drivers[step], room, step_h)
    return air_c


def as_felt(drivers: Array, room: RoomParameters) -> Array:
    """Drivers (..., steps, columns) in which each command begins `early_share` of a step before its reading."""
    if not room.monotone:
        return drivers
    felt, commands = drivers.copy(), drivers[..., HEATING : COOLING + 1]
    felt[..., :-1, HEATING : COOLING + 1] += min(room.early_share, 1) * np.diff(commands, axis=-2)
    return felt


def undisturbed(states: Array) -> Array:
    """The same temperatures, in a sound room with no unexplained heat flow."""
    sound = without_faults(states)
    sound[:, _DISTURBANCE] = 0
    return sound


def switched_off(states: Array, drivers: Array) -> tuple[Array, Array]:
    """The same, with a plant that gives nothing."""
    states, drivers = states.copy(), drivers.copy()
    states[:, _HEATER:], drivers[..., HEATING : COOLING + 1] = 0, 0
    return states, drivers


def without_faults(states: Array) -> Array:
    """The same temperatures, with the HVAC at its full capacity and no opening."""
    sound = states.copy()
    sound[:, CAPACITY], sound[:, OPENING] = 1, 0
    return sound
