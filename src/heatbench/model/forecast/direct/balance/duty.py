"""Whether a room's HVAC heats or cools, where its log does not say."""

from collections.abc import Sequence

import numpy as np

from heatbench.model.forecast.arrays import held_on, trailing_mean
from heatbench.model.forecast.direct.balance.kalman import Array
from heatbench.model.forecast.direct.features.timeline import Timeline

BY_THE_WEATHER = (1.0, -1.0)  # the signs in cool weather and in warm

_COOLING_WEATHER_C = 18  # the usual base of degree days
_FEWEST_SWITCHES, _STANDARD_ERRORS = 4, 3


def learnt_signs(lines: Sequence[Timeline]) -> tuple[float, float]:
    """The weather's signs, unless the room's trend clearly turns the other way when the HVAC switches."""
    turns_k, warm = map(np.concatenate, zip(*map(_turns, lines), strict=True))
    signs = []
    for usual, found_k in zip(BY_THE_WEATHER, (turns_k[~warm], turns_k[warm]), strict=True):
        count = len(found_k)
        contrary = count >= _FEWEST_SWITCHES and -usual * found_k.mean() > _STANDARD_ERRORS * found_k.std() / count**0.5
        signs.append(-usual if contrary else usual)
    return signs[0], signs[1]


def hvac_commands(line: Timeline, follows_setpoint: bool, signs: Sequence[float] = BY_THE_WEATHER) -> Array:
    """1 while heating, -1 while cooling, else 0."""
    enabled = ~np.isnan(held_on(line.values("setpoint_c"))) & follows_setpoint
    return held_on(line.values("hvac_on"), held_on(np.abs(line.values("mode")), enabled)) * hvac_sign(line, signs)


def hvac_sign(line: Timeline, signs: Sequence[float] = BY_THE_WEATHER) -> Array:
    """1 if the HVAC would heat, -1 if it would cool: as it last did, or without a mode, as it does in such weather."""
    mode = line.values("mode")
    return held_on(np.where(mode == 0, np.nan, mode), np.where(_warm(line), signs[1], signs[0]))


def _warm(line: Timeline) -> np.ndarray:
    return trailing_mean(held_on(line.values("outdoor_c")), line.steps(72)) > _COOLING_WEATHER_C


def _turns(line: Timeline) -> tuple[Array, np.ndarray]:
    """At each start, the next hour's change minus the last one's, and at each stop the opposite; and the weather.

    Both are counted from the reading before the switch, since a sensor in the air stream has moved by the next one.
    """
    room_c, hour, switch = line.values("room_c"), line.steps(1), np.diff(line.values("hvac_on"), prepend=np.nan)
    at = np.flatnonzero(np.abs(switch[: max(0, line.length - hour)]) == 1)
    before = at - 1
    turns_k = switch[at] * (room_c[at + hour] - 2 * room_c[before] + room_c[np.maximum(before - hour - 1, -1)])
    return turns_k[~np.isnan(turns_k)], _warm(line)[at][~np.isnan(turns_k)]
