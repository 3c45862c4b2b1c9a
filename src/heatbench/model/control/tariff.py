"""A table of energy prices: by the time of day, or by date and time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.model.control.hours import time_of_day
from heatbench.model.forecast.series import SeriesOptions
from heatbench.model.forecast.series.logs import Log, own_zone, timed
from heatbench.tables.account import TableAccount, listed
from heatbench.tables.columns import cell_place, find_column, numbers, parse_numbers
from heatbench.tables.names import words
from heatbench.tables.reader import TableSource, place, read_table

_START_NAMES = ("time", "start", "from", "hour", "start_time", "valid_from")
_END_NAMES = ("end", "to", "until", "end_time", "valid_to")
_PRICE_WORDS = {"price", "cost", "rate", "tariff"}
_EXAMPLE = "Give the columns time and price, with rows such as 00:00,0.10 and 07:00,0.30."


@dataclass(frozen=True)
class Tariff:
    """Each price holds from its row's time until the next row's. Those by the time of day repeat every day."""

    prices: pd.Series  # by the table's rows
    starts: pd.Series | Log  # times since midnight, or dated ones
    where: str
    account: list[str]

    @classmethod
    def read(cls, source: TableSource, day_first: bool | None = None) -> Self:
        table = read_table(source, as_text=True)
        columns = TableAccount(list(table.columns))
        if table.empty or table.shape[1] < 2:
            raise InputError(f"{place(table)}: not a tariff. {_EXAMPLE}")
        start, end = find_column(table, *_START_NAMES), find_column(table, *_END_NAMES)
        clock = table[start or table.columns[0]].map(time_of_day)
        starts: pd.Series | Log = clock
        if clock.notna().any() and not find_column(table, "date", "day"):
            time_columns = [start or table.columns[0]]
            _check_daily(table, time_columns[0], clock, end)
            if end:
                columns.use(end, "end")
        else:
            starts = timed(table.drop(columns=end or []), SeriesOptions(day_first=day_first))
            table, time_columns = starts.table, starts.time_columns
        price = _price_column(table, [name for name in table.columns if name not in (*time_columns, end)])
        for name in time_columns:
            columns.use(name, "time")
        columns.use(price, "price")
        account = [f"Tariff. {line}" for line in columns.lines()]
        return cls(numbers(table, price, allow_empty=False), starts, place(table), account)

    def at(self, times: pd.DatetimeIndex) -> np.ndarray:
        """The price at each of `times`."""
        wall = times.tz_localize(None)
        if not isinstance(self.starts, Log):
            daily = self.prices.set_axis(pd.TimedeltaIndex(self.starts)).sort_index()
            return daily.to_numpy()[daily.index.searchsorted(wall - wall.normalize(), side="right") - 1]
        if times.tz is None and own_zone([self.starts]):
            raise InputError(f"{self.where}: its times have a UTC offset, and the readings' do not. Give --timezone.")
        dated = self.starts.in_time_order(self.prices, times.tz, [])
        last_until = dated.index[-1] + dated.index.diff().max() if len(dated) > 1 else dated.index[-1]
        if times[0] < dated.index[0] or times[-1] > last_until:
            raise InputError(
                f"{self.where}: its prices run from {dated.index[0]:%Y-%m-%d %H:%M} to {last_until:%Y-%m-%d %H:%M}, "
                f"and the plan from {times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M}. Give prices for all of it."
            )
        return dated.to_numpy()[dated.index.searchsorted(times, side="right") - 1]


def _check_daily(table: pd.DataFrame, column: str, starts: pd.Series, end: str | None) -> None:
    if starts.isna().any():
        raise InputError(f"{cell_place(table, column, starts.isna())} is not a time of day. Write it like 07:00.")
    if starts.duplicated().any():
        raise InputError(f"{cell_place(table, column, starts.duplicated())} comes twice. Give one price for each time.")
    if end:
        ends = pd.to_timedelta(table[end].map(time_of_day)) % pd.Timedelta(days=1)
        if (loose := ~ends.isin(pd.to_timedelta(starts))).any():
            raise InputError(f"{cell_place(table, end, loose)} is the start of no row. Give a price for every hour.")


def _price_column(table: pd.DataFrame, others: list[str]) -> str:
    numeric = [name for name in others if parse_numbers(table, name).notna().any()]
    found = [name for name in numeric if _PRICE_WORDS & set(words(name))] or numeric
    if len(found) != 1:
        cause = f"cannot tell the price among {listed(found)}" if found else "no column holds prices"
        raise InputError(f"{place(table)}: {cause}. {_EXAMPLE}")
    return found[0]
