"""One table of timed rows, and the readings of a sensor in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError
from heatbench.base.keywords import as_list
from heatbench.model.forecast.series.dialects import plain_table
from heatbench.model.forecast.series_options import SeriesOptions
from heatbench.tables.columns import cell_place
from heatbench.tables.reader import TableSource, place, read_table
from heatbench.tables.times.columns import named_column, time_columns
from heatbench.tables.times.parts import joined_parts
from heatbench.tables.times.stamps import read_stamps, stamp_parts
from heatbench.tables.times.zones import in_zone, zone_of_offsets

_STRAY_DISTANCE = pd.Timedelta(days=365)
_STRAY_SHARE = 0.01
_MOST_CONFLICTS_SHARE = 0.2


@dataclass(frozen=True)
class Log:
    """The rows of a table that have a readable time."""

    table: pd.DataFrame
    time_columns: list[str]
    stamps: pd.DataFrame
    notes: list[str]

    @property
    def value_columns(self) -> list[str]:
        return [column for column in self.table.columns if column not in self.time_columns]

    def rows(self, labels: pd.Index) -> "Log":
        return replace(self, table=self.table.loc[labels], stamps=self.stamps.loc[labels])

    def check_offsets(self, zone: tzinfo | None) -> None:
        """Refuse to mix times that have a UTC offset with times that have none, unless told the zone."""
        odd = np.isnan(self.stamps["offset_min"].to_numpy(float)) != (zone is None)
        if odd.any():
            raise InputError(
                f"{cell_place(self.table, self.time_columns[-1], pd.Series(odd))} has {'no' if zone else 'a'} "
                "UTC offset, unlike other times. Give the building's --timezone, such as Europe/Rome."
            )

    def in_time_order(self, values: pd.Series, zone: tzinfo | None, notes: list[str]) -> pd.Series:
        """A column's values indexed by time: sorted, and with the last of any that share a time."""
        if values.index.equals(self.stamps.index):
            if zone not in self._times_by_zone:
                self._times_by_zone[zone] = in_zone(self.stamps, zone)
            times = self._times_by_zone[zone]
        else:
            times = in_zone(self.stamps.loc[values.index], zone)
        readings = pd.Series(values.array, times, name=values.name)
        if times.hasnans:
            notes.append(f"dropped {times.isna().sum():,} at times that the clocks skip")
            readings = readings[times.notna()]
        if not readings.index.is_monotonic_increasing:
            notes.append("sorted by time")
            readings = readings.sort_index(kind="stable")
        if readings.index.has_duplicates:
            repeated = readings.index.duplicated(keep="last")
            conflicts = repeated & (readings != readings.shift(-1)).to_numpy()
            if conflicts.sum() > max(_MOST_CONFLICTS_SHARE * len(readings), 12):
                raise InputError(
                    f"{place(self.table)}: {values.name} has two values at {readings.index[conflicts][0]} "
                    f"and {conflicts.sum() - 1:,} more times. If rooms share the table, name their column "
                    "with --room; otherwise check that the times hold the hour and minute."
                )
            hint = "; if the clocks went back, give --timezone" if zone is None and conflicts.any() else ""
            notes.append(f"dropped {repeated.sum():,} at repeated times, keeping the last{hint}")
            readings = readings[~repeated]
        return readings

    @cached_property
    def _times_by_zone(self) -> dict[tzinfo | None, pd.DatetimeIndex]:
        """The columns that have a value in every row share their times."""
        return {}


def own_zone(logs: Sequence[Log]) -> tzinfo | None:
    """The time zone that the stamps of one export show."""
    stated = getattr(logs[0].table[logs[0].time_columns[0]].dtype, "tz", None)
    return stated or zone_of_offsets(pd.concat([log.stamps for log in logs], ignore_index=True))


def read_log(source: TableSource | pd.Series, options: SeriesOptions) -> Log:
    return timed(read_table(source.to_frame() if isinstance(source, pd.Series) else source, as_text=True), options)


def timed(table: pd.DataFrame, options: SeriesOptions) -> Log:
    table, assumed = plain_table(table, options.year)
    if table.empty:
        raise InputError(f"{place(table)}: there are no rows of data. Check that this is the right table.")
    table, columns = _with_time_columns(table, options.time)
    stamps = read_stamps(table, columns, options.day_first)
    notes = [f"{place(table)}: {len(table):,} rows, timed by {' and '.join(columns)}.", *assumed]
    unread = stamps["wall"].isna()
    wrong = unread & table[columns[0]].notna()
    # With day and month the wrong way round, 12 days of each month would still be read.
    if unread.all() or wrong.sum() > max(0.1 * len(table), 3):
        raise InputError(
            f"{cell_place(table, columns[0], wrong)} is not a time. "
            "Write times like 2024-01-31 14:30, or check --day-first and --month-first."
        )
    stray = _strays(stamps["wall"])
    for dropped, cause in ((unread, "without a readable time"), (stray, "timed over a year from the rest")):
        if dropped.any():
            notes.append(f"Dropped {dropped.sum():,} of them {cause} ({cell_place(table, columns[0], dropped)}).")
    kept = ~unread & ~stray
    return Log(table[kept], columns, stamps[kept], notes)


def _with_time_columns(table: pd.DataFrame, given: object) -> tuple[pd.DataFrame, list[str]]:
    """Numbers for the year, month, day and hour are joined into times, unless a column already has whole times."""
    joined = joined_parts(table)
    if not joined or any(stamp_parts(table[column]) == {"date", "clock"} for column in table.columns):
        return table, time_columns(table, given)
    parts = [column for one in joined.values() for column in one.columns]
    whole = table.drop(columns=parts).assign(**{name: one.text for name, one in joined.items()})
    if any(named_column(table, name) in parts for name in as_list(given)):
        given = None
    if not given and len(joined) == 2:
        return whole, list(joined)
    return whole, time_columns(whole, given)


def _strays(wall: pd.Series) -> pd.Series:
    """The few times far from all others, as a logger writes before its clock is set."""
    ordered = wall.dropna().sort_values()
    cluster = (ordered.diff() > _STRAY_DISTANCE).cumsum()
    small = np.bincount(cluster)[cluster] < _STRAY_SHARE * len(ordered)
    return pd.Series(small & ~small.all(), index=ordered.index).reindex(wall.index, fill_value=False)
