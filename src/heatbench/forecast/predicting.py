"""`forecast fit` and `forecast predict`."""

from dataclasses import replace
from html import escape
from typing import Any, Unpack

import pandas as pd

from heatbench.base.durations import format_duration
from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded, refuse_overwrite
from heatbench.base.keywords import spelled_out
from heatbench.base.results.provenance import producing
from heatbench.forecast.keywords import Duration, Moment, SeriesKeywords
from heatbench.forecast.latest import Latest, long_enough, on_one_step, save_model, settings_of, worth_remembering
from heatbench.model.forecast.backtest import empty_forecast, joined
from heatbench.model.forecast.fitted import storage
from heatbench.model.forecast.fitted.planning import future_times, superfluous, switched_off
from heatbench.model.forecast.fitted.room_model import RoomModel
from heatbench.model.forecast.series import Room, SeriesOptions, SeriesSource, input_files
from heatbench.model.forecast.series.names import SETPOINTS
from heatbench.model.forecast.series.plans import Plan
from heatbench.model.forecast.series.rooms import (
    failure_notes,
    noting_failures,
    require_any,
)
from heatbench.tables.reader import TableSource
from heatbench.tables.writer import write_csv

DECIMALS = {"predicted_c": 3, "low_c": 3, "high_c": 3}  # in a written table


class FittedForecaster(RoomModel):
    """What `fit` and `load_model` return."""

    @spelled_out
    def predict(
        self,
        source: SeriesSource,
        out: PathLike | None = None,
        *,
        plan: TableSource | None = None,
        hvac_off_from: Moment | None = None,
        horizon: Duration | None = None,
        level: float = 0.9,
        now: Moment | None = None,
        remember: bool = False,
        **series: Unpack[SeriesKeywords],
    ) -> pd.DataFrame:
        """Forecast each room in `source` from its last reading, as `heatbench.forecast.predict` does."""
        return predict(
            source,
            out,
            model=self,
            plan=plan,
            hvac_off_from=hvac_off_from,
            horizon=horizon,
            level=level,
            now=now,
            remember=remember,
            **series,
        )

    @spelled_out
    def update(self, source: SeriesSource, **series: Unpack[SeriesKeywords]) -> list[str]:
        """Add the newest readings to the model's memory, and return the account. `save` makes it last."""
        return Latest.read(source, self, series, remember=True).account

    def save(self, folder: PathLike) -> None:
        """Store the model in a folder, which `load_model` takes."""
        save_model(self, folder)

    def __repr__(self) -> str:
        horizon, step = map(format_duration, (self.blind.settings.horizon, self.blind.step))
        return f"<FittedForecaster: {self.kind}, {horizon} ahead in steps of {step}; rooms: {len(self.recent)}>"

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in [repr(self)[1:-1], *self.account])


@spelled_out
def fit(
    source: SeriesSource,
    out: PathLike | None = None,
    *,
    kind: str = "direct",
    horizon: Duration = "8h",
    holidays: str | None = None,
    effort: str = "standard",
    seed: int = 0,
    **series: Unpack[SeriesKeywords],
) -> FittedForecaster:
    """Fit one model to all the readings of the rooms in `source`; with `out`, save it in that folder.

    The keywords from `time` on say how to read `source`. What they leave out is worked out from it.
    """
    settings, options = settings_of(horizon, holidays, effort, seed), SeriesOptions(**series)
    with producing(out, "forecaster", [storage.MODEL_FILE], inputs=input_files(source, options)):
        rooms, failures = on_one_step(source, options)
        rooms = noting_failures(long_enough(rooms, failures), failures)
        model = FittedForecaster.fit(rooms, kind, settings, worth_remembering(series))
        if out is not None:
            storage.save_model(model, home_expanded(out))
    return model


def load_model(folder: PathLike) -> FittedForecaster:
    """The model that `fit` saved in `folder`."""
    return FittedForecaster(**vars(storage.load_model(home_expanded(folder))))


@spelled_out
def predict(
    source: SeriesSource,
    out: PathLike | None = None,
    *,
    model: RoomModel | PathLike | None = None,
    plan: TableSource | None = None,
    hvac_off_from: Moment | None = None,
    horizon: Duration | None = None,
    holidays: str | None = None,
    level: float = 0.9,
    now: Moment | None = None,
    remember: bool = False,
    **series: Unpack[SeriesKeywords],
) -> pd.DataFrame:
    """Forecast each room from its last reading. Without `model`, one is fitted to these readings first.

    `plan` is a table of times with the expected weather, HVAC state or set point. `hvac_off_from` is "now", a
    time of day or a full time. `attrs["account"]` of the result says what was read, and its column `status` is
    `ok`, or what is wrong with the room. A room that cannot be forecast has no temperatures.

    `now` sets the time to forecast from, and later readings are left out. With `remember`, the model adds the
    readings to its memory, so that the next call needs only newer ones; a model given as a folder is saved there.
    """
    settings = replace(settings_of(horizon or "8h", holidays), level=level)
    if out is not None:
        refuse_overwrite(out, plan, *input_files(source, SeriesOptions(**series)))
    latest = Latest.read(source, model, series, horizon=horizon, holidays=holidays, now=now, remember=remember)
    forecasts, account = _forecasts(latest, None if plan is None else latest.read_plan(plan), hvac_off_from, level)
    if horizon is not None:
        forecasts = forecasts[forecasts["time"] - forecasts["origin"] <= settings.horizon].reset_index(drop=True)
    if out is not None:
        write_csv(forecasts.round(DECIMALS), home_expanded(out))
    forecasts.attrs = {"account": account}
    return forecasts


def _forecasts(latest: Latest, plan: Plan | None, hvac_off_from: Any, level: float) -> tuple[pd.DataFrame, list[str]]:
    """The rows of every room, and the account. A room that has no forecast gets empty rows and its status."""
    tables, notes, refused = [], {}, {}
    for room in latest.rooms:
        try:
            future, notes[room.name] = _future(latest.model, room, plan, hvac_off_from)
            table = latest.model.forecast(room, future, level)
        except InputError as error:
            refused[room.name] = InputError(plan.without_folder(str(error))) if plan else error
            continue
        tables.append(table.assign(room=room.name, status=latest.status(room, future)))
    if refused:
        require_any(tables, refused)
    unforecast = latest.unforecast | {
        name: latest.stale[name].status if name in latest.stale else f"refused: {error}"
        for name, error in refused.items()
    }
    if unforecast:
        rooms = [*latest.rooms, *latest.silent]
        empty = empty_forecast(latest.model.blind, next((r for r in rooms if r.name not in latest.stale), rooms[0]))
        tables += [empty.assign(room=name, status=status) for name, status in unforecast.items()]
    return joined(tables), [*latest.account_with(notes), *failure_notes(refused)]


def _future(
    model: RoomModel, room: Room, plan: Plan | None, hvac_off_from: Any
) -> tuple[pd.DataFrame | None, list[str]]:
    """What the user expects for this room, if anything; and the account of it."""
    future = pd.DataFrame(index=future_times(room, model.blind.steps))
    account: list[str] = []
    if plan and room.name in plan.by_room:
        future, account = plan.inputs(room.name, future.index, room.readings["room_c"].dropna().iloc[-1], room.unit)
    elif plan:
        account.append("The plan has nothing for it.")
    if hvac_off_from is not None:
        future = switched_off(future, hvac_off_from)
    for column in superfluous(future, room.readings.columns.intersection(model.sensors), hvac_off_from is None):
        future = future.drop(columns=column)
        account.append(f"Left out the plan's {column}, which the readings lack.")
    if future.isna().any(axis=None):
        account.append("Where the plan says nothing, it repeats the last day of the same kind.")
    if "hvac_on" not in future and not future.columns.intersection(SETPOINTS).empty:
        account.append("The HVAC is taken to run where the plan's set point asks for more than usual.")
    return None if future.columns.empty else future, account
