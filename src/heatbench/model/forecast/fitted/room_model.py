"""A forecaster fitted for use: it forecasts from the latest readings, with or without a plan."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.model.forecast.backtest import rolling_forecasts
from heatbench.model.forecast.direct.balance.duty import BY_THE_WEATHER, hvac_sign
from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.forecaster import Direct
from heatbench.model.forecast.direct.online.replayed import Replayed
from heatbench.model.forecast.direct.saved_by_0_1 import PlannedDirect
from heatbench.model.forecast.faults.episodes import fault_statuses
from heatbench.model.forecast.fitted.account import joint_account
from heatbench.model.forecast.fitted.familiar import Familiar
from heatbench.model.forecast.fitted.memory import with_memory
from heatbench.model.forecast.fitted.planning import (
    extended,
    future_times,
    in_the_rooms_terms,
    serving_setpoints,
    setpoint_novelty,
    usual_inputs,
)
from heatbench.model.forecast.paper.forecaster import BlindPaper, Paper
from heatbench.model.forecast.periods import check_enough, rows
from heatbench.model.forecast.planned.forecaster import Outlook, Planned
from heatbench.model.forecast.planned.kept import Replays
from heatbench.model.forecast.protocol import FUTURE_INPUTS, LONGEST_HORIZON, Forecaster, Settings
from heatbench.model.forecast.series import Room

KINDS = ("direct", "paper")

_REMEMBERED = pd.Timedelta(days=90)
_REPLAYED = pd.Timedelta(days=180)  # of readings; by then even the longest memory of `direct` has faded
_REPLAYED_FOR_PLANS = pd.Timedelta(days=45)  # four weeks of trials, and two before them to learn from


@dataclass(frozen=True)
class RoomModel:
    """`blind` forecasts from the past alone and `planned` from a plan too.

    `recent` keeps the last weeks of each room, which `direct` reads when the latest readings are only a few.
    `options` are the reading options of the fit, which are the defaults for later files.
    `replays`, `planned_replays` and `statuses` spare a running process the work on readings that it has seen.
    """

    kind: str
    blind: Direct | Paper
    planned: Planned | Direct | Paper | None
    recent: dict[str, pd.DataFrame]
    options: Mapping[str, Any]
    account: Sequence[str]
    familiar: Familiar
    replays: dict[str, Replayed] = field(default_factory=dict)
    planned_replays: Replays = field(default_factory=Replays)
    statuses: dict[str, tuple[pd.DataFrame, list[str]]] = field(default_factory=dict)

    @classmethod
    def fit(cls, rooms: Sequence[Room], kind: str, settings: Settings, options: Mapping[str, Any]) -> Self:
        if kind not in KINDS:
            raise InputError(f"--kind: {kind!r} is unknown. {suggest(kind, KINDS)}")
        for room in rooms:
            check_enough(room, "to fit on")
        blind: Direct | Paper
        planned: Planned | Paper
        if kind == "paper":
            planned = Paper("paper", settings).fit(rooms)
            blind = BlindPaper.like(planned)
        else:
            planned = Planned("direct-planned", settings).fit(rooms)
            blind = planned.blind
        recent = {room.name: _remembered(room) for room in rooms}
        account = [*joint_account({room.name: room.account for room in rooms}), *blind.account()]
        return cls(kind, blind, planned, recent, options, account, Familiar.of(room.readings for room in rooms))

    @property
    def sensors(self) -> list[str]:
        """The readings that any room of the fit had."""
        return list(dict.fromkeys(column for readings in self.recent.values() for column in readings.columns))

    def forecast(self, room: Room, plan: pd.DataFrame | None = None, level: float = 0.9) -> pd.DataFrame:
        """From the room's last step. `plan` has a row for each step ahead and any of the future inputs."""
        balanced = plan is not None and isinstance(self.planned, Planned)
        room = _latest(room, _REPLAYED_FOR_PLANS if balanced else _REPLAYED)
        forecaster: Forecaster = copy.copy(self.blind)
        origin = len(room.readings) - 1
        if plan is not None:
            forecaster, room = self._told(room, plan)
        elif isinstance(forecaster, Direct):
            forecaster.replays = self.replays
        if isinstance(forecaster, Planned):
            forecaster.replays = self.planned_replays
        forecaster.settings = replace(forecaster.settings, level=level)
        return rolling_forecasts(forecaster, room, np.array([origin])).drop(columns="actual_c")

    def outlook(self, room: Room, plan: pd.DataFrame | None = None, steps: int | None = None) -> Outlook:
        """The room at its last step, ready for any number of HVAC plans. Only the weather of `plan` is read.

        It reaches the fitted horizon, or 24 h if that is too short for `steps`. A replay serves only one horizon.
        """
        if not isinstance(self.planned, Planned):
            raise InputError("--model: this model cannot compare plans. Fit it again, with --kind direct.")
        planned = copy.copy(self.planned)
        if steps and steps > planned.steps:
            planned.settings = replace(planned.settings, horizon=LONGEST_HORIZON)
        weather = None if plan is None else plan.reindex(future_times(room, planned.steps))
        return planned.outlook(_latest(room, _REPLAYED_FOR_PLANS), weather, self.planned_replays)

    def balance_for(self, room: Room) -> HeatBalance | None:
        """None for the paper's model."""
        if isinstance(self.planned, Planned):
            return self.planned.balance_for(room)
        return self.blind.balance if isinstance(self.blind, Direct) else None

    def fault_statuses(self, room: Room) -> list[str]:
        """The faults that last to the room's last step."""
        room = _latest(room, _REPLAYED_FOR_PLANS)
        if room.name not in self.statuses or not self.statuses[room.name][0].equals(room.readings):
            balance = self.balance_for(room)
            found = fault_statuses(room, balance, self.blind.settings.holidays) if balance else []
            self.statuses[room.name] = room.readings, found
        return self.statuses[room.name][1]

    def with_memory(self, room: Room, remember: bool = False) -> Room:
        """The room up to its last reading, after the remembered weeks if it is a room of the fit.

        With `remember`, its readings join that memory.
        """
        read_until = int(np.flatnonzero(room.readings["room_c"].notna())[-1]) + 1
        room, name = with_memory(rows(room, None, read_until), self.recent)
        if not remember:
            return room
        if name is None and (room.name in self.recent or not room.labelled):
            return replace(room, account=[*room.account, "These readings are not remembered."])
        if name is None or room.readings.index[-1] >= self.recent[name].index[-1]:
            sensors = room.readings.columns if name is None else self.recent[name].columns
            self.recent[name or room.name] = _remembered(room).reindex(columns=sensors)
        return room

    def _told(self, room: Room, plan: pd.DataFrame) -> tuple[Forecaster, Room]:
        """The forecaster for this plan, and the room with the plan after its readings."""
        known = [column for column in FUTURE_INPUTS if column in self.sensors and column in room.readings]
        balance = self.balance_for(room)
        cools = hvac_sign(Timeline(room, 0, None), balance.duties if balance else BY_THE_WEATHER)[-1] < 0
        plan = in_the_rooms_terms(plan, known, cools)
        if self.planned is None or not set(plan) <= set(known):
            unknown = ", ".join(column for column in plan if column not in known)
            raise InputError(
                f"{room.name}: the plan sets {unknown}, which the room's readings lack, so its effect is "
                "unknown. Fit and predict on readings that have it, or leave it out of the plan."
            )
        self.familiar.check_plan(room.name, plan)
        forecaster, usual = copy.copy(self.planned), usual_inputs(room, plan.index, self.blind.settings.holidays)
        if isinstance(forecaster, Planned):
            if "setpoint_c" in plan:
                plan = serving_setpoints(room, plan, usual, cools)
            elif "mode" in plan and "hvac_on" in known and "hvac_on" not in plan:
                plan = plan.assign(hvac_on=usual["hvac_on"].mask(plan["mode"] == "off", 0))
            forecaster.not_supplied = [column for column in known if column not in plan]
            return forecaster, extended(room, plan, usual)
        if "setpoint_c" in plan and (novelty := setpoint_novelty(plan, usual)).any():
            if not isinstance(forecaster, PlannedDirect) or not ("hvac_on" in known or "mode" in known):
                raise InputError(
                    f"{room.name}: the plan changes setpoint_c, whose effect this model has not learnt. "
                    "Fit it again with --kind direct, or leave it out of the plan."
                )
            forecaster.new_setpoints = novelty
            plan = serving_setpoints(room, plan, usual, cools)
        if isinstance(forecaster, PlannedDirect):
            forecaster.not_supplied = [column for column in known if column not in plan]
        return forecaster, extended(room, plan, usual)


def _latest(room: Room, readings: pd.Timedelta) -> Room:
    """The room's last rows, with readings for so long."""
    return rows(room, np.flatnonzero(room.readings["room_c"].notna())[-(readings // room.step) :][0], None)


def _remembered(room: Room) -> pd.DataFrame:
    return room.readings.iloc[-(_REMEMBERED // room.step) :]
