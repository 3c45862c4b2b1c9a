"""From a table's bills or time steps to periods of whole days."""

from typing import Literal

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.model.calibration.meters.readings import Readings, day_numbers
from heatbench.tables.account import TableAccount
from heatbench.tables.reader import place

# What a series' time is: its step's start, its end, or the date of a reading or a bill, which follows the use.
Stamp = Literal["start", "end", "reading"]

_DAY = pd.Timedelta(days=1)
_LEAST_SHARE_OF_A_DAY = 0.9
_MONTH_D = (28, 31)
# A series that rises through this many readings and days is no run of winter months.
_FEWEST_REGISTER_READINGS, _SHORTEST_REGISTER_D = 30, 270


def from_bills(table: pd.DataFrame, rows: pd.DataFrame, account: TableAccount, *, may_be_dial: bool) -> Readings:
    """`rows` has `start`, `end` and `kwh`, and the table's labels."""
    rows = rows.drop_duplicates().sort_values("start", kind="stable")
    first, last = day_numbers(rows["start"]), day_numbers(rows["end"])
    if (backwards := last < first).any():
        raise InputError(
            f"{place(table, rows.index[backwards][0])}: the bill ends before it starts. Correct its dates."
        )
    shares_a_day = last[:-1] == first[1:]
    if shares_a_day.sum() > len(shares_a_day) / 2:
        account.assume("a bill's last day belongs to the next, which starts on it")
        last = np.maximum(last - 1, first)
    elif shares_a_day.any():
        account.assume("a day that two bills share belongs to the later one")
        last = np.maximum(last - np.r_[shares_a_day, False], first)
    if (overlaps := last[:-1] >= first[1:]).any():
        raise InputError(
            f"{place(table, rows.index[1:][overlaps][0])}: this bill overlaps the one before. Correct the dates; for "
            "several buildings, add a column named building."
        )
    if _is_register(rows["kwh"].dropna(), last[-1] - first[0], may_be_dial):
        raise InputError(f"{place(table)}: the values only rise, as on the meter's dial. Give the use in each bill.")
    return Readings(first, last, rows["kwh"].to_numpy(float))


def from_series(
    table: pd.DataFrame, rows: pd.DataFrame, account: TableAccount, stamp: Stamp, *, may_be_dial: bool
) -> Readings:
    """`rows` has `time` and `kwh`: the use in the step that has this stamp."""
    rows = rows.dropna(subset="time").drop_duplicates().sort_values("time", kind="stable")
    times, kwh = pd.DatetimeIndex(rows["time"]), rows["kwh"]
    if times.nunique() < 2:
        raise InputError(f"{place(table)}: one reading has no length. Give columns start and end, or more readings.")
    step = pd.Series(times.unique()).diff().median()
    stamps_end = stamp == "end" or (stamp == "reading" and step > 1.5 * _DAY)
    # Without a zone, one hour a year comes twice.
    if (twice := times.duplicated()).sum() > (len(times) / 1000 + 4 if step < _DAY / 2 else 0):
        raise InputError(
            f"{place(table, rows.index[twice][0])}: this time comes twice. Keep one reading for it; for several "
            "buildings, add a column named building."
        )
    if is_register := _is_register(kwh.dropna(), (times[-1] - times[0]).days, may_be_dial):
        account.assume("the values only rise, so they are the meter's dial, and their differences are used")
        is_next_step = pd.Series(times).diff(-1).abs().to_numpy() <= (1.5 * step if step < _DAY else pd.Timedelta.max)
        kwh = -kwh.diff(-1).where(is_next_step)
    if step < _DAY / 1.5:
        return _summed_to_days(
            times - step if stamps_end and not is_register else times, kwh.to_numpy(float), step, account
        )
    days, values = day_numbers(times.tz_localize(None)), kwh.to_numpy(float)
    step_d = round(step / _DAY)
    if is_register:
        return Readings(days[:-1], days[1:] - 1, values[:-1])
    is_monthly = _MONTH_D[0] <= step_d <= _MONTH_D[1]
    if is_monthly and (times.is_month_end.all() or ((times.day == 1).all() and not stamps_end)):
        account.assume("each reading is for its calendar month")
        first = days - times.day.to_numpy() + 1
        return Readings(first, first + times.days_in_month.to_numpy() - 1, values)
    # A step far longer than the usual one holds a gap.
    steps_d = np.diff(days)
    steps_d = np.where(steps_d > 1.5 * step_d, step_d, steps_d)
    if stamps_end:
        if step_d > 1:
            account.assume("each reading is for the days since the one before, up to its date")
        return Readings(days - np.r_[step_d, steps_d] + 1, days, values)
    if step_d > 1:
        account.assume("each reading is for the days from its date to the next")
    return Readings(days, days + np.r_[steps_d, step_d] - 1, values)


def _is_register(values: pd.Series, span_d: int, may_be_dial: bool) -> bool:
    """Under a heading such as "Meter reading", a few rising values are enough."""
    if may_be_dial and values.nunique() > 2:
        return values.is_monotonic_increasing
    is_long = len(values) >= _FEWEST_REGISTER_READINGS or (len(values) > 4 and span_d >= _SHORTEST_REGISTER_D)
    return is_long and values.is_monotonic_increasing and values.nunique() > len(values) / 10 + 2


def _summed_to_days(times: pd.DatetimeIndex, kwh: np.ndarray, step: pd.Timedelta, account: TableAccount) -> Readings:
    """A day that lacks over a tenth of its steps has no reading; a smaller gap is filled with the day's mean."""
    account.assume(f"steps of {step / pd.Timedelta(minutes=1):g} min, summed to days")
    days = pd.Series(kwh).groupby(day_numbers(times.tz_localize(None))).agg(["sum", "count"])
    numbers = days.index.to_numpy()
    midnights = (pd.DatetimeIndex((numbers + later).astype("datetime64[D]")) for later in (0, 1))
    starts, ends = (
        wall.tz_localize(times.tz, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward")
        for wall in midnights
    )
    share = (days["count"] / ((ends - starts) / step).to_numpy()).clip(upper=1)
    return Readings(numbers, numbers, (days["sum"] / share).where(share >= _LEAST_SHARE_OF_A_DAY).to_numpy())
