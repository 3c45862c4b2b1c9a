"""The scheduler as a controller, with any forecaster inside it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from heatbench.model.control.controllers import SETTLING_STEPS, Leeway, OptimumStartStop, goal_of
from heatbench.model.control.schedule import interval_level
from heatbench.model.control.search import Forecasts, Goal, earliest_stop, latest_start
from heatbench.model.forecast.days import Clock
from heatbench.model.forecast.fitted.planning import extended, usual_inputs
from heatbench.model.forecast.paper.forecaster import Paper
from heatbench.model.forecast.periods import as_room, rows
from heatbench.model.forecast.planned.forecaster import Planned
from heatbench.model.forecast.planned.kept import Replays
from heatbench.model.forecast.protocol import Forecast, Forecaster
from heatbench.model.forecast.series import Room

_PAPER_PAST = pd.Timedelta(days=8)  # holds the last day of the same kind, which gives it the weather


class Predictive(OptimumStartStop):
    """No weather forecast is given to it: the forecaster takes the weather from an earlier day.

    The forecaster foresees readings, which trail the room by the sensor's time constant of `lag_steps`.
    The paper's forecasts are taken as they are, which serves them better: they move in jumps, and have one margin.
    """

    settled_steps = 1

    def __init__(self, leeway: Leeway, fitted: Forecaster, confidence: float, lag_steps: float) -> None:
        super().__init__(leeway)
        self.fitted, self.confidence, self.lag_steps = fitted, confidence, lag_steps
        self._fallback_starts: dict[pd.Timestamp, pd.Timestamp] = {}  # by the start of use
        self._replays = Replays()

    def steps_to_start(self, past: pd.DataFrame, future: pd.DataFrame, period: range) -> int:
        forecasts, goal = self._problem(past, future, period[: SETTLING_STEPS + 1])
        if not isinstance(self.fitted, Paper):
            forecasts = partial(_as_sure_as_at_the_start, forecasts, period[0])
        plan = latest_start(forecasts, goal, np.ones(len(goal.in_use), int), range(period[0]))
        start = future.index[plan.argmax()]
        if goal.margin_k(forecasts(plan[None])).min() < 0:
            # The best that can be done falls as time passes, so each new plan would put the start off further.
            start = self._fallback_starts.setdefault(future.index[period[0]], start)
        return min(int(plan.argmax()), int(future.index.searchsorted(start)))

    def steps_to_stop(self, past: pd.DataFrame, future: pd.DataFrame, period: range) -> int:
        forecasts, goal = self._problem(past, future, period[1:])
        plan = (np.arange(len(goal.in_use)) < period[-1]).astype(int)
        return int(earliest_stop(forecasts, goal, plan, range(period[-1])).sum())

    def _problem(self, past: pd.DataFrame, future: pd.DataFrame, in_use: range) -> tuple[Forecasts, Goal]:
        readings, goal = self._readings_and_goal(past, future, in_use)
        if isinstance(self.fitted, Paper):
            return readings, goal
        return lambda plans: _without_lag(readings(plans), self.lag_steps), goal

    def _readings_and_goal(self, past: pd.DataFrame, future: pd.DataFrame, in_use: range) -> tuple[Forecasts, Goal]:
        # Each step of a recursion is a call of the trees, so the paper's model stops where the goal does.
        steps = in_use.stop if isinstance(self.fitted, Paper) else self.fitted.steps
        room, future = as_room(past), future.iloc[:steps]
        goal = replace(goal_of(future), in_use=np.isin(np.arange(len(future)), in_use))
        if isinstance(self.fitted, Planned):
            outlook, level = self.fitted.outlook(room, replays=self._replays), interval_level(self.confidence)
            return lambda plans: outlook.forecast(plans, future["setpoint_c"].to_numpy(), goal.duty, level), goal
        if isinstance(self.fitted, Paper):
            return _PaperUnderPlans(self.fitted, room, future, self.confidence).under, goal
        return partial(_one_plan_at_a_time, self.fitted, room, future), goal


def _without_lag(readings: Forecast, lag_steps: float) -> Forecast:
    """The room's temperature: the reading, plus the time constant times its rate of change."""
    ahead_k = lag_steps * np.diff(readings.predicted_c, prepend=readings.predicted_c[:, :1])
    return Forecast(readings.predicted_c + ahead_k, readings.low_c + ahead_k, readings.high_c + ahead_k)


def _as_sure_as_at_the_start(forecasts: Forecasts, first_in_use: int, plans: np.ndarray) -> Forecast:
    """With an interval only as use begins, since the thermostat has the room from then on.

    A start is thought over again until it is made, so the interval narrows to that of a forecast made then.
    """
    forecast, steps = forecasts(plans), np.arange(plans.shape[1])
    narrowing = np.sqrt(1 - plans.argmax(axis=1) / (first_in_use + 1))[:, None] * (steps == first_in_use)
    low_c, high_c = (
        forecast.predicted_c + narrowing * (end_c - forecast.predicted_c) for end_c in (forecast.low_c, forecast.high_c)
    )
    return Forecast(forecast.predicted_c, low_c, high_c)


def _with_plan(room: Room, future: pd.DataFrame, plan: np.ndarray, holidays: str | None) -> Room:
    commands = {"hvac_on": plan.astype(float), "mode": np.where(plan, future["duty"], "off")}
    return extended(room, future[["setpoint_c"]].assign(**commands), usual_inputs(room, future.index, holidays))


def _one_plan_at_a_time(fitted: Forecaster, room: Room, future: pd.DataFrame, plans: np.ndarray) -> Forecast:
    origin, holidays = [len(room.readings) - 1], fitted.settings.holidays
    each = [vars(fitted.forecast(_with_plan(room, future, plan, holidays), origin)).values() for plan in plans]
    return Forecast(*map(np.vstack, zip(*each, strict=True)))


class _PaperUnderPlans(Paper):
    """One recursion for many plans: each takes its steps' inputs from the room that is off, or from one that is on."""

    def __init__(self, fitted: Paper, room: Room, future: pd.DataFrame, confidence: float) -> None:
        vars(self).update(vars(fitted), settings=replace(fitted.settings, horizon=len(future) * fitted.step))
        room = rows(room, -(_PAPER_PAST // room.step), None)
        self.origin = len(room.readings) - 1
        self.off, on = (
            _with_plan(room, future, np.full(len(future), state), self.settings.holidays) for state in (0, 1)
        )
        self.inputs_if_on = self.one_step_inputs(on)
        # The paper's model has no interval. This is the one-sided quantile of Laplace errors of its validated size.
        self.margin_k = -np.log(2 * (1 - confidence)) * fitted.search["mae_k"].min()

    def under(self, plans: np.ndarray) -> Forecast:
        self.plans = plans
        predicted_c = self.forecast(self.off, np.full(len(plans), self.origin)).predicted_c
        return Forecast(predicted_c, predicted_c - self.margin_k, predicted_c + self.margin_k)

    def _inputs_at(self, known: np.ndarray, clock: Clock, origins: np.ndarray, targets: np.ndarray) -> np.ndarray:
        on = self.plans[:, targets[0] - self.origin - 1, None]
        return np.where(on, self.inputs_if_on[targets], known[targets])
