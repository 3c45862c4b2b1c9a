"""`forecast faults`."""

from typing import Unpack

import pandas as pd

from heatbench.base.files import PathLike, home_expanded, refuse_overwrite
from heatbench.base.keywords import spelled_out
from heatbench.base.progress import progress
from heatbench.forecast.keywords import Moment, SeriesKeywords
from heatbench.forecast.latest import Latest, long_enough, settings_of, until
from heatbench.model.forecast.backtest import joined
from heatbench.model.forecast.days import DAY
from heatbench.model.forecast.faults.episodes import Episode, episode_table, faults_of, spans
from heatbench.model.forecast.fitted.account import joint_account
from heatbench.model.forecast.fitted.familiar import Familiar
from heatbench.model.forecast.fitted.present import up_to_now
from heatbench.model.forecast.fitted.room_model import RoomModel
from heatbench.model.forecast.periods import history
from heatbench.model.forecast.planned.forecaster import Planned
from heatbench.model.forecast.series import Room, SeriesOptions, SeriesSource, input_files
from heatbench.model.forecast.series.rooms import failure_notes, read_rooms_and_failures
from heatbench.tables.writer import write_csv

_LEAST_HISTORY = 4 * DAY


@spelled_out
def faults(
    source: SeriesSource,
    out: PathLike | None = None,
    *,
    model: RoomModel | PathLike | None = None,
    holidays: str | None = None,
    now: Moment | None = None,
    **series: Unpack[SeriesKeywords],
) -> pd.DataFrame:
    """The faults that the readings show: a row for each, with its `room`, `kind`, `start` and `end`.

    The kinds are failed_plant, weak_plant, open_window, stuck_sensor, silent_sensor, drifting_sensor and unfamiliar.
    `detected` is when the readings first showed it, and `ongoing` says that it lasts to their end.
    Each room is judged by `model`, or else by a heat balance fitted to these readings. `attrs["account"]` says what
    was read, and what could not be tested.
    """
    options, settings = SeriesOptions(**series), settings_of("24h", holidays)
    if out is not None:
        refuse_overwrite(out, *input_files(source, options))
    if model is None:
        rooms, failures = until(now, *read_rooms_and_failures(source, options))
        rooms = long_enough(rooms, failures)
    else:
        latest = Latest.read(source, model, series, holidays=holidays, now=now)
        model, rooms, failures = latest.model, [*latest.rooms, *latest.silent], latest.failures
        settings = model.blind.settings
    tables = []
    with progress("Looking for faults", len(rooms)) as advance:
        for room in rooms:
            balance = model.balance_for(room) if model else None
            balance = balance or Planned("direct-planned", settings).fit_balance(room)
            familiar = model.familiar if model else Familiar.of([room.readings])
            logged = room if pd.isna(room.logged_until) else up_to_now(room, room.logged_until)
            found = pd.concat([faults_of(logged, balance, settings.holidays), _unfamiliar(logged, familiar)])
            tables.append(found[found["end"] >= (room.new_from or room.readings.index[0])].sort_values("start"))
            advance()
    table = joined(tables, ("start", "end", "detected"))
    if out is not None:
        write_csv(table, home_expanded(out))
    account = joint_account({room.name: [*room.account, *_untested(room)] for room in rooms})
    table.attrs = {"account": [*account, *failure_notes(failures)]}
    return table


def _unfamiliar(room: Room, familiar: Familiar) -> pd.DataFrame:
    episodes = [
        Episode("unfamiliar", first, last, first, familiar.describe(column, room.readings[column].iloc[first]))
        for column, outside in familiar.outside(room.readings).items()
        for first, last in spans(outside, DAY // room.step)
    ]
    return episode_table(room, episodes)


def _untested(room: Room) -> list[str]:
    if history(room) < _LEAST_HISTORY:
        return ["Not tested, but for silence: the other alarms need three earlier days to compare with."]
    notes = []
    if not {"hvac_on", "mode", "setpoint_c"} & set(room.readings):
        notes.append("Not tested: the plant, since the readings have no HVAC state or set point.")
    if "setpoint_c" not in room.readings:
        notes.append("Not tested: the sensor's drift, since the readings have no set point.")
    return notes
