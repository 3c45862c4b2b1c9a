"""One room's sensors as a regular series with the trace table's column names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
import pandas as pd

from heatbench.base.durations import format_duration, parse_duration
from heatbench.base.errors import InputError
from heatbench.model.forecast.series.grid import held, inside_long_gap, longest_hold, regular_times, usual_step
from heatbench.model.forecast.series.layouts import LoggedSensor
from heatbench.model.forecast.series.names import COLUMN_OF_OPTION
from heatbench.model.forecast.series.sensors import as_list
from heatbench.model.forecast.series.stages import active_setpoint_c, by_duty, mode_of_stages
from heatbench.model.forecast.series.values import read_values, temperature_unit
from heatbench.model.forecast.series_options import SeriesOptions
from heatbench.tables.account import TableAccount
from heatbench.tables.reader import place


@dataclass(frozen=True)
class Room:
    """One room's readings on a regular step, and an account of what was read and dropped.

    `readings` is indexed by `time`, in the input's zone. It has `room_c` and, where given, `outdoor_c`,
    `room_rh_pct`, `outdoor_rh_pct`, `sun_w_m2`, `hvac_on` and `occupied` (0 or 1), `mode` (heating, cooling, off or
    other) and `setpoint_c`; a log with a set point for each duty also has `heating_setpoint_c` and
    `cooling_setpoint_c`. Each value is the latest reading at or before its time; long gaps are NaN.
    `actual_c` is what to score against: `room_c` without the values held into the start of a long gap.
    `unit` is the unit that the room's temperatures came in: C, F or K. `labelled` says that the table
    itself gave the name, and not its file. `logged_until` is the last time in that table, of any sensor.
    Readings before `new_from` are those that a model remembers.
    """

    name: str
    readings: pd.DataFrame
    actual_c: pd.Series
    step: pd.Timedelta
    account: list[str]
    unit: str = "C"
    labelled: bool = False
    logged_until: pd.Timestamp | None = None
    new_from: pd.Timestamp | None = None


@dataclass
class RoomReader:
    """Reads the sensors of one room, and keeps the account."""

    options: SeriesOptions
    zone: tzinfo | None
    room_unit: str
    account: list[str]
    knows_zone: bool
    columns: TableAccount

    def room(self, name: str, sensor: LoggedSensor, others: Mapping[str, Sequence[LoggedSensor]]) -> Room:
        room_c, hold = self._readings("room_c", sensor)
        known, where = room_c.dropna().index, place(sensor.logs[0].table)
        if len(known) < (1 if self.options.step else 2):
            raise InputError(f"{where}: {name} has fewer than two readings in {sensor.column}. Give more.")
        step = parse_duration(self.options.step, "--step") if self.options.step else usual_step(known)
        times = regular_times(known, step, where)
        hold = hold if self.options.max_age else max(hold, step)
        held_c = held(room_c, times, hold)
        self.columns.use(sensor.column, "room_c")
        readings = pd.DataFrame({"room_c": held_c} | self._columns(others, held_c, is_plan=False))
        actual_c = pd.Series(
            np.where(inside_long_gap(known, times, step, hold), np.nan, held_c), times, name="actual_c"
        )
        account = [*self.account, _summary(actual_c, step), *self.columns.lines()]
        return Room(name, readings, actual_c, step, account, self.room_unit)

    def on_steps(
        self, sensors: Mapping[str, Sequence[LoggedSensor]], room_c: pd.Series, is_plan: bool = False
    ) -> pd.DataFrame:
        """The sensors at the times of `room_c`. Stages become one column. A plan may set one duty's set point alone."""
        return pd.DataFrame(self._columns(sensors, room_c, is_plan), room_c.index)

    def _columns(
        self, sensors: Mapping[str, Sequence[LoggedSensor]], room_c: pd.Series, is_plan: bool
    ) -> dict[str, pd.Series]:
        table: dict[str, pd.Series] = {}
        for quantity in COLUMN_OF_OPTION.values():
            found = {sensor.column: self._held(quantity, sensor, room_c.index) for sensor in sensors.get(quantity, ())}
            read = {column: values for column, values in found.items() if values is not None}
            duties = by_duty(read) if quantity == "setpoint_c" else {}
            if is_plan and duties:
                table |= duties
            elif len(read) == 1:
                (table[quantity],) = read.values()
            elif read and quantity == "hvac_on":
                table[quantity] = pd.DataFrame(read).max(axis="columns")
                self.columns.assume("the HVAC is on when any of its stages is")
                mode = mode_of_stages(pd.DataFrame(read))
                if mode is not None and as_list(self.options.mode) != ["none"]:
                    table["mode"] = mode
            elif read:
                table[quantity] = active_setpoint_c(pd.DataFrame(read), table.get("mode"), room_c)
                table |= duties
                self.columns.assume(
                    "the set point in force is the last mode's, or else the one that the room has reached"
                )
        return table

    def _held(self, quantity: str, sensor: LoggedSensor, times: pd.DatetimeIndex) -> pd.Series | None:
        """None for a sensor that was only guessed, and turns out to be unusable."""
        try:
            readings, hold = self._readings(quantity, sensor)
            values = held(readings.tz_convert(times.tz) if times.tz else readings, times, hold)
            if not values.count():
                raise InputError(
                    f"{place(sensor.logs[0].table)}: {sensor.column} says nothing from "
                    f"{times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M}. Check it, or leave it out."
                )
        except InputError as error:
            if not sensor.guessed:
                raise
            self.account.append(f"Left out {quantity}: {error}")
            return None
        self.columns.use(sensor.column, quantity)
        return values

    def _readings(self, quantity: str, sensor: LoggedSensor) -> tuple[pd.Series, pd.Timedelta]:
        parts, notes = [], []
        for log in sensor.logs:
            if not self.knows_zone:
                log.check_offsets(self.zone)
            like = self.room_unit if quantity == "outdoor_c" else None
            unit = "C"
            if quantity in ("room_c", "outdoor_c", "setpoint_c"):
                unit = temperature_unit(log.table, sensor.column, self.options.unit, like, apart=sensor.apart)
            values, done = read_values(log.table, sensor.column, quantity, unit, self.options)
            parts.append(log.in_time_order(values, self.zone, done))
            notes += done
            if sensor.apart:
                self.account += log.notes
        readings = parts[0]
        if len(parts) > 1:
            readings = pd.concat(parts).sort_index(kind="stable")
            readings = readings[~readings.index.duplicated(keep="last")]
        max_age = parse_duration(self.options.max_age, "--max-age") if self.options.max_age else None
        hold = longest_hold(readings.index, quantity, max_age)
        facts = [f"{readings.count():,} readings", f"each held up to {format_duration(hold)}", *dict.fromkeys(notes)]
        self.account.append(f"{quantity} from {sensor.column}: {'; '.join(facts)}.")
        return readings, hold


def _summary(room_c: pd.Series, step: pd.Timedelta) -> str:
    times, missing = room_c.index, room_c.isna()
    zone = f"in {times.tz}" if times.tz else "with no time zone"
    if str(times.tz) == "UTC":
        zone += " (for local hours of the day, give --timezone)"
    period = f"from {times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M} {zone}"
    gaps = "no gaps"
    if missing.any():
        gap_steps = (~missing).cumsum()[missing].value_counts()
        longest = format_duration(gap_steps.max() * step)
        gaps = f"{missing.mean():.1%} left empty (gaps: {len(gap_steps):,}, the longest {longest})"
    return f"{len(times):,} steps of {format_duration(step)} {period}; {gaps}."
