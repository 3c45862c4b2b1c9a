"""The times of a table whose every row must have one: a meter's readings, or measured weather."""

from collections.abc import Sequence

import pandas as pd

from heatbench.base.errors import InputError
from heatbench.tables.account import TableAccount
from heatbench.tables.columns import cell_place
from heatbench.tables.times.columns import time_columns
from heatbench.tables.times.parts import joined_parts
from heatbench.tables.times.stamps import read_stamps, stamp_parts
from heatbench.tables.times.zones import in_zone, named_zone, zone_of_offsets


def read_times(
    table: pd.DataFrame, account: TableAccount, *, day_first: bool | None, timezone: str | None
) -> pd.DatetimeIndex:
    """Each row's time, in the zone of its offsets or else in `timezone`. A time that the zone skips is NaT."""
    joined = joined_parts(table)
    table = table.assign(**{name: parts.text for name, parts in joined.items()})
    # Parts that do not tell the rows apart are only labels, such as a month beside each day's date.
    has_date = any("date" in stamp_parts(parts.text) for parts in joined.values())
    are_the_times = has_date and not table.duplicated(list(joined)).any()
    used = list(joined) if are_the_times else time_columns(table, None, "head the column time")
    stamps = read_stamps(table, used, day_first)
    refuse_unread(table, used, stamps["wall"])
    for name in used:
        for column in joined[name].columns if name in joined else [name]:
            account.use(column, "time")
    return in_zone(stamps, named_zone(timezone) if timezone else zone_of_offsets(stamps))


def refuse_unread(table: pd.DataFrame, columns: Sequence[str], times: pd.Series) -> None:
    if times.isna().any():
        raise InputError(
            f"{cell_place(table, columns[0], times.isna())} is not a date. Write it like 2024-01-31 or "
            "2024-01-31 14:00, or remove the row."
        )


def standard_offset_h(times: pd.DatetimeIndex) -> float:
    """The zone's offset from UTC outside summer time."""
    first = times.dropna()[0]
    offset, summer = first.utcoffset(), first.dst()
    return ((offset or pd.Timedelta(0)) - (summer or pd.Timedelta(0))).total_seconds() / 3600
