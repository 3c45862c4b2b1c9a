"""A user's table of buildings, read so that a bad cell costs only its own row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heatbench.base.errors import InputError, suggest
from heatbench.building.input_columns import account_of
from heatbench.tables.columns import cell_place, find_column, labels, parse_numbers
from heatbench.tables.number_text import is_missing
from heatbench.tables.reader import place
from heatbench.tables.units import parse_unit

_LONGEST_VALUE_SHOWN = 40


class Sheet:
    """The table, the first reason why each row cannot be rated, and an account of how it was read."""

    def __init__(self, table: pd.DataFrame, ignore: str | Sequence[str] = ()) -> None:
        self.table = table
        self.reasons = pd.Series("", index=table.index, dtype=object)
        self.account = account_of(table, ignore)
        self.ignored = list(self.account.reasons)

    def reject(self, rows: pd.Series, reason: str | pd.Series) -> None:
        self.reasons = self.reasons.mask(rows & (self.reasons == ""), reason)

    def reject_cells(self, rows: pd.Series, column: str, cause: str) -> None:
        if rows.any():
            shown = self.table[column].astype("str").fillna("").str[:_LONGEST_VALUE_SHOWN]
            self.reject(rows, f"{column}: '" + shown + f"' {cause}")

    def require_a_row(self) -> None:
        if (self.reasons != "").all():
            where = place(self.table, self.table.index[0])
            raise InputError(f"{where}: {self.reasons.iloc[0]} No other row can be rated either.")

    def numbers(self, column: str) -> pd.Series:
        values = parse_numbers(self.table, column)
        unread = values.isna() & self.text(column).notna()
        if unread.iloc[0] and parse_unit(self.text(column).iloc[0]):
            # Passed over, a row of units would leave every other row in the heading's unit.
            raise InputError(f"{cell_place(self.table, column, unread)} is a unit. Move it into the column's heading.")
        self.reject_cells(unread, column, "is not a number.")
        return values

    def text(self, column: str) -> pd.Series:
        text = labels(self.table[column])
        return text.mask(is_missing(text))

    def source(self, given: object, *usual_names: str) -> str | None:
        """The column that `given` names, or with nothing given, the column with a usual name."""
        if given is None:
            column = find_column(self.table, *usual_names)
            return None if column in self.ignored else column
        return find_column(self.table, given) if isinstance(given, str) else None

    def number_or_column(self, given: object, option: str, *usual_names: str, lenient: bool = False) -> pd.Series:
        """One number for all rows, or a column of them. NaN where there is none, or if `lenient`, none readable."""
        if column := self.source(given, *usual_names):
            self.account.use(column, usual_names[0])
            return parse_numbers(self.table, column) if lenient else self.numbers(column)
        if given is None:
            return pd.Series(np.nan, index=self.table.index)
        value = parse_numbers(pd.DataFrame({option: [given]}), option).iloc[0]
        if np.isnan(value):
            remedy = suggest(given, self.table.columns)
            raise InputError(f"{option}: {given!r} is neither a number nor a column. {remedy}")
        return pd.Series(value, index=self.table.index)

    def unclear(self, what: str, option: str) -> InputError:
        return InputError(f"{place(self.table)}: cannot tell which column is {what}. Give {option}.")
