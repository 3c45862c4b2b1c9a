"""`direct-planned`: each room's own heat balance, run through the plan, corrected and blended with `direct`."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.progress import progress
from heatbench.model.forecast.direct.balance.fit import HeatBalance
from heatbench.model.forecast.direct.balance.kalman import COOLING, COOLING_SETPOINT, HEATING, HEATING_SETPOINT
from heatbench.model.forecast.direct.features.timeline import Timeline
from heatbench.model.forecast.direct.forecaster import Direct
from heatbench.model.forecast.fitted.planning import extended, future_times, usual_inputs
from heatbench.model.forecast.planned.kept import Replays
from heatbench.model.forecast.planned.replay import Corrected, Replay
from heatbench.model.forecast.protocol import COMMANDS, FUTURE_INPUTS, WEATHER, Forecast, Forecaster
from heatbench.model.forecast.series import Room
from heatbench.model.forecast.series.names import SETPOINTS


class Planned(Forecaster):
    """It is told the weather and the HVAC's commands of the hours that it forecasts, but for those `not_supplied`."""

    uses_future_inputs = True
    balances: Mapping[str, HeatBalance]  # by room
    blind: Direct
    not_supplied: Sequence[str] = ()
    replays: Replays | None = None  # for a model that forecasts only from the last reading

    def _fit(self, rooms: Sequence[Room]) -> None:
        names, balances = dict.fromkeys(room.name for room in rooms), {}
        with progress(f"Fitting {self.name}", len(names)) as advance:
            for name in names:
                balances[name] = self._balance([room for room in rooms if room.name == name])
                advance()
        self.balances, self.blind = balances, Direct("direct", self.settings).fit(rooms)

    def fit_balance(self, room: Room) -> HeatBalance:
        """The heat balance alone, which is all that finding faults needs."""
        self.step = room.step
        self.check_horizon(room)
        return self._balance([room])

    def _balance(self, rooms: Sequence[Room]) -> HeatBalance:
        return HeatBalance.fit([self._line(room) for room in rooms], monotone=True, threads=self.settings.threads)

    def balance_for(self, room: Room) -> HeatBalance:
        """The room's own; for a room that the fit lacked, the one that describes it best."""
        if room.name in self.balances or len(self.balances) == 1:
            return self.balances.get(room.name) or next(iter(self.balances.values()))
        line = self._line(room)
        return min(self.balances.values(), key=lambda balance: balance.error_k(line))

    def _forecast(self, room: Room, origins: np.ndarray) -> Forecast:
        answers = np.empty((3, len(origins), self.steps))
        with progress(f"Forecasting with {self.name}", len(origins)) as advance:
            for rows, corrected in self.corrected(room, origins):
                forecast = corrected.forecast(corrected.paths.drivers, self.settings.level)
                answers[:, rows] = forecast.predicted_c, forecast.low_c, forecast.high_c
                advance(len(rows))
        return Forecast(*answers)

    def corrected(self, room: Room, origins: np.ndarray) -> Iterator[tuple[np.ndarray, Corrected]]:
        """The origins, a day at a time."""
        replay, blind_k = self._replay(room, origins, self.not_supplied, self.replays)
        days = np.searchsorted(replay.ridge.fitted_at, origins, side="right")
        for day in np.unique(days):
            rows = np.flatnonzero(days == day)
            yield rows, Corrected(replay, origins[rows], blind_k[rows])

    def outlook(self, room: Room, weather: pd.DataFrame | None = None, replays: Replays | None = None) -> "Outlook":
        """From the room's last row. `weather` has a row for each step ahead; what it lacks is as yesterday.

        A caller that asks again as readings arrive keeps `replays`, which spares the work on those that it has seen.
        """
        self.check_step(room)
        times, origins = future_times(room, self.steps), np.array([len(room.readings) - 1])
        usual = usual_inputs(room, times, self.settings.holidays)
        known = [column for column in WEATHER if weather is not None and column in weather and column in usual]
        future = pd.DataFrame(index=times) if weather is None else weather[known].set_axis(times)
        unknown = [column for column in WEATHER if column not in known]
        replay, blind_k = self._replay(extended(room, future, usual), origins, unknown, replays)
        habit = usual[usual.columns.intersection(COMMANDS)]
        return Outlook(room.name, Corrected(replay, origins, blind_k), habit, self.settings.level)

    def _replay(
        self, room: Room, origins: np.ndarray, not_supplied: Sequence[str], replays: Replays | None
    ) -> tuple[Replay, np.ndarray]:
        """Also the change that `direct` forecasts from each origin."""
        line, until, blind = self._line(room), int(origins.max()), copy.copy(self.blind)
        replays = replays or Replays()
        blind.settings, blind.replays = self.settings, replays.blind[self.steps]
        blind_k = blind.change_k(room, origins)
        supplied = {column: column not in not_supplied for column in FUTURE_INPUTS}
        supplied["setpoint_c"] = any(supplied[column] for column in SETPOINTS if column in room.readings)
        supplied["mode"] &= "mode" in room.readings
        past = replace(room, readings=room.readings.iloc[: until + 1], actual_c=room.actual_c.iloc[: until + 1])
        key, trials_k = (room.name, self.steps, *supplied.values()), blind.replays[room.name].forecast_k
        replay = Replay(line, self.balance_for(past), supplied, until, trials_k, replays.planned.get(key))
        replays.planned[key] = replay.kept
        return replay, blind_k

    def _line(self, room: Room) -> Timeline:
        return Timeline(room, self.steps, self.settings.holidays)


class Outlook:
    """A room at one moment, which answers any number of plans.

    `times` are the steps ahead, `usual` has the commands of the last day of the same kind at those times, and `duty`
    is heating or cooling: what the HVAC would do now.
    """

    def __init__(self, room: str, corrected: Corrected, usual: pd.DataFrame, level: float) -> None:
        self.room, self.times, self.usual = room, usual.index, usual
        self._corrected, self._level = corrected, level
        replay, origins = corrected.paths.replay, corrected.paths.origins
        self._drivers = replay.balance.ahead(replay.line, origins, {**replay.supplied, "setpoint_c": False})
        self.duty = "heating" if replay.balance.sign[origins[0]] > 0 else "cooling"

    def forecast(
        self,
        hvac_on: np.ndarray,
        setpoint_c: np.ndarray | float | None = None,
        duty: str | None = None,
        level: float | None = None,
    ) -> Forecast:
        """A row for each row of `hvac_on`, which has 0 or 1 for each of `times`. A command holds until the next.

        `setpoint_c` broadcasts to it. By default it is the one at which the HVAC usually runs.
        """
        hvac_on, paths = np.atleast_2d(hvac_on), self._corrected.paths
        drivers, heats = self._drivers.repeat(len(hvac_on), axis=0), (duty or self.duty) == "heating"
        both = paths.replay.line.serves_both_duties
        drivers[:, 1:, HEATING], drivers[:, 1:, COOLING] = hvac_on * (heats or both), hvac_on * (not heats or both)
        if setpoint_c is not None:
            if "setpoint_c" not in self.usual:
                raise InputError(f"{self.room}: its readings have no set point, so a set point's effect is unknown.")
            drivers[:, 1:, HEATING_SETPOINT if heats else COOLING_SETPOINT] = setpoint_c
        return self._corrected.forecast(drivers, level or self._level)
