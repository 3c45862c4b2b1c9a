"""Putting the weeks that a model remembers before a room's latest readings, if they are that room's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from heatbench.model.forecast.series import Room
from heatbench.model.forecast.series.exports import UNNAMED

_SAME_SENSOR_K = 0.2
_LONGEST_SEAM = pd.Timedelta(hours=1)


def with_memory(room: Room, recent: Mapping[str, pd.DataFrame]) -> tuple[Room, str | None]:
    """The room, and the name under which it is remembered, if it is."""
    name, old, times = room.name, recent.get(room.name), room.readings.index
    same_name = old is not None and (room.labelled or room.name != UNNAMED)
    if len(recent) == 1:
        ((name, old),) = recent.items()
    if old is None or (old.index.tz is None) != (times.tz is None):
        return room, None
    earlier = max(0, (times[0] - old.index[0]) // room.step)
    every = pd.date_range(times[0] - earlier * room.step, times[-1], freq=room.step, name="time")
    old = (old.tz_convert(times.tz) if times.tz else old).reindex(every, method="ffill", tolerance=room.step * 0.99)
    differences_k = np.abs(old["room_c"].to_numpy()[earlier:] - room.readings["room_c"].to_numpy())
    differences_k = differences_k[~np.isnan(differences_k)]
    if room.labelled and not same_name:
        same_room = len(differences_k) > 1 and differences_k.max() < _SAME_SENSOR_K / 10
    elif len(differences_k):
        same_room = differences_k.mean() <= _SAME_SENSOR_K
    else:
        same_room = same_name or _carries_on(old["room_c"], room)
    if not earlier:
        return room, name if same_room else None
    if not same_room:
        note = (
            "Nothing shows that this is a room of the fit, so it has only its own history. "
            "If it is, give readings from the end of the model's memory on."
        )
        return replace(room, account=[*room.account, note]), None
    readings = pd.concat([old.iloc[:earlier], room.readings])[room.readings.columns]
    note = f"Readings before {times[0]:%Y-%m-%d %H:%M} are those that the model remembers."
    account = [*room.account, note]
    return replace(room, readings=readings, actual_c=readings["room_c"], account=account, new_from=times[0]), name


def _carries_on(old_c: pd.Series, room: Room) -> bool:
    """Whether the room begins when the remembered one ends, and no further from it than that one moves meanwhile."""
    last, new_c = old_c.last_valid_index(), room.readings["room_c"].dropna()
    if last is None or (seam := new_c.index[0] - last) > max(_LONGEST_SEAM, 2 * room.step):
        return False
    usual_move_k = old_c.diff(seam // room.step).abs().quantile(0.99)
    return bool(abs(new_c.iloc[0] - old_c[last]) <= _SAME_SENSOR_K + usual_move_k)
