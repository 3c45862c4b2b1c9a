"""One room's sensors as a regular series with the trace table's column names."""

from dataclasses import dataclass
from datetime import tzinfo

import pandas as pd

from heatbench.base.durations import format_duration, parse_duration
from heatbench.base.errors import InputError
from heatbench.base.tables import place
from heatbench.model.forecast.series.grid import held, inside_long_gap, longest_hold, regular_times, usual_step
from heatbench.model.forecast.series.logs import Log
from heatbench.model.forecast.series.sensors import Sensor
from heatbench.model.forecast.series.values import read_values, temperature_unit
from heatbench.model.forecast.series_options import SeriesOptions


@dataclass(frozen=True)
class Room:
    """One room's readings on a regular step, and an account of what was read and dropped.

    `readings` is indexed by `time`, in the input's zone. It has `room_c` and, where given, `outdoor_c`,
    `room_rh_pct`, `outdoor_rh_pct`, `hvac_on` and `occupied` (0 or 1), `setpoint_c`, and `mode` (heating,
    cooling, off or other). Each value is the latest reading at or before its time; long gaps are NaN.
    `actual_c` is what to score against: `room_c` without the values held into the start of a long gap.
    `unit` is the unit that the room's temperatures came in: C, F or K.
    """

    name: str
    readings: pd.DataFrame
    actual_c: pd.Series
    step: pd.Timedelta
    account: list[str]
    unit: str = "C"


@dataclass
class RoomReader:
    """Reads the sensors of one room, and keeps the account."""

    log: Log
    options: SeriesOptions
    zone: tzinfo | None
    room_unit: str
    account: list[str]
    knows_zone: bool

    def room(self, name: str, column: str, others: dict[str, Sensor]) -> Room:
        room_c, hold = self._readings("room_c", Sensor(column))
        known = room_c.dropna().index
        if len(known) < 2:
            raise InputError(f"{place(self.log.table)}: {name} has fewer than two readings in {column}. Give more.")
        step = parse_duration(self.options.step, "--step") if self.options.step else usual_step(known)
        times = regular_times(known, step, place(self.log.table))
        readings = self.on_steps(others, times)
        hold = hold if self.options.max_age else max(hold, step)
        readings.insert(0, "room_c", held(room_c, times, hold))
        actual_c = readings["room_c"].mask(inside_long_gap(known, times, step, hold)).rename("actual_c")
        self.account.append(_summary(actual_c, step))
        return Room(name, readings, actual_c, step, self.account, self.room_unit)

    def on_steps(self, sensors: dict[str, Sensor], times: pd.DatetimeIndex) -> pd.DataFrame:
        table = pd.DataFrame(index=times)
        for quantity, sensor in sensors.items():
            try:
                readings, hold = self._readings(quantity, sensor)
                values = held(readings.tz_convert(times.tz) if times.tz else readings, times, hold)
                if values.isna().all():
                    raise InputError(
                        f"{place((sensor.own_log or self.log).table)}: {sensor.column} has no reading from "
                        f"{times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M}. Check it, or leave it out."
                    )
                table[quantity] = values
            except InputError as error:
                if not sensor.guessed:
                    raise
                self.account.append(f"Left out {quantity}: {error}")
        return table

    def _readings(self, quantity: str, sensor: Sensor) -> tuple[pd.Series, pd.Timedelta]:
        log = sensor.own_log or self.log
        if not self.knows_zone:
            log.check_offsets(self.zone)
        unit = self.room_unit
        if quantity in ("outdoor_c", "setpoint_c"):
            like = unit if quantity == "outdoor_c" else None
            unit = temperature_unit(log.table, sensor.column, self.options.unit, like, apart=log is not self.log)
        values, notes = read_values(log.table, sensor.column, quantity, unit, self.options)
        readings = log.in_time_order(values.rename(sensor.column), self.zone, notes)
        max_age = parse_duration(self.options.max_age, "--max-age") if self.options.max_age else None
        hold = longest_hold(readings.index, quantity, max_age)
        if sensor.own_log:
            self.account += log.notes
        facts = [f"{readings.count():,} readings", f"each held up to {format_duration(hold)}", *notes]
        self.account.append(f"{quantity} from {sensor.column}: {'; '.join(facts)}.")
        return readings, hold


def _summary(room_c: pd.Series, step: pd.Timedelta) -> str:
    times, missing = room_c.index, room_c.isna()
    zone = f"in {times.tz}" if times.tz else "with no time zone"
    if str(times.tz) == "UTC":
        zone += " (for local hours of the day, give --timezone)"
    period = f"from {times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M} {zone}"
    gap_steps = (~missing).cumsum()[missing].value_counts()
    gaps = "no gaps"
    if len(gap_steps):
        longest = format_duration(gap_steps.max() * step)
        gaps = f"{missing.mean():.1%} left empty (gaps: {len(gap_steps):,}, the longest {longest})"
    return f"{len(times):,} steps of {format_duration(step)} {period}; {gaps}."
