"""`forecast schedule`: when to run each room's HVAC."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from heatbench.base.durations import format_duration
from heatbench.base.errors import InputError
from heatbench.base.files import PathLike, home_expanded, refuse_overwrite
from heatbench.base.keywords import as_list, spelled_out
from heatbench.forecast.keywords import Moment, SeriesKeywords
from heatbench.forecast.latest import Latest
from heatbench.forecast.predicting import DECIMALS
from heatbench.model.control.hours import Typed, Use, check_hours, periods_of_use
from heatbench.model.control.schedule import Request, Schedule, schedule_room
from heatbench.model.control.tariff import Tariff
from heatbench.model.forecast.backtest import joined
from heatbench.model.forecast.fitted.planning import future_times
from heatbench.model.forecast.fitted.room_model import RoomModel
from heatbench.model.forecast.protocol import LONGEST_HORIZON, WEATHER
from heatbench.model.forecast.series import Room, SeriesOptions, SeriesSource, input_files
from heatbench.model.forecast.series.plans import Plan
from heatbench.model.forecast.series.rooms import require_any
from heatbench.tables.reader import TableSource
from heatbench.tables.writer import write_csv


@spelled_out
def schedule(
    source: SeriesSource,
    out: PathLike | None = None,
    *,
    reach: float,
    by: Typed | Sequence[Typed],
    until: Typed | Sequence[Typed] | None = None,
    limit: float | None = None,
    confidence: float = 0.9,
    duty: str | None = None,
    tariff: TableSource | None = None,
    weather: TableSource | None = None,
    model: RoomModel | PathLike | None = None,
    holidays: str | None = None,
    now: Moment | None = None,
    remember: bool = False,
    **series: Unpack[SeriesKeywords],
) -> pd.DataFrame:
    """Plan each room's latest start and earliest stop, so that it is at `reach` [C] from `by` until `until`.

    Lists of `by` and `until` give several periods of use. `limit` [C] is the comfort band's other edge. With a
    `tariff` of times and prices, the plan is the cheapest. `weather` is a table of times with the expected weather.
    The result serves as a `plan` for `predict`. Its `attrs["summary"]` has each room's start, stop and run hours,
    and `attrs["account"]` says what was read. `status` is `ok`, or what is wrong, such as `unreachable`.
    `model`, `now` and `remember` are as in `predict`.
    """
    options = SeriesOptions(**series)
    if out is not None:
        refuse_overwrite(out, tariff, weather, *input_files(source, options))
    prices = None if tariff is None else Tariff.read(tariff, options.day_first)
    request = Request(reach, limit, confidence, duty and duty.strip().lower(), prices)
    starts, ends = as_list(by), as_list(until)
    check_hours(starts, ends)
    latest = Latest.read(source, model, series, holidays=holidays, now=now, remember=remember)
    expected = None if weather is None else latest.read_plan(weather)

    tables, summaries, notes, refused = [], {}, {}, {}
    for room in latest.rooms:
        try:
            found, notes[room.name] = _schedule(latest.model, room, starts, ends, request, expected)
        except InputError as error:
            refused[room.name] = InputError(expected.without_folder(str(error))) if expected else error
            continue
        wrong = [text for text in (found.shortfall, latest.status(room, found.table)) if text not in ("", "ok")]
        status = "; ".join(wrong) or "ok"
        tables.append(found.table.rename_axis("time").reset_index().assign(room=room.name, status=status))
        summaries[room.name] = found.summary | {"status": status, "verdict": found.verdict}
    unscheduled = latest.unforecast | {name: f"refused: {error}" for name, error in refused.items()}
    require_any(tables, refused or {name: InputError(f"{name}: {status}.") for name, status in unscheduled.items()})
    for name, status in unscheduled.items():
        tables.append(tables[0][["time"]].head(1).assign(room=name, status=status))
        summaries[name] = {"status": status}

    plan = joined(tables, ["time"]).astype({"hvac_on": "Int64" if unscheduled else int})
    plan = plan[["room", *plan.columns.drop(["room", "status"]), "status"]]
    if out is not None:
        write_csv(plan.round(DECIMALS), home_expanded(out))
    account = [*latest.account_with(notes), *(prices.account if prices else ())]
    plan.attrs = {"account": account, "summary": summaries}
    return plan


def _schedule(
    model: RoomModel, room: Room, by: list[Typed], until: list[Typed], request: Request, expected: Plan | None
) -> tuple[Schedule, list[str]]:
    """One room's schedule, and the account of it."""
    uses, account = _within_reach(periods_of_use(by, until, room.readings.index), room)
    ahead = future_times(room, LONGEST_HORIZON // room.step)
    steps = max(2, 1 + max(int(np.flatnonzero(use.steps(ahead))[-1]) for use in uses))
    weather = None
    if expected and room.name in expected.by_room:
        weather, lines = expected.inputs(room.name, ahead[:steps], room.readings["room_c"].dropna().iloc[-1], room.unit)
        account += lines
        if unusable := [name for name in weather if name not in WEATHER or name not in room.readings]:
            raise InputError(
                f"--weather: it has {unusable[0]}, which is not weather that the readings of {room.name} have. "
                "Leave that column out."
            )
    outlook = model.outlook(room, weather, steps)
    return schedule_room(room, outlook, uses, request, model.blind.settings.holidays), account


def _within_reach(uses: list[Use], room: Room) -> tuple[list[Use], list[str]]:
    """The periods of use, cut at the longest horizon."""
    last_read = room.readings.index[-1]
    end = (last_read + LONGEST_HORIZON // room.step * room.step).tz_localize(None)
    if uses[-1].by > end:
        raise InputError(
            f"--by: {uses[-1].by:%Y-%m-%d %H:%M} is over {format_duration(LONGEST_HORIZON)} after the last reading of "
            f"{room.name}, at {last_read:%Y-%m-%d %H:%M}. Ask again with newer readings."
        )
    if all(use.last <= end for use in uses):
        return uses, []
    note = f"The plan ends at {end:%a %H:%M}, as far as a forecast goes. Ask again later for the stop."
    return [use if use.last <= end else replace(use, until=end, goes_on=True) for use in uses], [note]
