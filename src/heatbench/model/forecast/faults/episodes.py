"""Alarms as a table of episodes, and as a room's status."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.balance.kalman import OUTDOOR, simulate_along, switched_off, undisturbed
from heatbench.model.forecast.direct.balance.paths import FilteredBalance
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.faults.signs import FAILED_ABOVE, Signs
from heatbench.model.forecast.series import Room

COLUMNS = ["room", "kind", "start", "end", "detected", "ongoing", "evidence"]

_SAME_FAULT_WITHIN_H = 3
_LONGEST_AIRING_H = 12  # windows get shut, and plant stays broken. Our assumption
_LEAST_FALL_K = 0.5
_BEYOND_A_DEAD_PLANT = 2.0


class Episode(NamedTuple):
    """`start`, `end` and `detected` are steps."""

    kind: str
    start: int
    end: int
    detected: int
    evidence: str


def faults_of(room: Room, balance: HeatBalance, holidays: str | None) -> pd.DataFrame:
    """A row for each episode. `start` is when it began, in hindsight, and `detected` when the readings showed it."""
    return episode_table(room, list(_episodes(room, balance, holidays)))


def episode_table(room: Room, episodes: list[Episode]) -> pd.DataFrame:
    table, times = pd.DataFrame(episodes, columns=Episode._fields), room.readings.index
    moments = {name: times[table[name].to_numpy(int)] for name in ("start", "end", "detected")}
    return table.assign(room=room.name, ongoing=table["end"] == len(times) - 1, **moments)[COLUMNS]


def fault_statuses(room: Room, balance: HeatBalance, holidays: str | None) -> list[str]:
    """The episodes that last to the room's last step. A forecast's status has its own word for silence."""
    times = room.readings.index
    return [
        f"{kind}: since {times[start]:%Y-%m-%d %H:%M}, {evidence}"
        for kind, start, end, _, evidence in _episodes(room, balance, holidays)
        if end == len(times) - 1 and kind != "silent_sensor"
    ]


def spans(marks: np.ndarray, joined_within: int = 0) -> list[tuple[int, int]]:
    """The first and the last step of each run of marks."""
    marked = np.flatnonzero(marks)
    runs = np.split(marked, 1 + np.flatnonzero(np.diff(marked) > 1 + joined_within))
    return [(int(run[0]), int(run[-1])) for run in runs if len(run)]


def _episodes(room: Room, balance: HeatBalance, holidays: str | None) -> Iterator[Episode]:
    line = Timeline(room, 0, holidays)
    filtered = balance.filtered(line, detects_faults=False)
    signs = Signs.of(line, filtered)
    for first, last in spans(signs.plant | signs.window, line.steps(_SAME_FAULT_WITHIN_H)):
        yield _plant_or_window(line, filtered, signs, first, last)
    for first, last in spans(signs.stuck):
        # A room whose plant is dead stands still too, where it should have moved.
        if not signs.plant[first : last + 1].all():
            evidence = f"it reads {line.read_c[first]:.1f} C throughout, though the room should have moved"
            yield Episode("stuck_sensor", signs.still_since[first], last, first, evidence)
    for first, last in spans(signs.silent):
        yield Episode("silent_sensor", signs.read_at[first], last, first, "there is no reading")
    for first, last in spans(signs.drift, line.steps(24)):
        errors_k = signs.sensor_error_k[first : last + 1]
        evidence = f"it reads {errors_k[np.abs(errors_k).argmax()]:+.1f} K from where the thermostat used to hold it"
        unsuspected = np.flatnonzero(signs.sensor_error_k[:first] == 0)
        yield Episode("drifting_sensor", unsuspected[-1], last, first, evidence)


def _plant_or_window(line: Timeline, balance: FilteredBalance, signs: Signs, first: int, last: int) -> Episode:
    """Name a departure from the balance by its whole course so far.

    A window and a weak plant both leave a running room short. It is the window if the room set off towards the
    outdoor temperature, no dead plant would give that course, and it has lasted for hours and not for days.
    """
    start, checks = signs.onset[first], first + np.flatnonzero(signs.departed[first : last + 1])
    outwards = np.sign(balance.drivers[start, OUTDOOR] - line.last_c[start]) if line.has("outdoor_c") else -1
    aired = (
        checks[-1] - start <= line.steps(_LONGEST_AIRING_H)
        and (line.last_c[first] - line.last_c[start]) * outwards >= _LEAST_FALL_K
        and not FAILED_ABOVE < _share_of_a_dead_plant(line, balance, start, checks[-1]) < _BEYOND_A_DEAD_PLANT
    )
    if aired or not signs.plant[first : last + 1].any():
        evidence = "the room moves fast towards the outdoor temperature"
        if balance.running[first]:
            evidence += "; if no window is open, the HVAC has weakened"
        return Episode("open_window", start, min(last, checks[-1] + line.steps(1)), first, evidence)
    lost_share = float(np.nanmedian(signs.lost_share[checks]).clip(0, 1))
    kind = "failed_plant" if lost_share > FAILED_ABOVE else "weak_plant"
    return Episode(kind, start, last, first, f"the HVAC has about {100 * (1 - lost_share):.0f} % of its usual effect")


def _share_of_a_dead_plant(line: Timeline, balance: FilteredBalance, start: int, end: int) -> float:
    """By least squares: 0 if the readings follow a sound room from `start` to `end`, and 1 if one with no plant."""
    steps, sound = np.arange(start + 1, end + 1), (undisturbed(balance.states), balance.felt)
    sound_c, dead_c = (
        simulate_along(states, drivers, np.array([start]), len(steps), balance.room, balance.step_h)[0]
        for states, drivers in (sound, switched_off(*sound))
    )
    effect_k = (sound_c - dead_c) * (balance.running[steps - 1] > 0)
    return effect_k @ (sound_c - line.last_c[steps]) / max(effect_k @ effect_k, np.finfo(float).eps)
