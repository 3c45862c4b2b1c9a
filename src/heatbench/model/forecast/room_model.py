"""A forecaster fitted for use: it forecasts from the latest readings, with or without a plan."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.model.forecast.backtest import rolling_forecasts
from heatbench.model.forecast.direct.forecaster import Direct, PlannedDirect
from heatbench.model.forecast.paper.forecaster import BlindPaper, Paper
from heatbench.model.forecast.periods import check_enough, rows
from heatbench.model.forecast.planning import extended
from heatbench.model.forecast.protocol import FUTURE_INPUTS, Settings
from heatbench.model.forecast.series import Room

KINDS = ("direct", "paper")

_REMEMBERED = pd.Timedelta(days=90)
_REPLAYED = pd.Timedelta(days=180)  # of readings; by then even the longest memory of `direct` has faded
_SAME_SENSOR_K = 0.2


@dataclass(frozen=True)
class RoomModel:
    """`blind` forecasts from the past alone and `planned` from a plan too.

    `recent` keeps the last weeks of each room, which `direct` reads when the latest readings are only a few.
    `options` are the reading options of the fit, which are the defaults for later files.
    """

    kind: str
    blind: Direct | Paper
    planned: Direct | Paper | None
    recent: Mapping[str, pd.DataFrame]
    options: Mapping[str, Any]
    account: Sequence[str] = ()

    @classmethod
    def fit(
        cls, rooms: Sequence[Room], kind: str, settings: Settings, options: Mapping[str, Any], for_plans: bool = True
    ) -> Self:
        if kind not in KINDS:
            raise InputError(f"--kind: {kind!r} is unknown. {suggest(kind, KINDS)}")
        for room in rooms:
            check_enough(room, "to fit on")
        blind: Direct | Paper
        planned: Direct | Paper | None = None
        if kind == "paper":
            planned = Paper("paper", settings).fit(rooms)
            blind = BlindPaper.like(planned)
        else:
            blind = Direct("direct", settings).fit(rooms)
            if for_plans and any(column in room.readings for room in rooms for column in FUTURE_INPUTS):
                planned = PlannedDirect("direct-planned", settings)
                planned.given_balance = blind.balance
                planned.fit(rooms)
        recent = {room.name: room.readings.iloc[-(_REMEMBERED // room.step) :] for room in rooms}
        account = [*(line for room in rooms for line in room.account), *blind.account()]
        return cls(kind, blind, planned, recent, options, account)

    @property
    def sensors(self) -> list[str]:
        """The readings that every room of the fit had."""
        first, *others = self.recent.values()
        return [column for column in first if all(column in other for other in others)]

    def forecast(self, room: Room, plan: pd.DataFrame | None = None, level: float = 0.9) -> pd.DataFrame:
        """From the room's last step. `plan` has a row for each step ahead and any of the future inputs."""
        read = np.flatnonzero(room.readings["room_c"].notna())
        room = rows(room, read[-(_REPLAYED // room.step) :][0], None)
        forecaster, origin = copy.copy(self.blind), len(room.readings) - 1
        if plan is not None:
            known = [column for column in FUTURE_INPUTS if column in self.sensors and column in room.readings]
            if self.planned is None or not set(plan) <= set(known):
                unknown = ", ".join(column for column in plan if column not in known)
                raise InputError(
                    f"{room.name}: the plan sets {unknown}, which the room's readings lack, so its effect is "
                    "unknown. Fit and predict on readings that have it, or leave it out of the plan."
                )
            forecaster, room = copy.copy(self.planned), extended(room, plan, self.blind.settings.holidays)
            if isinstance(forecaster, Direct):
                forecaster.not_supplied = [column for column in known if column not in plan]
        forecaster.settings = replace(forecaster.settings, level=level)
        return rolling_forecasts(forecaster, room, np.array([origin])).drop(columns="actual_c")

    def with_memory(self, room: Room) -> Room:
        """The room up to its last reading, after the remembered weeks if it is the room of the fit."""
        room = rows(room, None, int(np.flatnonzero(room.readings["room_c"].notna())[-1]) + 1)
        old, times = (
            next(iter(self.recent.values())) if len(self.recent) == 1 else self.recent.get(room.name),
            room.readings.index,
        )
        if old is None or (old.index.tz is None) != (times.tz is None) or old.index[0] > times[0] - room.step:
            return room
        earlier = (times[0] - old.index[0]) // room.step
        every = pd.date_range(times[0] - earlier * room.step, times[-1], freq=room.step, name="time")
        old = (old.tz_convert(times.tz) if times.tz else old).reindex(every, method="ffill", tolerance=room.step * 0.99)
        if (old["room_c"] - room.readings["room_c"]).abs().mean() > _SAME_SENSOR_K:
            return room
        readings = pd.concat([old.iloc[:earlier], room.readings])[room.readings.columns]
        note = f"Readings before {times[0]:%Y-%m-%d %H:%M} are those that the model remembers from its fit."
        return replace(room, readings=readings, actual_c=readings["room_c"], account=[*room.account, note])
